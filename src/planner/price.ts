/** The bill of a pruned plan: a sum over the catalog, for which no data is read. */
import { sum } from "../core/collections.ts";
import { LIMITS } from "../core/limits.ts";
import { leafBytes } from "../core/logical-size.ts";
import { type TableRef, tableName } from "../core/references.ts";
import { findField } from "../core/schema.ts";
import { countBytes, type Leaf, type Segment } from "../core/segment.ts";
import type { Rows, Scan, Virtual } from "../plan/relation.ts";
import { type Accuracy, type Bill, billedBytes, combineAccuracy } from "./bill.ts";
import type { PrunedPart } from "./prune.ts";
import type { Reach } from "./push-down.ts";
import { type Need, needsLeaf } from "./trim.ts";

/** One table or shard as one scan reads it. */
export interface PricedPart extends PrunedPart {
  reads(leaf: Leaf): boolean;
}

export interface ScanReport extends Reach {
  /** Before pruning, with the columns that are read. */
  readonly scan: Scan;
  /** Shards that were pruned away are left out. */
  readonly parts: readonly PricedPart[];
}

export function withLeaves(part: PrunedPart, scan: Scan, needs: ReadonlyMap<number, Need>): PricedPart {
  const stored = scan.columns.filter(({ source }) => source === "stored");
  const columns = new Map(stored.map(({ column }) => [findField(part.table.columns, column.name)?.id, column]));
  const reads = ({ columnId, path }: Leaf): boolean => {
    const column = columns.get(columnId);
    return column !== undefined && needsLeaf(needs.get(column.id) ?? true, column.type, path);
  };
  return Object.assign(part, { reads });
}

/** Each leaf of each segment is paid for once, however many scans read it. So these groups share no segment. */
export function sharedReads(
  parts: readonly PricedPart[],
  segmentsOf: (part: PricedPart) => readonly Segment[],
): { segments: readonly Segment[]; reads: PricedPart["reads"] }[] {
  const [first] = parts;
  if (first && parts.length === 1) return [{ segments: segmentsOf(first), reads: first.reads }];
  const readers = new Map<Segment, string>();
  for (const [at, part] of parts.entries()) {
    for (const segment of segmentsOf(part)) readers.set(segment, `${readers.get(segment) ?? ""} ${at}`);
  }
  return Array.from(
    Map.groupBy(readers.keys(), (segment) => readers.get(segment)),
    ([key = "", segments]) => {
      const sharing = key
        .trim()
        .split(" ")
        .map((at) => parts[Number(at)] as PricedPart);
      return { segments, reads: (leaf) => sharing.some((part) => part.reads(leaf)) };
    },
  );
}

/** A filter that skips blocks of a clustered table pays for its own. */
function tableBytes(parts: readonly PricedPart[], segmentsOf: (part: PricedPart) => readonly Segment[]): number {
  const [first] = parts;
  if (first && parts.length === 1) return countBytes(segmentsOf(first), first.reads);
  const sharing = Map.groupBy(parts, (part) => part.charged.length < part.estimated.length && part);
  const groups = [...sharing.values()].flatMap((group) => sharedReads(group, segmentsOf));
  return sum(groups, ({ segments, reads }) => countBytes(segments, reads));
}

export interface OtherCharge {
  readonly ref: TableRef;
  readonly bytes: number;
  readonly accuracy?: Accuracy;
}

export function virtualCharge({ ref, charge }: Virtual, { columns, rows }: Rows): OtherCharge[] {
  if (charge === "free") return [];
  if (charge === "minimum") return [{ ref, bytes: LIMITS.minimumBytesBilled }];
  const leaves = columns.flatMap(({ type }, at) =>
    leafBytes(
      rows.map((row) => row[at] ?? null),
      type,
    ),
  );
  return [{ ref, bytes: sum(leaves, (bytes) => bytes) }];
}

/** How many times these scans pay the minimum for a table. */
export function countMinimums(scans: readonly ScanReport[]): number {
  const paying = new Set<string | number>();
  for (const { scan, parts } of scans) {
    if (scan.wildcard === "standard") paying.add(scan.name);
    else for (const { table } of parts) paying.add(table.uid);
  }
  return paying.size;
}

export function price(scans: readonly ScanReport[], others: readonly OtherCharge[]): Bill {
  const parts = ([] as PricedPart[]).concat(...scans.map((report) => report.parts));
  const tables = [...Map.groupBy(parts, ({ table }) => `${table.uid} ${table.version}`).values()];
  const charges = [...new Map(others.map((charge) => [tableName(charge.ref), charge])).values()];
  const otherBytes = sum(charges, ({ bytes }) => bytes);
  const clustered = parts.some(({ table }) => table.clustering?.length);
  const bytesProcessed = sum(tables, (group) => tableBytes(group, ({ charged }) => charged)) + otherBytes;
  const bytesEstimated = parts.some(({ charged, estimated }) => charged !== estimated)
    ? sum(tables, (group) => tableBytes(group, ({ estimated }) => estimated)) + otherBytes
    : bytesProcessed;

  const minimums = countMinimums(scans) + charges.length;
  const refs = [...parts.map(({ table }) => table.ref), ...charges.map(({ ref }) => ref)];
  const partitionCount = (group: readonly PricedPart[]): number =>
    group.length === 1
      ? (group[0]?.partitions.length ?? 0)
      : new Set(group.flatMap(({ partitions }) => partitions)).size;
  return {
    bytesProcessed,
    bytesEstimated,
    bytesBilled: billedBytes(bytesProcessed, minimums),
    bytesBilledEstimate: billedBytes(bytesEstimated, minimums),
    accuracy: charges.reduce<Accuracy>(
      (all, { accuracy = "PRECISE" }) => combineAccuracy(all, accuracy),
      clustered ? "UPPER_BOUND" : "PRECISE",
    ),
    partitionsProcessed: sum(tables, (group) => (group[0]?.table.partitioning ? partitionCount(group) : 0)),
    referencedTables: [...new Map(refs.map((ref) => [tableName(ref), ref])).values()],
  };
}
