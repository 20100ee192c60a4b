import { invalidQuery } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { arrayOf, BOOL, INTERVAL, type Type } from "../../core/types.ts";
import type { Interval, Value } from "../../core/values.ts";
import { optional } from "../define.ts";
import { advance } from "../time/buckets.ts";
import type { Overload } from "../time/sql.ts";
import { microsOfMoment, momentOfMicros } from "../time/values.ts";

function stepFault({ months, days, micros }: Interval, { kind }: Type): string | undefined {
  if (months < 0 || days < 0 || micros < 0n) return "step cannot be negative";
  if (!months && !days && !micros) return "step cannot be 0";
  if (kind === "DATE" && micros) return "step with non-zero time part is not supported for RANGE<DATE>";
  if (kind === "TIMESTAMP" && months) return "step with non-zero Y-M part is not supported for RANGE<TIMESTAMP>";
  return months && (days || micros) ? "step should either have the Y-M part or the D (H:M:S[.F]) part" : undefined;
}

/** GENERATE_RANGE_ARRAY. */
export const splitRange = (element: Type, range: Type): Overload => ({
  takes: [range, INTERVAL, optional(BOOL, true)],
  returns: arrayOf(range),
  compute([bounds, interval, keepPartial]) {
    const step = interval as Interval;
    const fault = stepFault(step, element);
    if (fault) throw invalidQuery(fault);
    if ((bounds as Value[]).includes(null)) throw invalidQuery("input RANGE cannot have UNBOUNDED endpoints");
    const [first, end] = (bounds as Value[]).map(microsOfMoment) as [bigint, bigint];
    if (advance(first, step, BigInt(LIMITS.generatedElements)) < end) {
      throw invalidQuery(`Cannot generate arrays with more than ${LIMITS.generatedElements} elements.`);
    }
    const pieces: Value[] = [];
    for (let start = first; start < end;) {
      const next = advance(first, step, BigInt(pieces.length + 1));
      const partial = next > end;
      if (partial && !keepPartial) break;
      pieces.push([momentOfMicros(start, element), momentOfMicros(partial ? end : next, element)]);
      start = next;
    }
    return pieces;
  },
});
