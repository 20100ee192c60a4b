/** Renders the subqueries that `list-work.ts` picks out. Their rows are the items of a list. */
import { distinctSql, firstOfEqualSql, keepSql, mapSql } from "../../../functions/arrays/lists.ts";
import { builtinCall } from "../../../functions/index.ts";
import { directionOf, groupKey, orderValues } from "../../../functions/operators/keys.ts";
import { bind, castSql, failIf, fieldSql, quote, structSql } from "../../../functions/sql.ts";
import type { AggregateCall, Column, Expr, Output, SortKey, Subquery } from "../../../plan/expression.ts";
import type { Sql } from "../../../plan/overload.ts";
import { type Aggregate, arrayOfRows, type Relation, type Unnest } from "../../../plan/relation.ts";
import { tooManyScalarRows } from "../errors.ts";
import { type CallSite, renderCall } from "./aggregate.ts";
import { bindAll } from "./expression.ts";
import type { Renderer } from "./renderer.ts";

interface Items {
  readonly list: Sql;
  /** Evaluates a body with the columns of one of the list's items in scope. */
  within(item: Sql, body: Sql): Sql;
}

const each = ({ list, within }: Items, value: Sql): Sql => mapSql(list, (item) => within(item, value));

const kept = ({ list, within }: Items, condition: Sql): Items => ({
  list: keepSql(list, (item) => within(item, condition)),
  within,
});

/** A list of structs, whose fields are these columns. */
function ofStructs(list: Sql, columns: readonly Column[], renderer: Renderer): Items {
  const fields = (item: Sql): [Sql, Sql][] => columns.map((column, at) => [renderer.name(column), fieldSql(item, at)]);
  return { list, within: (item, body) => bindAll(fields(item), body) };
}

function elements({ array, element, offset }: Unnest, renderer: Renderer): Items {
  const list = renderer.expr(array);
  if (!offset) return { list, within: (item, body) => bindAll([[renderer.name(element), item]], body) };
  const placed = mapSql(list, (item, position) => structSql([item, `${position} - 1`]));
  return ofStructs(placed, [element, offset], renderer);
}

/** Equal items keep their order. */
function sorted({ list, within }: Items, keys: readonly SortKey[], renderer: Renderer): Items {
  const terms = keys.flatMap((key) =>
    orderValues(renderer.expr(key.expr), key.expr.type).flatMap((value) => [value, quote(directionOf(key))]),
  );
  const keyOf = (item: Sql, position: Sql): Sql =>
    within(item, `create_sort_key(${terms.join(", ")}, ${position}, 'ASC NULLS LAST')`);
  return { list: bind(list, (all) => `list_select(${all}, list_grade_up(${mapSql(all, keyOf)}))`), within };
}

function distinct(items: Items, keys: readonly Output[], renderer: Renderer): Items {
  const columns = keys.map(({ column }) => column);
  const rows = each(items, structSql(keys.map(({ expr }) => renderer.expr(expr))));
  const keyOf = (row: Sql): Sql => {
    const fields = keys.map(({ expr }, at) => groupKey(fieldSql(row, at), expr.type));
    return fields.length > 1 ? structSql(fields) : (fields[0] as Sql);
  };
  return ofStructs(firstOfEqualSql(rows, keyOf), columns, renderer);
}

/** The list is a name, and is not NULL. */
function folded(items: Items, call: AggregateCall, renderer: Renderer): Sql {
  const site: CallSite = {
    ofElements: true,
    fold(name, [value = "*", ...constants], options) {
      const counted = options.filter ? kept(items, options.filter) : items;
      if (value === "*") return `len(${counted.list})`;
      const all = each(
        options.ordered && call.orderBy?.length ? sorted(counted, call.orderBy, renderer) : counted,
        value,
      );
      const unique = (): Sql => (options.ordered ? firstOfEqualSql(all, (element) => element) : distinctSql(all));
      const values = options.distinct ? unique() : all;
      return `list_aggr(${[values, quote(name), ...constants].join(", ")})`;
    },
  };
  return castSql(renderCall(call, { render: (expr: Expr): Sql => renderer.expr(expr) }, renderer, site), call.type);
}

function aggregated({ list, within }: Items, { aggregates }: Aggregate, renderer: Renderer): Items {
  const row = bind(`coalesce(${list}, [])`, (all) =>
    structSql(aggregates.map(({ call }) => folded({ list: all, within }, call, renderer))),
  );
  return ofStructs(
    `[${row}]`,
    aggregates.map(({ column }) => column),
    renderer,
  );
}

/** Whether the rows already rise by that value. */
function isOffset(expr: Expr, node: Relation): boolean {
  if (expr.kind !== "column") return false;
  const { id } = expr.column;
  if (node.kind === "compute")
    return isOffset(node.outputs.find(({ column }) => column.id === id)?.expr ?? expr, node.input);
  return node.kind === "filter" ? isOffset(expr, node.input) : node.kind === "unnest" && node.offset?.id === id;
}

function itemsOf(node: Relation, renderer: Renderer): Items {
  if (node.kind === "unnest") return elements(node, renderer);
  const items = itemsOf((node as Relation & { input: Relation }).input, renderer);
  switch (node.kind) {
    case "filter":
      return kept(items, renderer.expr(node.condition));
    case "sort": {
      const [first] = node.keys;
      return first && !first.descending && isOffset(first.expr, node.input)
        ? items
        : sorted(items, node.keys, renderer);
    }
    case "aggregate":
      return node.keys.length ? distinct(items, node.keys, renderer) : aggregated(items, node, renderer);
    case "limit": {
      const skipped = node.offset ?? 0n;
      return { ...items, list: `list_slice(${items.list}, ${skipped + 1n}, ${skipped + node.limit})` };
    }
    default: {
      const outputs = node.kind === "compute" ? node.outputs : [];
      const bindings = outputs.map(({ column, expr }) => [renderer.name(column), renderer.expr(expr)] as const);
      return { ...items, within: (item, body) => items.within(item, bindAll(bindings, body)) };
    }
  }
}

export function renderOverList({ mode, query, type, operand }: Subquery, renderer: Renderer): Sql {
  if (operand) return renderer.expr(builtinCall("$in_array", type, operand, arrayOfRows(query)));
  const items = itemsOf(query.relation, renderer);
  if (mode === "exists") return `coalesce(len(${items.list}) > 0, FALSE)`;
  const values = each(items, renderer.name(query.columns[0] as Column));
  if (mode === "array") return `coalesce(${values}, ${castSql("[]", type)})`;
  return bind(values, (found) => failIf(`len(${found}) > 1`, tooManyScalarRows, `${found}[1]`));
}
