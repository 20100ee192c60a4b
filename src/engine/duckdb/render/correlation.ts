/**
 * The engine runs a correlated subquery once for each distinct outer value, and takes equal values for the same. But
 * 1 month equals 30 days, and -0.0 equals 0.0. So such a column gets a companion that tells them apart, and each use of
 * the column mentions that too.
 */
import { BOOL, containsType, STRING, type Type } from "../../../core/types.ts";
import { fieldSql, lambda, newVariable, structSql } from "../../../functions/sql.ts";
import { type Column, columnRef, type Expr, type Let, type Output, outputOf } from "../../../plan/expression.ts";
import type { ScalarOverload, Sql } from "../../../plan/overload.ts";
import { compute, type Join, type Relation, SINGLE_ROW, select } from "../../../plan/relation.ts";
import { columnsOf, type Mapper, mapExpr, mapRelation, someExpr, substitute, visitor } from "../../../plan/walk.ts";
import { bindAll } from "./expression.ts";
import { flattens } from "./join.ts";
import { isOverList } from "./list-work.ts";

const hasLookalikes = (type: Type): boolean =>
  containsType(type, ({ kind }) => kind === "FLOAT64" || kind === "INTERVAL");

/** Differs between any two values that are equal but not the same. */
function markSql(value: Sql, type: Type): Sql {
  if (type.kind === "ARRAY") return `list_transform(${value}, ${lambda((element) => markSql(element, type.element))})`;
  if (type.kind === "FLOAT64") return `(${value} = 0 AND signbit(${value}))`;
  if (type.kind !== "STRUCT") return `CAST(${value} AS VARCHAR)`;
  return structSql(
    type.fields.flatMap((field, at) => (hasLookalikes(field.type) ? [markSql(fieldSql(value, at), field.type)] : [])),
  );
}

/** The type that these declare is never looked at. */
const MARK: ScalarOverload = {
  name: "$mark",
  takes: [],
  returns: STRING,
  render: ([value], { args }) => markSql(value, (args[0] as Expr).type),
};

const MARKED: ScalarOverload = {
  name: "$marked",
  takes: [],
  returns: BOOL,
  render(args) {
    const bindings = args.map((arg) => [newVariable(), arg] as const);
    return bindAll(bindings, bindings[0]?.[0] as Sql);
  },
};

/** These give the same answer for equal operands. */
const COMPARISON = /^\$(equal|not_equal|less|greater|between|in$|is_)/;

const isJoined = (expr: Expr): boolean => expr.kind === "subquery" && !isOverList(expr);

const columnUnder = (expr: Expr): Column | undefined =>
  expr.kind === "field" ? columnUnder(expr.base) : expr.kind === "column" ? expr.column : undefined;

/** Rewrites the uses of one relation's columns, and collects the companions that they need. */
class Marker implements Mapper {
  private readonly companions = new Map<number, Output>();
  private offered: Set<number> | undefined;

  constructor(private readonly source: Relation) {}

  expr(expr: Expr, isCompared = false): Expr {
    const column = columnUnder(expr);
    if (!column) {
      const compares = expr.kind === "call" && COMPARISON.test(expr.fn.name);
      return mapExpr(expr, { expr: (part) => this.expr(part, compares), relation: (part) => this.relation(part) });
    }
    if (isCompared || !hasLookalikes(expr.type)) return expr;
    this.offered ??= new Set(columnsOf(this.source).map(({ id }) => id));
    if (!this.offered.has(column.id)) return expr;
    const companion =
      this.companions.get(column.id) ??
      outputOf("", { kind: "call", fn: MARK, type: STRING, args: [columnRef(column)] });
    this.companions.set(column.id, companion);
    return { kind: "call", fn: MARKED, type: expr.type, args: [expr, columnRef(companion.column)] };
  }

  relation(relation: Relation): Relation {
    return mapRelation(relation, this);
  }

  /** A guard or a `let` makes a subquery of what surrounds one, so the whole expression counts. */
  aroundSubqueries(expr: Expr): Expr {
    return someExpr(expr, isJoined) ? this.expr(expr) : expr;
  }

  withCompanions(): Relation {
    return compute(this.source, [...this.companions.values()]);
  }
}

function markJoin(join: Join): Join {
  const [left, right] = [new Marker(join.left), new Marker(join.right)];
  const condition = join.condition && left.aroundSubqueries(right.aroundSubqueries(join.condition));
  const flattened: Mapper = {
    expr: (expr) => left.aroundSubqueries(expr),
    relation: (relation) => mapRelation(relation, flattened),
  };
  const marked = (flattens(join) ? flattened : left).relation(right.withCompanions());
  return { ...join, condition, right: marked, left: left.withCompanions() };
}

/** Its bindings become a relation's columns, which can have companions. */
function asSubquery({ bindings, body, type }: Let): Expr {
  const copies = new Map<number, Expr>();
  const resolved = (expr: Expr): Expr => substitute(expr, ({ id }) => copies.get(id));
  let input: Relation = SINGLE_ROW;
  for (const { column, expr } of bindings) {
    if (expr.kind === "column") copies.set(column.id, resolved(expr));
    else input = compute(input, [{ column, expr: resolved(expr) }]);
  }
  if (input === SINGLE_ROW) return resolved(body);
  return { kind: "subquery", mode: "scalar", type, query: select(input, [outputOf("", resolved(body))]) };
}

const MARKING: Mapper = {
  expr(expr) {
    const needsRelation =
      expr.kind === "let" && expr.bindings.some(({ column }) => hasLookalikes(column.type)) && someExpr(expr, isJoined);
    return needsRelation ? MARKING.expr(asSubquery(expr)) : mapExpr(expr, MARKING);
  },
  relation(relation) {
    const node = mapRelation(relation, MARKING);
    if (node.kind === "join") return markJoin(node);
    if (!("input" in node)) return node;
    const marker = new Marker(node.input);
    const marked = mapRelation(node, { expr: (expr) => marker.aroundSubqueries(expr), relation: (input) => input });
    return { ...marked, input: marker.withCompanions() } as Relation;
  },
};

export function withLookalikesApart(relation: Relation): Relation {
  let [correlates, meetsLookalikes] = [false, false];
  visitor({
    expr(expr) {
      correlates ||= isJoined(expr);
      meetsLookalikes ||= expr.kind === "column" && hasLookalikes(expr.type);
    },
    relation(part) {
      correlates ||= part.kind === "join";
    },
  }).relation(relation);
  return correlates && meetsLookalikes ? MARKING.relation(relation) : relation;
}
