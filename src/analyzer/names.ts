/** The names that a FROM clause, or the input of a pipe operator, brings into a query. */

import { cached } from "../core/collections.ts";
import { invalidQuery, type Span } from "../core/errors.ts";
import { sameName } from "../core/names.ts";
import { type StructType, structOf } from "../core/types.ts";
import { type Column, columnRef, type Expr } from "../plan/expression.ts";
import type { Relation } from "../plan/relation.ts";

export interface NamedColumn {
  readonly name?: string;
  readonly column: Column;
  /** A pseudo column, which `*` leaves out. */
  readonly hidden?: boolean;
  /** The row of a value table: if it is a struct, its fields can be named like columns. */
  readonly row?: boolean;
  /** Fields of the row, in lower case, that USING or a pipe operator took out of sight. */
  readonly excluded?: readonly string[];
}

/** A table's alias. */
export interface RangeVariable {
  readonly name: string;
  readonly columns: readonly NamedColumn[];
}

export interface Names {
  readonly columns: readonly NamedColumn[];
  readonly ranges: readonly RangeVariable[];
}

/** A relation and what its columns are called. */
export interface Source {
  readonly relation: Relation;
  readonly names: Names;
}

/** One column of a `*`, or of a SELECT list. */
export interface NamedExpr {
  readonly name?: string;
  readonly expr: Expr;
}

export const NO_NAMES: Names = { columns: [], ranges: [] };

const SHORT_LIST = 16;

type Named = Pick<NamedColumn, "name" | "row">;

const indexOf = cached(
  (list: readonly Named[]): Map<string | undefined, Named[]> =>
    Map.groupBy(list, ({ name = "", row }) => (row ? undefined : name.toLowerCase())),
);

/** The entries of that name, and rows of value tables. A long list is indexed on first use, so must not change. */
export function entriesNamed<Entry extends Named>(list: readonly Entry[], name: string): readonly Entry[] {
  if (list.length <= SHORT_LIST) return list.filter((entry) => entry.row || sameName(entry.name, name));
  const index = indexOf(list) as Map<string | undefined, Entry[]>;
  return [...(index.get(name.toLowerCase()) ?? []), ...(index.get(undefined) ?? [])];
}

/** The names of one table, under an alias if it has one. */
export function tableNames(columns: readonly NamedColumn[], alias: string | undefined): Names {
  if (alias === undefined) return { columns, ranges: [] };
  const named = columns.map((entry) => (entry.row ? { ...entry, name: alias } : entry));
  return { columns: named, ranges: [{ name: alias, columns: named }] };
}

/** The names of both sides of a join. */
export function mergeNames(left: Names, right: Names, span: Span): Names {
  const clash = right.ranges.find(({ name }) => findRange(left, name));
  if (clash) throw invalidQuery(`Duplicate table alias ${clash.name} in the same FROM clause`, span);
  return { columns: [...left.columns, ...right.columns], ranges: [...left.ranges, ...right.ranges] };
}

export const findRange = (names: Names, name: string): RangeVariable | undefined =>
  names.ranges.find((range) => sameName(range.name, name));

export const visibleColumns = (columns: readonly NamedColumn[]): NamedColumn[] =>
  columns.filter(({ hidden }) => !hidden);

/** Field `index` of a struct. */
export function fieldOf(base: Expr, index: number, span?: Span): Expr {
  const { type } = (base.type as StructType).fields[index] as StructType["fields"][number];
  return { kind: "field", base, index, type, span };
}

export function fieldsOf(base: Expr, span?: Span): NamedExpr[] {
  if (base.type.kind !== "STRUCT") return [];
  return base.type.fields.map(({ name }, index) => ({ name, expr: fieldOf(base, index, span) }));
}

function rowFields({ column, excluded }: NamedColumn, span?: Span): NamedExpr[] {
  return fieldsOf(columnRef(column, span), span).filter(({ name }) => !name || !excluded?.includes(name.toLowerCase()));
}

/** Every column, or field of a value table's row, that has the name. */
export function findColumns(columns: readonly NamedColumn[], name: string, span?: Span): Expr[] {
  const found: Expr[] = [];
  for (const entry of entriesNamed(columns, name)) {
    if (!entry.row) found.push(columnRef(entry.column, span));
    else {
      for (const field of rowFields(entry, span)) if (sameName(field.name, name)) found.push(field.expr);
    }
  }
  return found;
}

/** What `*` stands for. */
export function expandColumns(columns: readonly NamedColumn[], span?: Span): NamedExpr[] {
  const expanded: NamedExpr[] = [];
  for (const entry of visibleColumns(columns)) {
    if (entry.row && entry.column.type.kind === "STRUCT")
      for (const field of rowFields(entry, span)) expanded.push(field);
    else expanded.push({ name: entry.name, expr: columnRef(entry.column, span) });
  }
  return expanded;
}

/** The columns without those of these names. */
export function withoutColumns(columns: readonly NamedColumn[], names: readonly string[]): NamedColumn[] {
  const lower = names.map((name) => name.toLowerCase());
  return columns.flatMap((entry) => {
    if (entry.row && entry.column.type.kind === "STRUCT") {
      return [{ ...entry, excluded: [...(entry.excluded ?? []), ...lower] }];
    }
    return entry.name !== undefined && lower.includes(entry.name.toLowerCase()) ? [] : [entry];
  });
}

export function makeStruct(fields: readonly NamedExpr[], span?: Span): Expr {
  const type = structOf(fields.map(({ name, expr }) => (name ? { name, type: expr.type } : { type: expr.type })));
  return { kind: "struct", fields: fields.map(({ expr }) => expr), type, span };
}

/** The one column of a value table. */
export function rowColumn(columns: readonly NamedColumn[]): NamedColumn | undefined {
  const [only, other] = visibleColumns(columns);
  return only?.row && !other ? only : undefined;
}

/** A range variable used as a value: the whole row. */
export function rowValue(range: RangeVariable, span?: Span): Expr {
  const row = rowColumn(range.columns);
  if (row) return columnRef(row.column, span);
  const fields = visibleColumns(range.columns).map(({ name, column }) => ({ name, expr: columnRef(column, span) }));
  return makeStruct(fields, span);
}
