/** What the catalog knows of the values in partitions and in clustering blocks. */
import { DAY } from "../core/clock.ts";
import { cached } from "../core/collections.ts";
import {
  isIngestionTime,
  NULL_PARTITION,
  PARTITIONED_TIME,
  type Partitioning,
  partitionStart,
  UNPARTITIONED,
} from "../core/partitioning.ts";
import type { Partition, Segment } from "../core/segment.ts";
import type { Type } from "../core/types.ts";
import type { AllBounds, Bounds, Extent } from "./extents.ts";

export const ONLY_NULL: Bounds = { extents: [], hasNull: true };

const within = (...extents: Extent[]): Bounds => ({ extents, hasNull: false });

/** `type` is that of the column that is asked about: the partitioning column, `_PARTITIONTIME` or `_PARTITIONDATE`. */
export function partitionBounds(
  partitioning: Partitioning,
  { id, ordinal }: Pick<Partition, "id" | "ordinal">,
  type: Type,
): Bounds {
  if (id === NULL_PARTITION) return ONLY_NULL;
  if (partitioning.kind === "range") {
    const { start, end, interval } = partitioning;
    if (id === UNPARTITIONED) return within([null, start - 1n], [end, null]);
    const next = BigInt(id) + interval;
    return within([BigInt(id), (next < end ? next : end) - 1n]);
  }
  const at = (instant: number): number | bigint => (type.kind === "DATE" ? instant / DAY : BigInt(instant) * 1000n);
  const before = (instant: number): number | bigint =>
    type.kind === "DATE" ? instant / DAY - 1 : BigInt(instant) * 1000n - 1n;
  if (id === UNPARTITIONED) return within([null, before(PARTITIONED_TIME.start)], [at(PARTITIONED_TIME.end), null]);
  const start = at(partitionStart(partitioning.unit, ordinal));
  // Every row of an ingestion-time partition has the partition's start as its time.
  return within([
    start,
    isIngestionTime(partitioning) ? start : before(partitionStart(partitioning.unit, ordinal + 1)),
  ]);
}

const knownOf = cached((_groups: readonly (Partition | Segment)[]) => new Map<string, AllBounds>());

/** Bounds are worked out once for each list of partitions or blocks, which lasts as long as a table's version. */
function boundsOfEach<G extends Partition | Segment>(
  groups: readonly G[],
  key: string,
  of: (group: G) => Bounds | undefined,
): AllBounds {
  return knownOf(groups).getOrInsertComputed(key, () => groups.map(of));
}

export const boundsOfPartitions = (
  partitioning: Partitioning,
  partitions: readonly Partition[],
  type: Type,
): AllBounds => boundsOfEach(partitions, type.kind, (partition) => partitionBounds(partitioning, partition, type));

export const boundsOfBlocks = (segments: readonly Segment[], columnId: number, type: Type): AllBounds =>
  boundsOfEach(segments, `${columnId} ${type.kind}`, (segment) => blockBounds(segment, columnId, type));

/** Bounds taken before a column's type was widened are in other units, so they are not used. */
function blockBounds({ bounds, store }: Segment, columnId: number, type: Type): Bounds | undefined {
  const found = bounds?.find((candidate) => candidate.columnId === columnId);
  if (!found || store.columns.find(({ id }) => id === columnId)?.type.kind !== type.kind) return undefined;
  return { extents: found.min === null ? [] : [[found.min, found.max]], hasNull: found.hasNull };
}
