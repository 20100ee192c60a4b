/**
 * An export gives each partition's rows and bytes, but not how its columns share them. The types narrow that down: a
 * column of fixed size takes at most that for each row, and exactly that if it cannot be NULL.
 */
import { cached, sum } from "../../core/collections.ts";
import { FIXED_BYTES, OVERHEAD_BYTES } from "../../core/logical-size.ts";
import { isSpecialPartition, NULL_PARTITION, UNPARTITIONED } from "../../core/partitioning.ts";
import type { Field } from "../../core/schema.ts";
import { leavesOf, type Segment, segmentsOf } from "../../core/segment.ts";
import type { Table } from "../../core/table.ts";
import { billedBytes } from "../../planner/bill.ts";
import type { Planned } from "../../planner/plan.ts";
import { countMinimums, type PricedPart, price, sharedReads } from "../../planner/price.ts";
import type { Estimate, Range } from "../reports.ts";

function rowSizes(field: Field, required = true, single = true): Range[] {
  const [always, once] = [required && field.mode === "REQUIRED", single && field.mode !== "REPEATED"];
  if (field.fields) return field.fields.flatMap((child) => rowSizes(child, always, once));
  const fixed = FIXED_BYTES[field.type];
  const least = always ? (fixed ?? OVERHEAD_BYTES[field.type] ?? 0) : 0;
  return [[least, fixed && once ? fixed : Number.POSITIVE_INFINITY]];
}

/** For each leaf, what one row of the partition can take. */
function leafSizes({ columns, partitioning }: Table, partitionId: string): Range[] {
  return columns.flatMap((field): Range[] => {
    if (field.name !== partitioning?.field || partitionId === UNPARTITIONED) return rowSizes(field);
    return partitionId === NULL_PARTITION ? [[0, 0]] : rowSizes({ ...field, mode: "REQUIRED" });
  });
}

const isBounded = ([, most]: Range): boolean => most < Number.POSITIVE_INFINITY;

/** The guess: few values are NULL, and the leaves of varying size share the rest evenly. The sum is exact. */
export function guessBytes(table: Table, partitionId: string, rows: number, total: number): number[] {
  const sizes = leafSizes(table, partitionId);
  const varying = sizes.filter((size) => !isBounded(size)).length;
  const spare = total - rows * sum(sizes, ([least]) => least);
  const wanted = rows * sum(sizes.filter(isBounded), ([least, most]) => most - least);
  const filled = Math.min(1, spare / (wanted + rows * varying * (OVERHEAD_BYTES.STRING ?? 0) || 1));
  const bytes = sizes.map((size) => {
    const [least, most] = size;
    const extra = isBounded(size) ? rows * (most - least) * filled : (spare - wanted * filled) / varying;
    return Math.max(Math.floor(rows * least + extra), 0);
  });
  const largest = bytes.indexOf(Math.max(...bytes));
  return bytes.with(largest, total - sum(bytes, Number) + (bytes[largest] ?? 0));
}

const add = (a: Range, b: Range): Range => [a[0] + b[0], a[1] + b[1]];
const NOTHING: Range = [0, 0];

const totalBytes = ({ bytes }: Segment): number => bytes.reduce((total, part) => total + part, 0);

/** For each table, `leafSizes` in the partitions that differ in them. */
const sizesIn = cached((_: Table) => new Map<string, Range[]>());

/** What one row can take in the leaves that are read, and in the others. */
function rowBounds(
  table: Table,
  { store, partitionId }: Segment,
  reads: PricedPart["reads"],
): { read: Range; unread: Range } {
  const [known, kind] = [sizesIn(table), isSpecialPartition(partitionId) ? partitionId : ""];
  const sizes = known.get(kind) ?? leafSizes(table, kind);
  known.set(kind, sizes);
  const bounds = { read: NOTHING, unread: NOTHING };
  leavesOf(store).forEach((leaf, at) => {
    const side = reads(leaf) ? "read" : "unread";
    bounds[side] = add(bounds[side], sizes[at] ?? NOTHING);
  });
  return bounds;
}

/** What the leaves that are read take is bounded from their side, and by what the others leave. */
function segmentBounds(table: Table, segments: readonly Segment[], reads: PricedPart["reads"]): Range {
  let low = 0;
  let high = 0;
  let usual: ReturnType<typeof rowBounds> | undefined;
  for (const segment of segments) {
    const isSpecial = isSpecialPartition(segment.partitionId);
    const bounds = (!isSpecial && usual) || rowBounds(table, segment, reads);
    if (!isSpecial) usual = bounds;
    const { read, unread } = bounds;
    const { rows } = segment;
    const total = totalBytes(segment);
    low += Math.min(Math.max(rows * read[0], total - rows * unread[1]), total);
    high += Math.max(Math.min(rows * read[1], total - rows * unread[0]), 0);
  }
  return [low, high];
}

function tableBounds(parts: readonly PricedPart[], sampled: boolean): Range {
  const { table } = parts[0] as PricedPart;
  const together = (group: readonly PricedPart[]): Range =>
    sharedReads(group, ({ partitions, estimated }) => (sampled ? segmentsOf(partitions) : estimated))
      .map(({ segments, reads }) => segmentBounds(table, segments, reads))
      .reduce(add, NOTHING);
  const [low, high] = together(parts);
  // Scans that skip blocks each pay for their own, and a sample may take any of them.
  const apart = table.clustering?.length && parts.length > 1;
  return [sampled ? 0 : low, apart ? sum(parts, (part) => together([part])[1]) : high];
}

export function boundsOf(plans: readonly Planned[]): NonNullable<Estimate["bounds"]> {
  let [bytesEstimated, bytesBilledEstimate] = [NOTHING, NOTHING];
  for (const { scans, bill } of plans.filter(({ bill }) => bill.referencedTables.length)) {
    const sampled = scans.some(({ samplePercent }) => samplePercent !== undefined);
    const tables = Map.groupBy(
      scans.flatMap(({ parts }) => parts),
      ({ table }) => table.uid,
    );
    const [low, high] = Array.from(tables.values(), (parts) => tableBounds(parts, sampled)).reduce(add, NOTHING);
    const flat = bill.referencedTables.length > tables.size ? bill.bytesEstimated - price(scans, []).bytesEstimated : 0;
    const range: Range = [Math.min(low + flat, bill.bytesEstimated), Math.max(high + flat, bill.bytesEstimated)];
    const minimums = countMinimums(scans) + bill.referencedTables.length - tables.size;
    bytesEstimated = add(bytesEstimated, range);
    bytesBilledEstimate = add(bytesBilledEstimate, [billedBytes(range[0], minimums), billedBytes(range[1], minimums)]);
  }
  return { bytesEstimated, bytesBilledEstimate };
}
