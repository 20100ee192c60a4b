/** The format models of `CAST ... FORMAT`, such as `YYYY-MM-DD HH24:MI`, in both directions. */
import { invalidQuery } from "../errors.ts";
import {
  civilOf,
  dateOf,
  dayOfYear,
  daysOf,
  isRealDate,
  isValidMicros,
  MONTH_NAMES,
  microsOf,
  SECONDS_PER_DAY,
  weekdayOf,
} from "./calendar.ts";
import { offsetParts, pad, two } from "./digits.ts";
import { fractionDigits, hour12, monthName, secondOfDay, type Writer, weekdayName, writeMoment } from "./format.ts";
import { compiledOnce, Scanner } from "./scanner.ts";
import { fixedZone, MAX_OFFSET, toCivil, toInstant, type Zone } from "./zones.ts";

/** What an element sets when it is read. */
type Field =
  | "year"
  | "month"
  | "day"
  | "dayOfYear"
  | "hour"
  | "hour12"
  | "afternoon"
  | "minute"
  | "second"
  | "secondOfDay"
  | "micro"
  | "zoneHour"
  | "zoneMinute";

/** `delimited` says that no digits of another element follow. */
type Read = (input: Scanner, context: { thisYear: number; delimited: boolean }) => number | undefined;

interface Definition {
  readonly field: Field;
  readonly write: Writer;
  /** Absent for an element that can only be written. */
  readonly read?: Read;
}

const number = (
  field: Field,
  width: number,
  min: number,
  max: number,
  of: (...args: Parameters<Writer>) => number,
): Definition => ({
  field,
  write: (civil, offset) => pad(of(civil, offset), width),
  read: (input) => input.number(width, min, max),
});

const plus = (value: number | undefined, amount: number): number | undefined =>
  value === undefined ? undefined : value + amount;

const lastYearDigits = (width: number): Definition => ({
  field: "year",
  write: ({ year }) => pad(year % 10 ** width, width),
  read: (input, { thisYear }) => plus(input.number(width, 0, 999), thisYear - (thisYear % 10 ** width)),
});

const wholeYear: Definition = {
  field: "year",
  write: ({ year }) => pad(year, 4),
  read: (input, { delimited }) => (delimited ? input.number(5, 0, 10_000) : input.number(4, 0, 9999, 4)),
};

/** Two digits name the year nearest to the middle of this half century. */
const roundedYear: Read = (input, { thisYear }) => {
  const digits = input.number(2, 0, 99);
  return plus(digits, (Math.floor((thisYear + 50) / 100) - Number((digits ?? 0) >= 50)) * 100);
};

const meridian = (names: readonly string[]): Definition => ({
  field: "afternoon",
  write: ({ hour }) => names[Number(hour >= 12)] ?? "",
  read: (input) => input.name(names),
});

const fraction = (width: number): Definition => ({
  field: "micro",
  write: (civil) => fractionDigits(civil, width),
  read(input, { delimited }) {
    const digits = input.match(delimited ? /\d{1,9}/y : new RegExp(`\\d{1,${width}}`, "y"))?.[0];
    const unit = 10 ** (9 - width);
    return digits ? Math.floor((Math.round(Number(digits.padEnd(9, "0")) / unit) * unit) / 1000) : undefined;
  },
});

const DEFINITIONS: Readonly<Record<string, Definition>> = {
  YYYY: wholeYear,
  RRRR: wholeYear,
  "Y,YYY": {
    field: "year",
    write: ({ year }) => `${Math.floor(year / 1000)},${pad(year % 1000, 3)}`,
    read: (input) => input.match(/\d\d?,\d{3}/y)?.map((text) => Number(text.replace(",", "")))[0],
  },
  YYY: lastYearDigits(3),
  YY: lastYearDigits(2),
  Y: lastYearDigits(1),
  RR: { ...lastYearDigits(2), read: roundedYear },
  MM: number("month", 2, 1, 12, ({ month }) => month),
  MONTH: { field: "month", write: monthName, read: (input) => plus(input.name(MONTH_NAMES), 1) },
  MON: {
    field: "month",
    write: (civil) => monthName(civil).slice(0, 3),
    read: (input) => plus(input.name(MONTH_NAMES, 3), 1),
  },
  DDD: number("dayOfYear", 3, 1, 366, dayOfYear),
  DD: number("day", 2, 1, 31, ({ day }) => day),
  DAY: { field: "day", write: (civil) => weekdayName(civil).padEnd(9) },
  DY: { field: "day", write: (civil) => weekdayName(civil).slice(0, 3) },
  D: { field: "day", write: ({ days }) => String(weekdayOf(days) + 1) },
  HH24: number("hour", 2, 0, 23, ({ hour }) => hour),
  HH12: number("hour12", 2, 1, 12, hour12),
  HH: number("hour12", 2, 1, 12, hour12),
  MI: number("minute", 2, 0, 59, ({ minute }) => minute),
  SSSSS: number("secondOfDay", 5, 0, SECONDS_PER_DAY - 1, secondOfDay),
  SS: number("second", 2, 0, 59, ({ second }) => second),
  ...Object.fromEntries([1, 2, 3, 4, 5, 6, 7, 8, 9].map((width) => [`FF${width}`, fraction(width)])),
  AM: meridian(["AM", "PM"]),
  PM: meridian(["AM", "PM"]),
  "A.M.": meridian(["A.M.", "P.M."]),
  "P.M.": meridian(["A.M.", "P.M."]),
  TZH: {
    field: "zoneHour",
    write: (_, offset) => offsetParts(offset).sign + two(offsetParts(offset).hours),
    // "-00" gives negative zero, which keeps the sign for the minutes.
    read: (input) => input.match(/[-+ ]?\d\d?/y)?.map(Number)[0],
  },
  TZM: number("zoneMinute", 2, 0, 59, (_, offset) => offsetParts(offset).minutes),
};

const DATE_FIELDS: readonly Field[] = ["year", "month", "day", "dayOfYear"];

function hasField(kind: string, field: Field): boolean {
  if (field === "zoneHour" || field === "zoneMinute") return kind === "TIMESTAMP";
  return kind !== (DATE_FIELDS.includes(field) ? "TIME" : "DATE");
}

/** Without a definition it is literal text, or `spaces`. */
interface Token {
  readonly text: string;
  readonly definition?: Definition;
  readonly spaces?: boolean;
}

/** A name comes before those that it starts with. */
const NAMES = Object.keys(DEFINITIONS);

function tokenize(format: string, kind: string): Token[] {
  const tokens: Token[] = [];
  for (let at = 0; at < format.length;) {
    const name = NAMES.find((name) => format.slice(at, at + name.length).toUpperCase() === name);
    const text = name
      ? format.slice(at, at + name.length)
      : /^(?: +|[-./,';:]|"(?:[^"\\]|\\["\\])*")/.exec(format.slice(at))?.[0];
    if (!text) throw invalidQuery(`Cannot find matched format element at ${at}`);
    const definition = name ? DEFINITIONS[name] : undefined;
    if (definition && !hasField(kind, definition.field)) throw invalidQuery(`${kind} does not support '${name}'`);
    const quoted = text.startsWith('"');
    tokens.push({
      text: quoted ? text.slice(1, -1).replace(/\\(.)/g, "$1") : text,
      definition,
      spaces: text[0] === " ",
    });
    at += text.length;
  }
  return tokens;
}

/** Letters come out in the case of the element's first two. */
function writerOf({ text, definition }: Token): Writer {
  if (!definition) return () => text;
  const { write, field } = definition;
  if (/^[a-z]/.test(text)) return (civil, offset) => write(civil, offset).toLowerCase();
  if (/^.[a-z]/.test(text) && field !== "afternoon") return write;
  return (civil, offset) => write(civil, offset).toUpperCase();
}

const writersOf = compiledOnce((format, kind) => tokenize(format, kind).map(writerOf));

/** The value is in microseconds whatever its kind, and the zone is UTC for all but a TIMESTAMP. */
export const formatByModel = (format: string, kind: string, micros: bigint, zone: Zone): string =>
  writeMoment(writersOf(format, kind), micros, zone);

const EXCLUDES: Partial<Record<Field, readonly Field[]>> = {
  dayOfYear: ["month", "day"],
  hour: ["hour12", "afternoon"],
  secondOfDay: ["hour", "hour12", "afternoon", "minute", "second"],
};

const readableTokens = compiledOnce((format, kind) => {
  const tokens = tokenize(format.trim(), kind);
  const seen = new Map<Field, string>();
  for (const { text, definition } of tokens) {
    if (!definition) continue;
    if (!definition.read) throw invalidQuery(`Format element '${text}' is not supported for parsing`);
    const earlier = seen.get(definition.field);
    if (earlier) throw invalidQuery(`Format elements '${earlier}' and '${text}' cannot both be in the format string`);
    seen.set(definition.field, text);
  }
  for (const [field, text] of seen) {
    const rival = EXCLUDES[field]?.map((other) => seen.get(other)).find(Boolean);
    if (rival) throw invalidQuery(`Format elements '${text}' and '${rival}' cannot both be in the format string`);
  }
  if (seen.has("hour12") !== seen.has("afternoon")) {
    throw invalidQuery("Format element HH or HH12 and a meridian indicator must be used together");
  }
  return tokens;
});

/** The parts of a model that can be read: elements in capitals, and literal text. It throws if the model is invalid. */
export const partsOfModel = (format: string, kind: string): { element?: string; text: string }[] =>
  readableTokens(format, kind).map(({ text, definition }) => ({ element: definition && text.toUpperCase(), text }));

type Fields = Partial<Record<Field, number>>;

function readFields(tokens: readonly Token[], text: string, thisYear: number): Fields {
  const input = new Scanner(text.trim());
  const fields: Fields = {};
  for (const [at, token] of tokens.entries()) {
    const { definition } = token;
    const following = tokens[at + 1];
    const delimited = !following?.definition || /^(?:MON|TZH|[AP])/i.test(following.text);
    if (definition) fields[definition.field] = definition.read?.(input, { thisYear, delimited });
    const matched = definition
      ? fields[definition.field] !== undefined
      : token.spaces
        ? input.skipSpace()
        : input.take(token.text);
    if (!matched)
      throw invalidQuery(`Failed to parse input timestamp string "${text}" with format element '${token.text}'`);
  }
  if (!input.done) throw invalidQuery(`Illegal non-space trailing data '${input.next}' in timestamp string`);
  return fields;
}

function zoneOfFields({ zoneHour, zoneMinute }: Fields): Zone | undefined {
  if (zoneHour === undefined && zoneMinute === undefined) return undefined;
  const size = Math.abs(zoneHour ?? 0) * 3600 + (zoneMinute ?? 0) * 60;
  if (size > MAX_OFFSET) throw invalidQuery("Time zone offset is out of range");
  return fixedZone(1 / (zoneHour ?? 0) < 0 ? -size : size);
}

/** Gives microseconds since 1970 whatever the kind. A year or a month that the model lacks is that of `now`. */
export function parseByModel(format: string, kind: string, text: string, zone: Zone, now: bigint): bigint {
  const today = civilOf(toCivil(now, zone));
  const fields = readFields(readableTokens(format, kind), text, today.year);
  const { year = today.year, month = today.month, day = 1, hour12 = 0, afternoon = 0, minute = 0, second = 0 } = fields;
  const days = fields.dayOfYear ? daysOf(year, 1, fields.dayOfYear) : daysOf(year, month, day);
  if (!isRealDate(year, month, day) || dateOf(days).year !== year) {
    throw invalidQuery("Invalid result from year, month, day values after parsing");
  }
  const hour = fields.hour ?? (hour12 % 12) + afternoon * 12;
  const seconds = days * SECONDS_PER_DAY + (fields.secondOfDay ?? hour * 3600 + minute * 60 + second);
  const micros = toInstant(microsOf(seconds, fields.micro), zoneOfFields(fields) ?? zone);
  if (!isValidMicros(micros)) throw invalidQuery("The parsing result is out of valid time range");
  return micros;
}
