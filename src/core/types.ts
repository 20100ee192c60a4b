/** GoogleSQL's types. Every expression and column has exactly one. */
import { sum } from "./collections.ts";
import { tooComplex } from "./errors.ts";
import { LIMITS } from "./limits.ts";

export type SimpleKind =
  | "BOOL"
  | "INT64"
  | "FLOAT64"
  | "NUMERIC"
  | "BIGNUMERIC"
  | "BYTES"
  | "DATE"
  | "TIME"
  | "DATETIME"
  | "TIMESTAMP"
  | "INTERVAL"
  | "JSON"
  | "GEOGRAPHY";

export interface SimpleType {
  readonly kind: SimpleKind;
}

export interface StringType {
  readonly kind: "STRING";
  /** Such as `und:ci`. An annotation: it changes comparisons, but not which type this is. */
  readonly collation?: string;
}

export interface ArrayType {
  readonly kind: "ARRAY";
  readonly element: Type;
}

export interface StructField {
  /** Absent for an anonymous field. */
  readonly name?: string;
  readonly type: Type;
}

export interface StructType {
  readonly kind: "STRUCT";
  readonly fields: readonly StructField[];
}

export interface RangeType {
  readonly kind: "RANGE";
  readonly element: Type;
}

export type Type = SimpleType | StringType | ArrayType | StructType | RangeType;
export type TypeKind = Type["kind"];

export const BOOL: Type = { kind: "BOOL" };
export const INT64: Type = { kind: "INT64" };
export const FLOAT64: Type = { kind: "FLOAT64" };
export const NUMERIC: Type = { kind: "NUMERIC" };
export const BIGNUMERIC: Type = { kind: "BIGNUMERIC" };
export const STRING: Type = { kind: "STRING" };
export const BYTES: Type = { kind: "BYTES" };
export const DATE: Type = { kind: "DATE" };
export const TIME: Type = { kind: "TIME" };
export const DATETIME: Type = { kind: "DATETIME" };
export const TIMESTAMP: Type = { kind: "TIMESTAMP" };
export const INTERVAL: Type = { kind: "INTERVAL" };
export const JSON_TYPE: Type = { kind: "JSON" };
export const GEOGRAPHY: Type = { kind: "GEOGRAPHY" };

export const arrayOf = (element: Type): ArrayType => ({ kind: "ARRAY", element });
export const rangeOf = (element: Type): RangeType => ({ kind: "RANGE", element });

/** A struct of two of the last struct doubles in size at each step, and so does any walk over its type. */
const fieldCounts = new WeakMap<Type, number>();
const countFields = (type: Type): number =>
  type.kind === "ARRAY"
    ? countFields(type.element)
    : type.kind === "STRUCT"
      ? (fieldCounts.get(type) ?? type.fields.length)
      : 0;

export function structOf(fields: readonly StructField[]): StructType {
  const struct: StructType = { kind: "STRUCT", fields };
  const count = fields.length + sum(fields, ({ type }) => countFields(type));
  if (count > LIMITS.fieldsInQuery) throw tooComplex();
  if (count > fields.length) fieldCounts.set(struct, count);
  return struct;
}

/** Whether values of one type are values of the other. Field names and collations do not count. */
export function sameType(a: Type, b: Type): boolean {
  if (a === b) return true;
  if (a.kind !== b.kind) return false;
  if ("element" in a && "element" in b) return sameType(a.element, b.element);
  if (a.kind !== "STRUCT" || b.kind !== "STRUCT") return true;
  return (
    a.fields.length === b.fields.length &&
    a.fields.every(({ type }, index) => sameType(type, b.fields[index]?.type ?? type))
  );
}

/** For the same types: whether their fields are named alike too, which shows in JSON. */
export function sameFieldNames(a: Type, b: Type): boolean {
  if (a === b) return true;
  if (a.kind === "ARRAY" && b.kind === "ARRAY") return sameFieldNames(a.element, b.element);
  if (a.kind !== "STRUCT" || b.kind !== "STRUCT") return true;
  return a.fields.every(
    ({ name, type }, at) => name === b.fields[at]?.name && sameFieldNames(type, b.fields[at]?.type ?? type),
  );
}

/** The type as error messages and INFORMATION_SCHEMA spell it. */
export function typeName(type: Type): string {
  if ("element" in type) return `${type.kind}<${typeName(type.element)}>`;
  if (type.kind !== "STRUCT") return type.kind;
  const fields = type.fields.map(({ name, type }) => (name ? `${name} ${typeName(type)}` : typeName(type)));
  return `STRUCT<${fields.join(", ")}>`;
}

/** Whether the type, or any type nested in it, passes the test. */
export function containsType(type: Type, test: (part: Type) => boolean): boolean {
  if (test(type)) return true;
  if ("element" in type) return containsType(type.element, test);
  return type.kind === "STRUCT" && type.fields.some((field) => containsType(field.type, test));
}

const hasNoEquality = ({ kind }: Type): boolean => kind === "JSON" || kind === "GEOGRAPHY";

export const isNumeric = ({ kind }: Type): boolean =>
  kind === "INT64" || kind === "FLOAT64" || kind === "NUMERIC" || kind === "BIGNUMERIC";
export const isGroupable = (type: Type): boolean => !containsType(type, hasNoEquality);
export const isOrderable = (type: Type): boolean =>
  !hasNoEquality(type) && type.kind !== "ARRAY" && type.kind !== "STRUCT";
export const isEquatable = (type: Type): boolean =>
  !containsType(type, (part) => hasNoEquality(part) || part.kind === "ARRAY");
export const collationOf = (type: Type): string | undefined => (type.kind === "STRING" ? type.collation : undefined);
