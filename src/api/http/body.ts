/** Request bodies. */
import type { IncomingMessage } from "node:http";
import { finished, PassThrough, type Readable } from "node:stream";
import { BigQueryError, invalid } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import type { JsonObject } from "../../jobs/resources/shapes.ts";
import { mergePatch, parseJsonObject } from "./json.ts";

export const tooLarge = (): BigQueryError =>
  invalid(`Request payload size exceeds the limit: ${LIMITS.requestBytes} bytes.`);

export const unreadable = (error: Error): BigQueryError =>
  error instanceof BigQueryError ? error : invalid(`The request's body could not be read: ${error.message}`);

const isGzipped = ({ headers }: IncomingMessage): boolean => {
  const encoding = headers["content-encoding"]?.toLowerCase() ?? "identity";
  if (encoding !== "gzip" && encoding !== "identity") throw invalid(`Unsupported Content-Encoding: ${encoding}`);
  return encoding === "gzip";
};

/** The body, unzipped. Destroying this stream leaves the connection open for the answer. */
export function bodyStream(request: IncomingMessage): Readable {
  // A stream of bytes would copy the chunks that are waiting into one.
  const body = isGzipped(request)
    ? process.getBuiltinModule("node:zlib").createGunzip()
    : new PassThrough({ objectMode: true });
  // This also hears of a client that has gone already.
  finished(request, (error) => error && body.destroy(error));
  // The reader gets the error from its own listener, or from the stream's state if it comes late.
  body.on("error", () => {});
  return request.pipe(body);
}

export function readText(request: IncomingMessage): Promise<string> {
  return new Promise((resolve, reject) => {
    const body = isGzipped(request) ? bodyStream(request) : request;
    const chunks: Buffer[] = [];
    let size = 0;
    body.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= LIMITS.requestBytes) return void chunks.push(chunk);
      if (body !== request) body.destroy();
      reject(tooLarge());
    });
    body.on("error", (error) => reject(unreadable(error)));
    body.on("end", () => resolve((chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks)).toString()));
  });
}

/** The body as it was sent, nulls and all. */
export const readJson = async (request: IncomingMessage): Promise<JsonObject> =>
  parseJsonObject(await readText(request));

export const resourceOf = (text: string): JsonObject => mergePatch(undefined, parseJsonObject(text));

/** The body without its nulls. */
export const readResource = async (request: IncomingMessage): Promise<JsonObject> =>
  resourceOf(await readText(request));
