/** TABLE_DATE_RANGE and TABLE_QUERY. */
import { DAY } from "../../core/clock.ts";
import { defined, invalidQuery, notImplemented, type Span } from "../../core/errors.ts";
import { type TableRef, tableName } from "../../core/references.ts";
import { newestOf, type Table } from "../../core/table.ts";
import { TIMESTAMP } from "../../core/types.ts";
import type { Row } from "../../core/values.ts";
import { type Expr, outputOf } from "../../plan/expression.ts";
import { arrayOfRows, filter, SINGLE_ROW, select } from "../../plan/relation.ts";
import { isConstant, type Mapper, mapExpr, mapRelation } from "../../plan/walk.ts";
import type { DateRange, LegacyExpression, TableQuery } from "../../syntax/legacy/ast.ts";
import { parseLegacyExpression } from "../../syntax/legacy/parse.ts";
import { missingTable } from "../tables/references.ts";
import { countTable, readVirtual } from "../tables/stored.ts";
import { implicitly } from "./conversion.ts";
import { resolve, resolveCondition } from "./expressions.ts";
import { findField, type Source } from "./fields.ts";
import type { Statement } from "./scope.ts";
import { unite } from "./sources.ts";
import { resolveTable, scan, sourceOf, splitName, tableRefOf } from "./tables.ts";
import { placedAt } from "./templates.ts";

export function resolveDateRange({ prefix, first, last, strict, span }: DateRange, statement: Statement): Source {
  const { context } = statement.root;
  const ref = tableRefOf(prefix, context);
  if (!context.catalog.dataset(ref)) throw missingTable(ref, context);
  const [from, to] = [dayOf(first, statement), dayOf(last, statement)];
  const shards = new Map<number, Table>();
  for (const table of context.catalog.tables(ref)) {
    const day = shardDay(table.ref.tableId, ref.tableId);
    if (day >= from && day <= to) shards.set(day, table);
  }
  for (let day = from; strict && day <= to; day++) {
    if (!shards.has(day)) throw missingTable({ ...ref, tableId: ref.tableId + suffixOf(day) }, context);
  }
  return readAll([...shards.values()], statement, span);
}

const suffixOf = (day: number): string => new Date(day * DAY).toISOString().slice(0, 10).replaceAll("-", "");

/** NaN unless the id is the prefix and a real date. */
function shardDay(tableId: string, prefix: string): number {
  const suffix = tableId.slice(prefix.length);
  if (!tableId.startsWith(prefix) || !/^\d{8}$/.test(suffix)) return Number.NaN;
  const day = Date.parse(suffix.replace(/(....)(..)/, "$1-$2-")) / DAY;
  return Number.isNaN(day) || suffixOf(day) === suffix ? day : Number.NaN;
}

function dayOf(node: LegacyExpression, statement: Statement): number {
  const { root } = statement;
  const clause = "TABLE_DATE_RANGE";
  const written = resolve(node, { ...statement, source: { relation: SINGLE_ROW, fields: [] }, clause });
  const bound = implicitly(written, TIMESTAMP, root, node.span, clause);
  const micros = bound.kind === "literal" ? bound.value : isConstant(bound) ? root.context.constant(bound) : null;
  if (typeof micros !== "bigint") throw invalidQuery(`The bounds of ${clause} must be constant timestamps.`, node.span);
  return Math.floor(Number(micros / 1000n) / DAY);
}

export function resolveTableQuery({ dataset, condition, span }: TableQuery, statement: Statement): Source {
  const { context } = statement.root;
  const {
    projectId = context.projectId,
    rest: [datasetId = ""],
  } = splitName(dataset, 1);
  const ref: TableRef = { projectId, datasetId, tableId: "__TABLES__" };
  const listing = defined(context.systemTable([projectId, datasetId, ref.tableId]));
  const source = sourceOf(readVirtual(listing, ref.tableId), ref);
  const test = resolveCondition(placedAt(parseLegacyExpression(condition), span), {
    ...statement,
    source,
    clause: "TABLE_QUERY",
  });
  const id = findField(source, { kind: "name", name: "table_id", span }).expr;
  const query = select(filter(source.relation, test), [outputOf("id", id)]);
  const ids = new Set(context.constant(withRows(arrayOfRows(query), span)) as string[]);
  return readAll(
    context.catalog.tables(ref).filter((table) => ids.has(table.ref.tableId)),
    statement,
    span,
  );
}

/** A constant is evaluated without the planner, so the metadata that it reads is filled in here. */
function withRows(expr: Expr, span: Span): Expr {
  const map: Mapper = {
    expr: (part) => mapExpr(part, map),
    relation(node) {
      if (node.kind === "scan") throw notImplemented("Reading a stored table inside TABLE_QUERY", span);
      if (node.kind !== "virtual") return mapRelation(node, map);
      // The list of tables is always at hand.
      return { kind: "rows", columns: node.columns, rows: node.read(() => undefined) as readonly Row[] };
    },
  };
  return map.expr(expr);
}

/** Names are resolved against the newest table. */
function readAll(tables: readonly Table[], statement: Statement, span: Span): Source {
  if (tables.length === 0) throw invalidQuery("FROM clause with table wildcards matches no table", span);
  for (const { ref } of tables) countTable(ref, statement.root);
  if (tables.some(({ view, external }) => view || external)) {
    return unite(
      tables.map(({ ref }) => resolveTable({ kind: "table", name: tableName(ref), span }, statement)),
      statement,
      span,
    );
  }
  const newest = newestOf(tables);
  return scan(
    tables.map((table) => ({ table })),
    newest,
    span,
    "legacy",
  );
}
