/** The service `BigQueryRead`. */

import { borrowBuffer, returnBuffer } from "../../core/buffer-pool.ts";
import { invalid } from "../../core/errors.ts";
import { MIB } from "../../core/sizes.ts";
import { avroEncoding } from "../../jobs/files/avro/encode.ts";
import { parseJobStream, parseProjectPath, parseTablePath } from "../../jobs/storage-api/names.ts";
import { ReadSessions, type StreamRows } from "../../jobs/storage-api/read-sessions.ts";
import type { Piece, ReadSource, RowRange } from "../../jobs/storage-api/read-source.ts";
import type { Warehouse } from "../../jobs/warehouse.ts";
import { ArrowEncoder } from "./arrow-encoder.ts";
import {
  encodeAround,
  enumName,
  millisOf,
  numberOf,
  PACKAGE,
  type Parts,
  type protos,
  sizeOf,
  timestampOf,
  typeNamed,
} from "./messages.ts";
import type { Implementation } from "./service.ts";

type Session = protos.google.cloud.bigquery.storage.v1.IReadSession;
type CreateRequest = protos.google.cloud.bigquery.storage.v1.CreateReadSessionRequest;
type ReadRequest = protos.google.cloud.bigquery.storage.v1.ReadRowsRequest;
type Response = protos.google.cloud.bigquery.storage.v1.IReadRowsResponse;
type SplitRequest = protos.google.cloud.bigquery.storage.v1.SplitReadStreamRequest;

type Encode = (start: number, end: number) => Parts;

interface Format {
  /** As a session and a stream's first response carry it. */
  readonly schema: Pick<Response, "arrowSchema" | "avroSchema">;
  /** The response's field for rows, its type, and that type's field for their bytes. */
  readonly carrier: readonly [field: string, type: string, bytes: string];
  /** What else every response says. */
  readonly notes: Response;
  read(piece: Piece, signal: AbortSignal): Promise<RowRange<Encode>>;
}

/** A response aims at the first size. It stays under the second, since gRPC's clients refuse 4 MiB by default. */
const RESPONSE_BYTES = MIB;
const MOST_RESPONSE_BYTES = 3 * RESPONSE_BYTES;
/** The engine's vectors have this many rows, and whole ones are quickest to encode. */
const VECTOR_ROWS = 2048;

function arrowFormat({ fields, whole }: ReadSource, notes: Response): Format {
  const encoder = new ArrowEncoder(fields, whole);
  return {
    schema: { arrowSchema: { serializedSchema: encoder.schema } },
    async read(piece, signal) {
      const range = await piece.packed(signal);
      return { ...range, data: (start, end) => encoder.batch(range.data.slice(start, end)) };
    },
    carrier: ["arrowRecordBatch", "ArrowRecordBatch", "serializedRecordBatch"],
    notes,
  };
}

const jobFormat = async (source: ReadSource): Promise<Format> =>
  arrowFormat(source, { totalEstimatedRowCount: source.rows });

async function formatOf({ dataFormat, readOptions }: Session, source: ReadSource): Promise<Format> {
  // Rows are never compressed. A client that asked for it is told so, in the way that the API provides.
  const notes = readOptions?.responseCompressionCodec ? { uncompressedByteSize: -1 } : {};
  switch (enumName(`${PACKAGE}.DataFormat`, dataFormat)) {
    case "ARROW":
      return arrowFormat(source, notes);
    case "AVRO": {
      const displayNames = readOptions?.avroSerializationOptions?.enableDisplayNameAttribute ?? false;
      const { schema, encode } = await avroEncoding(source.fields, {
        logicalTypes: true,
        name: "__root__",
        displayNames,
      });
      return {
        schema: { avroSchema: { schema: JSON.stringify(schema) } },
        async read(piece, signal) {
          const range = await piece.values(signal);
          return { ...range, data: (start, end) => [encode(range.data.rows(start, end))] };
        },
        carrier: ["avroRows", "AvroRows", "serializedBinaryRows"],
        notes,
      };
    }
    default:
      throw invalid("read_session.data_format must be AVRO or ARROW.");
  }
}

async function createSession(sessions: ReadSessions<Format>, request: CreateRequest): Promise<Session> {
  const projectId = parseProjectPath(request.parent);
  if (!request.readSession) throw invalid("read_session must be specified.");
  const given = request.readSession;
  const { table, dataFormat, readOptions, tableModifiers, traceId } = given;
  const options = {
    table: parseTablePath(table ?? ""),
    selectedFields: readOptions?.selectedFields ?? [],
    rowRestriction: readOptions?.rowRestriction ?? "",
    snapshotTime: tableModifiers?.snapshotTime ? millisOf(tableModifiers.snapshotTime) : undefined,
    samplePercent: readOptions?.samplePercentage || undefined,
  };
  const counts = { most: request.maxStreamCount, preferred: request.preferredMinStreamCount };
  const session = await sessions.create(projectId, options, counts, (source) => formatOf(given, source));
  return {
    ...{ table, dataFormat, readOptions, tableModifiers, traceId },
    ...session.format.schema,
    name: session.name,
    expireTime: timestampOf(session.expiresAt),
    streams: [...session.streams.keys()].map((name) => ({ name })),
    estimatedRowCount: session.source.rows,
    estimatedTotalBytesScanned: session.source.bytes,
  };
}

/** A response has been sent by the time that the next is asked for, so its memory can be used again. */
function* joined(parts: Parts): Generator<Buffer> {
  const memory = borrowBuffer(sizeOf(parts));
  let size = 0;
  for (const part of parts) {
    memory.set(part, size);
    size += part.length;
  }
  yield memory.subarray(0, size);
  returnBuffer(memory);
}

/** Cuts rows into responses, learning from each how many rows fit in the next. */
class Responses {
  private rowsToTry = VECTOR_ROWS;
  private schema: Format["schema"];

  constructor(private readonly format: Format) {
    this.schema = format.schema;
  }

  *of({ data: encode, start, end, progress: [before, after] }: StreamRows<Encode>): Generator<Buffer> {
    const [field, carrier, bytes] = this.format.carrier;
    const progressAt = (row: number): number =>
      row === end ? after : before + ((after - before) * (row - start)) / (end - start);
    for (let from = start; from < end;) {
      const rowCount = Math.min(this.rowsToTry, end - from);
      const rows = encode(from, from + rowCount);
      const fit = Math.min(Math.ceil((rowCount * RESPONSE_BYTES) / Math.max(sizeOf(rows), 1)), RESPONSE_BYTES);
      this.rowsToTry = fit > VECTOR_ROWS ? fit - (fit % VECTOR_ROWS) : fit;
      if (sizeOf(rows) > MOST_RESPONSE_BYTES && rowCount > 1) continue;
      const progress = { atResponseStart: progressAt(from), atResponseEnd: progressAt(from + rowCount) };
      const carried = encodeAround(typeNamed(carrier), { rowCount }, bytes, rows);
      const response = { ...this.format.notes, ...this.schema, rowCount, stats: { progress } };
      yield* joined(encodeAround(typeNamed("ReadRowsResponse"), response, field, carried));
      this.schema = {};
      from += rowCount;
    }
  }
}

export function readMethods(warehouse: Warehouse): Record<string, Implementation> {
  const sessions = new ReadSessions<Format>(warehouse);
  return {
    CreateReadSession: (request: CreateRequest) => createSession(sessions, request),
    async *ReadRows({ readStream, offset }: ReadRequest, signal: AbortSignal) {
      const job = parseJobStream(readStream);
      const session = job ? await sessions.ofJob(readStream, job, jobFormat) : sessions.sessionOf(readStream);
      if (!session) return;
      const { format, source } = session;
      // Only a job has a stream without rows, and no other way to give its schema.
      if (!source.rows) yield { ...format.notes, ...format.schema };
      const responses = new Responses(format);
      const pieces = sessions.read(readStream, numberOf(offset), (piece) => format.read(piece, signal));
      for await (const rows of pieces) yield* responses.of(rows);
    },
    SplitReadStream({ name, fraction }: SplitRequest) {
      const names = sessions.split(name, fraction || 0.5);
      return names ? { primaryStream: { name: names[0] }, remainderStream: { name: names[1] } } : {};
    },
  };
}
