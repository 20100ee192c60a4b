/** What a value must be to be stored or returned, in SQL and, for rows that never enter a query, in TypeScript. */
import { invalidQuery } from "../../../core/errors.ts";
import { elementTypeOfField, type Field, typeOfField } from "../../../core/schema.ts";
import type { StructType } from "../../../core/types.ts";
import type { Value } from "../../../core/values.ts";
import { fitValue, hasTypeParameters, renderFitted } from "../../../functions/casts/fit.ts";
import { bind, castSql, failIf, lambda, mapStructSql } from "../../../functions/sql.ts";
import type { RenderContext, Sql } from "../../../plan/overload.ts";

const nullRequired = (path: string): string => `Required field ${path} cannot be null`;
const nullElement = (path: string): string => `Array cannot have a null element; error in writing field ${path}`;

const hasModes = (field: Field): boolean => field.mode !== "NULLABLE" || (field.fields?.some(hasModes) ?? false);

export const storableSql = (value: Sql, field: Field, context: RenderContext): Sql =>
  hasTypeParameters(field)
    ? bind(checkedSql(value, field, field.name), (checked) => renderFitted(checked, field, context))
    : checkedSql(value, field, field.name);

/** A NULL array is stored as an empty one. */
function checkedSql(value: Sql, field: Field, path: string): Sql {
  if (!hasModes(field)) return value;
  const { fields = [] } = field;
  const nested = fields.some(hasModes);
  const inside = (struct: Sql): Sql =>
    nested
      ? mapStructSql(struct, elementTypeOfField(field) as StructType, (child, _, at) => {
          const childField = fields[at] as Field;
          return checkedSql(child, childField, `${path}.${childField.name}`);
        })
      : struct;
  if (field.mode === "NULLABLE") return inside(value);
  return bind(value, (bound) => {
    if (field.mode === "REQUIRED") return failIf(`${bound} IS NULL`, nullRequired(path), inside(bound));
    const elements = nested ? `list_transform(${bound}, ${lambda((element) => inside(element))})` : bound;
    const other = failIf(`${bound} IS NOT NULL`, nullElement(path), castSql("[]", typeOfField(field)));
    return `CASE WHEN list_count(${bound}) = len(${bound}) THEN ${elements} ELSE ${other} END`;
  });
}

/** Undefined where any value of the type will do. */
export function storableValue(field: Field): ((value: Value) => Value) | undefined {
  if (hasTypeParameters(field)) return (value) => fitValue(checkedValue(value, field, field.name), field);
  return hasModes(field) ? (value) => checkedValue(value, field, field.name) : undefined;
}

function checkedValue(value: Value, field: Field, path: string): Value {
  const inside = (item: Value): Value =>
    field.fields?.map((child, at) => checkedValue((item as Value[])[at] ?? null, child, `${path}.${child.name}`)) ??
    item;
  if (value === null && field.mode === "REQUIRED") throw invalidQuery(nullRequired(path));
  if (field.mode !== "REPEATED") return value === null ? null : inside(value);
  if ((value as Value[] | null)?.includes(null)) throw invalidQuery(nullElement(path));
  return (value as Value[] | null)?.map(inside) ?? [];
}
