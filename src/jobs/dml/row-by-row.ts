/**
 * Most UPDATEs and DELETEs judge each row by its own values, and would judge it the same again. Their changes are
 * counted, and then made while the touched segments are copied, which takes no list and no join.
 */
import type { AnalyzedChanges } from "../../analyzer/dml/changes.ts";
import type { Segment } from "../../core/segment.ts";
import { BOOL, INT64 } from "../../core/types.ts";
import type { Engine, Run } from "../../engine/duckdb/engine.ts";
import { builtinCall } from "../../functions/index.ts";
import { type Column, columnRef, type Expr, FALSE, outputOf, TRUE } from "../../plan/expression.ts";
import { compute, filter, type Query, type Relation, type Scan, select } from "../../plan/relation.ts";
import { conjunctsOf, hasSubquery, isVolatile, operandsOf, sameExpr, someExpr } from "../../plan/walk.ts";
import { type ChangeList, LEADING, touchOf } from "./touch.ts";

const scanUnder = (node: Relation): Scan | undefined =>
  node.kind === "compute" ? scanUnder(node.input) : node.kind === "scan" ? node : undefined;

/** No filter is left in an UPDATE whose condition holds for all that it reads, as with a whole day. */
export function updatesOfAll({ relation, columns }: Query): ChangeList | undefined {
  const segments = columns.length > LEADING.length && scanUnder(relation)?.parts[0]?.segments;
  if (!segments) return undefined;
  return {
    touches: async () => segments.map(({ store, first, rows }) => touchOf([store.id, first, rows, rows])),
    rewritten: async () => ({ relation, columns: columns.slice(LEADING.length) }),
  };
}

const TESTS = /^\$(?:(?:not_)?equal|(?:less|greater)(?:_or_equal)?|between|in|is_null|and|or|not)$/;

const cannotFail = (expr: Expr): boolean =>
  expr.kind === "call"
    ? TESTS.test(expr.fn.name) && operandsOf(expr).every(cannotFail)
    : expr.kind === "column" || expr.kind === "literal";

const isOffloaded = (part: Expr): boolean => part.kind === "call" && part.fn.offload !== undefined;

const either = (test: Expr, then: Expr, otherwise: Expr): Expr =>
  builtinCall("$case", then.type, test, then, otherwise);

/**
 * The condition as TRUE or FALSE. A filter's terms may be tried in any order, so one that can fail comes last, where
 * it meets no row that the filter could have spared it. With two such terms no order is sure to do that.
 */
function decided(condition: Expr): Expr | undefined {
  const terms = conjunctsOf(condition);
  const fallible = terms.filter((term) => !cannotFail(term));
  if (fallible.length > 1 || hasSubquery(condition) || isVolatile(condition) || someExpr(condition, isOffloaded))
    return undefined;
  const safe = terms.filter(cannotFail);
  const steps = [...(safe.length > 1 ? [builtinCall("$and", BOOL, ...safe)] : safe), ...fallible];
  return steps.reduceRight((rest: Expr, step) => either(step, rest, FALSE), TRUE);
}

/** Undefined for a statement of another kind. */
export function changesRowByRow(
  engine: Engine,
  { table, charged: oldValues }: AnalyzedChanges,
  { relation, columns }: Query,
  run: Run,
): ChangeList | undefined {
  if (relation.kind !== "compute" || relation.input.kind !== "filter") return undefined;
  const { input: scan, condition } = relation.input;
  const newValues = relation.outputs.slice(1).map(({ expr }) => expr);
  const isChosen = scan.kind === "scan" && !newValues.some(hasSubquery) && decided(condition);
  if (!isChosen) return undefined;
  const scanOf = (segments: readonly Segment[]): Scan => ({ ...scan, parts: [{ table, segments }] });
  const places: Query = { relation: relation.input, columns: columns.slice(0, 2) };
  return {
    async touches() {
      const counted = await engine.execute(
        (renderer) =>
          `SELECT *, count(*) FROM (${renderer.select(places, (value, at) => `${value} AS ${LEADING[at]}`)}) GROUP BY 1, 2`,
        [INT64, INT64, INT64],
        run,
      );
      return counted.rows().map(([store, mark, rows]) => touchOf([store, mark, rows, newValues.length && rows]));
    },
    async rewritten(partly, touched) {
      if (!newValues.length)
        return { relation: filter(scanOf(partly), builtinCall("$not", BOOL, isChosen)), columns: oldValues };
      const chosen = outputOf("chosen", isChosen);
      const values = newValues.map((value, at) => {
        const old = columnRef(oldValues[at] as Column);
        return outputOf("value", sameExpr(value, old) ? old : either(columnRef(chosen.column), value, old));
      });
      return select(compute(scanOf(touched), [chosen]), values);
    },
  };
}
