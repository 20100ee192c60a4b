/** The first page of `jobs.query` as Arrow. Clients read the rest from the job's stream in the Storage API. */
import type { ResultSet } from "../../core/result-set.ts";
import { typeOfField } from "../../core/schema.ts";
import { packedView } from "../../engine/duckdb/packing/rows.ts";
import { ArrowEncoder } from "../grpc/arrow-encoder.ts";
import { pageToken } from "./paging.ts";
import { GROWTH, PAGE_BYTES } from "./rows.ts";

interface Batch {
  readonly rows: number;
  readonly bytes: Buffer;
}

/** A page is one batch, so ever longer ones are tried. */
function longestBatch(encode: (rows: number) => Buffer, most: number): Batch {
  let batch: Batch = { rows: 1, bytes: encode(1) };
  while (batch.rows < most && batch.bytes.length <= PAGE_BYTES / 2) {
    const rows = Math.min(most, Math.floor(batch.rows * Math.min(GROWTH, PAGE_BYTES / batch.bytes.length)));
    const bytes = encode(rows);
    if (bytes.length > 2 * PAGE_BYTES) break;
    batch = { rows, bytes };
  }
  return batch;
}

export function arrowPage({ fields, data }: ResultSet, maxResults = data.rowCount): object {
  const encoder = new ArrowEncoder(fields, fields);
  const packed = packedView(data, fields.map(typeOfField), [...fields.keys()]);
  const most = Math.min(maxResults, data.rowCount);
  const batch = most ? longestBatch((rows) => Buffer.concat(encoder.batch(packed.slice(0, rows))), most) : undefined;
  packed.release();
  const rows = batch?.rows ?? 0;
  return {
    arrowSchema: { serializedSchema: Buffer.from(encoder.schema).toString("base64") },
    arrowRecordBatch: batch && { serializedRecordBatch: batch.bytes.toString("base64") },
    pageRowCount: String(rows),
    totalRows: String(data.rowCount),
    pageToken: rows < data.rowCount ? pageToken(rows) : undefined,
  };
}
