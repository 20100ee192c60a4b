/** The date, time and interval overloads of the arithmetic operators. BigQuery prunes through none of them. */
import { invalidQuery } from "../../core/errors.ts";
import { MICROS_PER_DAY } from "../../core/time/calendar.ts";
import { divideInterval, formatInterval, makeInterval } from "../../core/time/interval.ts";
import { DATE, DATETIME, INT64, INTERVAL, TIME, TIMESTAMP, type Type } from "../../core/types.ts";
import type { Interval, Value } from "../../core/values.ts";
import type { HostFunction, Sql } from "../../plan/overload.ts";
import { guarded, unless } from "../math/guarded.ts";
import { bind, failIf } from "../sql.ts";
import { type Sign, shifted, shiftSql } from "./add.ts";
import { constantInterval, message, type Overload, withinYears } from "./sql.ts";

/** The same overload with its two operands the other way round. */
const swapped = ({ takes, returns, render, compute }: Overload): Overload => ({
  takes: takes.toReversed(),
  returns,
  render: render && (([a, b, ...rest], call) => render([b, a, ...rest], { ...call, args: call.args.toReversed() })),
  compute: compute && ((args, types) => compute(args.toReversed(), types)),
});

const operator = (sign: Sign): string => (sign > 0n ? "+" : "-");

const shiftByDays = (sign: Sign): Overload => ({
  takes: [DATE, INT64],
  returns: DATE,
  render: ([date, days], { args }) => shiftSql(date, DATE, sign, days, args[1], "DAY"),
  fold: ([date, days]) => shifted(date, DATE, sign * (days as bigint), "DAY"),
});

const NO_MONTHS = "TIMESTAMP +/- INTERVAL is not supported for intervals with non-zero MONTH or YEAR part.";

const shiftByInterval = (type: Type, sign: Sign): Overload => ({
  takes: [type, INTERVAL],
  returns: type === DATE ? DATETIME : type,
  render([value, interval], call) {
    const overflow = message`${[call.type.kind]} overflow: ${value} ${[operator(sign)]} INTERVAL`;
    const moved = withinYears(`${value} ${operator(sign)} ${interval}`, DATETIME, overflow);
    if (type !== TIMESTAMP || constantInterval(call.args[1])?.months === 0) return moved;
    return failIf(`(year(${interval}) <> 0 OR month(${interval}) <> 0) AND ${value} IS NOT NULL`, NO_MONTHS, moved);
  },
  fold([value, interval]) {
    const { months, days, micros } = interval as Interval;
    const length = BigInt(days) * MICROS_PER_DAY + micros;
    return months ? undefined : shifted(value, DATETIME, sign * length, "MICROSECOND");
  },
});

function scale(interval: Value | undefined, factor: bigint): Interval {
  const { months, days, micros } = interval as Interval;
  return makeInterval(BigInt(months) * factor, BigInt(days) * factor, micros * factor);
}

const CHECK_LIMITS: HostFunction = { compute: ([interval]) => scale(interval, 1n) };

/** Whether a field, multiplied by the margin, may reach its limit. */
const isLarge = (interval: Sql, margin: number): Sql =>
  `abs(year(${interval})) >= ${10_000 / margin} OR abs(day(${interval})) >= ${3_660_000 / margin} ` +
  `OR abs(hour(${interval})) >= ${87_840_000 / margin}`;

const sumOfIntervals = (sign: Sign): Overload => ({
  takes: [INTERVAL, INTERVAL],
  returns: INTERVAL,
  render: ([a, b], call) =>
    bind(`${a} ${operator(sign)} ${b}`, (sum) =>
      unless(isLarge(sum, 1), call.host(CHECK_LIMITS, [[sum, INTERVAL]], INTERVAL), sum),
    ),
});

const difference = (type: Type, render: (a: Sql, b: Sql) => Sql): Overload => ({
  takes: [type, type],
  returns: INTERVAL,
  render: ([a, b]) => render(a, b),
});

const elapsed = (a: Sql, b: Sql): Sql => `to_microseconds(epoch_us(${a}) - epoch_us(${b}))`;

const multiply: Overload = {
  takes: [INTERVAL, INT64],
  returns: INTERVAL,
  ...guarded(
    ([interval, factor]) => scale(interval, factor as bigint),
    ([interval, factor], exact) =>
      unless(`${factor} NOT BETWEEN -1000 AND 1000 OR ${isLarge(interval, 1000)}`, exact, `${interval} * ${factor}`),
  ),
};

const shifts = (sign: Sign): Overload[] => [
  shiftByDays(sign),
  ...[TIMESTAMP, DATE, DATETIME].map((type) => shiftByInterval(type, sign)),
];

export const TIME_OPERATORS: Readonly<
  Record<"$add" | "$subtract" | "$multiply" | "$divide" | "$negate", readonly Overload[]>
> = {
  $add: [...shifts(1n).flatMap((overload) => [overload, swapped(overload)]), sumOfIntervals(1n)],
  $subtract: [
    ...shifts(-1n),
    difference(DATE, (a, b) => `to_days(CAST(${a} - ${b} AS INTEGER))`),
    difference(TIMESTAMP, elapsed),
    difference(DATETIME, (a, b) => `(${a} - ${b})`),
    difference(TIME, elapsed),
    sumOfIntervals(-1n),
  ],
  $multiply: [multiply, swapped(multiply)],
  $divide: [
    {
      takes: [INTERVAL, INT64],
      returns: INTERVAL,
      compute([interval, divisor]) {
        if (divisor === 0n) throw invalidQuery(`division by zero: ${formatInterval(interval as Interval)} / 0`);
        return divideInterval(interval as Interval, divisor as bigint);
      },
    },
  ],
  $negate: [{ takes: [INTERVAL], returns: INTERVAL, render: ([interval]) => `(- ${interval})` }],
};
