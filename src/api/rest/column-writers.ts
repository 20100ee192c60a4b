/** The cells of some rows, column by column. The commonest types go from the engine's bytes straight to JSON's. */
import type { PackedColumn, ResultSet } from "../../core/result-set.ts";
import { type Field, typeOfField } from "../../core/schema.ts";
import { packedView } from "../../engine/duckdb/packing/rows.ts";
import { ChunkedRows } from "../../engine/duckdb/result.ts";
import { type CellEncoder, cellEncoder, NULL, type TimestampFormat } from "./cells.ts";
import type { JsonWriter } from "./json-writer.ts";
import { writeFloat, writeIntegerAt, writeSecondsAt } from "./numbers.ts";

/** Writes the JSON that follows `"v":`. Rows count from the first of the slice. */
export type ColumnWriter = (row: number, out: JsonWriter) => void;

/** For the rows that are not NULL. */
type PackedWriter = (column: PackedColumn, bytes: Uint8Array) => ColumnWriter;

const wordsOf = ({ buffer, byteOffset, length }: Uint8Array): DataView => new DataView(buffer, byteOffset, length);

const texts: PackedWriter =
  ({ offsets = new Int32Array() }, bytes) =>
  (row, out) =>
    out.utf8(bytes, offsets[row] as number, offsets[row + 1] as number);

const floats: PackedWriter = (_, bytes) => {
  const words = wordsOf(bytes);
  return (row, out) => writeFloat(words.getFloat64(row * 8, true), out);
};

const integers: PackedWriter = (_, bytes) => {
  const words = wordsOf(bytes);
  return (row, out) => writeIntegerAt(words, row * 8, out);
};

const seconds: PackedWriter = (_, bytes) => {
  const words = wordsOf(bytes);
  return (row, out) => writeSecondsAt(words, row * 8, out);
};

function packedWriter({ type, mode }: Field, timestamps: TimestampFormat): PackedWriter | undefined {
  if (mode === "REPEATED") return undefined;
  if (type === "TIMESTAMP") return { FLOAT64: seconds, INT64: integers, ISO8601_STRING: undefined }[timestamps];
  if (type === "STRING" || type === "JSON" || type === "GEOGRAPHY") return texts;
  return type === "INT64" ? integers : type === "FLOAT64" ? floats : undefined;
}

function withNulls(write: ColumnWriter, { nullCount, validity }: PackedColumn): ColumnWriter {
  if (!nullCount) return write;
  return (row, out) => (((validity[row >> 3] as number) >> (row & 7)) & 1 ? write(row, out) : out.put(NULL));
}

export interface ColumnWriters {
  /** One for each field, good until the next are taken. The end is exclusive. */
  slice(start: number, end: number): ColumnWriter[];
  release(): void;
}

export function columnWriters({ fields, data }: ResultSet, timestamps: TimestampFormat): ColumnWriters {
  const chunked = data instanceof ChunkedRows ? data : undefined;
  const writers = fields.map((field) => chunked && packedWriter(field, timestamps));
  const positions = (isPacked: boolean): number[] => writers.flatMap((writer, at) => (!!writer === isPacked ? at : []));
  const [packed, decoded] = [positions(true), positions(false)];
  const view = packed.length ? packedView(data, fields.map(typeOfField), packed) : undefined;
  const encoders = decoded.map((at) => cellEncoder(fields[at] as Field, timestamps));
  return {
    slice(start, end) {
      const all: ColumnWriter[] = [];
      view?.slice(start, end).forEach((column, place) => {
        const at = packed[place] as number;
        all[at] = withNulls((writers[at] as PackedWriter)(column, column.values as Uint8Array), column);
      });
      (chunked?.columns(start, end, decoded) ?? data.columns(start, end)).forEach((values, place) => {
        const encode = encoders[place] as CellEncoder;
        all[decoded[place] as number] = (row, out) => encode(values[row] ?? null, out);
      });
      return all;
    },
    release: () => view?.release(),
  };
}
