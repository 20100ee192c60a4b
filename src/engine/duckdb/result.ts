import duckdb, { type DataChunk, type Result } from "@duckdb/node-bindings";
import { HEAP_PER_VALUE, requireHeap } from "../../core/heap.ts";
import { type RowSet, rowSetOf } from "../../core/result-set.ts";
import type { Type } from "../../core/types.ts";
import type { Row, Value } from "../../core/values.ts";
import { readChunk, readVector } from "./vector-read.ts";
import { writeChunks } from "./vector-write.ts";

const rowsOf = (columns: readonly (readonly Value[])[], count: number): Row[] =>
  Array.from({ length: count }, (_, row) => columns.map((column) => column[row] as Value));

/** The collector does not see the engine's memory, so a small result is copied out and freed at once. */
const EAGER_ROWS = 256;

export function rowSetOfResult(result: Result, types: readonly Type[]): RowSet {
  const lazy = new ChunkedRows(result, types);
  if (lazy.rowCount > EAGER_ROWS) return lazy;
  const rows = lazy.rows();
  duckdb.destroy_result_sync(result);
  return rowSetOf(rows, types.length);
}

/** Some rows of a chunk. The end is exclusive. */
interface ChunkPart {
  readonly chunk: DataChunk;
  readonly start: number;
  readonly end: number;
}

/** Rows in the engine's form, into which they are put first if they are values. Each part is good until the next. */
export function* chunksOf(data: RowSet, types: readonly Type[], start: number, end: number): Generator<ChunkPart> {
  if (data instanceof ChunkedRows) return yield* data.parts(start, end);
  for (const chunk of writeChunks(types, data.rows(start, end))) {
    yield { chunk, start: 0, end: duckdb.data_chunk_get_size(chunk) };
  }
}

/** For a statement's `drain`. */
export async function* batchesOf(result: Result, types: readonly Type[]): AsyncIterable<Row[]> {
  for (let chunk = await duckdb.fetch_chunk(result); chunk; chunk = await duckdb.fetch_chunk(result)) {
    const count = duckdb.data_chunk_get_size(chunk);
    if (count === 0) return;
    yield rowsOf(readChunk(chunk, types), count);
  }
}

export class ChunkedRows implements RowSet {
  readonly rowCount: number = 0;
  private readonly chunks: { readonly chunk: DataChunk; readonly start: number; readonly end: number }[] = [];

  constructor(
    /** The chunks point into it, so it must live as long as they do. */
    readonly result: Result,
    private readonly types: readonly Type[],
  ) {
    for (let at = 0, count = duckdb.result_chunk_count(result); at < count; at++) {
      const chunk = duckdb.result_get_chunk(result, at);
      const start = this.rowCount;
      this.rowCount += duckdb.data_chunk_get_size(chunk);
      this.chunks.push({ chunk, start, end: this.rowCount });
    }
  }

  columns(start = 0, end = this.rowCount, positions = [...this.types.keys()]): Value[][] {
    requireHeap((Math.min(end, this.rowCount) - start) * positions.length * HEAP_PER_VALUE);
    const parts = this.parts(start, end);
    return positions.map((at) => {
      const type = this.types[at] as Type;
      const slices = parts.map((part) =>
        readVector(duckdb.data_chunk_get_vector(part.chunk, at), type, part.end, part.start),
      );
      return slices.length === 1 ? (slices[0] as Value[]) : ([] as Value[]).concat(...slices);
    });
  }

  parts(start: number, end: number): ChunkPart[] {
    return this.chunks
      .filter((part) => part.end > start && part.start < end)
      .map((part) => ({
        chunk: part.chunk,
        start: Math.max(start - part.start, 0),
        end: Math.min(end, part.end) - part.start,
      }));
  }

  release(): void {
    this.chunks.length = 0;
    duckdb.destroy_result_sync(this.result);
  }

  rows(start = 0, end = this.rowCount): Row[] {
    return rowsOf(this.columns(start, end), Math.max(Math.min(end, this.rowCount) - start, 0));
  }
}
