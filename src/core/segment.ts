import { cached, sum } from "./collections.ts";
import type { Type } from "./types.ts";
import type { Ordered } from "./values.ts";

/**
 * A place where rows of one shape are kept. Its shape never changes: after a schema change new rows go to a new
 * store, and a table reads from both. Clones and snapshots share their source's stores.
 */
export interface Store {
  readonly id: number;
  readonly columns: readonly { readonly id: number; readonly type: Type }[];
  /** Whether rows carry `_PARTITIONTIME`. */
  readonly partitionTime: boolean;
  /** Tables with the same owner and shape write to the same store. */
  readonly owner: string;
}

/** The least and greatest non-NULL value of a clustering column in one segment. */
export interface ColumnBounds {
  readonly columnId: number;
  readonly min: Ordered | null;
  readonly max: Ordered | null;
  readonly hasNull: boolean;
}

/** Rows of one partition that are never changed, only replaced. */
export interface Segment {
  readonly store: Store;
  /** Its rows are those of the store whose mark lies between these two, inclusive. */
  readonly first: number;
  readonly last: number;
  /** The mark that precedes `first` in the store, which shows when two segments are neighbours. */
  readonly after: number;
  /** It holds every row of the writes that made it. Only such a segment can span more than one mark. */
  readonly whole?: boolean;
  readonly partitionId: string;
  readonly rows: number;
  /** Logical bytes, in the order of `leavesOf(store)`. */
  readonly bytes: readonly number[];
  readonly bounds?: readonly ColumnBounds[];
  /** When its rows entered the streaming buffer; absent once they have left it. */
  readonly bufferedAt?: number;
  /** When the Storage Write API last added to its rows. */
  readonly streamedAt?: number;
  /** Buffered rows whose `_PARTITIONTIME` is NULL until they leave the buffer. */
  readonly unplaced?: boolean;
}

/** Each write takes this many marks of its store, so a mark also tells which write made the row. */
export const MARKS_PER_WRITE = 2 ** 22;

export const writeOfMark = (mark: number): number => Math.floor(mark / MARKS_PER_WRITE);

export interface Partition {
  readonly id: string;
  /** See `partitionOrdinal`. */
  readonly ordinal: number;
  readonly createdAt: number;
  readonly modifiedAt: number;
  readonly segments: readonly Segment[];
}

/** A column, or a field nested in it, that holds values rather than other fields. Bytes are counted per leaf. */
export interface Leaf {
  readonly columnId: number;
  /** Field names from the column down, in lower case; arrays add no step. */
  readonly path: readonly string[];
}

export function leafPaths(type: Type): string[][] {
  if (type.kind === "ARRAY") return leafPaths(type.element);
  if (type.kind !== "STRUCT") return [[]];
  return type.fields.flatMap(({ name = "", type }) => leafPaths(type).map((path) => [name.toLowerCase(), ...path]));
}

export const leavesOf = cached((store: Store): readonly Leaf[] =>
  store.columns.flatMap(({ id, type }) => leafPaths(type).map((path) => ({ columnId: id, path }))),
);

export const segmentKey = ({ store, first, last }: Segment): string => `${store.id}:${first}:${last}`;

/** Every query calls this, and `flatMap` takes many times as long. */
export function segmentsOf(partitions: readonly Partition[]): Segment[] {
  const all: Segment[] = [];
  for (let at = 0; at < partitions.length; at++) {
    const { segments } = partitions[at] as Partition;
    for (let place = 0; place < segments.length; place++) all.push(segments[place] as Segment);
  }
  return all;
}

export const countRows = (segments: readonly Segment[]): number => sum(segments, ({ rows }) => rows);

/** Adds up the logical bytes of the leaves that pass the test. */
export function countBytes(segments: readonly Segment[], counts: (leaf: Leaf) => boolean): number {
  let total = 0;
  let store: Store | undefined;
  let indexes: number[] = [];
  for (const segment of segments) {
    if (segment.store !== store) {
      store = segment.store;
      indexes = leavesOf(store)
        .map((leaf, index) => (counts(leaf) ? index : -1))
        .filter((index) => index >= 0);
    }
    const { bytes } = segment;
    for (let at = 0; at < indexes.length; at++) total += bytes[indexes[at] as number] ?? 0;
  }
  return total;
}

/** The logical size of the segments, leaving out columns that have since been dropped. */
export function logicalBytes(segments: readonly Segment[], columns: readonly { readonly id: number }[]): number {
  const live = new Set(columns.map(({ id }) => id));
  return countBytes(segments, ({ columnId }) => live.has(columnId));
}
