/** GENERATE_ARRAY and its kin for dates and timestamps. */

import { invalidQuery } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { MICROS_PER_DAY } from "../../core/time/calendar.ts";
import { arrayOf, BIGNUMERIC, DATE, FLOAT64, INT64, NUMERIC, TIMESTAMP, type Type } from "../../core/types.ts";
import { formatValue } from "../../core/value-text.ts";
import type { Value } from "../../core/values.ts";
import type { Expr } from "../../plan/expression.ts";
import type { ScalarOverload, Sql } from "../../plan/overload.ts";
import { type FunctionEntry, keyword, literalValue, optional, scalar } from "../define.ts";
import { bind, fail, quote } from "../sql.ts";
import { mapSql } from "./lists.ts";

const ZERO_STEP = "Sequence step cannot be 0.";
const TOO_MANY = "produced too many elements";

interface Series {
  readonly name: string;
  readonly shown: readonly Sql[];
  readonly step: Sql;
  /** The distance from the start to the end in steps, as a HUGEINT: one less than the length. */
  readonly steps: Sql;
}

/** The size is checked before anything is allocated. */
function guarded({ name, shown, step, steps }: Series, list: (step: Sql) => Sql): Sql {
  const tooMany = fail(quote(`${name}(`), shown.join(", ', ', "), quote(`) ${TOO_MANY}`));
  const present = shown.map((argument) => `${argument} IS NOT NULL`).join(" AND ");
  const isLong = `${steps} >= ${LIMITS.generatedElements}`;
  // The engine folds constants even in a branch that is never taken, and cannot be stopped meanwhile.
  const harmless = `(CASE WHEN ${isLong} THEN NULL ELSE ${step} END)`;
  return (
    `(CASE WHEN ${step} = 0 AND ${present} THEN ${fail(quote(ZERO_STEP))} ` +
    `WHEN ${isLong} THEN ${tooMany} ELSE ${list(harmless)} END)`
  );
}

const huge = (value: Sql): Sql => `CAST(${value} AS HUGEINT)`;

function tooManyElements(args: readonly Value[], type: Type): never {
  throw invalidQuery(`GENERATE_ARRAY(${args.map((value) => formatValue(value, type)).join(", ")}) ${TOO_MANY}`);
}

function decimals(args: readonly Value[], type: Type): Value {
  const [start, end, step] = args as [bigint, bigint, bigint];
  if (step === 0n) throw invalidQuery(ZERO_STEP);
  if (step > 0n ? start > end : start < end) return [];
  const length = Number((end - start) / step) + 1;
  if (length > LIMITS.generatedElements) tooManyElements(args, type);
  return Array.from({ length }, (_, at) => start + BigInt(at) * step);
}

function floats(args: readonly Value[]): Value {
  const [start, end, step] = args as [number, number, number];
  if (Number.isNaN(start)) throw invalidQuery("Sequence start cannot be NaN.");
  if (Number.isNaN(end)) throw invalidQuery("Sequence end cannot be NaN.");
  if (Number.isNaN(step)) throw invalidQuery("Sequence step cannot be NaN.");
  if (!Number.isFinite(step)) throw invalidQuery("Sequence step cannot be +/-inf.");
  if (step === 0) throw invalidQuery(ZERO_STEP);
  if (start === end) return [start];
  const elements: number[] = [];
  for (let next = start; step > 0 ? next <= end : next >= end; next = start + elements.length * step) {
    if (elements.push(next) > LIMITS.generatedElements) tooManyElements(args, FLOAT64);
  }
  return elements;
}

const numbers = (type: Type, one: Value): Pick<ScalarOverload, "takes" | "returns"> => ({
  takes: [type, type, optional(type, one)],
  returns: arrayOf(type),
});

const DAY_MICROS = Number(MICROS_PER_DAY);
const MICROS: Record<string, number> = {
  MICROSECOND: 1,
  MILLISECOND: 1e3,
  SECOND: 1e6,
  MINUTE: 60e6,
  HOUR: 3_600e6,
  DAY: DAY_MICROS,
};
const DAYS: Record<string, number> = { DAY: 1, WEEK: 7 };
const MONTHS: Record<string, number> = { MONTH: 1, QUARTER: 3, YEAR: 12 };

const partOf = (args: readonly Expr[]): string => String(literalValue(args[3]) ?? "DAY");

/** A step that is longer than all of time gives the same series as one that is just as long, which cannot overflow. */
const clamped = (step: Sql, unit: number, longest: number): Sql =>
  `(CASE WHEN ${step} IS NOT NULL ` +
  `THEN CAST(greatest(least(${huge(step)} * ${unit}, ${longest}), -${longest}) AS BIGINT) END)`;

function dates([start, end, count = "1"]: readonly [Sql, Sql, ...Sql[]], part: string): Sql {
  const months = MONTHS[part];
  return bind(months ? clamped(count, months, 120_000) : clamped(count, DAYS[part] ?? 1, 4_000_000), (step) => {
    const series = (by: Sql): Sql =>
      `CAST(generate_series(${start}, ${end}, ${months ? "to_months" : "to_days"}(CAST(${by} AS INTEGER))) AS DATE[])`;
    // All of time has too few months to reach the limit.
    const steps = months ? "0" : `(${end} - ${start}) // nullif(${step}, 0)`;
    return guarded({ name: "GENERATE_DATE_ARRAY", shown: [start, end, count], step, steps }, series);
  });
}

function timestamps([start, end, count]: readonly [Sql, Sql, Sql, ...Sql[]], part: string): Sql {
  return bind(clamped(count, MICROS[part] ?? 1, 4_000_000 * DAY_MICROS), (step) => {
    const [from, to] = [`epoch_us(${start})`, `epoch_us(${end})`];
    const steps = `(${to} - ${from}) // nullif(${step}, 0)`;
    const series = (by: Sql): Sql =>
      mapSql(`generate_series(${from}, ${to}, ${by})`, (micros) => `make_timestamp(${micros})`);
    return guarded({ name: "GENERATE_TIMESTAMP_ARRAY", shown: [start, end, count], step, steps }, series);
  });
}

/** For a series of whole numbers between literals. */
function lengthOf([start, end]: readonly Expr[], step: Value | undefined): number | undefined {
  const [from, to, by] = [literalValue(start), literalValue(end), step].map((value) =>
    typeof value === "bigint" || typeof value === "number" ? BigInt(value) : undefined,
  );
  return from === undefined || to === undefined || !by ? undefined : Math.abs(Number((to - from) / by)) + 1;
}

export const GENERATE_FUNCTIONS: readonly FunctionEntry[] = [
  scalar(
    "GENERATE_ARRAY",
    {
      ...numbers(INT64, 1n),
      mostElements: (args) => lengthOf(args, literalValue(args[2])),
      render: ([start, end, step], { args }) => {
        const series = (stride: Sql): Sql => `generate_series(${start}, ${end}, ${stride})`;
        const [from, to, by] = args.map(literalValue);
        const known = typeof from === "bigint" && typeof to === "bigint" && typeof by === "bigint" && by !== 0n;
        if (known && (to - from) / by < LIMITS.generatedElements) return series(step);
        const steps = `(${huge(end)} - ${start}) // nullif(${step}, 0)`;
        return guarded({ name: "GENERATE_ARRAY", shown: [start, end, step], step, steps }, series);
      },
    },
    { ...numbers(NUMERIC, 10n ** 9n), compute: (args) => decimals(args, NUMERIC) },
    { ...numbers(BIGNUMERIC, 10n ** 38n), compute: (args) => decimals(args, BIGNUMERIC) },
    { ...numbers(FLOAT64, 1), compute: floats },
  ),
  scalar(
    "GENERATE_DATE_ARRAY",
    {
      takes: [DATE, DATE],
      returns: arrayOf(DATE),
      render: (args) => dates(args, "DAY"),
      mostElements: (args) => lengthOf(args, 1),
    },
    {
      takes: [DATE, DATE, INT64, keyword("DATE_TIME_PART", Object.keys({ ...DAYS, ...MONTHS }))],
      returns: arrayOf(DATE),
      render: (args, call) => dates(args, partOf(call.args)),
      mostElements: (args) => lengthOf(args, literalValue(args[2])),
    },
  ),
  scalar("GENERATE_TIMESTAMP_ARRAY", {
    takes: [TIMESTAMP, TIMESTAMP, INT64, keyword("DATE_TIME_PART", Object.keys(MICROS))],
    returns: arrayOf(TIMESTAMP),
    render: (args, call) => timestamps(args, partOf(call.args)),
  }),
];
