/** Lays partitions out on an axis, with gaps where there are none and several to a bar where there are many. */
import type { PartitionEntry } from "../../src/api/console/reports.ts";
import { DAY, HOUR } from "../../src/core/clock.ts";
import { sum } from "../../src/core/collections.ts";
import { ordinalAt, type Partitioning, partitionIdOf, partitionStart } from "../../src/core/partitioning.ts";
import type { Layout } from "../data/resources.ts";
import { formatPartitionDate } from "../ui/format.ts";

const MOST_BARS = 160;
const FEWEST_BARS = 14;

export type Placed = PartitionEntry & { readonly ordinal: number };

export const isPlaced = (partition: PartitionEntry): partition is Placed => partition.ordinal !== undefined;

export function partitioningOf({ timePartitioning: time, rangePartitioning: range }: Layout): Partitioning {
  if (!range) {
    const expirationMs = time?.expirationMs ? Number(time.expirationMs) : undefined;
    return { kind: "time", unit: time?.type as "DAY", expirationMs };
  }
  const { start, end, interval } = range.range;
  return { kind: "range", field: range.field, start: BigInt(start), end: BigInt(end), interval: BigInt(interval) };
}

export const labelOf = (partitioning: Partitioning, id: string): string =>
  partitioning.kind === "time" ? formatPartitionDate(id) : id;

export const labelAt = (partitioning: Partitioning, ordinal: number): string =>
  labelOf(partitioning, partitionIdOf(partitioning, ordinal));

/** How near its expiry a partition is called expiring: a week, or less where partitions are short-lived. */
export function warningMs(partitioning: Partitioning): number {
  const expiry = partitioning.kind === "time" ? (partitioning.expirationMs ?? 0) : 0;
  return expiry >= 28 * DAY ? 7 * DAY : expiry >= 4 * DAY ? DAY : HOUR;
}

export const STATES = ["expired", "expiring", "stored", "buffered"] as const;
export type State = (typeof STATES)[number];

export interface Bin {
  readonly partitions: readonly PartitionEntry[];
  /** Its place among the axis's slots. */
  readonly slot: number;
  readonly bytes: Readonly<Record<State, number>>;
  readonly total: number;
}

function binOf(partitions: readonly PartitionEntry[], slot: number, warnFrom: number): Bin {
  const stateOf = ({ expired, expiresAt }: PartitionEntry): State =>
    expired ? "expired" : expiresAt !== undefined && expiresAt <= warnFrom ? "expiring" : "stored";
  const bytes = { expired: 0, expiring: 0, stored: 0, buffered: sum(partitions, (each) => each.buffered?.bytes ?? 0) };
  for (const partition of partitions) bytes[stateOf(partition)] += partition.bytes;
  return { partitions, slot, bytes, total: sum(Object.values(bytes), (each) => each) };
}

export interface Axis {
  /** The ordinal at its left end. */
  readonly first: number;
  readonly slots: number;
  readonly perSlot: number;
  readonly bins: readonly Bin[];
  /** Instants worth a line, each as a share of the axis. */
  readonly marks: readonly { readonly name: "now" | "expiry"; readonly share: number }[];
}

/** An instant's place on the axis, in fractions of a partition. */
function marksOf(partitioning: Partitioning, now: number): { name: "now" | "expiry"; place: number }[] {
  if (partitioning.kind !== "time") return [];
  const { unit, expirationMs } = partitioning;
  const placeOf = (instant: number): number => {
    const ordinal = ordinalAt(unit, instant);
    const [start, end] = [partitionStart(unit, ordinal), partitionStart(unit, ordinal + 1)];
    return ordinal + (instant - start) / (end - start);
  };
  const expiry = expirationMs === undefined ? [] : [{ name: "expiry" as const, place: placeOf(now - expirationMs) }];
  return [...expiry, { name: "now", place: placeOf(now) }];
}

export function layOut(partitions: readonly Placed[], partitioning: Partitioning, now: number): Axis {
  const [low, high] = [partitions[0]?.ordinal ?? 0, partitions.at(-1)?.ordinal ?? 0];
  // A mark that lies far off would squeeze the bars, so it is left out.
  const reach = Math.max(high - low, FEWEST_BARS);
  const near = marksOf(partitioning, now).filter(({ place }) => place >= low - reach && place <= high + reach);
  const places = [low, high, ...near.map(({ place }) => Math.floor(place))];
  const first = Math.min(...places);
  // Time goes on, but a range has an end.
  const length = Math.max(Math.max(...places) - first + 1, partitioning.kind === "time" ? FEWEST_BARS : 1);
  const perSlot = Math.ceil(length / MOST_BARS);
  const slots = Math.ceil(length / perSlot);
  const groups = Map.groupBy(partitions, ({ ordinal }) => Math.floor((ordinal - first) / perSlot));
  return {
    first,
    slots,
    perSlot,
    bins: [...groups].map(([slot, members]) => binOf(members, slot, now + warningMs(partitioning))),
    marks: near.map(({ name, place }) => ({ name, share: (place - first) / (slots * perSlot) })),
  };
}

/** A round size that is no less than the bytes, and whose half is round too. */
export function ceilingOf(bytes: number): number {
  const unit = 1024 ** Math.floor(Math.log2(Math.max(bytes, 1)) / 10);
  const steps = [1, 10, 100].flatMap((power) => [2, 3, 4, 5, 6, 8, 10, 12, 16].map((step) => step * power * unit));
  return Math.min(...steps.filter((step) => step >= bytes), 1024 * unit);
}
