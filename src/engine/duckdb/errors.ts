/** Turns what the engine throws into what users read. The engine's own text never gets through. */
import {
  BigQueryError,
  diskFull,
  invalidQuery,
  missingSegmentFile,
  notImplemented,
  outOfMemory,
  type Reason,
  resourcesExceeded,
} from "../../core/errors.ts";
import { translateEngineError } from "../../functions/engine-errors.ts";
import { FAILURE_MARK } from "../../functions/sql.ts";

const REASON_MARK = "\u001e";

/** An error of ours as text that survives a trip through the engine. */
export const markedFailure = ({ reason, message }: BigQueryError): string =>
  `${FAILURE_MARK}${REASON_MARK}${reason}${REASON_MARK}${message}${FAILURE_MARK}`;

export const tooManyScalarRows = "Scalar subquery produced more than one element";

function unmarked(text: string): BigQueryError | undefined {
  const [start, end] = [text.indexOf(FAILURE_MARK), text.lastIndexOf(FAILURE_MARK)];
  if (end <= start) return undefined;
  const message = text.slice(start + 1, end);
  const [before, reason, rest] = message.split(REASON_MARK);
  if (before !== "" || rest === undefined) return invalidQuery(message);
  const known: readonly Reason[] = ["notImplemented", "resourcesExceeded", "invalid", "timeout", "internalError"];
  const own = known.find((candidate) => candidate === reason);
  return own ? new BigQueryError(own, rest) : invalidQuery(rest);
}

/** The engine's appender leaves out the kind of error that its statements put first. */
const STORAGE_FAULT = /^((IO|FATAL|Transaction\w*) Error|Failed to (commit|append|flush)|Database ")/;

export const needsReopening = (error: unknown): boolean =>
  error instanceof Error && STORAGE_FAULT.test(error.message) && error.message.includes("has been invalidated");

export function engineError(error: unknown, sql: string): unknown {
  if (!(error instanceof Error) || error instanceof BigQueryError) return error;
  // The engine ends some messages with an excerpt of the statement.
  const text = error.message.replace(/\n\nLINE \d+: .*$/s, "");
  if (STORAGE_FAULT.test(text) && /No space left|Disk quota|File too large/.test(text)) return diskFull();
  if (/^(Out of Memory|Transaction\w* Error: Failed to commit: (failed to|could not) (allocate|pin))/.test(text)) {
    return outOfMemory();
  }
  if (text.includes("Max expression depth")) return resourcesExceeded("The query is too complex.");
  const lost = /^IO Error: (?:No files found|Cannot open file).*[/\\](store_\d+[/\\][\d-]+\.parquet)"/.exec(text)?.[1];
  if (lost) return missingSegmentFile(lost);
  const ours = unmarked(text);
  if (ours) return ours;
  if (text.includes("More than one row returned by a subquery")) return invalidQuery(tooManyScalarRows);
  const translated = translateEngineError(text);
  if (translated) return invalidQuery(translated);
  if (!/^(Conversion|Out of Range|Invalid Input|Binder|Not implemented) Error/.test(text)) {
    return new Error(`${text}\n${sql.slice(0, 4000)}`);
  }
  const refusal = /^(Binder|Not implemented)/.test(text)
    ? notImplemented("This combination of query constructs")
    : invalidQuery("A value in the query is invalid or out of range");
  refusal.cause = error;
  return refusal;
}
