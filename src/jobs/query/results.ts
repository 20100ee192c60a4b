/** Queries' results, as BigQuery's anonymous tables. They are in memory, and the oldest make way. */
import { randomUUID } from "node:crypto";
import type { Clock } from "../../core/clock.ts";
import { sum } from "../../core/collections.ts";
import { LIMITS } from "../../core/limits.ts";
import type { TableRef } from "../../core/references.ts";
import type { ResultSet } from "../../core/result-set.ts";
import type { Row, Value } from "../../core/values.ts";

export const RESULTS_DATASET = "_results";

/** A result serves a query with the same key for as long as what it read has the same fingerprint. */
export interface CacheTag {
  readonly key: string;
  readonly fingerprint: string;
}

interface Kept {
  readonly ref: TableRef;
  readonly result: ResultSet;
  readonly cells: number;
  readonly at: number;
  readonly tag?: CacheTag;
}

/** So much text counts as one cell. */
const CELL_BYTES = 64;
/** Decoding all of a long result would cost too much, so its first rows stand for the others. */
const [MOST_WEIGHED_ROWS, SAMPLE_ROWS] = [256, 4];

function cellsIn(value: Value | Row): number {
  if (Array.isArray(value)) return sum(value, cellsIn) || 1;
  return typeof value === "string" || value instanceof Uint8Array ? Math.ceil((value.length + 1) / CELL_BYTES) : 1;
}

function cellsOf({ data }: ResultSet): number {
  const rows = data.rows(0, data.rowCount > MOST_WEIGHED_ROWS ? SAMPLE_ROWS : undefined);
  return rows.length && Math.ceil((cellsIn(rows) * data.rowCount) / rows.length);
}

export class Results {
  private readonly kept = new Map<string, Kept>();
  private readonly cached = new Map<string, Kept>();
  private cells = 0;

  constructor(private readonly clock: Clock) {}

  get(ref: TableRef): ResultSet | undefined {
    const kept = ref.datasetId === RESULTS_DATASET ? this.kept.get(ref.tableId) : undefined;
    return kept?.ref.projectId === ref.projectId ? kept.result : undefined;
  }

  lookUp({ key, fingerprint }: CacheTag): Kept | undefined {
    const kept = this.cached.get(key);
    const fresh = kept?.tag?.fingerprint === fingerprint && Math.abs(this.clock.now() - kept.at) < LIMITS.resultLifeMs;
    if (!fresh) return undefined;
    this.kept.delete(kept.ref.tableId);
    this.kept.set(kept.ref.tableId, kept);
    return kept;
  }

  keep(projectId: string, result: ResultSet, tag?: CacheTag): TableRef {
    const cells = cellsOf(result);
    this.cells += cells;
    for (const oldest of this.kept.values()) {
      if (this.kept.size < LIMITS.resultsKept && this.cells <= LIMITS.resultCellsKept) break;
      this.remove(oldest);
    }
    const ref = { projectId, datasetId: RESULTS_DATASET, tableId: `anon${randomUUID().replaceAll("-", "_")}` };
    const kept = { ref, result, cells, at: this.clock.now(), tag };
    this.kept.set(ref.tableId, kept);
    if (tag) this.cached.set(tag.key, kept);
    return ref;
  }

  clear(): void {
    for (const kept of this.kept.values()) this.remove(kept);
  }

  private remove(kept: Kept): void {
    this.kept.delete(kept.ref.tableId);
    this.cells -= kept.cells;
    if (kept.tag && this.cached.get(kept.tag.key) === kept) this.cached.delete(kept.tag.key);
  }
}
