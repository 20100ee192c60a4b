/** Holds the rows of an append against their table, whichever format they came in. */
import { invalid, notImplemented } from "../../core/errors.ts";
import { type Field, findField } from "../../core/schema.ts";
import type { Table } from "../../core/table.ts";
import { RANGE_ORDER_MESSAGE } from "../../core/time/text.ts";
import type { Value } from "../../core/values.ts";
import { fitValue, hasTypeParameters } from "../../functions/casts/fit.ts";
import { checkCells } from "../streaming/insert-all.ts";
import { faultOf, OMITTED, RowFault } from "../streaming/json-rows.ts";
import { windowCheck } from "../streaming/windows.ts";
import { type RowError, RowErrors, StorageError } from "./errors.ts";

export interface IncomingRows {
  readonly count: number;
  /** Throws if the writer's schema does not suit the columns. The reader throws a `RowFault` for a bad row. */
  readerFor(columns: readonly Field[]): (index: number) => Value[];
  /** Whether a value that the writer's schema has and a row lacks is the column's default, not NULL. */
  takesDefault(column: string): boolean;
}

const MOST_ROW_ERRORS = 1000;

export interface Matching {
  /** For each of the writer's fields, the table's field and its place. */
  readonly targets: readonly { readonly field: Field; readonly at: number }[];
  /** A record before any of its values is read. */
  readonly blank: readonly Value[];
}

/** Pairs the names in a writer's schema with the fields of the table, or of the record at `path`. */
export function matchFields(names: readonly string[], fields: readonly Field[], path: string): Matching {
  const found = names.map((name) => findField(fields, name));
  const extra = names.filter((_, at) => !found[at]);
  if (extra.some((name) => name.toUpperCase() === "_CHANGE_TYPE")) throw notImplemented("Change data capture");
  if (extra.length) {
    const message = "Input schema has more fields than BigQuery schema, extra fields";
    throw new StorageError("SCHEMA_MISMATCH_EXTRA_FIELDS", "", `${message}: '${extra.map((name) => path + name)}'`);
  }
  const given = new Set(found);
  if (given.size < names.length) throw invalid(`The input schema names a field twice: ${names.join(", ")}`);
  const blank = fields.map((field): Value => {
    if (!given.has(field) && field.defaultValueExpression) return OMITTED;
    if (given.has(field) || field.mode !== "REQUIRED") return field.mode === "REPEATED" ? [] : null;
    throw invalid(`The input schema lacks the required field ${path}${field.name}.`);
  });
  return { targets: (found as Field[]).map((field) => ({ field, at: fields.indexOf(field) })), blank };
}

type Check = (value: Value) => void;

/** What the format cannot enforce: REQUIRED, and the order of a range's ends. Absent if there is nothing to check. */
function checkOf(field: Field, path: string): Check | undefined {
  const inner = field.type === "RANGE" ? checkRange : recordCheck(field.fields ?? [], `${path}.`);
  if (field.mode === "REPEATED") return inner && ((list) => (list as Value[]).forEach(inner));
  if (field.mode !== "REQUIRED" && !inner) return undefined;
  return (value) => {
    if (value !== null) inner?.(value);
    else if (field.mode === "REQUIRED") throw new RowFault(`Missing required field: ${path}.`);
  };
}

function checkRange(range: Value): void {
  const [start = null, end = null] = range as Value[];
  if (start !== null && end !== null && start >= end) throw new RowFault(RANGE_ORDER_MESSAGE);
}

function recordCheck(fields: readonly Field[], path: string): Check | undefined {
  const checks = fields.flatMap((field, at) => {
    const check = checkOf(field, path + field.name);
    return check ? [{ at, check }] : [];
  });
  if (!checks.length) return undefined;
  return (record) => {
    for (const { at, check } of checks) {
      const value = (record as Value[])[at] ?? null;
      if (value !== OMITTED) check(value);
    }
  };
}

/** Every row, with `OMITTED` where a default is due. Throws `RowErrors` if any is bad. */
export function acceptRows(table: Table, incoming: IncomingRows, now: number): Value[][] {
  checkCells(table, incoming.count);
  const read = incoming.readerFor(table.columns);
  const columns = table.columns.map((column, at) => ({ column, at }));
  const defaulted = columns.filter(({ column }) => column.defaultValueExpression && incoming.takesDefault(column.name));
  const fitted = columns.filter(({ column }) => hasTypeParameters(column));
  const [check, checkWindow] = [recordCheck(table.columns, ""), windowCheck(table, now)];
  const rows: Value[][] = [];
  const errors: RowError[] = [];
  for (let index = 0; index < incoming.count && errors.length < MOST_ROW_ERRORS; index++) {
    try {
      const row = read(index);
      for (const { at } of defaulted) row[at] ??= OMITTED;
      for (const { column, at } of fitted) if (row[at] !== OMITTED) row[at] = fitValue(row[at] ?? null, column);
      check?.(row);
      checkWindow?.(row);
      rows.push(row);
    } catch (error) {
      const { message, location } = faultOf(error);
      errors.push({ index, message: location ? `Field ${location}: ${message}` : message });
    }
  }
  if (errors.length) throw new RowErrors(errors);
  return rows;
}
