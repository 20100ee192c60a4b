/** Picks the shards, partitions and blocks that a scan has to read. */
import { cached, sum } from "../core/collections.ts";
import { BigQueryError } from "../core/errors.ts";
import { isIngestionTime, partitionOrdinal, UNPARTITIONED } from "../core/partitioning.ts";
import { findField } from "../core/schema.ts";
import { countRows, type Partition, type Segment, segmentsOf } from "../core/segment.ts";
import type { Table } from "../core/table.ts";
import type { Scan, ScanColumn, ScanPart } from "../plan/relation.ts";
import { boundsOfBlocks, boundsOfPartitions, ONLY_NULL, partitionBounds } from "./bounds.ts";
import { NONE, SOME, type Verdict } from "./extents.ts";
import { type BoundsOf, judgeOf, type Proof } from "./judge.ts";
import { leavesOfPredicate, type Predicate, type Pruner, predicateOf, restricts } from "./predicate.ts";
import { onlyColumn, type Reach } from "./push-down.ts";

export interface PrunedPart extends ScanPart {
  /** What is read, buffered rows included. */
  readonly segments: readonly Segment[];
  readonly partitions: readonly Partition[];
  /** The stored segments that are charged: as a dry run sees them, and once blocks are skipped. */
  readonly estimated: readonly Segment[];
  readonly charged: readonly Segment[];
  /** It has the filter that the table may require. */
  readonly filtered: boolean;
  /** Every row that is read meets the conditions. */
  readonly covered: boolean;
}

const prunerOver = (scan: Scan, picks: (column: ScanColumn) => boolean, throughFunctions = false): Pruner => ({
  columns: new Set(scan.columns.filter(picks).map(({ column }) => column.id)),
  throughFunctions,
});

const isStored = ({ column, source }: ScanColumn, names: readonly (string | undefined)[]): boolean =>
  source === "stored" && names.some((name) => name?.toLowerCase() === column.name.toLowerCase());

export const partitionPruner = (scan: Scan, { partitioning }: Table): Pruner =>
  prunerOver(
    scan,
    (column) =>
      isIngestionTime(partitioning)
        ? column.source === "partitionTime" || column.source === "partitionDate"
        : isStored(column, [partitioning?.field]),
    partitioning?.kind === "time",
  );

export const blockPruner = (scan: Scan, { clustering = [] }: Table): Pruner =>
  prunerOver(scan, (column) => isStored(column, clustering));

export const shardPruner = (scan: Scan): Pruner => prunerOver(scan, ({ source }) => source === "suffix");

const allOf = ({ conditions }: Reach, pruner: Pruner): Predicate => ({
  kind: "and",
  terms: conditions.filter(({ blockedBy }) => !blockedBy).map(({ expr }) => predicateOf(expr, pruner)),
});

const verdicts = (count: number, predicate: Predicate, boundsOf: BoundsOf, proof: Proof): Promise<Verdict[]> =>
  judgeOf(predicate, boundsOf, proof).then((judge) => judge(count));

export async function pruneScan(scan: Scan, reach: Reach, proof: Proof): Promise<PrunedPart[]> {
  const parts = scan.wildcard === "standard" ? await keptShards(scan, reach, proof) : scan.parts;
  const pruned: PrunedPart[] = [];
  const isPlain = ({ table }: ScanPart): boolean => !table.partitioning && !table.clustering?.length;
  // Shards without a layout of their own have nothing left to prune, and there can be a thousand of them.
  const rest = (part: ScanPart): Reach => (scan.wildcard === "standard" && isPlain(part) ? { conditions: [] } : reach);
  for (const part of parts) pruned.push(await prunePart(scan, part, rest(part), proof));
  return pruned;
}

/** Any condition on the suffix alone prunes. Those that are more than comparisons are evaluated for each shard. */
async function keptShards(scan: Scan, reach: Reach, proof: Proof): Promise<readonly ScanPart[]> {
  const pruner = shardPruner(scan);
  const bounds = scan.parts.map(({ suffix = "" }) => ({ extents: [[suffix, suffix] as const], hasNull: false }));
  const found = await verdicts(bounds.length, allOf(reach, pruner), () => bounds, proof);
  let parts = scan.parts.filter((_, at) => found[at] !== NONE);
  for (const { expr, blockedBy } of reach.conditions) {
    const column = onlyColumn(expr);
    const decided = leavesOfPredicate(predicateOf(expr, pruner)).every(
      ({ kind }) => kind !== "opaque" && kind !== "prefix",
    );
    if (blockedBy || decided || !column || !pruner.columns.has(column.id)) continue;
    const suffixes = parts.map(({ suffix = "" }) => suffix);
    // A condition that fails for some suffix proves nothing; the query will raise the error if a row reaches it.
    const values = await proof.evaluator.at(expr, column, suffixes).catch((error: unknown) => {
      if (!(error instanceof BigQueryError)) throw error;
    });
    if (values) parts = parts.filter(({ suffix = "" }) => values.get(suffix) === true);
  }
  return parts;
}

const outsideOf = cached((partitions: readonly Partition[]): number =>
  partitions.findIndex(({ id }) => id === UNPARTITIONED),
);

/** The same list each time, so that what is worked out for it is found again. */
const allSegments = cached(segmentsOf);

async function prunePart(scan: Scan, part: ScanPart, reach: Reach, proof: Proof): Promise<PrunedPart> {
  const { table, partitionId } = part;
  const { partitioning } = table;
  const predicate = allOf(reach, partitionPruner(scan, table));
  const named = <T>(items: readonly T[], idOf: (item: T) => string): readonly T[] =>
    partitionId === undefined ? items : items.filter((item) => idOf(item) === partitionId);

  const candidates = named(table.partitions, ({ id }) => id);
  const boundsOf: BoundsOf = ({ type }) => (partitioning ? boundsOfPartitions(partitioning, candidates, type) : []);
  // One more group, of which nothing is known, shows whether the conditions can be met at all.
  const found = await verdicts(candidates.length + 1, predicate, boundsOf, proof);
  const impossible = found.pop() === NONE;
  const outside = outsideOf(candidates);
  if (outside >= 0 && found[outside] === SOME) {
    // It holds values from both sides of the partitioned range, and `BETWEEN` rules out one side with each bound.
    const sides: BoundsOf = (column) =>
      boundsOf(column)[outside]?.extents.map((extent) => ({ extents: [extent], hasNull: false })) ?? [];
    if ((await verdicts(2, predicate, sides, proof)).every((verdict) => verdict === NONE)) found[outside] = NONE;
  }
  const partitions: Partition[] = [];
  for (let at = 0; at < found.length; at++) if (found[at] !== NONE) partitions.push(candidates[at] as Partition);

  const waiting = named(table.buffer, (segment) => (segment.unplaced ? UNPARTITIONED : segment.partitionId));
  const waitingBounds: BoundsOf = ({ type }) =>
    waiting.map(({ unplaced, partitionId: id }) =>
      unplaced
        ? ONLY_NULL
        : partitioning && partitionBounds(partitioning, { id, ordinal: partitionOrdinal(partitioning, id) }, type),
    );
  const waitingFound = waiting.length ? await verdicts(waiting.length, predicate, waitingBounds, proof) : [];
  const buffered = waiting.filter((_, at) => waitingFound[at] !== NONE);

  // A part that names its segments, as a legacy time decorator does, reads no others.
  const allowed = part.segments && new Set(part.segments);
  const confined = (segments: readonly Segment[]): readonly Segment[] =>
    allowed ? segments.filter((segment) => allowed.has(segment)) : segments;
  const stored = partitions.length === table.partitions.length ? allSegments(table.partitions) : segmentsOf(partitions);
  const estimated = sampled(confined(stored), reach.samplePercent);
  const charged = table.clustering?.length ? await keptBlocks(scan, table, estimated, reach, proof) : estimated;
  return {
    table,
    suffix: part.suffix,
    partitionId,
    partitions,
    estimated,
    charged,
    segments: buffered.length ? [...charged, ...confined(buffered)] : charged,
    filtered: impossible || partitionId !== undefined || restricts(predicate),
    covered: !buffered.length && !found.includes(SOME),
  };
}

const rowsIn = cached((partitions: readonly Partition[]): number =>
  sum(partitions, ({ segments }) => countRows(segments)),
);

async function keptBlocks(
  scan: Scan,
  table: Table,
  segments: readonly Segment[],
  reach: Reach,
  proof: Proof,
): Promise<readonly Segment[]> {
  // However many writes made a small table, it is one block, and is charged whole.
  if (rowsIn(table.partitions) <= proof.blockRows) return segments;
  if (reach.enoughRows !== undefined && reach.conditions.every(({ blockedBy }) => blockedBy)) {
    let wanted = reach.enoughRows;
    return segments.filter(({ rows }) => {
      wanted -= rows;
      return wanted + rows > 0;
    });
  }
  const boundsOf: BoundsOf = ({ name, type }) =>
    boundsOfBlocks(segments, findField(table.columns, name)?.id ?? -1, type);
  const found = await verdicts(segments.length, allOf(reach, blockPruner(scan, table)), boundsOf, proof);
  return segments.filter((_, at) => found[at] !== NONE);
}

/** TABLESAMPLE takes whole blocks, and at least one. */
function sampled(segments: readonly Segment[], percent: number | undefined): readonly Segment[] {
  if (percent === undefined) return segments;
  const shuffled = segments.map((segment) => ({ segment, place: Math.random() })).sort((a, b) => a.place - b.place);
  return shuffled.slice(0, Math.ceil((segments.length * percent) / 100)).map(({ segment }) => segment);
}
