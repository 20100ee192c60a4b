/** A table as it would be under another layout, down to its segments. The planner can price it; nothing can read it. */
import { remember } from "../../core/collections.ts";
import { describeLayout, partitionOrdinal } from "../../core/partitioning.ts";
import { segmentsOf } from "../../core/segment.ts";
import type { Table, TableColumn } from "../../core/table.ts";
import { runOf } from "../../jobs/analysis.ts";
import type { Environment } from "../../jobs/environment.ts";
import { scanSegments } from "../../storage/scan.ts";

export type Layout = Pick<Table, "partitioning" | "clustering">;

/** Rows that could be laid out anew: one table, or shards that are only ever read as one. */
export interface Rows {
  /** Gives the columns and the present layout. */
  readonly model: Table;
  readonly tables: readonly Table[];
}

/** Each costs a sort of the table, so they are kept for as long as that version of it is. */
const rehearsed = new WeakMap<Table, Map<string, Table>>();
const MOST_KEPT = 100;

/** Only the columns that are `read` are sorted and measured. */
export async function rehearse(
  env: Environment,
  { model, tables }: Rows,
  layout: Layout,
  read: ReadonlySet<TableColumn>,
): Promise<Table> {
  const columns = model.columns.filter((column) => read.has(column) || column.name === layout.partitioning?.field);
  const key = `${describeLayout(layout)} ${columns.map(({ id }) => id)} ${tables.map(({ version }) => version)}`;
  const known = rehearsed.get(model) ?? new Map<string, Table>();
  const found = known.get(key);
  if (found) return found;

  const { relation, ...rest } = scanSegments({ ...model, columns }, [], { partitionTime: true });
  const parts = tables.map((table) => ({ table, segments: segmentsOf(table.partitions) }));
  const source = { ...rest, relation: { ...relation, parts } };
  const segments = await env.warehouse.storage.stager.rehearse({ ...model, ...layout, columns }, source, runOf(env));
  const partitions = Array.from(
    Map.groupBy(segments, ({ partitionId }) => partitionId),
    ([id, segments]) => ({
      id,
      ordinal: partitionOrdinal(layout.partitioning, id),
      createdAt: 0,
      modifiedAt: 0,
      segments,
    }),
  ).sort((a, b) => a.ordinal - b.ordinal);
  const table = { ...model, ...layout, partitions, buffer: [] };
  rehearsed.set(model, known);
  return remember(known, key, table, MOST_KEPT);
}
