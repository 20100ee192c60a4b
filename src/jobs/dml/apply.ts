/** Evaluates a statement's changes once, then rewrites only the segments that they touch. */
import type { AnalyzedChanges } from "../../analyzer/dml/changes.ts";
import { firstNotBefore, sum } from "../../core/collections.ts";
import { type BigQueryError, defined, invalidQuery } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { isIngestionTime, PARTITIONED_TIME, partitionOrdinal, partitionStart } from "../../core/partitioning.ts";
import { tableName } from "../../core/references.ts";
import { type Segment, segmentsOf } from "../../core/segment.ts";
import type { Table } from "../../core/table.ts";
import type { Query } from "../../plan/relation.ts";
import { ROW_GROUP } from "../../storage/stage.ts";
import { runOf } from "../analysis.ts";
import type { Environment, StatementResult } from "../environment.ts";
import { writeRows } from "../write.ts";
import { listChanges } from "./change-list.ts";
import type { Touch } from "./touch.ts";

export type Counts = NonNullable<StatementResult["dml"]>;

export const NO_CHANGES: Counts = { inserted: 0, updated: 0, deleted: 0 };

export const bufferedRowsError = ({ ref }: Table): BigQueryError =>
  invalidQuery(
    `UPDATE or DELETE statement over table ${tableName(ref).replace(/:(?!.*:)/, ".")} would affect rows in the streaming buffer, which is not supported`,
  );

export function applyChanges(env: Environment, analyzed: AnalyzedChanges, changes: Query): Promise<Counts> {
  const stores = new Set(segmentsOf(analyzed.table.partitions).map(({ store }) => store));
  return env.warehouse.storage.stores.rowNumbers.relyingOn(stores, () => rewrite(env, analyzed, changes));
}

async function rewrite(env: Environment, analyzed: AnalyzedChanges, changes: Query): Promise<Counts> {
  const { table } = analyzed;
  const list = await listChanges(env.warehouse.engine, analyzed, changes, runOf(env));
  try {
    const touches = await list.touches();
    if (touches.some(({ rows, updates, deletes }) => updates > 0 && updates + deletes > rows)) {
      throw invalidQuery("UPDATE/MERGE must match at most one source row for each target row");
    }
    const updated = sum(touches, ({ updates }) => updates);
    const counts = {
      inserted: sum(touches, ({ inserts }) => inserts),
      updated,
      deleted: sum(touches, ({ rows }) => rows) - updated,
    };
    if (!touches.length) return counts;

    const touched = touchedSegments(table, touches);
    const drop = [...touched.keys()];
    checkChangeable(table, drop);
    checkNotJustStreamed(env, table, drop);
    const partly = drop.filter((segment) => defined(touched.get(segment)) < segment.rows);
    const source = await list.rewritten(partly, drop);
    await writeRows(env, {
      definition: table,
      existing: table,
      source,
      drop,
      cut: cutAfter(touched),
    });
    return counts;
  } finally {
    list.discard?.();
  }
}

const SMALL_SEGMENT = 16_384;
const FEW_CHANGES = 100;

/** A change to a few rows of a large segment is likely to be followed by more, which had better rewrite less. */
function cutAfter(touched: ReadonlyMap<Segment, number>): number | undefined {
  const segments = [...touched];
  if (segments.some(([{ rows }, changed]) => rows > 2 * SMALL_SEGMENT && changed <= FEW_CHANGES)) return SMALL_SEGMENT;
  return segments.some(([{ rows }, changed]) => rows >= ROW_GROUP && changed < rows) ? ROW_GROUP : undefined;
}

/** How many rows of each segment change. */
function touchedSegments(table: Table, touches: readonly Touch[]): Map<Segment, number> {
  const stores = Map.groupBy([...segmentsOf(table.partitions), ...table.buffer], ({ store }) => store.id);
  for (const segments of stores.values()) segments.sort((a, b) => a.first - b.first);
  const touched = new Map<Segment, number>();
  for (const { store, mark, rows } of touches.filter(({ rows }) => rows > 0)) {
    const segments = defined(stores.get(store), "store");
    const segment = defined(segments[firstNotBefore(segments, ({ last }) => last < mark)], "segment");
    touched.set(segment, (touched.get(segment) ?? 0) + rows);
  }
  return touched;
}

/** DML can change rows from the Storage Write API at once, but a transaction has to wait. */
export function checkNotJustStreamed({ catalog }: Environment, table: Table, segments: readonly Segment[]): void {
  if (!catalog.parent) return;
  const since = catalog.clock.now() - Math.min(LIMITS.recentlyStreamedMs, catalog.streamingBufferMs);
  if (segments.some(({ streamedAt = since }) => streamedAt > since)) throw bufferedRowsError(table);
}

function checkChangeable(table: Table, segments: readonly Segment[]): void {
  if (segments.some(({ bufferedAt }) => bufferedAt !== undefined)) throw bufferedRowsError(table);
  const { partitioning } = table;
  if (!isIngestionTime(partitioning)) return;
  const starts = segments.map(({ partitionId }) =>
    partitionStart(partitioning.unit, partitionOrdinal(partitioning, partitionId)),
  );
  if (starts.some((start) => start < 0 || start >= PARTITIONED_TIME.end)) {
    throw invalidQuery("DML statements cannot change partitions dated before 1970-01-01 or after 2159-12-31");
  }
}
