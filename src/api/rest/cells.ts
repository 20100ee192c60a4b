/** Values as REST's rows carry them. */
import { DECIMALS, formatDecimal } from "../../core/numbers/decimal.ts";
import type { Field, FieldKind } from "../../core/schema.ts";
import { formatDate, formatDatetime, formatInterval, formatTime } from "../../core/time/text.ts";
import type { Interval, Row, Value } from "../../core/values.ts";
import { fragment, type JsonWriter } from "./json-writer.ts";
import { secondsText, writeFloat, writeInteger, writeSeconds } from "./numbers.ts";

export type TimestampFormat = "FLOAT64" | "INT64" | "ISO8601_STRING";

/** Writes the JSON that follows `"v":`. */
export type CellEncoder = (value: Value, out: JsonWriter) => void;

export const NULL = fragment("null");
const [FIRST_CELL, NEXT_CELL, LAST_CELL] = [fragment('[{"v":'), fragment('},{"v":'), fragment("}]")];
const [RECORD, NO_CELLS, END] = [fragment('{"f":'), fragment("[]"), fragment("}")];

/** A NULL array is written as an empty one. */
export function cellEncoder(field: Field, timestamps: TimestampFormat): CellEncoder {
  const present = presentEncoder(field, timestamps);
  const encode: CellEncoder = (value, out) => (value === null ? out.put(NULL) : present(value, out));
  if (field.mode !== "REPEATED") return encode;
  const element = (row: Row, out: JsonWriter, at: number): void => encode(row[at] ?? null, out);
  return (value, out) => writeCells((value ?? []) as Row, (value as Row | null)?.length ?? 0, element, out);
}

type Cell<Source> = (source: Source, out: JsonWriter, at: number) => void;

function writeCells<Source>(source: Source, count: number, cell: Cell<Source>, out: JsonWriter): void {
  for (let at = 0; at < count; at++) {
    out.put(at ? NEXT_CELL : FIRST_CELL);
    cell(source, out, at);
  }
  out.put(count ? LAST_CELL : NO_CELLS);
}

/** For a table's rows, and for structs. */
export function writeRecord<Source>(source: Source, count: number, cell: Cell<Source>, out: JsonWriter): void {
  out.put(RECORD);
  writeCells(source, count, cell, out);
  out.put(END);
}

/** For values other than NULL. */
function presentEncoder(field: Field, timestamps: TimestampFormat): CellEncoder {
  switch (field.type) {
    case "STRUCT": {
      const encoders = (field.fields ?? []).map((member) => cellEncoder(member, timestamps));
      const cell: Cell<Row> = (row, out, at) => (encoders[at] as CellEncoder)(row[at] ?? null, out);
      return (value, out) => writeRecord(value as Row, encoders.length, cell, out);
    }
    case "STRING":
    case "JSON":
    case "GEOGRAPHY":
      return (value, out) => out.string(value as string);
    case "INT64":
      return writeInteger as CellEncoder;
    case "FLOAT64":
      return writeFloat as CellEncoder;
    case "RANGE": {
      const format = textFormat(field.rangeElementType ?? "DATE", timestamps);
      const bound = (value: Value): string => (value === null ? "UNBOUNDED" : format(value));
      return (value, out) => out.string(`[${(value as Row).map(bound).join(", ")})`);
    }
    default: {
      if (field.type === "TIMESTAMP" && timestamps !== "ISO8601_STRING")
        return (timestamps === "INT64" ? writeInteger : writeSeconds) as CellEncoder;
      const format = textFormat(field.type, timestamps);
      return (value, out) => out.string(format(value));
    }
  }
}

function textFormat(kind: FieldKind, timestamps: TimestampFormat): (value: Value) => string {
  switch (kind) {
    case "NUMERIC":
    case "BIGNUMERIC":
      return (value) => formatDecimal(value as bigint, DECIMALS[kind]);
    case "BYTES":
      return (value) => Buffer.from(value as Uint8Array).toString("base64");
    case "DATE":
      return (value) => formatDate(value as number);
    case "TIME":
      return (value) => withMicros(formatTime(value as bigint));
    case "DATETIME":
      return (value) => withMicros(formatDatetime(value as bigint, "T"));
    case "INTERVAL":
      return (value) => formatInterval(value as Interval);
    case "TIMESTAMP":
      if (timestamps === "INT64") return String;
      if (timestamps === "FLOAT64") return (value) => secondsText(value as bigint);
      return (value) => `${withMicros(formatDatetime(value as bigint, "T"))}Z`;
    default:
      return String;
  }
}

/** A fraction of a second has six digits on the wire. */
const withMicros = (text: string): string => (text.at(-4) === "." ? `${text}000` : text);
