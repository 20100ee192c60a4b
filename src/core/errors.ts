import { firstNotBefore } from "./collections.ts";

/** Offsets into a query's text, in UTF-16 units; the end is exclusive. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

const HTTP_STATUS = {
  invalid: 400,
  invalidQuery: 400,
  required: 400,
  parseError: 400,
  notImplemented: 400,
  resourceInUse: 400,
  resourcesExceeded: 400,
  bytesBilledLimitExceeded: 400,
  stopped: 400,
  timeout: 400,
  authError: 401,
  accessDenied: 403,
  quotaExceeded: 403,
  rateLimitExceeded: 403,
  responseTooLarge: 403,
  notFound: 404,
  duplicate: 409,
  conditionNotMet: 412,
  requestTooLarge: 413,
  internalError: 500,
  backendError: 503,
} as const;

export type Reason = keyof typeof HTTP_STATUS;

export interface ErrorDetails {
  /** Where in the query the fault lies. `locatedIn` turns it into text. */
  readonly span?: Span;
  /** BigQuery's `location`: a field, a file, or `query`. */
  readonly location?: string;
  /** Further entries for `errors`, such as a load's bad rows. */
  readonly causes?: readonly BigQueryError[];
}

/** A refusal that a user is meant to read. Any other thrown value is our own bug. */
export class BigQueryError extends Error {
  constructor(
    readonly reason: Reason,
    message: string,
    readonly details: ErrorDetails = {},
  ) {
    // A refusal needs no stack, and capturing one is most of what a `SAFE.` call pays for a row it turns to NULL.
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    super(message);
    Error.stackTraceLimit = stackTraceLimit;
  }

  get status(): number {
    return HTTP_STATUS[this.reason];
  }

  /** The same error with its span spelled out as `at [line:column]`. */
  locatedIn(text: string): BigQueryError {
    const { span, ...rest } = this.details;
    if (!span) return this;
    const { line, column } = positionOf(text, span.start);
    return new BigQueryError(this.reason, `${this.message} at [${line}:${column}]`, rest);
  }
}

const TAB_WIDTH = 8;

/** A script asks for the position of each of its statements in turn. */
let indexed = { text: "", lineStarts: [0] };

/** Line and column from 1. As in BigQuery, columns count characters and a tab runs to the next stop. */
export function positionOf(text: string, offset: number): { line: number; column: number } {
  if (indexed.text !== text) {
    const breaks = Array.from(text.matchAll(/\r\n|\r|\n/g), (found) => found.index + found[0].length);
    indexed = { text, lineStarts: [0, ...breaks] };
  }
  const line = firstNotBefore(indexed.lineStarts, (start) => start <= offset);
  let width = 0;
  for (const character of text.slice(indexed.lineStarts[line - 1], offset))
    width += character === "\t" ? TAB_WIDTH - (width % TAB_WIDTH) : 1;
  return { line, column: width + 1 };
}

export const invalid = (message: string): BigQueryError => new BigQueryError("invalid", message);

/** For faults in a query, whether found by the analyzer (with a span) or while it runs (without). */
export const invalidQuery = (message: string, span?: Span): BigQueryError =>
  new BigQueryError("invalidQuery", message, { span, location: "query" });

export const notFound = (what: string): BigQueryError => new BigQueryError("notFound", `Not found: ${what}`);

export const alreadyExists = (what: string): BigQueryError => new BigQueryError("duplicate", `Already Exists: ${what}`);

export const resourcesExceeded = (why: string): BigQueryError =>
  new BigQueryError("resourcesExceeded", `Resources exceeded during query execution: ${why}`);

export const missingSegmentFile = (which: string): BigQueryError =>
  invalid(`The segment file ${which} is missing. Check that the segments folder is mounted, or restore the file.`);

export const diskFull = (): BigQueryError => resourcesExceeded("The server's disk is full.");

export const isDiskFull = (error: unknown): boolean =>
  ["ENOSPC", "EDQUOT", "EFBIG"].includes((error as NodeJS.ErrnoException | undefined)?.code ?? "");

export const outOfMemory = (): BigQueryError =>
  resourcesExceeded("The query could not be executed in the allotted memory.");

export const shuttingDown = (): BigQueryError => new BigQueryError("stopped", "The server is shutting down.");

export const tooComplex = (): BigQueryError =>
  resourcesExceeded("Not enough resources for query planning - too many subqueries or query is too complex.");

export const notImplemented = (feature: string, span?: Span): BigQueryError =>
  new BigQueryError("notImplemented", `${feature} is not implemented in Shikiri`, { span });

/** Wraps our own bugs, so that their text, which may name internals, stays in the log. */
export function asBigQueryError(error: unknown): BigQueryError {
  if (error instanceof BigQueryError) return error;
  // A long chain of WITH entries or joins makes a plan deeper than the stack, though its text is flat.
  if (error instanceof RangeError && error.message.includes("call stack")) return tooComplex();
  if (error instanceof RangeError && /^Invalid (string|array) length/.test(error.message))
    return resourcesExceeded("A value is too large.");
  if (isDiskFull(error)) return diskFull();
  console.error(error);
  return new BigQueryError("internalError", "An internal error occurred and the request could not be completed.");
}

/** For lookups that the surrounding code guarantees. A miss is our own bug. */
export function defined<T>(value: T | undefined, what = "value"): T {
  if (value === undefined) throw new Error(`Missing ${what}`);
  return value;
}

/** A failed job's error, and under it the others that it lists, such as a load's bad rows. */
export const failureText = (errorResult: { message: string }, errors: readonly { message: string }[] = []): string =>
  [...new Set([errorResult, ...errors].map(({ message }) => message))].join("\n  ");
