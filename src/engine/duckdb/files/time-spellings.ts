/** The spellings of dates and times that the engine reads as BigQuery does. */
import type { FieldKind } from "../../../core/schema.ts";
import { daysOf, MONTH_NAMES, microsOf, SECONDS_PER_DAY } from "../../../core/time/calendar.ts";
import { partsOfModel } from "../../../core/time/format-model.ts";
import { findZone, toInstant, UTC, type Zone } from "../../../core/time/zones.ts";
import { bind, quote } from "../../../functions/sql.ts";
import { OFFSET_SHAPE } from "../../../functions/time/casts.ts";
import { addMicrosSql, dateSql, timeSql } from "../../../functions/time/sql.ts";
import type { Sql } from "../../../plan/overload.ts";
import type { Spelling } from "./readers.ts";

function datePattern(dash: string): string {
  const monthEnd = `(?:0[13-9]|1[0-2])${dash}(?:29|30)|(?:0[13578]|1[02])${dash}31`;
  const dayOfYear = String.raw`(?:0[1-9]|1[0-2])${dash}(?:0[1-9]|1\d|2[0-8])|${monthEnd}`;
  return String.raw`[1-8]\d(?:\d\d${dash}(?:${dayOfYear})|(?:0[48]|[2468][048]|[13579][26])${dash}02${dash}29)`;
}

export const DATE = datePattern("-");
const MINUTES = String.raw`(?:[01]\d|2[0-3]):[0-5]\d`;
export const TIME = String.raw`${MINUTES}:[0-5]\d(?:\.\d{1,6})?`;
export const DATETIMES = String.raw`${DATE}(?:[ T]${MINUTES}(?::[0-5]\d(?:\.\d{1,6})?)?)?`;
/** Both drop the digits beyond microseconds. */
const TIME_OF_INSTANT = String.raw`[ T]${MINUTES}(?::[0-5]\d(?:\.\d{1,9})?)?`;

const DURATION = String.raw`-?\d{1,7}:[0-5]?\d:[0-5]?\d(?:\.\d{1,6})?`;
const DAYS_AND_DURATION = String.raw`-?\d{1,6} ${DURATION}`;

/** The engine reads only the time as it stands. The first sign is for years and months together. */
function intervalSql(text: Sql): Sql {
  const part = (at: number): Sql => `split_part(${text}, ' ', ${at})`;
  const sign = `CASE WHEN ${text} ^@ '-' THEN -1 ELSE 1 END`;
  const months = bind(
    `ltrim(${part(1)}, '-')`,
    (both) => `split_part(${both}, '-', 1)::INT * 12 + split_part(${both}, '-', 2)::INT`,
  );
  return `to_months(${sign} * (${months})) + to_days(${part(2)}::INT) + ${part(3)}::INTERVAL`;
}

export const INTERVALS: Spelling[] = [
  { pattern: DURATION, readAs: "INTERVAL" },
  {
    pattern: `0-0 ${DAYS_AND_DURATION}`,
    readAs: "VARCHAR",
    convert: (text) => `replace(${text}[5:], ' ', ' days ')::INTERVAL`,
  },
  {
    pattern: String.raw`-?\d{1,3}-\d\d? ${DAYS_AND_DURATION}`,
    readAs: "VARCHAR",
    convert: (text) => bind(text, intervalSql),
  },
];

/** The years in which civil times of a named zone are read. */
const ZONED_YEAR = String.raw`20[0-3]\d`;
const [FIRST_SECOND, END_SECOND] = [daysOf(2000, 1, 1) * SECONDS_PER_DAY, daysOf(2040, 1, 1) * SECONDS_PER_DAY];
/** No zone has kept an offset for less than this in those years. */
const SHORTEST_OFFSET = 6 * SECONDS_PER_DAY;

/** What is added to the civil times from a second on. */
type Shift = readonly [from: number, micros: bigint];

function shiftsOf(zone: Zone): Shift[] {
  const shiftAt = (second: number): bigint => toInstant(microsOf(second), zone) - microsOf(second);
  const shifts: Shift[] = [[FIRST_SECOND, shiftAt(FIRST_SECOND)]];
  for (let start = FIRST_SECOND; zone.name && start < END_SECOND; start += SHORTEST_OFFSET) {
    let [low, high] = [start, start + SHORTEST_OFFSET];
    const [before, after] = [shiftAt(low), shiftAt(high)];
    if (before === after) continue;
    while (high - low > 1) {
      const middle = Math.floor((low + high) / 2);
      if (shiftAt(middle) === before) low = middle;
      else high = middle;
    }
    shifts.push([high, after]);
  }
  return shifts;
}

function shiftSql(civil: Sql, shifts: readonly Shift[]): Sql {
  const half = shifts.length >> 1;
  const [from, micros] = shifts[half] as Shift;
  if (!half) return `${micros}::BIGINT`;
  const [earlier, later] = [shiftSql(civil, shifts.slice(0, half)), shiftSql(civil, shifts.slice(half))];
  return `CASE WHEN ${civil} < make_timestamp(${microsOf(from)}) THEN ${earlier} ELSE ${later} END`;
}

/** The engine's own zones are slower, and resolve a repeated hour the other way. */
const instantSql = (value: Sql, zone: Zone): Sql =>
  zone === UTC ? value : bind(value, (civil) => addMicrosSql(civil, shiftSql(civil, shiftsOf(zone))));

const escaped = (text: string): string => text.replace(/[.+]/g, "\\$&");

/** The zone is that of timestamps which name none, and the example is one of the file's values. */
export function timestampSpellings(zone: Zone, example: string): Spelling[] {
  const date = datePattern(example[4] === "/" ? "/" : "-");
  const zoned = (suffixes: string): string => `${date}${TIME_OF_INSTANT}(?:${suffixes})${zone === UTC ? "?" : ""}`;
  const spellings: Spelling[] = [
    { pattern: zone === UTC ? `${date}(?:${TIME_OF_INSTANT}(?:Z| UTC)?)?` : zoned("Z| UTC"), readAs: "TIMESTAMP" },
    {
      pattern: zoned(`Z|${OFFSET_SHAPE}`),
      readAs: "TIMESTAMPTZ",
      convert: (instant) => `make_timestamp(epoch_us(${instant}))`,
    },
    {
      pattern: `${date}${TIME_OF_INSTANT} ${OFFSET_SHAPE}`,
      readAs: "VARCHAR",
      convert: (text) =>
        `make_timestamp(epoch_us(CAST(replace(replace(${text}, ' +', '+'), ' -', '-') AS TIMESTAMPTZ)))`,
    },
  ];
  const [suffix = ""] = / [A-Z][\w/+-]+$/.exec(example) ?? [];
  const named = suffix ? findZone(suffix.slice(1)) : zone;
  if (!named || (named === UTC && !suffix)) return spellings;
  const civil = (text: Sql): Sql => `CAST(${suffix ? `left(${text}, -${suffix.length})` : text} AS TIMESTAMP)`;
  const pattern = `(?=${ZONED_YEAR})${date}${TIME_OF_INSTANT}${escaped(suffix)}`;
  return [...spellings, { pattern, readAs: "VARCHAR", convert: (text) => instantSql(civil(text), named) }];
}

/** Every day but 29 February is in one of these: some months, and the days that they all have. */
const DAYS_OF_MONTHS: readonly (readonly [months: readonly number[], days: string])[] = [
  [[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12], String.raw`1\d|2[0-8]|0?[1-9]`],
  [[1, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12], "29|30"],
  [[1, 3, 5, 7, 8, 10, 12], "31"],
];

/** The elements of format models that the engine has too, with its name for each and a pattern. */
function elementsOf(months: readonly number[], days: string, zone: Zone): Record<string, readonly [string, string]> {
  const names = (length?: number): string =>
    months.map((month) => (MONTH_NAMES[month - 1] as string).slice(0, length)).join("|");
  const anyCase = (words: string): string => `${words}|${words.toUpperCase()}`;
  const [hour12, meridian] = [["%I", "1[0-2]|0?[1-9]"] as const, ["%p", "[AP]M|[ap]m"] as const];
  return {
    YYYY: ["%Y", zone === UTC ? String.raw`[1-8]\d\d\d` : ZONED_YEAR],
    MM: ["%m", months.map((month) => (month < 10 ? `0?${month}` : month)).join("|")],
    MON: ["%b", anyCase(names(3))],
    MONTH: ["%B", anyCase(names())],
    DD: ["%d", days],
    HH24: ["%H", String.raw`1\d|2[0-3]|0?\d`],
    ...{ HH12: hour12, HH: hour12, AM: meridian, PM: meridian },
    MI: ["%M", String.raw`[0-5]\d`],
    SS: ["%S", String.raw`[0-5]\d`],
    ...{ FF3: ["%g", String.raw`\d{3}`], FF6: ["%f", String.raw`\d{6}`] },
  };
}

/** None if the model is invalid, has another element, or leaves a part of the date to be today's. */
export function modelSpellings(format: string, kind: FieldKind, given: Zone): Spelling[] {
  const zone = kind === "TIMESTAMP" ? given : UTC;
  const parts = partsIfValid(format, kind);
  const tables = DAYS_OF_MONTHS.slice(0, kind === "TIME" ? 1 : undefined).map((set) => elementsOf(...set, zone));
  const codes = parts.map(({ element, text }) =>
    element ? tables[0]?.[element]?.[0] : /^[-./:,TZ ]$/.exec(text)?.[0],
  );
  const model = codes.join("");
  const needed = kind === "TIME" ? [/%[HI]/] : [/%Y/, /%[mbB]/, /%d/];
  if (codes.includes(undefined) || !needed.every((code) => code.test(model))) return [];
  // Numbers that touch can be told apart only if all have their full width.
  const touches = /%[^bBp]%[^bBp]/.test(model);
  const patterns = tables.map((table) =>
    parts.map(({ element, text }) => (element ? `(?:${table[element]?.[1]})` : escaped(text))).join(""),
  );
  const pattern = `(?:${patterns.join("|")})`;
  const convert = (text: Sql): Sql => {
    const civil = `strptime(${text}, ${quote(model)})`;
    return kind === "DATE" ? dateSql(civil) : kind === "TIME" ? timeSql(civil) : instantSql(civil, zone);
  };
  const hasCommas = model.includes(",");
  return [{ pattern: touches ? pattern.replaceAll("0?", "0") : pattern, readAs: "VARCHAR", hasCommas, convert }];
}

/** Reading the values reports an invalid model. */
function partsIfValid(format: string, kind: FieldKind): ReturnType<typeof partsOfModel> {
  try {
    return partsOfModel(format, kind);
  } catch {
    return [];
  }
}
