import type { Type } from "../../../core/types.ts";
import { equalSql, groupKey } from "../../../functions/operators/keys.ts";
import { bind, castSql, fieldSql, structSql } from "../../../functions/sql.ts";
import type { Column, Expr, Subquery } from "../../../plan/expression.ts";
import type { Sql } from "../../../plan/overload.ts";
import { freeColumns } from "../../../plan/walk.ts";
import type { Block } from "./block.ts";
import { isOverList } from "./list-work.ts";
import { renderOverList } from "./over-list.ts";
import type { Renderer } from "./renderer.ts";

export function renderSubquery(subquery: Subquery, renderer: Renderer): Sql {
  const { mode, query, operand } = subquery;
  if (isOverList(subquery)) return renderOverList(subquery, renderer);
  const { guard } = renderer;
  renderer.guard = undefined;
  const rows = renderer.inNested(() => renderer.relation(query.relation));
  renderer.guard = guard;
  // A subquery that uses nothing of the guarded row would be run regardless.
  const block = guard ? rows.filtered(guard) : rows;
  if (mode === "exists") return `EXISTS (${block.select([])})`;
  const column = query.columns[0] as Column;
  const name = renderer.name(column);
  if (mode === "scalar") return `(${block.select([block.valueOf(name)])})`;
  if (operand?.type.kind === "STRUCT" && operand.type.fields.length)
    return renderStructIn(subquery, operand, block, renderer);
  if (mode === "in") {
    const { type } = operand as Expr;
    // To the engine NaN equals itself, so a float goes with a mark that differs between the sides for NaN alone.
    const key = (value: Sql, mark: (float: Sql) => Sql): Sql =>
      type.kind === "FLOAT64"
        ? bind(value, (float) => `CASE WHEN ${float} IS NOT NULL THEN ${structSql([float, mark(float)])} END`)
        : groupKey(value, type);
    const sought = key(renderer.expr(operand as Expr), (float) => `isnan(${float})`);
    return `(${sought} IN (${block.select([key(block.valueOf(name), () => "FALSE")])}))`;
  }
  // The engine gives an aggregate of an outer column to the outer query, so the element gets a name of its own.
  const element = renderer.newName();
  const input = block.adding([[element, name]]).sealed();
  const order = input.order.length ? ` ORDER BY ${input.order.join(", ")}` : "";
  return `(${input.select([`coalesce(list(${element}${order}), ${castSql("[]", subquery.type)})`])})`;
}

/** A struct's scalar fields at any depth, as keys. A float brings a mark that keeps NaN from equalling itself. */
function leafKeys(value: Sql, type: Type, nanMark: (float: Sql) => Sql): Sql[] {
  if (type.kind === "FLOAT64") return [value, nanMark(value)];
  if (type.kind !== "STRUCT" || !type.fields.length) return [groupKey(value, type)];
  return type.fields.flatMap((field, at) => leafKeys(fieldSql(value, at), field.type, nanMark));
}

/** The engine holds NULL fields to be equal, but gets an IN over several columns right, unless it is correlated. */
function renderStructIn({ query }: Subquery, operand: Expr, block: Block, renderer: Renderer): Sql {
  const [value, name] = [renderer.expr(operand), renderer.name(query.columns[0] as Column)];
  if (freeColumns(query).size === 0) {
    const left = leafKeys(value, operand.type, (float) => `isnan(${float})`);
    const right = leafKeys(
      block.valueOf(name),
      operand.type,
      (float) => `CASE WHEN ${float} IS NOT NULL THEN FALSE END`,
    );
    return `((${left.join(", ")}) IN (${block.select(right)}))`;
  }
  return `(TRUE IN (${block.select([equalSql(value, block.valueOf(name), operand.type)])}))`;
}
