import { sum } from "../core/collections.ts";
import { countRows } from "../core/segment.ts";
import type { Row, Value } from "../core/values.ts";
import type { Query, Relation } from "./relation.ts";
import { hasSubquery } from "./walk.ts";

/** A few values for each row of a wide table leave many to be filled in, which the engine does without holding them. */
const MOST_COPIED_LITERALS = 1_000_000;

/** Fresh copies of a query's rows, if it only picks from rows and literals and so has nothing to evaluate. */
export function rowsAtHand({ relation, columns }: Query, most = Number.POSITIVE_INFINITY): Value[][] | undefined {
  const getters = new Map<number, (row: Row) => Value>();
  let node = relation;
  for (; node.kind === "compute"; node = node.input) {
    for (const { column, expr } of node.outputs) if (expr.kind === "literal") getters.set(column.id, () => expr.value);
  }
  if (node.kind !== "rows" || node.rows.length > most) return undefined;
  if (node.rows.length * getters.size > MOST_COPIED_LITERALS) return undefined;
  for (const [at, { id }] of node.columns.entries()) getters.set(id, (row) => row[at] ?? null);
  const picked = columns.flatMap(({ id }) => getters.get(id) ?? []);
  return picked.length === columns.length ? node.rows.map((row) => picked.map((get) => get(row))) : undefined;
}

/** No more rows than this can come from a relation whose scans have been planned. */
export function mostRows(node: Relation, countsGenerated = false): number {
  const of = (input: Relation): number => mostRows(input, countsGenerated);
  switch (node.kind) {
    case "scan":
      return sum(node.parts, ({ segments }) => (segments ? countRows(segments) : Number.POSITIVE_INFINITY));
    case "rows":
    case "values":
      return node.rows.length;
    case "unnest": {
      const { array } = node;
      if (array.kind === "call" && countsGenerated)
        return array.fn.mostElements?.(array.args) ?? Number.POSITIVE_INFINITY;
      const elements =
        array.kind === "literal" ? ((array.value ?? []) as Value[]) : array.kind === "array" && array.elements;
      return elements ? elements.length : Number.POSITIVE_INFINITY;
    }
    case "join":
      return (of(node.left) + 1) * (of(node.right) + 1);
    case "aggregate":
      return (node.keys.length ? of(node.input) + 1 : 1) * (node.groupingSets?.length ?? 1);
    case "limit":
      return Math.min(Number(node.limit), of(node.input));
    case "setOperation":
      return sum(node.inputs, ({ relation }) => of(relation));
    default:
      return "input" in node ? of(node.input) : Number.POSITIVE_INFINITY;
  }
}

/** Whether its first rows come without the work for the others. */
export function streams(node: Relation): boolean {
  if (node.kind === "compute") return !node.outputs.some(({ expr }) => hasSubquery(expr)) && streams(node.input);
  if (node.kind === "join") return !node.condition && isGenerated(node.right) && streams(node.left);
  return node.kind === "scan" || node.kind === "unnest";
}

/** Whether all its rows come from arrays. */
export function isGenerated(node: Relation): boolean {
  if (node.kind === "join") return isGenerated(node.left) && isGenerated(node.right);
  return node.kind === "compute" ? isGenerated(node.input) : node.kind === "unnest";
}

/**
 * Up to this many values, bringing them to TypeScript costs less than one more statement in the engine would.
 * Generated rows do not qualify, since they are the usual way to make huge values.
 */
const FEW_VALUES = 4000;

export const hasFewValues = ({ relation, columns }: Query, most = Number.POSITIVE_INFINITY): boolean =>
  mostRows(relation) <= Math.min(most, FEW_VALUES / columns.length);
