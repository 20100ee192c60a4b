/** Merges small segments, and reclusters. The rows stay the same, so neither the table's version nor any result changes. */
import { sum } from "../core/collections.ts";
import { isIngestionTime, PARTITIONED_TIME, partitionStart } from "../core/partitioning.ts";
import { countRows, type Partition, type Segment, writeOfMark } from "../core/segment.ts";
import type { Table } from "../core/table.ts";
import { HOUSEKEEPING } from "../engine/duckdb/engine.ts";
import { Conflict } from "./catalog/table-version.ts";
import { scanSegments } from "./scan.ts";
import { ROW_GROUP } from "./stage.ts";
import type { Storage } from "./storage.ts";

const MOST_SMALL_RUNS = 8;
/** One round stops taking partitions at this size, so that it holds the engine only briefly. */
const ROUND_ROWS = 2_000_000;

/** A run is what one write put in a partition. Runs of similar size are merged, so each row is moved only a few times. */
function untidy({ segments }: Partition, clustered: boolean, blockRows: number): Segment[] {
  if (segments.length < 2) return [];
  const runs = [...Map.groupBy(segments, ({ store, first }) => `${store.id} ${writeOfMark(first)}`).values()]
    .map((run) => ({ run, rows: countRows(run) }))
    .filter(({ rows }) => clustered || rows < ROW_GROUP / 2)
    .sort((a, b) => b.rows - a.rows);
  let rest = sum(runs, ({ rows }) => rows);
  while (runs[0] && runs[0].rows > (rest - runs[0].rows) * 4) rest -= runs.shift()?.rows ?? 0;
  const worthIt = runs.length > MOST_SMALL_RUNS || (clustered && runs.length > 1 && rest > blockRows);
  return worthIt ? runs.flatMap(({ run }) => run) : [];
}

/** Merged rows count as streamed when the latest of their partition's were. */
function stillStreamed(merged: readonly Segment[], old: readonly Segment[]): Segment[] {
  const latest = new Map<string, number>();
  for (const { partitionId, streamedAt } of old) {
    if (streamedAt !== undefined) latest.set(partitionId, Math.max(streamedAt, latest.get(partitionId) ?? streamedAt));
  }
  return merged.map((segment) => ({ ...segment, streamedAt: latest.get(segment.partitionId) }));
}

/** Does one round, and says whether there may be more to do. */
export async function mergeSegments({ catalog, stager }: Storage, table: Table): Promise<boolean> {
  const { partitioning } = table;
  // A decorator can name a time that the write path cannot find from `_PARTITIONTIME` alone.
  const isMovable = ({ ordinal }: Partition): boolean => {
    const start = isIngestionTime(partitioning) ? partitionStart(partitioning.unit, ordinal) : 0;
    return start >= PARTITIONED_TIME.start && start < PARTITIONED_TIME.end;
  };
  const drop: Segment[] = [];
  let rows = 0;
  for (const partition of table.partitions) {
    if (rows >= ROUND_ROWS) break;
    const segments = untidy(partition, Boolean(table.clustering?.length), stager.blockRows);
    if (!segments.length || !isMovable(partition)) continue;
    for (const segment of segments) drop.push(segment);
    rows += countRows(segments);
  }
  if (!drop.length) return false;
  if (catalog.isHeld(table)) return true;
  const source = scanSegments(table, drop, { partitionTime: true });
  const add = stillStreamed(await stager.stage({ table, source, unlimited: true }, HOUSEKEEPING), drop);
  // A writer that began meanwhile wins, and so does a change of schema, whose new columns these rows would lack.
  if (catalog.isHeld(table) || catalog.table(table.ref)?.columns !== table.columns) return true;
  try {
    catalog.commit([{ kind: "table", ref: table.ref, expects: table, drop, add, quiet: true }]);
  } catch (error) {
    if (!(error instanceof Conflict)) throw error;
  }
  return true;
}
