/** Functions that make dates and times: from fields, from each other, from Unix counts and from the clock. */
import { invalidQuery } from "../../core/errors.ts";
import { MAX_DATE, MAX_MICROS, MIN_DATE, MIN_MICROS } from "../../core/time/calendar.ts";
import { namesZone, parseTimestamp } from "../../core/time/text.ts";
import { findZone, toCivil, UTC, type Zone, zoneOf } from "../../core/time/zones.ts";
import { DATE, DATETIME, INT64, STRING, TIME, TIMESTAMP, type Type } from "../../core/types.ts";
import type { Value } from "../../core/values.ts";
import type { Sql } from "../../plan/overload.ts";
import { type FunctionEntry, optional, scalar } from "../define.ts";
import { failIf, literalSql } from "../sql.ts";
import { convertSql, parseSql, textSql } from "./casts.ts";
import { addDaysSql, message, type Overload, risesWithFirst, timeOfMicrosSql, unixDateSql } from "./sql.ts";
import { momentOfMicros } from "./values.ts";
import { defaultZone, zoneArgument } from "./zones.ts";

/** It takes a zone if one side is a TIMESTAMP. */
const conversion = (from: Type, to: Type): Overload => ({
  takes: (from === TIMESTAMP) !== (to === TIMESTAMP) ? [from, optional(STRING)] : [from],
  returns: to,
  render: (args, call) => convertSql(args[0], from, to, zoneArgument(args, call, 1)),
  prunes: to === DATE ? risesWithFirst : undefined,
});

/** A literal is read as a timestamp, so it may have a time and a zone; any other text is cast. */
const fromText = (to: Type): Overload => ({
  takes: [STRING],
  returns: to,
  render([text], call) {
    const [zone, [arg]] = [defaultZone(call), call.args];
    const plainDate = arg?.kind === "literal" && /^[\d-]*$/.test(String(arg.value));
    if (arg?.kind !== "literal" || plainDate) return parseSql(text, to, zone);
    return convertSql(parseSql(text, TIMESTAMP, zone), TIMESTAMP, to, zone);
  },
});

const outside = (value: Sql, low: number | bigint, high: number | bigint): Sql =>
  `${value} NOT BETWEEN ${low} AND ${high}`;

const noneNull = (values: readonly Sql[]): Sql => values.map((value) => `${value} IS NOT NULL`).join(" AND ");

/** NULL for fields that name no date. */
const tryDateSql = (year: Sql, month: Sql, day: Sql): Sql =>
  `CASE WHEN ${year} BETWEEN 1 AND 9999 THEN TRY(make_date(${year}, ${month}, ${day})) END`;

const tryTimeSql = (hour: Sql, minute: Sql, second: Sql): Sql =>
  `CASE WHEN ${hour} BETWEEN 0 AND 23 AND ${minute} BETWEEN 0 AND 59 AND ${second} BETWEEN 0 AND 59 ` +
  `THEN ${timeOfMicrosSql(`(${hour} * 3600 + ${minute} * 60 + ${second}) * 1000000`)} END`;

function fromFields(to: Type, layout: string, attempt: (fields: readonly Sql[]) => Sql): Overload {
  const count = layout.split("%").length - 1;
  return {
    takes: Array<Type>(count).fill(INT64),
    returns: to,
    render(fields) {
      const shown = `printf('${layout}', ${fields.join(", ")})`;
      const why = message`Input calculates to invalid ${[to.kind.toLowerCase()]}: ${shown}`;
      return `COALESCE(${attempt(fields)}, ${failIf(noneNull(fields), why, "NULL")})`;
    },
  };
}

type Three = [Sql, Sql, Sql];

const dateFromFields = fromFields(DATE, "%04d-%02d-%02d", (fields) => tryDateSql(...(fields as Three)));
const timeFromFields = fromFields(TIME, "%02d:%02d:%02d", (fields) => tryTimeSql(...(fields as Three)));
const datetimeFromFields = fromFields(
  DATETIME,
  "%04d-%02d-%02d %02d:%02d:%02d",
  (fields) => `${tryDateSql(...(fields.slice(0, 3) as Three))} + ${tryTimeSql(...(fields.slice(3) as Three))}`,
);

function current(type: Type): FunctionEntry {
  const valueAt = (now: number, zone: Zone): Value =>
    momentOfMicros(toCivil(BigInt(now) * 1000n, type === TIMESTAMP ? UTC : zone), type);
  return scalar(`CURRENT_${type.kind}`, {
    takes: type === TIMESTAMP ? [] : [optional(STRING)],
    returns: type,
    unstable: true,
    render(args, call) {
      const zone = zoneArgument(args, call, 0);
      if (zone.known) return literalSql(valueAt(call.now, zone.known), type);
      return convertSql(literalSql(BigInt(call.now) * 1000n, TIMESTAMP), TIMESTAMP, type, zone);
    },
    fold([name], { now, timeZone }) {
      const zone = findZone((name as string | undefined) ?? timeZone);
      return zone && valueAt(now, zone);
    },
  });
}

const BEYOND_RANGE = "it would be out of the allowed range between 0001-01-01 to 9999-12-31";

const unixFunctions = (unit: string, size: bigint): FunctionEntry[] => [
  scalar(`TIMESTAMP_${unit}`, {
    takes: [INT64],
    returns: TIMESTAMP,
    render: ([count]) =>
      failIf(
        outside(count, MIN_MICROS / size, MAX_MICROS / size),
        message`Input value ${count} cannot be converted into a TIMESTAMP, because ${[BEYOND_RANGE]}`,
        `make_timestamp(${count} * ${size})`,
      ),
  }),
  scalar(`UNIX_${unit}`, {
    takes: [TIMESTAMP],
    returns: INT64,
    // Counting from the year 1 makes the division round down.
    render: ([instant]) =>
      size === 1n
        ? `epoch_us(${instant})`
        : `((epoch_us(${instant}) + ${-MIN_MICROS}) // ${size} - ${-MIN_MICROS / size})`,
  }),
];

/** The overloads of STRING that take dates and times; JSON's are elsewhere. */
export const TIME_STRING_OVERLOADS: readonly Overload[] = [TIMESTAMP, DATE, DATETIME, TIME].map((from) => ({
  takes: from === TIMESTAMP ? [from, optional(STRING)] : [from],
  returns: STRING,
  render: (args, call) => textSql(args[0], from, zoneArgument(args, call, 1)),
}));

export const CONSTRUCT_FUNCTIONS: readonly FunctionEntry[] = [
  ...[DATE, TIME, DATETIME, TIMESTAMP].map(current),
  scalar("DATE", ...[TIMESTAMP, DATETIME, DATE].map((from) => conversion(from, DATE)), dateFromFields, fromText(DATE)),
  scalar("TIME", timeFromFields, ...[TIMESTAMP, DATETIME, TIME].map((from) => conversion(from, TIME))),
  scalar(
    "DATETIME",
    datetimeFromFields,
    { takes: [DATE, TIME], returns: DATETIME, render: ([date, time]) => `(${date} + ${time})` },
    ...[TIMESTAMP, DATE, DATETIME].map((from) => conversion(from, DATETIME)),
    fromText(DATETIME),
  ),
  scalar(
    "TIMESTAMP",
    { takes: [STRING], returns: TIMESTAMP, render: ([text], call) => parseSql(text, TIMESTAMP, defaultZone(call)) },
    {
      takes: [STRING, STRING],
      returns: TIMESTAMP,
      compute([text, zone]) {
        zoneOf(zone as string);
        if (namesZone(text as string)) throw invalidQuery(`Timezone is not allowed in "${text}"`);
        return parseTimestamp(text as string, zone as string);
      },
    },
    ...[DATE, DATETIME, TIMESTAMP].map((from) => conversion(from, TIMESTAMP)),
  ),
  scalar("UNIX_DATE", { takes: [DATE], returns: INT64, render: ([date]) => unixDateSql(date) }),
  scalar("DATE_FROM_UNIX_DATE", {
    takes: [INT64],
    returns: DATE,
    render: ([days]) =>
      failIf(
        outside(days, MIN_DATE, MAX_DATE),
        message`DATE value is out of allowed range: from 0001-01-01 to 9999-12-31, but is ${days} days from 1970-01-01`,
        addDaysSql("DATE '1970-01-01'", days),
      ),
  }),
  ...unixFunctions("SECONDS", 1_000_000n),
  ...unixFunctions("MILLIS", 1000n),
  ...unixFunctions("MICROS", 1n),
];
