import { defined } from "../../core/errors.ts";
import { newVariable } from "../../functions/sql.ts";
import type { Subquery } from "../../plan/expression.ts";
import type { Sql } from "../../plan/overload.ts";
import type { Relation } from "../../plan/relation.ts";
import { hasSubquery } from "../../plan/walk.ts";
import { isListWork } from "../duckdb/render/list-work.ts";
import type { TrinoRenderer } from "./renderer.ts";
import { inArraySql } from "./rules/logic.ts";
import { arraySql, checkKey, decline, lambda, unless } from "./sql.ts";

export function renderSubquery(subquery: Subquery, renderer: TrinoRenderer): Sql {
  const { mode, query, operand, type } = subquery;
  if (operand) checkKey(operand.type);
  if (isListWork(query.relation) && !(operand && hasSubquery(operand))) return overArray(subquery, renderer);
  renderer.allow(`${mode} subquery`);
  const block = renderer.inNested(() => renderer.relation(query.relation));
  if (mode === "exists") return `(EXISTS (${block.select([])}))`;
  const name = renderer.name(defined(query.columns[0]));
  if (mode === "scalar") return `(${block.select([block.valueOf(name)])})`;
  if (operand) {
    // Trino's semi-join finds NaN equal to itself.
    if (operand.type.kind === "FLOAT64") decline("IN with a subquery of floats");
    return `(${renderer.expr(operand)} IN (${block.select([block.valueOf(name)])}))`;
  }
  const input = block.sealed();
  const order = input.order.length ? ` ORDER BY ${input.order.join(", ")}` : "";
  return `coalesce((${input.select([`array_agg(${name}${order})`])}), ${arraySql([], type)})`;
}

/** The items that pass a chain of steps over an UNNEST. The steps' columns become expressions of `item`. */
export function itemsSql(relation: Relation, item: Sql, renderer: TrinoRenderer): Sql {
  if (relation.kind === "unnest") {
    const { element, offset } = relation;
    const array = renderer.expr(relation.array);
    renderer.alias(element, offset ? `${item}[1]` : item);
    if (!offset) return array;
    renderer.alias(offset, `${item}[2]`);
    const offsets = `slice(sequence(0, cardinality(${array})), 1, cardinality(${array}))`;
    return `transform(${offsets}, ${lambda((at) => `ROW(${array}[${at} + 1], ${at})`)})`;
  }
  const items = itemsSql((relation as Relation & { input: Relation }).input, item, renderer);
  if (relation.kind === "filter") return `filter(${items}, ${item} -> ${renderer.expr(relation.condition)})`;
  if (relation.kind === "limit") return `slice(${items}, ${(relation.offset ?? 0n) + 1n}, ${relation.limit})`;
  const outputs = relation.kind === "compute" ? relation.outputs : [];
  for (const { column, expr } of outputs) renderer.alias(column, renderer.expr(expr));
  return items;
}

/** Trino refuses most correlated subqueries over an UNNEST, but has functions for arrays. */
function overArray({ mode, query, operand, type }: Subquery, renderer: TrinoRenderer): Sql {
  renderer.allow(`${mode} subquery over an array`);
  const item = newVariable();
  const items = itemsSql(query.relation, item, renderer);
  if (mode === "exists") return `coalesce(cardinality(${items}) > 0, FALSE)`;
  const values = `transform(${items}, ${item} -> ${renderer.name(defined(query.columns[0]))})`;
  if (operand) return inArraySql(renderer.expr(operand), values);
  if (mode === "array") return `coalesce(${values}, ${arraySql([], type)})`;
  return unless(`cardinality(${items}) > 1`, "a scalar subquery of several rows", `element_at(${values}, 1)`);
}
