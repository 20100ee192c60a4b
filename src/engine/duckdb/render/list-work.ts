/** Which subqueries only work on one array. List functions evaluate those without a join, lazily and in order. */
import { isCollated } from "../../../functions/operators/keys.ts";
import { mostRows } from "../../../plan/at-hand.ts";
import type { AggregateCall, Expr, Subquery } from "../../../plan/expression.ts";
import type { Aggregate, Relation } from "../../../plan/relation.ts";
import { freeColumns, hasSubquery, isVolatile } from "../../../plan/walk.ts";

const isPlain = (expr: Expr): boolean => !hasSubquery(expr) && !isVolatile(expr);

const arePlain = (parts: readonly { readonly expr: Expr }[]): boolean => parts.every(({ expr }) => isPlain(expr));

/** Each is made of engine aggregates that take one value from each row. */
const FOLDS = /^(?:\$count_star|COUNT(?:IF)?|SUM|AVG|MIN|MAX|ANY_VALUE|LOGICAL_(?:AND|OR)|(?:STRING|ARRAY)_AGG)$/;

const isFold = ({ fn, args, type, orderBy = [], filter }: AggregateCall): boolean =>
  FOLDS.test(fn.name) && !filter && !isCollated(type) && args.every(isPlain) && arePlain(orderBy);

/** Either DISTINCT, or aggregates of all the rows. */
const isListGrouping = ({ keys, groupingSets, aggregates }: Aggregate): boolean =>
  !groupingSets &&
  (keys.length
    ? !aggregates.length && arePlain(keys)
    : aggregates.length > 0 && aggregates.every(({ call }) => isFold(call)));

/** Filters, projections and limits of one array, and any other steps that pass the test. */
export function isListWork(relation: Relation, allows = (_step: Relation): boolean => false): boolean {
  if (relation.kind === "unnest") return !hasSubquery(relation.array);
  const fits =
    (relation.kind === "filter" && isPlain(relation.condition)) ||
    (relation.kind === "compute" && arePlain(relation.outputs)) ||
    (relation.kind === "limit" && relation.limit + (relation.offset ?? 0n) < 2 ** 31) ||
    allows(relation);
  return fits && "input" in relation && isListWork(relation.input, allows);
}

const sortsOrGroups = (step: Relation): boolean =>
  (step.kind === "sort" && arePlain(step.keys)) || (step.kind === "aggregate" && isListGrouping(step));

const SHORT_ARRAY = 100;

const arrayUnder = (node: Relation): Relation => ("input" in node ? arrayUnder(node.input) : node);

/** Going through one long array again for each outer row is left to a join, which may look values up instead. */
export function isOverList({ mode, query }: Subquery): boolean {
  if (!isListWork(query.relation, sortsOrGroups)) return false;
  if (mode !== "in" && isListWork(query.relation)) return true;
  const array = arrayUnder(query.relation);
  if (freeColumns({ relation: array }).size > 0) return true;
  return mode !== "in" && (mostRows(array, true) <= SHORT_ARRAY || freeColumns(query).size === 0);
}
