/** Some of a schema's columns and nested fields, named as in `a,e.d.f`. */
import { invalid } from "./errors.ts";
import type { ResultSet } from "./result-set.ts";
import { type Field, findField } from "./schema.ts";
import type { Row, Value } from "./values.ts";

interface Selection {
  /** In the order of the schema, whatever the order in which they were asked for. */
  readonly fields: readonly Field[];
  /** For each of those, where it is in a whole row, and how its value is cut down. */
  readonly sources: readonly { readonly index: number; narrow(value: Value): Value }[];
}

export const selectFields = (fields: readonly Field[], selected: string): Selection =>
  select(
    fields,
    selected.split(",").map((path) => path.trim().split(".")),
  );

function select(fields: readonly Field[], paths: readonly (readonly string[])[]): Selection {
  const wanted = new Map<Field, string[][]>();
  for (const [name = "", ...rest] of paths) {
    const field = findField(fields, name);
    if (!field) throw invalid(`Selected field ${name} does not exist in the table's schema.`);
    wanted.getOrInsert(field, []).push(rest);
  }
  const chosen = fields.flatMap((field, index) => {
    const below = wanted.get(field);
    if (!below) return [];
    if (below.some((path) => path.length === 0)) return [{ field, index, narrow: (value: Value) => value }];
    const inner = select(field.fields ?? [], below);
    const one = (value: Value): Value => value && narrowRow(inner, value as Row);
    const narrow = field.mode === "REPEATED" ? (value: Value) => value && (value as Row).map(one) : one;
    return [{ field: { ...field, fields: inner.fields }, index, narrow }];
  });
  return { fields: chosen.map(({ field }) => field), sources: chosen };
}

const narrowRow = ({ sources }: Selection, row: Row): Row =>
  sources.map(({ index, narrow }) => narrow(row[index] ?? null));

export function selectColumns({ fields, data }: ResultSet, selected: string): ResultSet {
  const selection = selectFields(fields, selected);
  return {
    fields: selection.fields,
    data: {
      rowCount: data.rowCount,
      rows: (start, end) => data.rows(start, end).map((row) => narrowRow(selection, row)),
      columns(start, end) {
        const columns = data.columns(start, end);
        return selection.sources.map(({ index, narrow }) => (columns[index] ?? []).map(narrow));
      },
    },
  };
}
