/** The one write path: a plan's rows become segments. They are invisible until a commit adds them to a table. */
import { invalid, invalidQuery } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { leafBytes } from "../core/logical-size.ts";
import {
  isIngestionTime,
  ordinalAt,
  partitionIdOf,
  partitionOrdinal,
  partitionStart,
  WHOLE_TABLE,
} from "../core/partitioning.ts";
import { findField, typeOfField } from "../core/schema.ts";
import { type ColumnBounds, leavesOf, type Segment, type Store } from "../core/segment.ts";
import { partitionOfSlot, slotOf } from "../core/slots.ts";
import type { TableDefinition } from "../core/table.ts";
import { TIMESTAMP } from "../core/types.ts";
import { compareOrdered, type Ordered, type Row, type Value } from "../core/values.ts";
import type { Engine, Run } from "../engine/duckdb/engine.ts";
import { storableValue } from "../engine/duckdb/render/storable.ts";
import { type Arrangement, arrangedSql, measureSql } from "../engine/duckdb/store-sql.ts";
import { hasFewValues, rowsAtHand } from "../plan/at-hand.ts";
import { literal, outputOf } from "../plan/expression.ts";
import { compute, type Query } from "../plan/relation.ts";
import { comesGrouped, isBulk } from "./grouped.ts";
import { sharedSegments } from "./shared-rows.ts";
import type { Stores } from "./stores.ts";

export interface Staging {
  readonly table: TableDefinition;
  /** A column for each of the table's. One more gives each row its `_PARTITIONTIME`. */
  readonly source: Query;
  /** A decorator: all rows must belong to this partition. */
  readonly partitionId?: string;
  /** The table will hold these rows and no others. */
  readonly alone?: boolean;
  /** The rows go to the streaming buffer. */
  readonly buffered?: boolean;
  /** The rows come from the Storage Write API. */
  readonly streamed?: boolean;
  /** Cuts even an unclustered table into segments of this many rows, so that the next change rewrites only one. */
  readonly cut?: number;
  /** The source is known to be large, and to give its first rows quickly, though its plan does not show that. */
  readonly bulk?: boolean;
  /** The rows are only being moved, so a job's limit does not apply. */
  readonly unlimited?: boolean;
}

export const ROW_GROUP = 122_880;

/** What a write found out about the rows with one mark. */
interface Measured {
  readonly mark: number;
  readonly slot: number;
  readonly rows: number;
  readonly bytes: readonly number[];
  readonly bounds: readonly ColumnBounds[];
}

/** BigQuery clusters by a string's first 1,024 characters; longer bounds would only bloat the catalog. */
const LONGEST_BOUND = 1024;

export class Stager {
  constructor(
    private readonly engine: Engine,
    private readonly stores: Stores,
    readonly blockRows: number,
  ) {}

  async stage(staging: Staging, run: Run): Promise<Segment[]> {
    const shared = staging.alone ? sharedSegments(staging.table, staging.source) : undefined;
    const segments = shared ?? (await this.write(staging, run));
    checkPartitions(segments, staging);
    return segments;
  }

  private async write(staging: Staging, run: Run): Promise<Segment[]> {
    const { table, buffered } = staging;
    const { source, key, only } = destinationOf(staging, run.now);
    const { clustering, bounded } = clusteringOf(table);
    const blockRows = clustering.length ? this.blockRows : staging.cut;
    const atHand = rowsAtHand(source, blockRows) ?? (await this.fetchedIfFew(source, blockRows, run));
    if (atHand?.length === 0) return [];

    return this.stores.writing(table, async ({ store, firstMark, after }) => {
      const arrangement = { store, firstMark, key, clustering, blockRows };
      const measured = atHand
        ? await this.append(arrangement, table, atHand, bounded)
        : await this.insert(arrangement, { ...staging, source }, bounded, run);
      measured.sort((a, b) => a.mark - b.mark);
      return measured.map(
        ({ mark, slot, rows, bytes, bounds }, at): Segment => ({
          store,
          first: mark,
          last: mark,
          after: measured[at - 1]?.mark ?? after,
          partitionId: key ? partitionOfSlot(key.partitioning, slot) : only,
          rows,
          bytes,
          ...(measured.length === 1 && { whole: true }),
          ...(clustering.length > 0 && { bounds: bounds.filter(isShort) }),
          ...(staging.streamed && { streamedAt: run.now }),
          ...(buffered && { bufferedAt: run.now }),
          ...(buffered && isIngestionTime(table.partitioning) && !staging.partitionId && { unplaced: true }),
        }),
      );
    });
  }

  private async fetchedIfFew(source: Query, blockRows: number | undefined, run: Run): Promise<Value[][] | undefined> {
    if (!hasFewValues(source, blockRows)) return undefined;
    return (await this.engine.query(source, run)).rows().map((row) => [...row]);
  }

  private async insert(
    arrangement: Arrangement,
    { table, source, bulk = isBulk(source) }: Staging,
    bounded: readonly number[],
    run: Run,
  ): Promise<Measured[]> {
    const grouped = bulk && (await comesGrouped(this.engine, arrangement, source, run));
    const written = await this.stores.medium.insert(
      arrangement,
      (renderer) => arrangedSql({ ...arrangement, grouped }, source, table.columns, renderer),
      run,
    );
    const { sql, types } = measureSql(written, arrangement, bounded);
    return readMeasures((await this.engine.run(sql, types, run)).rows(), arrangement, bounded);
  }

  /** The segments that a table would have if these were its rows. Nothing is written, so they cannot be read. */
  async rehearse(table: TableDefinition, given: Query, run: Run): Promise<Segment[]> {
    const { source, key, only } = destinationOf({ table, source: given }, run.now);
    const { clustering, bounded } = clusteringOf(table);
    const store = imaginaryStore(table);
    const arrangement = {
      store,
      firstMark: 0,
      key,
      clustering,
      blockRows: clustering.length ? this.blockRows : undefined,
    };
    const rows = await this.engine.execute(
      (renderer) =>
        measureSql(`(${arrangedSql(arrangement, source, table.columns, renderer)})`, arrangement, bounded).sql,
      measureSql("", arrangement, bounded).types,
      run,
    );
    return readMeasures(rows.rows(), arrangement, bounded)
      .sort((a, b) => a.mark - b.mark)
      .map(({ mark, slot, rows, bytes, bounds }) => ({
        ...{ store, first: mark, last: mark, after: -1, rows, bytes, bounds: bounds.filter(isShort) },
        partitionId: key ? partitionOfSlot(key.partitioning, slot) : only,
      }));
  }

  /** Rows that are already in TypeScript are checked and measured here, which saves two trips to the engine. */
  private async append(
    { store, firstMark, key }: Arrangement,
    table: TableDefinition,
    rows: Value[][],
    bounded: readonly number[],
  ): Promise<Measured[]> {
    table.columns.map(storableValue).forEach((storable, at) => {
      if (storable) for (const row of rows) row[at] = storable(row[at] ?? null);
    });
    const slots = Map.groupBy(rows, (row) => (key ? slotOf(key.partitioning, row[key.column] ?? null) : 0));
    const measured = [...slots].map(([slot, group]): Measured => {
      const mark = BigInt(firstMark + slot);
      for (const row of group) row.push(mark);
      const column = (at: number): Value[] => group.map((row) => row[at] ?? null);
      const bytes = store.columns.flatMap(({ type }, at) => leafBytes(column(at), type));
      return {
        mark: firstMark + slot,
        slot,
        rows: group.length,
        bytes,
        bounds: bounded.map((at) => boundsOf(idAt(store, at), column(at))),
      };
    });
    await this.stores.medium.append({ store, firstMark }, slots.size > 1 ? [...slots.values()].flat() : rows);
    return measured;
  }
}

/** For segments that are priced but never read. */
export const imaginaryStore = ({ columns, partitioning, uid }: TableDefinition): Store => ({
  id: -1,
  columns: columns.map((column) => ({ id: column.id, type: typeOfField(column) })),
  partitionTime: isIngestionTime(partitioning),
  owner: uid,
});

/** The positions of the clustering columns, and of those among them whose bounds are kept. */
function clusteringOf(table: TableDefinition): { clustering: number[]; bounded: number[] } {
  const clustering = (table.clustering ?? []).map((name) => columnIndex(table, name));
  const bounded = clustering.filter((at) => !["RANGE", "GEOGRAPHY"].includes(table.columns[at]?.type ?? ""));
  return { clustering, bounded };
}

function readMeasures(found: readonly Row[], arrangement: Arrangement, bounded: readonly number[]): Measured[] {
  const { store, firstMark, blockRows } = arrangement;
  const boundsAt = 3 + leavesOf(store).length;
  return found.map((row) => {
    const [mark = 0, slot = 0, rows = 0, ...bytes] = row.slice(0, boundsAt).map(Number);
    const bounds = bounded.map((column, at) => {
      const [min = null, max = null, count] = row.slice(boundsAt + at * 3) as (Ordered | null)[];
      return { columnId: idAt(store, column), min, max, hasNull: Number(count) < rows };
    });
    return { mark, slot: blockRows ? slot : mark - firstMark, rows, bytes, bounds };
  });
}

const idAt = (store: Store, at: number): number => store.columns[at]?.id ?? -1;

const columnIndex = ({ columns }: TableDefinition, name: string): number =>
  columns.indexOf(findField(columns, name) as (typeof columns)[0]);

const isShort = ({ min, max }: ColumnBounds): boolean =>
  String(min).length <= LONGEST_BOUND && String(max).length <= LONGEST_BOUND;

function boundsOf(columnId: number, values: readonly Value[]): ColumnBounds {
  const present = (values.filter((value) => value !== null) as Ordered[]).sort(compareOrdered);
  return { columnId, min: present[0] ?? null, max: present.at(-1) ?? null, hasNull: present.length < values.length };
}

/** Either a column decides each row's partition, or there is only one. */
function destinationOf(
  { table, source, partitionId }: Staging,
  now: number,
): { source: Query; key?: Arrangement["key"]; only: string } {
  const { partitioning, columns } = table;
  if (!partitioning) return { source, only: WHOLE_TABLE };
  if (!isIngestionTime(partitioning)) {
    return {
      source,
      key: { partitioning, column: columnIndex(table, (partitioning as { field: string }).field) },
      only: "",
    };
  }
  if (source.columns.length > columns.length)
    return { source, key: { partitioning, column: columns.length }, only: "" };
  const ordinal = partitionId ? partitionOrdinal(partitioning, partitionId) : ordinalAt(partitioning.unit, now);
  const time = outputOf(
    "_PARTITIONTIME",
    literal(TIMESTAMP, BigInt(partitionStart(partitioning.unit, ordinal)) * 1000n),
  );
  return {
    source: { relation: compute(source.relation, [time]), columns: [...source.columns, time.column] },
    only: partitionIdOf(partitioning, ordinal),
  };
}

function checkPartitions(segments: readonly Segment[], { partitionId, buffered, unlimited }: Staging): void {
  if (partitionId && segments.some((segment) => segment.partitionId !== partitionId)) {
    throw invalid(`Some rows belong to different partitions rather than destination partition ${partitionId}`);
  }
  const [count, limit] = [new Set(segments.map((segment) => segment.partitionId)).size, LIMITS.partitionsPerJob];
  if (count > limit && !buffered && !unlimited) {
    throw invalidQuery(
      `Too many partitions produced by query, allowed ${limit}, query produces at least ${count} partitions`,
    );
  }
}
