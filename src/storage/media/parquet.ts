/**
 * Each store is a folder, and each write a Parquet file in it, sorted by mark. A file is never changed. Small ones are
 * merged and half-dead ones copied under a new name, with the marks kept, so the catalog knows nothing of files.
 */

import { readdirSync, rmSync, statSync } from "node:fs";
import { mkdir, open, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { sum } from "../../core/collections.ts";
import { countRows, MARKS_PER_WRITE, type Segment, type Store, writeOfMark } from "../../core/segment.ts";
import { MIB } from "../../core/sizes.ts";
import { INT64 } from "../../core/types.ts";
import type { Row } from "../../core/values.ts";
import { type Engine, HOUSEKEEPING, type Run } from "../../engine/duckdb/engine.ts";
import { readParquetSql, writeParquetSql } from "../../engine/duckdb/parquet-sql.ts";
import { markCondition } from "../../engine/duckdb/render/marks.ts";
import type { Renderer } from "../../engine/duckdb/render/renderer.ts";
import { storeTable } from "../../engine/duckdb/render/scan.ts";
import { storeTypes } from "../../engine/duckdb/store-sql.ts";
import type { Sql } from "../../plan/overload.ts";
import type { Storage } from "../storage.ts";
import type { OpenStore } from "../stores.ts";
import { FileList, fileName, type StoreFile } from "./file-list.ts";
import type { Medium, WriteTarget } from "./medium.ts";

type Writes = Pick<StoreFile, "firstWrite" | "lastWrite">;

/** A run of files below this size is merged once it has this many, up to the limits that follow. */
const SMALL_BYTES = 2 * MIB;
const LEAST_MERGED = 8;
const MOST_MERGED = 1000;
const MOST_MERGED_BYTES = 64 * MIB;

export class ParquetFiles implements Medium {
  private readonly lists = new Map<number, FileList>();
  /** The last write that the catalog named at the start. Its number stays taken even if its file is lost. */
  private readonly lastNamed = new Map<number, number>();
  private readonly written = new Set<Store>();

  constructor(
    private readonly engine: Engine,
    readonly root: string,
    private readonly durable: boolean,
    named: ReadonlyMap<Store, Iterable<Segment>> = new Map(),
  ) {
    for (const [{ id }, segments] of named) {
      this.lastNamed.set(id, writeOfMark([...segments].reduce((most, { last }) => Math.max(most, last), 0)));
    }
  }

  folderOf(store: Pick<Store, "id">): string {
    return join(this.root, storeTable(store));
  }

  /** The files that hold these segments. */
  pathsOf(store: Store, segments: readonly Segment[]): string[] {
    const files = [...this.listOf(store).holding(segments).keys()].sort((a, b) => a.firstWrite - b.firstWrite);
    return files.map((file) => this.pathOf(store, file));
  }

  private pathOf(store: Store, file: StoreFile): string {
    return join(this.folderOf(store), fileName(file));
  }

  private listOf({ id }: Pick<Store, "id">): FileList {
    return this.lists.getOrInsertComputed(id, () => new FileList(storeTable({ id })));
  }

  async recover(): Promise<number[]> {
    const ids = readdirSync(this.root).flatMap((name) => (/^store_\d+$/.test(name) ? [Number(name.slice(6))] : []));
    for (const id of ids) {
      const folder = this.folderOf({ id });
      for (const name of this.listOf({ id }).adopt(readdirSync(folder))) rmSync(join(folder, name), { force: true });
    }
    return ids;
  }

  async create(store: Store): Promise<void> {
    await mkdir(this.folderOf(store));
    await this.syncFolder(this.root);
  }

  async lastMark(store: Store): Promise<number> {
    const write = Math.max(this.listOf(store).files.at(-1)?.lastWrite ?? -1, this.lastNamed.get(store.id) ?? -1);
    return (write + 1) * MARKS_PER_WRITE - 1;
  }

  async insert(target: WriteTarget, select: (renderer: Renderer) => string, run: Run): Promise<Sql> {
    const { store, firstMark, lastMark = firstMark } = target;
    const writes = { firstWrite: writeOfMark(firstMark), lastWrite: writeOfMark(lastMark) };
    const file = await this.writeFile(store, writes, select, run);
    this.listOf(store).put(file);
    this.written.add(store);
    return readParquetSql(store, [this.pathOf(store, file)]);
  }

  async append(target: WriteTarget, rows: readonly Row[]): Promise<void> {
    const types = storeTypes(target.store);
    await this.insert(target, ({ provisions }) => `FROM ${provisions.table(types, rows)}`, HOUSEKEEPING);
  }

  /** The file gets its name only when it is whole and synced. Until then a dot hides it from other engines. */
  async writeFile(store: Store, writes: Writes, select: (renderer: Renderer) => string, run: Run): Promise<StoreFile> {
    const folder = this.folderOf(store);
    const draft = join(folder, `.${writes.firstWrite}-${writes.lastWrite}.draft`);
    try {
      const copied = await this.engine.execute((to) => writeParquetSql(store, select(to), draft), [INT64], run);
      const file = { firstWrite: writes.firstWrite, lastWrite: writes.lastWrite, rows: Number(copied.rows()[0]?.[0]) };
      if (this.durable) await sync(draft, "r+");
      await rename(draft, this.pathOf(store, file));
      await this.syncFolder(folder);
      return file;
    } catch (error) {
      await rm(draft, { force: true });
      throw error;
    }
  }

  private async syncFolder(folder: string): Promise<void> {
    // Windows cannot open a folder, and does not need to.
    if (this.durable && process.platform !== "win32") await sync(folder, "r");
  }

  read(store: Store, segments: readonly Segment[]): Sql {
    return readParquetSql(store, this.pathsOf(store, segments));
  }

  async shrink(storage: Storage, { store }: OpenStore, live: readonly Segment[], begun: number): Promise<void> {
    const list = this.listOf(store);
    // Queries report a lost file. It is no reason to keep the dead ones.
    const held = list.holding(live, () => {});
    for (const file of list.files.filter(({ lastWrite }) => lastWrite < begun)) {
      const segments = held.get(file);
      if (!segments) {
        list.remove(file);
        await rm(this.pathOf(store, file), { force: true });
      } else if (countRows(segments) < file.rows / 2) {
        await this.replace(storage, store, [file], markCondition(segments));
      }
    }
  }

  async tidy(storage: Storage): Promise<void> {
    for (const store of [...this.written]) {
      this.written.delete(store);
      for (const run of this.smallRuns(store)) await this.replace(storage, store, run, "TRUE");
    }
  }

  /** Only neighbours are merged: a gap is a write that may be under way, or a file that is lost. */
  private smallRuns(store: Store): StoreFile[][] {
    const runs: StoreFile[][] = [];
    for (const file of this.lists.get(store.id)?.files ?? []) {
      file.bytes ??= statSync(this.pathOf(store, file), { throwIfNoEntry: false })?.size;
      if (file.bytes === undefined || file.bytes >= SMALL_BYTES) continue;
      const run = runs.at(-1) ?? [];
      const hasRoom = run.length < MOST_MERGED && sum(run, ({ bytes = 0 }) => bytes) < MOST_MERGED_BYTES;
      if (run.at(-1)?.lastWrite === file.firstWrite - 1 && hasRoom) run.push(file);
      else runs.push([file]);
    }
    return runs.filter((run) => run.length >= LEAST_MERGED);
  }

  private async replace(storage: Storage, store: Store, old: readonly StoreFile[], keep: Sql): Promise<void> {
    const paths = old.map((file) => this.pathOf(store, file));
    const writes = { firstWrite: old[0]?.firstWrite ?? 0, lastWrite: old.at(-1)?.lastWrite ?? 0 };
    const select = `SELECT * EXCLUDE (rowid) FROM ${readParquetSql(store, paths)} WHERE ${keep}`;
    const file = await this.writeFile(store, writes, () => select, HOUSEKEEPING);
    await storage.stores.rowNumbers.changing(store, () => this.listOf(store).put(file));
    await storage.drained();
    for (const path of paths) await rm(path, { force: true });
  }

  async drop(id: number): Promise<void> {
    this.lists.delete(id);
    await rm(this.folderOf({ id }), { recursive: true, force: true });
  }
}

async function sync(path: string, flags: string): Promise<void> {
  const handle = await open(path, flags);
  await handle.sync().finally(() => handle.close());
}
