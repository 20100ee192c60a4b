import { BigQueryError, type Reason } from "../../core/errors.ts";
import type { TableRef } from "../../core/references.ts";
import type { JsonObject } from "../resources/shapes.ts";

export interface JobRef {
  readonly projectId: string;
  readonly jobId: string;
  readonly location: string;
}

export type JobTypeName = "query" | "load" | "copy" | "extract";

/** An error as REST lists it. */
export interface ErrorEntry {
  readonly reason: Reason;
  readonly location?: string;
  readonly message: string;
}

/** What running a job adds to its record. */
export interface JobOutcome {
  /** Entries of REST's `statistics`, such as `load`. */
  readonly statistics?: JsonObject;
  /** Shown over the job type's own configuration: defaults that were applied, a query's result table. */
  readonly resolved?: JsonObject;
  /** Faults that did not fail the job, such as bad rows that a load was allowed to skip. */
  readonly errors?: readonly ErrorEntry[];
  /** The table from which a query's rows are read. */
  readonly resultTable?: TableRef;
}

/** A job at one moment, as plain JSON data. Instants are epoch milliseconds. */
export interface Job extends JobOutcome {
  readonly ref: JobRef;
  readonly type: JobTypeName;
  /** REST's `configuration`, as the client gave it. */
  readonly configuration: JsonObject;
  /** Greater for a later job, even while the clock is frozen or set back. */
  readonly sequence: number;
  readonly createdAt: number;
  /** Absent while it runs. */
  readonly endedAt?: number;
  /** Why it failed. `errors` then starts with the same entry. */
  readonly errorResult?: ErrorEntry;
  readonly parentJobId?: string;
}

export const jobName = ({ projectId, location, jobId }: JobRef): string => `${projectId}:${location}.${jobId}`;

export const jobKey = ({ projectId, jobId }: Omit<JobRef, "location">): string => `${projectId}/${jobId}`;

export const errorEntry = ({ reason, details, message }: BigQueryError): ErrorEntry => ({
  reason,
  location: details.location,
  message,
});

export const errorEntries = (error: BigQueryError): ErrorEntry[] =>
  [error, ...(error.details.causes ?? [])].map(errorEntry);

export const failureOf = (error: BigQueryError): Pick<Job, "errorResult" | "errors"> => ({
  errorResult: errorEntry(error),
  errors: errorEntries(error),
});

const errorOf = ({ reason, message, location }: ErrorEntry, causes?: BigQueryError[]): BigQueryError =>
  new BigQueryError(reason, message, { location, causes });

/** For the methods that report a job's failure as their own. */
export function throwIfFailed({ errorResult, errors = [] }: Job): void {
  if (!errorResult) return;
  const causes = errors.slice(1).map((entry) => errorOf(entry));
  throw errorOf(errorResult, causes);
}
