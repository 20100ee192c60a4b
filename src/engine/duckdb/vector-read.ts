/** From the engine's vectors to values. The planned type says how to read one, so results are always cast to it. */
import { isAscii } from "node:buffer";
import duckdb, { type DataChunk, type Vector } from "@duckdb/node-bindings";
import { sum } from "../../core/collections.ts";
import { resourcesExceeded } from "../../core/errors.ts";
import { HEAP_PER_VALUE, requireHeap } from "../../core/heap.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Type } from "../../core/types.ts";
import type { Value } from "../../core/values.ts";
import { DATE_INFINITY, decodeBignum, TIMESTAMP_INFINITY } from "./layout.ts";

export const readChunk = (chunk: DataChunk, types: readonly Type[]): Value[][] => {
  const count = duckdb.data_chunk_get_size(chunk);
  return types.map((type, at) => readVector(duckdb.data_chunk_get_vector(chunk, at), type, count));
};

type IsValid = (row: number) => boolean;

/** A set bit for each row that is not NULL. It may be absent if none is. */
export const maskOf = (vector: Vector, count: number): Uint8Array | null =>
  duckdb.vector_get_validity(vector, Math.ceil(count / 64) * 8);

function validityOf(vector: Vector, count: number): IsValid | undefined {
  const mask = maskOf(vector, count);
  return mask ? (row) => (((mask[row >> 3] as number) >> (row & 7)) & 1) === 1 : undefined;
}

function viewOf(vector: Vector, bytes: number): DataView {
  const data = duckdb.vector_get_data(vector, bytes);
  return new DataView(data.buffer, data.byteOffset, data.byteLength);
}

/** For text that is decoded, and what is made of it. */
const HEAP_PER_BYTE = 4;

const valuesIn = (type: Type): number =>
  1 + (type.kind === "STRUCT" ? sum(type.fields, (field) => valuesIn(field.type)) : 0);

/** The values of the rows from `first` up to `count`. */
export function readVector(vector: Vector, type: Type, count: number, first = 0): Value[] {
  if (count <= first) return [];
  const valid = validityOf(vector, count) ?? (() => true);
  const read = readerOf(vector, type, first, count, valid);
  const values: Value[] = new Array(count - first);
  for (let row = first; row < count; row++) values[row - first] = valid(row) ? read(row) : null;
  return values;
}

function readerOf(vector: Vector, type: Type, first: number, count: number, valid: IsValid): (row: number) => Value {
  const view = (width: number): DataView => viewOf(vector, count * width);
  const child = (at: number, of: Type): Value[] =>
    readVector(duckdb.struct_vector_get_child(vector, at), of, count, first);
  const strings = (slicer: Slicer): ((row: number) => Value) => stringReader(view(16), first, count, valid, slicer);
  switch (type.kind) {
    case "BOOL": {
      const data = view(1);
      return (row) => data.getUint8(row) !== 0;
    }
    case "DATE": {
      const data = view(4);
      return (row) => data.getInt32(row * 4, true);
    }
    case "FLOAT64": {
      const data = view(8);
      return (row) => data.getFloat64(row * 8, true);
    }
    case "INT64":
    case "TIME":
    case "DATETIME":
    case "TIMESTAMP": {
      const data = view(8);
      return (row) => data.getBigInt64(row * 8, true);
    }
    case "NUMERIC": {
      const data = view(16);
      return (row) => (data.getBigInt64(row * 16 + 8, true) << 64n) | data.getBigUint64(row * 16, true);
    }
    case "INTERVAL": {
      const data = view(16);
      return (row) => ({
        months: data.getInt32(row * 16, true),
        days: data.getInt32(row * 16 + 4, true),
        micros: data.getBigInt64(row * 16 + 8, true),
      });
    }
    case "STRING":
    case "JSON":
    case "GEOGRAPHY":
      return strings(textSlicer);
    case "BYTES":
      return strings((bytes) => (start, end) => Buffer.from(bytes.subarray(start, end)));
    case "BIGNUMERIC":
      return strings((bytes) => (start, end) => decodeBignum(bytes.subarray(start, end)));
    case "ARRAY": {
      const data = view(16);
      const startOf = (row: number): number => data.getUint32(row * 16, true);
      const endOf = (row: number): number => startOf(row) + data.getUint32(row * 16 + 8, true);
      // A few rows that were picked from a vector still share all its elements.
      let [start, end] = [Number.POSITIVE_INFINITY, 0];
      for (let row = first; row < count; row++) {
        if (!valid(row) || endOf(row) === startOf(row)) continue;
        start = Math.min(start, startOf(row));
        end = Math.max(end, endOf(row));
      }
      requireHeap((end - start) * valuesIn(type.element) * HEAP_PER_VALUE);
      const elements = readVector(duckdb.list_vector_get_child(vector), type.element, end, start);
      return (row) => elements.slice(startOf(row) - start, endOf(row) - start);
    }
    case "STRUCT": {
      const fields = type.fields.map((field, at) => child(at, field.type));
      return (row) => fields.map((values) => values[row - first] ?? null);
    }
    case "RANGE": {
      const infinity = type.element.kind === "DATE" ? DATE_INFINITY : TIMESTAMP_INFINITY;
      const ends = [child(0, type.element), child(1, type.element)];
      return (row) =>
        ends
          .map((values) => values[row - first] ?? null)
          .map((end) => (end === infinity || end === -infinity ? null : end));
    }
  }
}

type Slicer = (bytes: Buffer) => (start: number, end: number) => Value;

function textSlicer(bytes: Buffer): (start: number, end: number) => string {
  if (!isAscii(bytes)) return (start, end) => bytes.toString("utf8", start, end);
  const text = bytes.toString("latin1");
  return (start, end) => text.slice(start, end);
}

export const INLINE_BYTES = 12;
/** Strings this close together are on the same pages of memory, so the gap between them is safe to read. */
const ALIGNMENT_GAP = 16;

const lengthAt = (data: DataView, row: number): number => data.getUint32(row * 16, true);

const addressAt = (data: DataView, row: number): number =>
  data.getUint32(row * 16 + 8, true) + (data.getUint32(row * 16 + 12, true) & 0xffff) * 2 ** 32;

/** The memory of a long string and of the neighbours that follow it, in one native call. */
function runFrom(data: DataView, row: number, count: number, valid: IsValid): Buffer {
  const start = addressAt(data, row);
  let end = start + lengthAt(data, row);
  for (let next = row + 1; next < count; next++) {
    if (lengthAt(data, next) <= INLINE_BYTES || !valid(next)) continue;
    const gap = addressAt(data, next) - end;
    if (gap < 0 || gap > ALIGNMENT_GAP) break;
    end += gap + lengthAt(data, next);
  }
  const run = duckdb.get_data_from_pointer(data.buffer as ArrayBuffer, data.byteOffset + row * 16 + 8, end - start);
  return Buffer.from(run.buffer, run.byteOffset, run.byteLength);
}

/** Short strings are in the vector, and long ones behind pointers. */
function stringReader(
  data: DataView,
  first: number,
  count: number,
  valid: IsValid,
  slicer: Slicer,
): (row: number) => Value {
  const inline = Buffer.allocUnsafe((count - first) * INLINE_BYTES);
  const inlineStarts = new Uint32Array(count - first);
  let [used, total] = [0, 0];
  for (let row = first; row < count; row++) {
    if (!valid(row)) continue;
    const size = lengthAt(data, row);
    if (size > LIMITS.rowBytes) throw resourcesExceeded("Cannot query rows larger than 100MB limit.");
    total += size;
    if (size > INLINE_BYTES) continue;
    inlineStarts[row - first] = used;
    for (let at = 0; at < size; at++) inline[used++] = data.getUint8(row * 16 + 4 + at);
  }
  requireHeap(total * HEAP_PER_BYTE);
  const sliceInline = slicer(inline.subarray(0, used));
  let [sliceRun, runStart, runEnd] = [sliceInline, 0, 0];
  return (row) => {
    const size = lengthAt(data, row);
    const inlineStart = inlineStarts[row - first] as number;
    if (size <= INLINE_BYTES) return sliceInline(inlineStart, inlineStart + size);
    const start = addressAt(data, row);
    if (start < runStart || start + size > runEnd) {
      const run = runFrom(data, row, count, valid);
      [sliceRun, runStart, runEnd] = [slicer(run), start, start + run.length];
    }
    return sliceRun(start - runStart, start - runStart + size);
  };
}
