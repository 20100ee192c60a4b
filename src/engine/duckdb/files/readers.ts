/** The engine's file readers as relations. */
import { elementTypeOfField, type Field, typeOfField } from "../../../core/schema.ts";
import { INT64, type Type } from "../../../core/types.ts";
import type { Value } from "../../../core/values.ts";
import { bind, castSql, lambda, literalSql, nullSql, quote, structSql } from "../../../functions/sql.ts";
import { type Column, columnRef, type Expr, newColumn } from "../../../plan/expression.ts";
import type { RenderContext, Sql } from "../../../plan/overload.ts";
import type { Query } from "../../../plan/relation.ts";

/** A shape of text on which the engine's reader agrees with BigQuery's. */
export interface Spelling {
  /** A regular expression. No text matches it in two ways, which keeps a failing line from taking exponential time. */
  readonly pattern: string;
  /** The same values as JSON writes them without quotes. */
  readonly bare?: string;
  /** In CSV with commas, it must be quoted. */
  readonly hasCommas?: boolean;
  /** The engine type that the reader is to produce. */
  readonly readAs: string;
  readonly convert?: (value: Sql) => Sql;
}

/** How to read one kind of file. Files with equal readers are read together. */
export interface Reader {
  readonly call: "read_csv" | "read_json" | "read_parquet";
  readonly options: readonly string[];
  /** Names for the reader's columns, by position. */
  readonly aliases?: readonly string[];
  readonly values: readonly Sql[];
  /** Shows which readers are equal, where their values differ in the names of variables. */
  readonly key?: string;
  /** A column of the file hides the engine's `file_index`. */
  readonly alone?: boolean;
}

export interface Part {
  readonly path: string;
  readonly reader: Reader;
  /** Which of the job's files its rows came from. Without it, the reader's last value tells. */
  readonly file?: number;
}

export const identifier = (name: string): string => `"${name.replaceAll('"', '""')}"`;

/** The engine takes a path for a pattern. */
export const pathSql = (path: string): Sql => quote(path.replace(/[*?[]/g, "[$&]"));

export const fileColumns = (fields: readonly Field[]): Column[] => [
  ...fields.map((field) => newColumn(field.name, typeOfField(field))),
  newColumn("file", INT64),
];

/** A column for each field, then the number of the row's file. There is at least one part. */
export function partsQuery(parts: readonly Part[], fields: readonly Field[]): Query {
  const columns = fileColumns(fields);
  const keyOf = ({ reader, path }: Part): string => (reader.alone ? path : (reader.key ?? JSON.stringify(reader)));
  const selects = [...Map.groupBy(parts, keyOf).values()].map((group) => {
    const { reader, file } = group[0] as Part;
    const number = group.length > 1 ? `[${group.map((part) => part.file)}][file_index::BIGINT + 1]` : `${file}`;
    const values = file === undefined ? reader.values : [...reader.values, number];
    const typed = values.map((value, at) => castSql(value, (columns[at] as Column).type));
    const options = [`[${group.map(({ path }) => pathSql(path))}]`, "hive_partitioning = false", ...reader.options];
    const aliases = reader.aliases ? `(${reader.aliases})` : "";
    return `SELECT ${typed.join(", ")} FROM ${reader.call}(${options.join(", ")}) AS part${aliases}`;
  });
  return { relation: { kind: "native", sql: `(${unionAll(selects)})`, columns }, columns };
}

/** As a balanced tree, since the engine limits the depth of a statement. */
function unionAll(selects: readonly string[]): string {
  const half = selects.length >> 1;
  return half ? `(${unionAll(selects.slice(0, half))}) UNION ALL (${unionAll(selects.slice(half))})` : `${selects[0]}`;
}

/** An expression over a column that is written in engine SQL. */
export const engineExpr = (column: Column, type: Type, render: (value: Sql, context: RenderContext) => Sql): Expr => ({
  kind: "call",
  type,
  args: [columnRef(column)],
  fn: {
    name: "$file_value",
    takes: [column.type],
    returns: type,
    render: ([value], context) => render(value, context),
  },
});

/** A value that all rows of a file share, given for each file. */
export const perFile = (file: Column, type: Type, values: readonly Value[]): Expr =>
  engineExpr(file, type, (number) => `${literalSql(values, { kind: "ARRAY", element: type })}[${number} + 1]`);

export interface CsvLayout {
  readonly delimiter: string;
  readonly quote: string;
  readonly newline: string;
  readonly nullMarkers: readonly string[];
  /** One for each cell of a line. `field` is the position of its column, if it has one. */
  readonly cells: readonly { readonly field?: number; readonly spelling?: Spelling }[];
}

/** No longer line is given to the engine's CSV and JSON readers as it stands. */
export const LONGEST_PLAIN_LINE = 1_900_000;

const converted = (value: Sql, spelling: Spelling | undefined): Sql => spelling?.convert?.(value) ?? value;

export function csvReader(layout: CsvLayout, fields: readonly Field[]): Reader {
  const positions = new Map(layout.cells.map(({ field }, at) => [field, at]));
  return {
    call: "read_csv",
    options: [
      "auto_detect = false, header = false, compression = 'none', allow_quoted_nulls = false, buffer_size = 8000000",
      `delim = ${quote(layout.delimiter)}, quote = ${quote(layout.quote)}, escape = ${quote(layout.quote)}`,
      `new_line = '${layout.newline === "\n" ? "\\n" : "\\r\\n"}', nullstr = [${layout.nullMarkers.map(quote)}]`,
      `columns = {${layout.cells.map(({ spelling }, at) => `cell${at}: '${spelling?.readAs ?? "VARCHAR"}'`)}}`,
    ],
    values: fields.map((field, index) => {
      const at = positions.get(index);
      return at === undefined ? nullSql(typeOfField(field)) : converted(`cell${at}`, layout.cells[at]?.spelling);
    }),
  };
}

/** Only CSV has lines to skip. */
export const skipping = (reader: Reader, lines: number): Reader =>
  lines ? { ...reader, options: [...reader.options, `skip = ${lines}`] } : reader;

/** A field of the schema, and how a file's objects spell it. Without a spelling or members it is text, or only null. */
export interface JsonMember {
  readonly key: string;
  readonly field: Field;
  readonly spelling?: Spelling;
  readonly members?: readonly JsonMember[];
}

const objectType = (members: readonly JsonMember[]): string =>
  `STRUCT(${members.map(({ key, field, spelling, members }) => {
    const element = members ? objectType(members) : (spelling?.readAs ?? "VARCHAR");
    return `${identifier(key)} ${element}${field.mode === "REPEATED" ? "[]" : ""}`;
  })})`;

function memberSql(object: Sql, { key, field, spelling, members }: JsonMember): Sql {
  const element = (value: Sql): Sql => {
    if (!members)
      return spelling || field.type === "STRING" ? converted(value, spelling) : nullSql(elementTypeOfField(field));
    return bind(
      value,
      (inner) =>
        `CASE WHEN ${inner} IS NOT NULL THEN ${structSql(members.map((member) => memberSql(inner, member)))} END`,
    );
  };
  const value = `struct_extract(${object}, ${quote(key)})`;
  return field.mode === "REPEATED"
    ? `coalesce(list_transform(${value}, ${lambda((item) => element(item))}), [])`
    : element(value);
}

export const jsonLinesOptions = (type: string, longestLine: number): string[] => [
  "format = 'newline_delimited', records = false, compression = 'uncompressed'",
  `maximum_object_size = ${longestLine}, columns = {line: ${quote(type)}}`,
];

/** The members are in the order of the schema. */
export const jsonReader = (members: readonly JsonMember[]): Reader => ({
  call: "read_json",
  options: jsonLinesOptions(objectType(members), LONGEST_PLAIN_LINE),
  key: JSON.stringify(members),
  values: members.map((member) => memberSql("line", member)),
});
