/**
 * Arithmetic is written twice over: a host function that is right for every input and words every error, and native
 * SQL for the rows on which the engine is sure to agree with it. Only the other rows leave the engine.
 */
import { cached } from "../../core/collections.ts";
import { BigQueryError } from "../../core/errors.ts";
import type { Value } from "../../core/values.ts";
import type { HostFunction, RenderContext, ScalarContext, ScalarOverload, Sql } from "../../plan/overload.ts";
import { bind } from "../sql.ts";

export type Overload = Omit<ScalarOverload, "name">;
export type Operands = readonly [Sql, Sql, ...Sql[]];

/** Native SQL for a call, given SQL that hands the row to the host function instead. */
export type Native = (args: Operands, exact: Sql, call: ScalarContext) => Sql | undefined;

export function hostCall(fn: HostFunction, args: readonly Sql[], call: ScalarContext): Sql {
  const typed = call.args.map(({ type }, at) => [args[at] ?? "NULL", type] as const);
  return call.host(fn, typed, call.type);
}

/** An overload's `compute` and `render`. */
export function guarded(compute: HostFunction["compute"], native?: Native): Pick<Overload, "compute" | "render"> {
  const exact: HostFunction = { compute };
  return { compute, render: native && ((args, call) => native(args, hostCall(exact, args, call), call)) };
}

/** Gives NULL where the function refuses its input. */
export const orNull =
  (compute: HostFunction["compute"]): HostFunction["compute"] =>
  (args, types): Value => {
    try {
      return compute(args, types);
    } catch (error) {
      if (error instanceof BigQueryError && error.reason === "invalidQuery") return null;
      throw error;
    }
  };

const quietened = cached((fn: HostFunction): HostFunction => ({ ...fn, compute: orNull(fn.compute) }));

/** Its host functions give NULL for bad input. Under TRY the engine would retry the whole vector a row at a time. */
export const forgiving = (context: RenderContext): RenderContext => ({
  ...context,
  host: (fn, args, returns) => context.host(quietened(fn), args, returns),
});

/** A NULL condition takes the native side. */
export const unless = (unusual: Sql, exact: Sql, native: Sql): Sql =>
  `(CASE WHEN ${unusual} THEN ${exact} ELSE ${native} END)`;

/** For float results that are right whenever they are finite. */
export const ifFinite = (native: Sql, exact: Sql): Sql =>
  bind(native, (result) => unless(`NOT isfinite(${result})`, exact, result));

/**
 * The NUMERIC nearest to a result that the engine estimates as a float, to within the relative error. The exact
 * side takes the rows on which that error could change the rounding. A whole part that is known may be kept out of
 * the estimate, which leaves more of its digits for the fraction.
 */
export function nearestNumeric(estimate: Sql, exact: Sql, options: { error?: number; whole?: Sql } = {}): Sql {
  const { error = 2e-15, whole } = options;
  return bind(`${estimate} * 1e9`, (scaled) =>
    unless(
      `abs(${scaled} - round(${scaled})) + abs(${scaled}) * ${error} > 0.49999`,
      exact,
      `CAST(CAST(${scaled} AS DECIMAL(18,0)) * 0.000000001 AS DECIMAL(38,9))${whole ? ` + ${whole}` : ""}`,
    ),
  );
}
