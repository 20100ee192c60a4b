/** A page of rows, for `jobs.query`, `jobs.getQueryResults` and `tabledata.list`. */

import * as v from "valibot";
import type { ResultSet } from "../../core/result-set.ts";
import { MIB } from "../../core/sizes.ts";
import { choice, flag, read } from "../../jobs/resources/shapes.ts";
import type { QueryString } from "../http/query-string.ts";
import { Reply } from "../http/route.ts";
import { type TimestampFormat, writeRecord } from "./cells.ts";
import { type ColumnWriter, columnWriters } from "./column-writers.ts";
import { fragment, JsonWriter } from "./json-writer.ts";
import { invalidToken, PAGING, pageToken, positionOf } from "./paging.ts";

export interface PageRequest {
  readonly start: number;
  readonly maxResults?: number;
  readonly timestamps: TimestampFormat;
}

/** A page ends with the row that takes it past this size. */
export const PAGE_BYTES = 10 * MIB;
/** The engine decodes this many at once. */
const ROWS_AT_A_TIME = 2048;
/** Rows may be huge, so no more are taken at once than this many times those that have been seen. */
export const GROWTH = 32;

export const ROW_PARAMETERS = [
  ...PAGING,
  "startIndex",
  "formatOptions.useInt64Timestamp:boolean",
  "formatOptions.timestampOutputFormat",
];

export const formatOptionsShape = v.object({
  useInt64Timestamp: flag,
  timestampOutputFormat: choice("FLOAT64", "INT64", "ISO8601_STRING"),
});

export const timestampFormatOf = (options: v.InferOutput<typeof formatOptionsShape> = {}): TimestampFormat =>
  options.timestampOutputFormat ?? (options.useInt64Timestamp ? "INT64" : "FLOAT64");

export function pageRequestOf(query: QueryString): PageRequest {
  const position = positionOf(query);
  if (position !== undefined && !/^\d+$/.test(position)) throw invalidToken();
  const formatOptions = read(formatOptionsShape, {
    useInt64Timestamp: query.flag("formatOptions.useInt64Timestamp"),
    timestampOutputFormat: query.text("formatOptions.timestampOutputFormat"),
  });
  return {
    start: position === undefined ? (query.count("startIndex") ?? 0) : Number(position),
    maxResults: query.count("maxResults"),
    timestamps: timestampFormatOf(formatOptions),
  };
}

/** The envelope with `totalRows`, `rows` and `pageToken` added. */
export function rowsReply(envelope: object, result: ResultSet, request: PageRequest): { reply: Reply; more: boolean } {
  const { rowCount } = result.data;
  const { out, end } = encodePage(result, request);
  const more = end < rowCount;
  const head = JSON.stringify({
    ...envelope,
    totalRows: String(rowCount),
    pageToken: more ? pageToken(end) : undefined,
  });
  const body = [Buffer.from(head.slice(0, -1)), ...out.pieces()];
  return { reply: new Reply(200, body, {}, () => out.release()), more };
}

const [FIRST_ROW, NEXT_ROW, LAST_ROW, NO_ROWS] = [fragment('"rows":['), fragment(","), fragment("]}"), fragment("}")];

function encodePage(result: ResultSet, request: PageRequest): { out: JsonWriter; end: number } {
  const { rowCount } = result.data;
  const last = Math.min(rowCount, request.start + (request.maxResults ?? rowCount));
  const [out, columns] = [new JsonWriter(), columnWriters(result, request.timestamps)];
  let writers: ColumnWriter[] = [];
  const cell = (row: number, _: JsonWriter, at: number): void => (writers[at] as ColumnWriter)(row, out);
  let end = request.start;
  while (end < last && out.size < PAGE_BYTES) {
    const fitting = Math.ceil((end - request.start) * Math.min(GROWTH, PAGE_BYTES / out.size - 1)) || 1;
    const count = Math.min(fitting, ROWS_AT_A_TIME - (end % ROWS_AT_A_TIME), last - end);
    writers = columns.slice(end, end + count);
    for (let row = 0; row < count && out.size < PAGE_BYTES; row++) {
      out.put(NEXT_ROW);
      if (end++ === request.start) out.put(FIRST_ROW);
      writeRecord(row, writers.length, cell, out);
    }
  }
  columns.release();
  out.put(end > request.start ? LAST_ROW : NO_ROWS);
  return { out, end };
}
