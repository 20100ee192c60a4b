import { MINUTE } from "../../core/clock.ts";
import { notFound } from "../../core/errors.ts";
import { splitDecorator, type TableRef, tableName } from "../../core/references.ts";
import type { ResultSet } from "../../core/result-set.ts";
import { typeOfField } from "../../core/schema.ts";
import { selectColumns } from "../../core/selected-fields.ts";
import { virtualTable } from "../../jobs/analysis.ts";
import { fetchRows } from "../../jobs/query/prepare.ts";
import { readTable } from "../../jobs/query/read-table.ts";
import { RESULTS_DATASET } from "../../jobs/query/results.ts";
import type { Warehouse } from "../../jobs/warehouse.ts";
import { newColumn } from "../../plan/expression.ts";
import type { Reply } from "../http/route.ts";
import { type PageRequest, rowsReply } from "./rows.ts";

const MOST_OPEN = 4;

/** Serves pages of tables. One that a client is part way through stays in memory, so that it is read only once. */
export class TablePages {
  private readonly open = new Map<string, { result: ResultSet; timer: NodeJS.Timeout }>();

  constructor(private readonly warehouse: Warehouse) {}

  async reply(
    ref: TableRef,
    request: PageRequest & { readonly selectedFields?: string },
    envelope: (result: ResultSet) => object,
  ): Promise<Reply> {
    const anonymous = this.warehouse.results.get(ref);
    const table = anonymous ? undefined : this.warehouse.catalog.table(splitDecorator(ref).ref);
    const key = `${table?.uid}/${table?.version}/${ref.tableId}`;
    const whole = anonymous ?? this.open.get(key)?.result ?? (await this.read(ref));
    const result = request.selectedFields ? selectColumns(whole, request.selectedFields) : whole;
    const { reply, more } = rowsReply(envelope(result), result, request);
    this.release(key);
    if (more && table) this.hold(key, whole);
    return reply;
  }

  async whole(ref: TableRef): Promise<ResultSet> {
    return this.warehouse.results.get(ref) ?? this.read(ref);
  }

  private async read(ref: TableRef): Promise<ResultSet> {
    const env = this.warehouse.environment(ref.projectId);
    const virtual = virtualTable(env, ref);
    if (!virtual && ref.datasetId === RESULTS_DATASET) {
      throw notFound(`Table ${tableName(ref)}. Query results are kept in memory for a while: run the query again.`);
    }
    if (!virtual) return readTable(env, ref);
    const columns = virtual.fields.map((field) => newColumn(field.name, typeOfField(field)));
    return {
      fields: virtual.fields,
      data: (await fetchRows(env, { relation: virtual.relation(columns), columns })).data,
    };
  }

  private hold(key: string, result: ResultSet): void {
    const [oldest] = this.open.keys();
    if (oldest && this.open.size >= MOST_OPEN) this.release(oldest);
    this.open.set(key, { result, timer: setTimeout(() => this.release(key), MINUTE).unref() });
  }

  private release(key: string): void {
    clearTimeout(this.open.get(key)?.timer);
    this.open.delete(key);
  }
}
