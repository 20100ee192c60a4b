/**
 * `ARRAY_AGG(row ORDER BY time DESC LIMIT 1)` is the usual way to keep each key's latest row. As an aggregate the engine
 * packs every row that might win; asked for the rows numbered 1, it fetches only the winners.
 */
import { defined } from "../../../core/errors.ts";
import { BOOL, INT64 } from "../../../core/types.ts";
import { builtinCall, findFunction } from "../../../functions/index.ts";
import { columnRef, literal, newColumn } from "../../../plan/expression.ts";
import { type Aggregate, compute, filter, type Relation } from "../../../plan/relation.ts";
import { isConstant, isVolatile } from "../../../plan/walk.ts";

/** Undefined unless that is all that the node does. */
export function asFirstRows({ input, keys, aggregates, groupingSets, groupings }: Aggregate): Relation | undefined {
  const [only, other] = aggregates;
  if (!only || other || !keys.length || groupingSets || groupings?.length) return undefined;
  const { fn, args, type, limit, orderBy = [], distinct, nulls, filter: own } = only.call;
  const isFirstRow = fn.name === "ARRAY_AGG" && limit === 1n && args[0]?.type.kind === "STRUCT";
  if (!isFirstRow || !orderBy.length || distinct || nulls === "ignore" || own || args.some(isVolatile))
    return undefined;
  const entry = findFunction("ROW_NUMBER");
  const call = { fn: defined(entry?.kind === "aggregate" ? entry.overloads[0] : undefined), args: [], type: INT64 };
  const number = newColumn("number", INT64);
  const partitionBy = keys.map(({ column }) => columnRef(column));
  const calls = [{ column: number, call, partitionBy, orderBy: orderBy.filter(({ expr }) => !isConstant(expr)) }];
  const numbered: Relation = { kind: "window", input: compute(input, keys), calls };
  const firsts = filter(numbered, builtinCall("$equal", BOOL, columnRef(number), literal(INT64, 1n)));
  return compute(firsts, [{ column: only.column, expr: { kind: "array", type, elements: args } }]);
}
