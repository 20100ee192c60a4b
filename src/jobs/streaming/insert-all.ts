/** `tabledata.insertAll`: rows of JSON go to a table's streaming buffer. */
import { invalid } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { splitDecorator, type TableRef, tableName } from "../../core/references.ts";
import type { Table } from "../../core/table.ts";
import type { Value } from "../../core/values.ts";
import { retryingConflicts } from "../../storage/catalog/table-version.ts";
import { createTable } from "../../storage/definitions.ts";
import { specOf } from "../../storage/rules/define-table.ts";
import { queryOfRows } from "../../storage/scan.ts";
import type { Environment } from "../environment.ts";
import { isObject } from "../resources/shapes.ts";
import { writeRows } from "../write.ts";
import { fillDefaults } from "./defaults.ts";
import { RowFault, recordReader } from "./json-rows.ts";
import { streamedPartition, windowCheck } from "./windows.ts";

export interface InsertAllRequest {
  /** Each is `{ insertId?, json }`, not yet checked. */
  readonly rows: readonly unknown[];
  readonly skipInvalidRows?: boolean;
  readonly ignoreUnknownValues?: boolean;
  readonly templateSuffix?: string;
}

export interface RowFailure {
  readonly index: number;
  /** `stopped` is a good row that was not stored because of a bad one. */
  readonly reason: "invalid" | "stopped";
  readonly location: string;
  readonly message: string;
}

export interface Inserted {
  readonly stored: number;
  readonly failures: readonly RowFailure[];
}

interface GoodRow {
  readonly index: number;
  readonly insertId?: string;
  readonly values: Value[];
}

export const insertAll = (env: Environment, ref: TableRef, request: InsertAllRequest): Promise<Inserted> =>
  env.warehouse.storage.pinned(() => retryingConflicts(() => insertRows(env, ref, request)));

async function insertRows(env: Environment, decorated: TableRef, request: InsertAllRequest): Promise<Inserted> {
  const { catalog, warehouse } = env;
  const { ref, decorator } = splitDecorator(decorated);
  const named = catalog.requireTable(ref);
  checkRequest(named, request);
  const suffixed = { ...named.ref, tableId: named.ref.tableId + (request.templateSuffix ?? "") };
  const existing = request.templateSuffix ? catalog.table(suffixed) : named;
  if (existing) checkStreamable(existing);

  const now = catalog.clock.now();
  const partitionId = decorator === undefined ? undefined : streamedPartition(existing ?? named, decorator, now);
  const { good, failures } = readRows(existing ?? { ...named, ref: suffixed }, request, now);
  if (failures.length && !request.skipInvalidRows) {
    const stopped = good.map(({ index }): RowFailure => ({ index, reason: "stopped", location: "", message: "" }));
    return { stored: 0, failures: [...failures, ...stopped] };
  }
  if (good.length === 0) return { stored: 0, failures };

  const table =
    existing ?? createTable(catalog, { ...specOf(named), ref: suffixed, expirationTime: undefined, origin: undefined });
  const scope = `${table.uid}/${request.templateSuffix ? "template" : (partitionId ?? "")}`;
  const stored = await warehouse.insertIds.writeOnce(scope, now, good, (fresh) =>
    write(env, table, fresh, partitionId),
  );
  return { stored, failures };
}

export function checkStreamable({ ref, kind, columns }: Table): void {
  if (kind !== "TABLE") throw invalid(`Cannot add rows to a table of type ${kind}: ${tableName(ref)}`);
  if (columns.length === 0) throw invalid("The destination table has no schema.");
}

/** A row takes room for each column, however few it has values for. */
export function checkCells({ columns }: Table, rows: number): void {
  const most = Math.floor(LIMITS.streamedCells / columns.length);
  if (rows > most) throw invalid(`A table of ${columns.length} columns takes at most ${most} rows in one request.`);
}

function checkRequest(table: Table, { rows, templateSuffix = "" }: InsertAllRequest): void {
  checkStreamable(table);
  if (rows.length === 0) throw invalid("No rows present in the request.");
  if (rows.length > LIMITS.insertAllRows) {
    throw invalid(`too many rows present in the request, limit: ${LIMITS.insertAllRows} row count: ${rows.length}.`);
  }
  checkCells(table, rows.length);
  if (!/^\w*$/.test(templateSuffix)) throw invalid("A template suffix may hold only letters, digits and underscores.");
}

function readRows(table: Table, request: InsertAllRequest, now: number): { good: GoodRow[]; failures: RowFailure[] } {
  const read = recordReader(table.columns, request.ignoreUnknownValues ?? false);
  const checkWindow = windowCheck(table, now);
  const good: GoodRow[] = [];
  const failures: RowFailure[] = [];
  for (const [index, row] of request.rows.entries()) {
    const json = isObject(row) ? (row.json ?? {}) : undefined;
    if (!isObject(row) || !isObject(json)) throw invalid(`Invalid value at rows[${index}]: expected an object in json`);
    try {
      const insertId = insertIdOf(row.insertId, index);
      const values = read(json);
      checkWindow?.(values);
      good.push({ index, insertId, values });
    } catch (error) {
      if (!(error instanceof RowFault)) throw error;
      failures.push({ index, reason: "invalid", location: error.location, message: error.message });
    }
  }
  return { good, failures };
}

function insertIdOf(json: unknown, index: number): string | undefined {
  if (json === undefined || json === null) return undefined;
  if (typeof json === "object") throw invalid(`Invalid value at rows[${index}]: expected a string in insertId`);
  const id = String(json);
  if (id.length <= LIMITS.insertIdCharacters) return id;
  throw invalid(`Row insert id at rows[${index}] is longer than the limit of ${LIMITS.insertIdCharacters} characters.`);
}

async function write(env: Environment, table: Table, good: readonly GoodRow[], partitionId?: string): Promise<void> {
  const rows = good.map(({ values }) => values);
  await fillDefaults(env, table.columns, rows);
  const source = queryOfRows(table.columns, rows);
  await writeRows(env, { definition: table, existing: table, source, partitionId, buffered: true });
}
