/** How values group, sort and compare, where the engine's own way is not BigQuery's. */
import { collationOf, containsType, type Type } from "../../core/types.ts";
import type { SortKey } from "../../plan/expression.ts";
import type { Sql } from "../../plan/overload.ts";
import { fieldSql, lambda, mapStructSql } from "../sql.ts";

const hasCollation = (type: Type): boolean => Boolean(collationOf(type)) && collationOf(type) !== "binary";

export const isCollated = (type: Type): boolean => containsType(type, hasCollation);

/** A sort key is hexadecimal, with `01` after each level: letters, then accents, then case and width. */
const FIRST_TWO_LEVELS = "^(?:..)*?01(?:..)*?01";

/** A value that is equal for two inputs exactly when GROUP BY puts them together, and that sorts as they do. */
export function groupKey(value: Sql, type: Type): Sql {
  if (!isCollated(type)) return value;
  if (type.kind === "STRUCT") return mapStructSql(value, type, groupKey);
  if (type.kind === "ARRAY") return `list_transform(${value}, ${lambda((element) => groupKey(element, type.element))})`;
  const key = `icu_sort_key(${value}, 'und')`;
  return collationOf(type)?.endsWith(":ci") ? `regexp_extract(${key}, '${FIRST_TWO_LEVELS}')` : key;
}

type Order = Omit<SortKey, "expr">;

export const directionOf = ({ descending, nullsFirst }: Order): string =>
  `${descending ? "DESC" : "ASC"} NULLS ${nullsFirst ? "FIRST" : "LAST"}`;

/** What the engine is to sort by, for one key. It sorts NaN above every number, BigQuery below. */
export const orderValues = (value: Sql, type: Type): Sql[] =>
  type.kind === "FLOAT64" ? [`NOT isnan(${value})`, value] : [groupKey(value, type)];

/** The terms of an ORDER BY for one key. */
export const orderTerms = (value: Sql, type: Type, order: Order): Sql =>
  orderValues(value, type)
    .map((each) => `${each} ${directionOf(order)}`)
    .join(", ");

/** Whether the engine's `=` and IN, applied to group keys, are BigQuery's. */
export const hasPlainEquality = ({ kind }: Type): boolean => kind !== "FLOAT64" && kind !== "STRUCT";

/** BigQuery's `=`: NaN equals nothing, and a NULL field leaves structs undecided. It may repeat its operands. */
export function equalSql(a: Sql, b: Sql, type: Type): Sql {
  if (type.kind === "FLOAT64") return `(${a} = ${b} AND (NOT isnan(${a}) OR ${b} IS NULL))`;
  if (type.kind !== "STRUCT" || type.fields.length === 0) return `(${groupKey(a, type)} = ${groupKey(b, type)})`;
  return `(${type.fields.map((field, at) => equalSql(fieldSql(a, at), fieldSql(b, at), field.type)).join(" AND ")})`;
}
