/** DATE_ADD, DATE_SUB and their kin. */
import { addMonths, isValidMicros, MAX_MICROS, MICROS_PER_DAY, MIN_MICROS } from "../../core/time/calendar.ts";
import { INTERVAL_PARTS, intervalUnit } from "../../core/time/interval.ts";
import { INT64, TIME, type Type } from "../../core/types.ts";
import type { Value } from "../../core/values.ts";
import type { Expr } from "../../plan/expression.ts";
import type { Sql } from "../../plan/overload.ts";
import { type FunctionEntry, literalValue, scalar } from "../define.ts";
import { failIf } from "../sql.ts";
import { CLOCK_PARTS, onlyParts, PART, partMicros, partOf } from "./parts.ts";
import {
  addDaysSql,
  addMicrosSql,
  dateSql,
  KINDRED_TYPES,
  message,
  momentSql,
  type Overload,
  risesWithFirst,
  withinYears,
} from "./sql.ts";
import { microsOfMoment, momentOfMicros } from "./values.ts";

export type Sign = 1n | -1n;

const END_MICROS = MAX_MICROS + 1n;

/** How to move a value by some number of a part. */
interface Stepper {
  /** This many steps lead from any value out of the years 1 to 9999, and overflow nothing in the engine. */
  readonly limit: bigint;
  move(micros: bigint, count: bigint): bigint;
  moveSql(value: Sql, count: Sql): Sql;
}

function stepper(type: Type, part: string): Stepper {
  const { field, size } = intervalUnit(part);
  const isDate = type.kind === "DATE";
  if (field === "months") {
    return {
      limit: 120_000n / size,
      move: (micros, count) => addMonths(micros, Number(count * size)),
      moveSql(value, count) {
        const moved = `(${value} + to_months(CAST(${count} * ${size} AS INTEGER)))`;
        return isDate ? dateSql(moved) : moved;
      },
    };
  }
  const step = partMicros(part);
  return {
    limit: (END_MICROS - MIN_MICROS) / step + 1n,
    move: (micros, count) => micros + count * step,
    moveSql: (value, count) =>
      isDate ? addDaysSql(value, `${count} * ${size}`) : addMicrosSql(value, `${count} * ${step}::BIGINT`),
  };
}

/** Adds or subtracts a number of parts; `planned` is that number as an expression. */
export function shiftSql(value: Sql, type: Type, sign: Sign, count: Sql, planned: Expr | undefined, part: string): Sql {
  const { limit, move, moveSql } = stepper(type, part);
  const [verb, preposition] = sign > 0n ? ["Adding", "to"] : ["Subtracting", "from"];
  const between = `${part} ${preposition} ${type.kind.toLowerCase()}`;
  const overflow = message`${[verb]} ${count} ${[between]} ${value} causes overflow`;
  const constant = literalValue(planned);
  if (typeof constant === "bigint" && constant > -limit / 2n && constant < limit / 2n) {
    const steps = constant * sign;
    const bound = momentSql(move(steps > 0n ? END_MICROS : MIN_MICROS, -steps), type);
    return failIf(`${value} ${steps > 0n ? ">=" : "<"} ${bound}`, overflow, moveSql(value, `(${steps})`));
  }
  const clamped = `CASE WHEN ${count} NOT BETWEEN -${limit} AND ${limit} THEN ${limit} ELSE ${count} END`;
  return withinYears(moveSql(value, sign > 0n ? clamped : `-${clamped}`), type, overflow);
}

/** Undefined if it overflows. */
export function shifted(value: Value | undefined, type: Type, steps: bigint, part: string): Value | undefined {
  const { limit, move } = stepper(type, part);
  const moved = steps > -limit && steps < limit ? move(microsOfMoment(value), steps) : END_MICROS;
  return isValidMicros(moved) ? momentOfMicros(moved, type) : undefined;
}

const PARTS: Readonly<Record<string, readonly string[]>> = {
  DATE: INTERVAL_PARTS.filter((part) => !CLOCK_PARTS.includes(part)),
  DATETIME: INTERVAL_PARTS,
  TIMESTAMP: ["DAY", ...CLOCK_PARTS],
};

const shift = (name: string, type: Type, sign: Sign): Overload => ({
  takes: [type, INT64, PART],
  returns: type,
  refuses: onlyParts(name, type, 2, PARTS[type.kind] ?? []),
  render: ([value, count], { args }) => shiftSql(value, type, sign, count, args[1], partOf(args[2])),
  fold: ([value, count, part]) => shifted(value, type, sign * (count as bigint), part as string),
  prunes: name.startsWith("DATETIME") ? undefined : risesWithFirst,
});

const shiftTime = (name: string, sign: Sign): Overload => ({
  takes: [TIME, INT64, PART],
  returns: TIME,
  refuses: onlyParts(name, TIME, 2, CLOCK_PARTS),
  render([time, count], { args }) {
    const step = partMicros(partOf(args[2]));
    return `(${time} + to_microseconds(${count} % ${MICROS_PER_DAY / step} * ${step * sign}))`;
  },
});

const family = (suffix: string, sign: Sign): FunctionEntry[] => [
  ...Object.entries(KINDRED_TYPES).map(([prefix, types]) =>
    scalar(prefix + suffix, ...types.map((type) => shift(prefix + suffix, type, sign))),
  ),
  scalar(`TIME${suffix}`, shiftTime(`TIME${suffix}`, sign)),
];

export const ADD_FUNCTIONS: readonly FunctionEntry[] = [...family("_ADD", 1n), ...family("_SUB", -1n)];
