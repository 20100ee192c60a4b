/**
 * GoogleSQL lets no column use another's alias, so queries repeat expressions. The engine's own pass for that is off,
 * since it also moves an expression out of the TRY or COALESCE that was to keep it from failing.
 */
import { mostRows } from "../../../plan/at-hand.ts";
import { columnRef, type Expr, outputOf } from "../../../plan/expression.ts";
import { type Aggregate, type Compute, compute, type Relation } from "../../../plan/relation.ts";
import {
  hasSubquery,
  isConstant,
  isVolatile,
  type Mapper,
  mapExpr,
  mapRelation,
  operandsOf,
  sameExpr,
} from "../../../plan/walk.ts";

/** On fewer rows, planning one more step costs more than it saves. */
const LEAST_ROWS = 20_000;
/** Each part is compared with every other. */
const MOST_PARTS = 400;

const EVALUATES_ALL_OPERANDS = new Set(["$add", "$subtract", "$multiply", "$divide"]);

/** The parts that are evaluated for every row, and so can fail no sooner for being moved. Larger ones come first. */
function certainParts(expr: Expr): Expr[] {
  if (expr.kind !== "call" && expr.kind !== "cast") return [];
  const isStrict = !expr.safe && (expr.kind === "cast" || EVALUATES_ALL_OPERANDS.has(expr.fn.name));
  return [expr, ...(isStrict ? operandsOf(expr).flatMap(certainParts) : [])];
}

const allParts = (expr: Expr): Expr[] => [expr, ...operandsOf(expr).flatMap(allParts)];

function rootsOf(node: Compute | Aggregate): Expr[] {
  if (node.kind === "compute") return node.outputs.map(({ expr }) => expr);
  return [
    ...node.keys.map(({ expr }) => expr),
    ...node.aggregates.flatMap(({ call }) => (call.filter ? [] : call.args)),
  ];
}

/** The same node, over a step that computes once what the node repeats. */
export function withoutRepeats<Node extends Compute | Aggregate>(node: Node): Node {
  if (mostRows(node.input, true) < LEAST_ROWS) return node;
  const roots = rootsOf(node);
  const parts = roots.flatMap(allParts).filter(({ kind }) => kind === "call" || kind === "cast");
  if (parts.length > MOST_PARTS) return node;
  const repeated: Expr[] = [];
  for (const part of roots.flatMap(certainParts)) {
    if (isConstant(part) || isVolatile(part) || hasSubquery(part)) continue;
    const isTaken = repeated.some((whole) => allParts(whole).some((inner) => sameExpr(inner, part)));
    if (!isTaken && parts.filter((other) => sameExpr(other, part)).length > 1) repeated.push(part);
  }
  if (!repeated.length) return node;
  const outputs = repeated.map((expr) => outputOf("repeated", expr));
  const map: Mapper = {
    expr(expr) {
      const output = outputs.find((candidate) => sameExpr(candidate.expr, expr));
      return output ? columnRef(output.column) : expr.kind === "subquery" ? expr : mapExpr(expr, map);
    },
    relation: (input): Relation => compute(input, outputs),
  };
  return mapRelation(node, map) as Node;
}
