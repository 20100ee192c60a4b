import { cached } from "./collections.ts";
import { arrayOf, rangeOf, structOf, type Type, type TypeKind } from "./types.ts";

export type Mode = "NULLABLE" | "REQUIRED" | "REPEATED";
export type FieldKind = Exclude<TypeKind, "ARRAY">;
export type RoundingMode = "ROUND_HALF_AWAY_FROM_ZERO" | "ROUND_HALF_EVEN";

/** A column or nested field of a table: a type, plus the constraints and notes that only tables carry. */
export interface Field {
  readonly name: string;
  readonly type: FieldKind;
  readonly mode: Mode;
  readonly fields?: readonly Field[];
  readonly rangeElementType?: "DATE" | "DATETIME" | "TIMESTAMP";
  readonly description?: string;
  readonly maxLength?: number;
  readonly precision?: number;
  readonly scale?: number;
  readonly roundingMode?: RoundingMode;
  readonly collation?: string;
  readonly defaultValueExpression?: string;
  readonly policyTags?: readonly string[];
}

export function typeOfField(field: Field): Type {
  const element = elementTypeOfField(field);
  return field.mode === "REPEATED" ? arrayOf(element) : element;
}

/** The field's type, ignoring REPEATED. */
export function elementTypeOfField(field: Field): Type {
  switch (field.type) {
    case "STRUCT":
      return structOf((field.fields ?? []).map((child) => ({ name: child.name, type: typeOfField(child) })));
    case "RANGE":
      return rangeOf({ kind: field.rangeElementType ?? "DATE" });
    case "STRING":
      return field.collation ? { kind: "STRING", collation: field.collation } : { kind: "STRING" };
    default:
      return { kind: field.type };
  }
}

/** The fields of a STRUCT, or the two ends of a RANGE. */
export const childrenOf = ({ type, fields = [], rangeElementType = "DATE" }: Field): readonly Field[] =>
  type === "RANGE" ? ["start", "end"].map((name) => ({ name, type: rangeElementType, mode: "NULLABLE" })) : fields;

/** Anonymous struct fields are named `_field_1` and so on, as in BigQuery's results. */
export function fieldOfType(name: string, type: Type): Field {
  switch (type.kind) {
    case "ARRAY":
      return { ...fieldOfType(name, type.element), mode: "REPEATED" };
    case "STRUCT": {
      const fields = type.fields.map((field, index) => fieldOfType(field.name || `_field_${index + 1}`, field.type));
      return { name, type: "STRUCT", mode: "NULLABLE", fields };
    }
    case "RANGE":
      return {
        name,
        type: "RANGE",
        mode: "NULLABLE",
        rangeElementType: type.element.kind as Field["rangeElementType"],
      };
    case "STRING":
      return { name, type: "STRING", mode: "NULLABLE", ...(type.collation && { collation: type.collation }) };
    default:
      return { name, type: type.kind, mode: "NULLABLE" };
  }
}

const SHORT_LIST = 16;

const indexFor = cached((_fields: object) => ({ count: 0, positions: new Map<string, number>() }));

/** The first of that name, in any letter case. A long list is indexed, so it may grow but must not otherwise change. */
export function findField<F extends { readonly name: string }>(fields: readonly F[], name: string): F | undefined {
  const wanted = name.toLowerCase();
  if (fields.length <= SHORT_LIST) return fields.find((field) => field.name.toLowerCase() === wanted);
  const index = indexFor(fields);
  for (; index.count < fields.length; index.count++) {
    const key = (fields[index.count] as F).name.toLowerCase();
    if (!index.positions.has(key)) index.positions.set(key, index.count);
  }
  return fields[index.positions.get(wanted) ?? fields.length];
}

const LEGACY_TYPE_NAMES: Partial<Record<FieldKind, string>> = {
  INT64: "INTEGER",
  FLOAT64: "FLOAT",
  BOOL: "BOOLEAN",
  STRUCT: "RECORD",
};

/** The name that REST schemas, legacy SQL and schema errors use. */
export const legacyTypeName = (kind: FieldKind): string => LEGACY_TYPE_NAMES[kind] ?? kind;
