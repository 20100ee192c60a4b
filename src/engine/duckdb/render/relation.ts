import { LIMITS } from "../../../core/limits.ts";
import { FIXED_BYTES } from "../../../core/logical-size.ts";
import { groupKey, isCollated } from "../../../functions/operators/keys.ts";
import { FAILURE_MARK, literalSql, quote } from "../../../functions/sql.ts";
import { isGenerated, mostRows } from "../../../plan/at-hand.ts";
import type { Column, Expr, Output } from "../../../plan/expression.ts";
import type { Sql } from "../../../plan/overload.ts";
import type { Query, Recursive, Relation, Rows, SetOperation, Sort } from "../../../plan/relation.ts";
import { columnsOf, hasSubquery, isConstant, isVolatile } from "../../../plan/walk.ts";
import { renderAggregate } from "./aggregate.ts";
import { Block } from "./block.ts";
import { renderFilter } from "./guards.ts";
import { renderJoin } from "./join.ts";
import type { Renderer } from "./renderer.ts";
import { withoutRepeats } from "./repeats.ts";
import { renderScan } from "./scan.ts";
import { renderWindow } from "./window.ts";

export function renderRelation(node: Relation, renderer: Renderer): Block {
  switch (node.kind) {
    case "scan":
      return renderScan(node, renderer);
    case "rows":
      return renderRows(node, renderer);
    case "virtual":
      throw new Error("A virtual table reached the engine unplanned");
    case "native":
      return named(node.sql, node.columns, renderer);
    case "values":
      return valuesBlock(
        node.columns,
        node.rows.map((row) => row.map((expr) => renderer.expr(expr))),
        renderer,
      );
    case "unnest":
      return renderer.unnest(new Block(), node, "inner");
    case "compute": {
      const { input, outputs } = renderer.nested ? node : withoutRepeats(node);
      return computeOnto(renderer.relation(input), outputs, renderer);
    }
    case "filter":
      return renderFilter(node, renderer);
    case "sample":
      return renderer.relation(node.input).filtered(`random() * 100 < ${node.percent}`);
    case "join":
      return renderJoin(node, renderer);
    case "aggregate":
      return renderAggregate(renderer.nested ? node : withoutRepeats(node), renderer);
    case "window":
      return renderWindow(node, renderer);
    case "sort":
      return renderSort(node, renderer);
    case "limit": {
      const block = renderer.relation(node.input).readyFor([]);
      // The engine takes no limit or offset of 2^62 or more.
      const capped = (count: bigint): bigint => (count < 2n ** 61n ? count : 2n ** 61n);
      block.limit = ` LIMIT ${capped(node.limit)}${node.offset ? ` OFFSET ${capped(node.offset)}` : ""}`;
      return block;
    }
    case "setOperation": {
      if (node.distinct && node.columns.some(({ type }) => isCollated(type))) return renderCollatedSet(node, renderer);
      const operator = ` ${node.operator}${node.distinct ? "" : " ALL"} `;
      return named(`(${node.inputs.map((input) => branch(input, renderer)).join(operator)})`, node.columns, renderer);
    }
    case "recursive":
      return renderRecursive(node, renderer);
    case "recursiveRef":
      return named(`r${node.id}`, node.columns, renderer);
  }
}

const SPREAD_ROWS = { least: 200_000, most: 100_000_000 };

/** One thread generates rows. Once they are in a table, all threads share the work that follows, and the order is kept. */
export function spread(node: Relation, block: Block, renderer: Renderer): Block {
  const rows = isGenerated(node) ? mostRows(node, true) : 0;
  if (rows < SPREAD_ROWS.least || rows > SPREAD_ROWS.most) return block;
  const columns = columnsOf(node);
  // A large value would be copied to every row.
  if (columns.some(({ type }) => !FIXED_BYTES[type.kind])) return block;
  const names = new Set(columns.map((column) => renderer.name(column)));
  return new Block(renderer.provisions.held(`(SELECT ${[...names].join(", ")} FROM ${block.asItem()})`));
}

/** A FROM item whose columns are given the plan's names by position. */
function named(item: string, columns: readonly Column[], renderer: Renderer): Block {
  const names = columns.map((column) => renderer.name(column));
  return new Block(`${item} AS ${renderer.newName()}_${names.length ? `(${names.join(", ")})` : ""}`);
}

const branch = (query: Query, renderer: Renderer): string => `(${renderer.innerSelect(query, (value) => value)})`;

/** The engine's set operations compare bytes, so rows are grouped by their keys, with the inputs that they came from. */
function renderCollatedSet({ operator, inputs, columns }: SetOperation, renderer: Renderer): Block {
  const rows = inputs.map((input, at) => `SELECT *, ${at} FROM ${branch(input, renderer)}`).join(" UNION ALL ");
  const fields = columns.map((_, at) => `f${at}`);
  const keys = columns.map(({ type }, at) => groupKey(`f${at}`, type));
  const kept = { UNION: "TRUE", INTERSECT: `count(DISTINCT input) = ${inputs.length}`, EXCEPT: "max(input) = 0" };
  const firsts = fields.map((field) => `arg_min_null(${field}, input)`);
  const item = `(SELECT ${firsts} FROM (${rows}) AS inputs(${fields}, input) GROUP BY ${keys} HAVING ${kept[operator]})`;
  return named(item, columns, renderer);
}

export function computeOnto(block: Block, outputs: readonly Output[], renderer: Renderer): Block {
  const computed: [string, Sql][] = [];
  for (const { column, expr } of outputs) {
    // Under an outer join inside a subquery, a copy of an outer column must turn NULL while the original does not.
    if (expr.kind === "column" && !renderer.nested) renderer.alias(column, renderer.name(expr.column));
    else {
      computed.push([renderer.name(column), renderer.expr(expr)]);
      renderer.define({ column, expr });
    }
  }
  return block.adding(computed);
}

/** Whether the expression has to be a column before it is sorted, grouped or aggregated. */
export const needsColumn = (expr: Expr): boolean => hasSubquery(expr) || isVolatile(expr);

function renderSort({ input, keys }: Sort, renderer: Renderer): Block {
  const block = renderer.relation(input);
  const columns: [string, Sql][] = [];
  const terms = keys
    .filter(({ expr }) => !isConstant(expr))
    .map((key) => {
      const value = renderer.expr(key.expr);
      if (needsColumn(key.expr)) columns.push([renderer.newName(), value]);
      return renderer.orderTerms(
        needsColumn(key.expr) ? (columns.at(-1) as [string, Sql])[0] : value,
        key.expr.type,
        key,
      );
    });
  const sorted = block.adding(columns).readyFor(terms);
  sorted.order = terms;
  return sorted;
}

/** Above this many values, appending them to a table is quicker than parsing them. */
const INLINE_VALUES = 150;

function renderRows({ columns, rows }: Rows, renderer: Renderer): Block {
  if (!columns.length)
    return new Block(rows.length === 1 ? undefined : `range(${rows.length}) AS ${renderer.newName()}_`);
  const types = columns.map(({ type }) => type);
  if (rows.length * columns.length > INLINE_VALUES)
    return named(renderer.provisions.table(types, rows), columns, renderer);
  const literals = rows.map((row) => types.map((type, at) => literalSql(row[at] ?? null, type)));
  return valuesBlock(columns, literals, renderer);
}

export function valuesBlock(columns: readonly Column[], rows: readonly (readonly Sql[])[], renderer: Renderer): Block {
  if (!rows.length)
    return named(
      `(SELECT ${columns.map(({ type }) => renderer.cast("NULL", type)).join(", ") || "NULL"} LIMIT 0)`,
      columns,
      renderer,
    );
  const tuples = rows.map((row, at) => {
    const values = at ? row : row.map((value, index) => renderer.cast(value, (columns[index] as Column).type));
    return `(${values.join(", ") || "NULL"})`;
  });
  return named(`(SELECT * FROM (VALUES ${tuples.join(", ")}))`, columns, renderer);
}

function renderRecursive({ id, base, step, distinct, columns }: Recursive, renderer: Renderer): Block {
  const name = `r${id}`;
  const round = `round${id}`;
  const message = `A recursive CTE has reached the maximum number of iterations: ${LIMITS.recursionIterations}.`;
  const last = `(SELECT max(${round}) FROM ${name})`;
  // Nothing outside reads the round, so the engine would drop it, check and all, were `error` not volatile.
  const stop = `error(${quote(FAILURE_MARK + message + FAILURE_MARK)})`;
  const next = distinct ? "0" : `CASE WHEN ${last} >= ${LIMITS.recursionIterations} THEN ${stop} ELSE ${last} + 1 END`;
  const fields = columns.map((_, at) => `f${at}`).join(", ");
  const body = `SELECT *, 0 FROM ${branch(base, renderer)} UNION${distinct ? "" : " ALL"} SELECT *, ${next} FROM ${branch(step, renderer)}`;
  const item = `(SELECT * FROM (WITH RECURSIVE ${name}(${fields}, ${round}) AS (${body}) SELECT ${fields} FROM ${name}))`;
  return named(item, columns, renderer);
}
