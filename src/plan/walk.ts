/** The one place that knows what each node holds. Passes are written on top of these. */
import { isDeepStrictEqual } from "node:util";
import { sameFieldNames, sameType } from "../core/types.ts";
import type { AggregateCall, Column, Expr, Output, SortKey } from "./expression.ts";
import type { FrameBound, Query, Relation, WindowOutput } from "./relation.ts";

export interface Mapper {
  expr(expr: Expr): Expr;
  relation(relation: Relation): Relation;
}

const mapQuery = (query: Query, map: Mapper): Query => ({ ...query, relation: map.relation(query.relation) });
const mapAll = (exprs: readonly Expr[], map: Mapper): Expr[] => exprs.map((expr) => map.expr(expr));
const mapOutputs = (outputs: readonly Output[], map: Mapper): Output[] =>
  outputs.map(({ column, expr }) => ({ column, expr: map.expr(expr) }));
const mapKeys = (keys: readonly SortKey[], map: Mapper): SortKey[] =>
  keys.map((key) => ({ ...key, expr: map.expr(key.expr) }));

/** A copy of the expression with its direct children mapped. */
export function mapExpr(expr: Expr, map: Mapper): Expr {
  switch (expr.kind) {
    case "literal":
    case "column":
      return expr;
    case "call":
      return { ...expr, args: mapAll(expr.args, map) };
    case "cast":
      return { ...expr, operand: map.expr(expr.operand) };
    case "field":
      return { ...expr, base: map.expr(expr.base) };
    case "struct":
      return { ...expr, fields: mapAll(expr.fields, map) };
    case "array":
      return { ...expr, elements: mapAll(expr.elements, map) };
    case "subquery":
      return { ...expr, operand: expr.operand && map.expr(expr.operand), query: mapQuery(expr.query, map) };
    case "let":
      return { ...expr, bindings: mapOutputs(expr.bindings, map), body: map.expr(expr.body) };
  }
}

/** Every field is named: calls come in many shapes, and spreading those takes V8 many times as long. */
export const mapAggregateCall = (call: AggregateCall, map: Mapper): AggregateCall => ({
  fn: call.fn,
  args: mapAll(call.args, map),
  type: call.type,
  span: call.span,
  distinct: call.distinct,
  nulls: call.nulls,
  orderBy: call.orderBy && mapKeys(call.orderBy, map),
  limit: call.limit,
  filter: call.filter && map.expr(call.filter),
});

function mapWindowOutput(output: WindowOutput, map: Mapper): WindowOutput {
  const bound = ({ kind, offset }: FrameBound): FrameBound => ({ kind, offset: offset && map.expr(offset) });
  const { column, call, partitionBy, orderBy, frame } = output;
  return {
    column,
    call: mapAggregateCall(call, map),
    partitionBy: mapAll(partitionBy, map),
    orderBy: mapKeys(orderBy, map),
    frame: frame && { unit: frame.unit, start: bound(frame.start), end: bound(frame.end) },
  };
}

/** A copy of the relation with its own expressions mapped, and then its inputs. */
export function mapRelation(node: Relation, map: Mapper): Relation {
  switch (node.kind) {
    case "scan":
    case "rows":
    case "virtual":
    case "native":
    case "recursiveRef":
      return node;
    case "values":
      return { ...node, rows: node.rows.map((row) => mapAll(row, map)) };
    case "unnest":
      return { ...node, array: map.expr(node.array) };
    case "compute":
      return { ...node, outputs: mapOutputs(node.outputs, map), input: map.relation(node.input) };
    case "filter":
      return { ...node, condition: map.expr(node.condition), input: map.relation(node.input) };
    case "join": {
      // The right side goes first because it may use the left's columns.
      const condition = node.condition && map.expr(node.condition);
      return { ...node, condition, right: map.relation(node.right), left: map.relation(node.left) };
    }
    case "aggregate":
      return {
        ...node,
        keys: mapOutputs(node.keys, map),
        aggregates: node.aggregates.map(({ column, call }) => ({ column, call: mapAggregateCall(call, map) })),
        input: map.relation(node.input),
      };
    case "window":
      return { ...node, calls: node.calls.map((call) => mapWindowOutput(call, map)), input: map.relation(node.input) };
    case "sort":
      return { ...node, keys: mapKeys(node.keys, map), input: map.relation(node.input) };
    case "limit":
    case "sample":
      return { ...node, input: map.relation(node.input) };
    case "setOperation":
      return { ...node, inputs: node.inputs.map((input) => mapQuery(input, map)) };
    case "recursive":
      return { ...node, base: mapQuery(node.base, map), step: mapQuery(node.step, map) };
  }
}

const NO_OPERANDS: readonly Expr[] = [];

/** The expressions directly under one, leaving out those inside a subquery's query. */
export function operandsOf(expr: Expr): readonly Expr[] {
  switch (expr.kind) {
    case "literal":
    case "column":
      return NO_OPERANDS;
    case "call":
      return expr.args;
    case "cast":
      return [expr.operand];
    case "field":
      return [expr.base];
    case "struct":
      return expr.fields;
    case "array":
      return expr.elements;
    case "subquery":
      return expr.operand ? [expr.operand] : [];
    case "let":
      return [...expr.bindings.map((binding) => binding.expr), expr.body];
  }
}

/** Whether the expression or any part of it passes the test. It does not look inside subqueries. */
export const someExpr = (expr: Expr, test: (part: Expr) => boolean): boolean =>
  test(expr) || operandsOf(expr).some((operand) => someExpr(operand, test));

export const conjunctsOf = (expr: Expr): Expr[] =>
  expr.kind === "call" && expr.fn.name === "$and" ? expr.args.flatMap(conjunctsOf) : [expr];

export interface Visitor {
  expr?(expr: Expr): void;
  relation?(relation: Relation): void;
}

/** Calls the visitor for every node at any depth, subqueries included, parents first. */
export function visitor(visit: Visitor): Mapper {
  const map: Mapper = {
    expr(expr) {
      visit.expr?.(expr);
      if (expr.kind === "literal" || expr.kind === "column") return expr;
      for (const operand of operandsOf(expr)) map.expr(operand);
      if (expr.kind === "subquery") map.relation(expr.query.relation);
      return expr;
    },
    relation(relation) {
      visit.relation?.(relation);
      mapRelation(relation, map);
      return relation;
    },
  };
  return map;
}

/** Replaces references to columns at any depth. Parts that have none to replace stay the same objects. */
export function substitute(expr: Expr, replacement: (column: Column) => Expr | undefined): Expr {
  const map: Mapper = {
    expr(part) {
      if (part.kind === "column") return replacement(part.column) ?? part;
      const mapped = mapExpr(part, map);
      const before = operandsOf(part);
      return part.kind !== "subquery" && operandsOf(mapped).every((operand, at) => operand === before[at])
        ? part
        : mapped;
    },
    relation: (relation) => mapRelation(relation, map),
  };
  return map.expr(expr);
}

/** The columns that the node itself defines. */
export function ownColumns(node: Relation): readonly Column[] {
  switch (node.kind) {
    case "scan":
      return node.columns.map(({ column }) => column);
    case "unnest":
      return node.offset ? [node.element, node.offset] : [node.element];
    case "compute":
      return node.outputs.map(({ column }) => column);
    case "aggregate":
      return [...node.keys, ...node.aggregates, ...(node.groupings ?? [])].map(({ column }) => column);
    case "window":
      return node.calls.map(({ column }) => column);
    default:
      return "columns" in node ? node.columns : [];
  }
}

/** Every column that the node offers to its parent. */
export function columnsOf(node: Relation): readonly Column[] {
  const columns: Column[] = [];
  const collect = (part: Relation): void => {
    if (part.kind === "join") [part.left, part.right].forEach(collect);
    else if ("input" in part && part.kind !== "aggregate") collect(part.input);
    for (const column of ownColumns(part)) columns.push(column);
  };
  collect(node);
  return columns;
}

/** The columns that it uses but does not define, by id: what ties a subquery to its surroundings. */
export function freeColumns(root: { readonly expr: Expr } | { readonly relation: Relation }): Map<number, Column> {
  const used = new Map<number, Column>();
  const bound: Column[] = [];
  const use = (column: Column): unknown => used.set(column.id, column);
  const visit = visitor({
    expr(expr) {
      if (expr.kind === "column") use(expr.column);
      else if (expr.kind === "let") for (const { column } of expr.bindings) bound.push(column);
      else if (expr.kind === "subquery") expr.query.columns.forEach(use);
    },
    relation(relation) {
      for (const column of ownColumns(relation)) bound.push(column);
      if (relation.kind === "setOperation") for (const input of relation.inputs) input.columns.forEach(use);
    },
  });
  if ("expr" in root) visit.expr(root.expr);
  else visit.relation(root.relation);
  for (const { id } of bound) used.delete(id);
  return used;
}

const isVolatileCall = (expr: Expr): boolean => expr.kind === "call" && expr.fn.volatile === true;

export const isVolatile = (expr: Expr): boolean => someExpr(expr, isVolatileCall);
export const hasSubquery = (expr: Expr): boolean => someExpr(expr, ({ kind }) => kind === "subquery");

const varies = (part: Expr): boolean => part.kind === "subquery" || isVolatileCall(part);

/** The same for every row of a statement, and known without reading a table. */
export const isConstant = (expr: Expr): boolean =>
  expr.kind === "let"
    ? !someExpr(expr, varies) && freeColumns({ expr }).size === 0
    : expr.kind !== "column" && !varies(expr) && operandsOf(expr).every(isConstant);

/** Whether two expressions are the same computation. A subquery is only the same as itself. */
export function sameExpr(a: Expr, b: Expr): boolean {
  if (a === b) return true;
  if (a.kind !== b.kind || !sameType(a.type, b.type) || !sameFieldNames(a.type, b.type) || !sameHead(a, b))
    return false;
  const [left, right] = [operandsOf(a), operandsOf(b)];
  return left.length === right.length && left.every((operand, index) => sameExpr(operand, right[index] as Expr));
}

function sameHead(a: Expr, b: Expr): boolean {
  switch (a.kind) {
    case "literal":
      return isDeepStrictEqual(a.value, (b as typeof a).value);
    case "column":
      return a.column.id === (b as typeof a).column.id;
    case "call":
      return a.fn === (b as typeof a).fn && !a.safe === !(b as typeof a).safe && !a.fn.volatile;
    case "cast":
      return !a.safe === !(b as typeof a).safe;
    case "field":
      return a.index === (b as typeof a).index;
    default:
      return a.kind === "struct" || a.kind === "array";
  }
}
