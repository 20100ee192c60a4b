/** `jobs.query` and `jobs.getQueryResults`. */
import * as v from "valibot";
import { SECOND } from "../../core/clock.ts";
import { invalid } from "../../core/errors.ts";
import type { TableRef } from "../../core/references.ts";
import { type Job, throwIfFailed } from "../../jobs/registry/job.ts";
import type { Submitted } from "../../jobs/registry/registry.ts";
import { queryStatisticsOf } from "../../jobs/registry/summary.ts";
import { schemaResource } from "../../jobs/resources/schema.ts";
import { choice, integer, read, text } from "../../jobs/resources/shapes.ts";
import { readResource } from "../http/body.ts";
import type { Call, Route } from "../http/route.ts";
import { referenceOf, slotMsOf, timesOf } from "./job-resource.ts";
import { settle } from "./jobs.ts";
import { PROJECT } from "./resource.ts";
import { formatOptionsShape, type PageRequest, pageRequestOf, ROW_PARAMETERS, timestampFormatOf } from "./rows.ts";

const DEFAULT_WAIT_MS = 10 * SECOND;
const LONGEST_WAIT_MS = 200 * SECOND;

const count = v.pipe(
  integer,
  v.check((value) => value === undefined || value >= 0),
);

/** What is about the request itself. The rest is the job's configuration. */
const requestShape = v.object({
  maxResults: count,
  timeoutMs: count,
  formatOptions: v.optional(formatOptionsShape),
  queryResultsFormat: choice("STRUCT_ENCODING", "ARROW"),
  // Arrow says of each batch whether it is compressed, so a client can read one that is not.
  arrowSerializationOptions: v.optional(v.object({ bufferCompression: choice("LZ4_FRAME", "ZSTD") })),
  location: text,
  requestId: text,
});
const NOT_CONFIGURATION = new Set([...Object.keys(requestShape.entries), "kind", "jobCreationMode"]);

const waitOf = (timeoutMs = DEFAULT_WAIT_MS): number => Math.min(timeoutMs, LONGEST_WAIT_MS);

async function query(call: Call): Promise<object> {
  const resource = await readResource(call.request);
  const { maxResults, timeoutMs, formatOptions, queryResultsFormat, location, requestId } = read(
    requestShape,
    resource,
  );
  const { dryRun, jobTimeoutMs, labels, reservation, ...rest } = resource;
  const options = Object.fromEntries(Object.entries(rest).filter(([name]) => !NOT_CONFIGURATION.has(name)));
  const configuration = { query: options, dryRun, jobTimeoutMs, labels, reservation };
  const { projectId } = call.path;
  const submit = (): Submitted => call.warehouse.jobs.submit({ projectId, location, configuration });
  const submitted = requestId && !dryRun ? call.recentRequests.once(`${projectId}/${requestId}`, submit) : submit();
  if ((submitted.job.configuration.query as typeof options).query !== options.query) {
    throw invalid(`The requestId ${requestId} was recently used for another query.`);
  }

  const job = await settle(submitted, waitOf(timeoutMs));
  const { statementType, totalBytesBilled, dmlStats, schema } = queryStatisticsOf(job);
  const envelope = {
    kind: "bigquery#queryResponse",
    queryId: referenceOf(job).jobId,
    location: job.ref.location,
    sessionInfo: job.statistics?.sessionInfo,
    ...{ statementType, totalBytesBilled, dmlStats, schema, totalSlotMs: slotMsOf(job), ...timesOf(job) },
  };
  const page =
    queryResultsFormat === "ARROW"
      ? asArrow(call, maxResults)
      : asJson(call, { start: 0, maxResults, timestamps: timestampFormatOf(formatOptions) });
  return resultsReply(job, envelope, page);
}

async function getQueryResults(call: Call): Promise<object> {
  const request = pageRequestOf(call.query);
  const submitted = call.warehouse.jobs.findQuery(call.path.projectId, call.path.jobId);
  const job = await settle(submitted, waitOf(call.query.count("timeoutMs")));
  return resultsReply(job, { kind: "bigquery#getQueryResultsResponse" }, asJson(call, request));
}

/** Adds a page of the table's rows to the envelope. */
type Page = (table: TableRef, envelope: object) => Promise<object>;

const asJson =
  ({ pages }: Call, request: PageRequest): Page =>
  (table, envelope) =>
    pages.reply(table, request, ({ fields }) => ({ ...envelope, schema: schemaResource(fields) }));

const asArrow =
  ({ pages }: Call, maxResults: number | undefined): Page =>
  async (table, envelope) => {
    const { arrowPage } = await import("./arrow-page.ts");
    return { ...envelope, schema: undefined, ...arrowPage(await pages.whole(table), maxResults) };
  };

function resultsReply(job: Job, head: object, page: Page): object | Promise<object> {
  throwIfFailed(job);
  const { totalBytesProcessed, cacheHit, numDmlAffectedRows } = queryStatisticsOf(job);
  const envelope = {
    ...head,
    jobReference: referenceOf(job),
    jobComplete: job.endedAt !== undefined,
    ...{ totalBytesProcessed, cacheHit, numDmlAffectedRows },
  };
  return job.resultTable ? page(job.resultTable, envelope) : envelope;
}

export const QUERY_ROUTES: readonly Route[] = [
  { id: "jobs.query", method: "POST", path: `${PROJECT}/queries`, handle: query },
  {
    id: "jobs.getQueryResults",
    method: "GET",
    path: `${PROJECT}/queries/{jobId}`,
    parameters: [...ROW_PARAMETERS, "timeoutMs:integer", "location"],
    handle: getQueryResults,
  },
];
