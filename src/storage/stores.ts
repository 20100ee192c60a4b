/** The stores that hold rows, and the marks that have been handed out in each. */

import { cached, sum } from "../core/collections.ts";
import { isIngestionTime } from "../core/partitioning.ts";
import { datasetName } from "../core/references.ts";
import { typeOfField } from "../core/schema.ts";
import { MARKS_PER_WRITE, type Segment, type Store, writeOfMark } from "../core/segment.ts";
import type { TableDefinition } from "../core/table.ts";
import { HOUSEKEEPING } from "../engine/duckdb/engine.ts";
import type { Medium, WriteTarget } from "./media/medium.ts";
import { RowNumbers } from "./row-numbers.ts";

/** A class so that the log can tell a store from any other object. */
export class StoreShape implements Store {
  readonly id: number;
  readonly owner: string;
  readonly columns: Store["columns"];
  readonly partitionTime: boolean;

  constructor({ id, owner, columns, partitionTime }: Store) {
    [this.id, this.owner, this.columns, this.partitionTime] = [id, owner, columns, partitionTime];
  }
}

export interface OpenStore {
  readonly store: Store;
  /** Settles once the store exists and its last mark is known. */
  ready?: Promise<void>;
  nextWrite: number;
  /** The greatest mark in it; -1 while a write that may add a greater one is under way. */
  lastMark: number;
  /** How many rows it holds, live or not, if that is known. */
  rows?: number;
  writers: number;
}

export interface Reservation extends WriteTarget {
  /** The mark before these, or -1 if that cannot be known yet. */
  readonly after: number;
}

const shapeKey = ({ owner, columns, partitionTime }: Omit<Store, "id">): string =>
  JSON.stringify([owner, columns, partitionTime]);

const keyOfStore = cached((store: Store): string => shapeKey(store));

const DATE_SHARD = /^(.*\D)?\d{6,10}$/;

export const isDateShard = ({ ref }: TableDefinition): boolean => DATE_SHARD.test(ref.tableId);

/** Date shards share a store, so a wildcard over a year of them is one scan. */
function ownerOf({ ref, uid }: TableDefinition): string {
  const shard = DATE_SHARD.exec(ref.tableId);
  return shard ? `${datasetName(ref)}.${shard[1] ?? ""}*` : uid;
}

export class Stores {
  readonly open = new Map<string, OpenStore>();
  readonly rowNumbers = new RowNumbers();

  private constructor(
    readonly medium: Medium,
    private nextId: number,
  ) {}

  /** Takes up the stores that the catalog names, and drops any that a crash left behind. */
  static async recover(medium: Medium, known: ReadonlySet<Store>, onDisk: boolean): Promise<Stores> {
    const found = onDisk ? await medium.recover() : [];
    const wanted = new Set([...known].map(({ id }) => id));
    const stores = new Stores(medium, [...found, ...wanted].reduce((last, id) => Math.max(last, id), 0) + 1);
    for (const id of found) if (!wanted.has(id)) await medium.drop(id);
    for (const store of known) stores.open.set(shapeKey(store), { store, nextWrite: 0, lastMark: -1, writers: 0 });
    return stores;
  }

  /** Gives a write marks of its own. It reports its last mark and its rows, or fails, before they count as known. */
  async writing<T extends { readonly last: number; readonly rows: number }>(
    table: TableDefinition,
    write: (reservation: Reservation) => Promise<T[]> | T[],
  ): Promise<T[]> {
    const open = this.storeFor(table);
    open.writers++;
    const ended = this.medium.noteWrite?.();
    let rows = 0;
    try {
      await this.whenReady(open);
      const [number, after] = [open.nextWrite++, open.lastMark];
      open.lastMark = -1;
      const segments = await write({ store: open.store, firstMark: number * MARKS_PER_WRITE, after });
      // Segments are not joined across an empty write, so every write that a segment spans has rows in it.
      if (open.nextWrite === number + 1) open.lastMark = segments.at(-1)?.last ?? -1;
      rows = sum(segments, (segment) => segment.rows);
      if (open.rows !== undefined) open.rows += rows;
      return segments;
    } catch (error) {
      open.rows = undefined;
      throw error;
    } finally {
      open.writers--;
      ended?.(rows);
    }
  }

  /** Creates the table's store ahead of its first write. If that fails, the write will try again. */
  prepare(table: TableDefinition): void {
    this.storeFor(table).ready?.catch(() => undefined);
  }

  rowsIn(store: Store): number | undefined {
    const open = this.open.get(keyOfStore(store));
    return open?.writers ? undefined : open?.rows;
  }

  whenReady(open: OpenStore): Promise<void> {
    open.ready ??= this.medium.lastMark(open.store).then(
      (mark) => {
        open.lastMark = mark;
        open.nextWrite = writeOfMark(open.lastMark) + 1;
      },
      (error: unknown) => {
        open.ready = undefined;
        throw error;
      },
    );
    return open.ready;
  }

  private storeFor(table: TableDefinition): OpenStore {
    const columns = table.columns.map((column) => ({ id: column.id, type: typeOfField(column) }));
    const shape = { owner: ownerOf(table), columns, partitionTime: isIngestionTime(table.partitioning) };
    const key = shapeKey(shape);
    const known = this.open.get(key);
    if (known) return known;
    const store = new StoreShape({ id: this.nextId++, ...shape });
    const ready = this.medium.create(store).catch((error: unknown) => {
      this.open.delete(key);
      throw error;
    });
    const open = { store, ready, nextWrite: 0, lastMark: -1, rows: 0, writers: 0 };
    this.open.set(key, open);
    return open;
  }

  /** A store for rows that come from a backup. No table owns it, so nothing else is ever written to it. */
  newLike(shape: Store): Store {
    const id = this.nextId++;
    return new StoreShape({ ...shape, id, owner: `restored ${id}` });
  }

  /** Creates a store from `newLike`, with the rows of a SELECT. The segments, in order, are those that they make up. */
  async fill(store: Store, segments: readonly Segment[], select: string): Promise<void> {
    await this.medium.create(store);
    this.open.set(shapeKey(store), { store, nextWrite: 0, lastMark: -1, writers: 0 });
    await this.medium.insert({ store, firstMark: 0, lastMark: segments.at(-1)?.last }, () => select, HOUSEKEEPING);
  }

  /** Makes writers and DML wait for the work. If a write is under way it does nothing, and says so. */
  exclusively(open: OpenStore, work: () => Promise<void>): Promise<boolean> {
    return this.rowNumbers.changing(open.store, async () => {
      if (open.writers) return false;
      const running = work();
      open.ready = running.catch(() => undefined);
      await running;
      return true;
    });
  }

  async drop({ store }: OpenStore): Promise<void> {
    this.open.delete(shapeKey(store));
    await this.medium.drop(store.id);
  }
}
