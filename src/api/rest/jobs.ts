import * as v from "valibot";
import { SECOND } from "../../core/clock.ts";
import { invalid } from "../../core/errors.ts";
import { type Job, throwIfFailed } from "../../jobs/registry/job.ts";
import type { Submitted } from "../../jobs/registry/registry.ts";
import { type JsonObject, object, read, text } from "../../jobs/resources/shapes.ts";
import { readResource } from "../http/body.ts";
import type { Call, Route } from "../http/route.ts";
import { waitAtMost } from "../wait.ts";
import { jobResource, stateOf } from "./job-resource.ts";
import { PAGING, pageOf } from "./paging.ts";
import { PROJECT } from "./resource.ts";

/** Clients sleep between polls, so an answer waits for the job. Not for long, as the client may want to cancel it. */
const QUERY_WAIT_MS = SECOND;
const OTHER_WAIT_MS = 10 * SECOND;

const jobShape = v.object({
  jobReference: v.optional(v.object({ jobId: text, location: text })),
  configuration: object,
});

export function submitJob({ warehouse, path }: Call, resource: JsonObject, uploadPath?: string): Submitted {
  const { jobReference, configuration } = read(jobShape, resource);
  return warehouse.jobs.submit({ projectId: path.projectId, ...jobReference, configuration, uploadPath });
}

/** The job when it has ended or the time is up. A dry run cannot be asked about later, so it is always waited for. */
export async function settle(submitted: Submitted, milliseconds: number): Promise<Job> {
  const { job, done } = submitted;
  if (job.endedAt !== undefined || job.configuration.dryRun) return done;
  return (await waitAtMost(milliseconds, done)) ?? submitted.job;
}

export async function insertReply(call: Call, submitted: Submitted): Promise<object> {
  const job = await settle(submitted, submitted.job.type === "query" ? QUERY_WAIT_MS : OTHER_WAIT_MS);
  if (job.configuration.dryRun) throwIfFailed(job);
  return jobResource(job, call.origin);
}

const insert = async (call: Call): Promise<object> =>
  insertReply(call, submitJob(call, await readResource(call.request)));

const get = ({ warehouse, path, origin }: Call): object =>
  jobResource(warehouse.jobs.find(path.projectId, path.jobId).job, origin);

async function cancel({ warehouse, path, origin }: Call): Promise<object> {
  const job = await settle(warehouse.jobs.cancel(path.projectId, path.jobId), QUERY_WAIT_MS);
  return { kind: "bigquery#jobCancelResponse", job: jobResource(job, origin) };
}

function remove({ warehouse, path }: Call): object {
  warehouse.jobs.delete(path.projectId, path.jobId);
  return {};
}

function list({ warehouse, path, query, origin }: Call): object {
  const states = query.getAll("stateFilter").map((state) => state.toUpperCase());
  const unknown = states.find((state) => !["DONE", "PENDING", "RUNNING"].includes(state));
  if (unknown) throw invalid(`Invalid value for stateFilter: ${unknown}`);
  const parentJobId = query.text("parentJobId");
  const earliest = query.count("minCreationTime") ?? Number.NEGATIVE_INFINITY;
  const latest = query.count("maxCreationTime") ?? Number.POSITIVE_INFINITY;
  const matching = warehouse.jobs
    .list(path.projectId)
    .filter((job) => job.parentJobId === parentJobId && job.createdAt >= earliest && job.createdAt <= latest)
    .filter((job) => states.length === 0 || states.includes(stateOf(job)));
  const { page, nextPageToken } = pageOf(matching, newestFirst, query);
  const minimal = query.text("projection")?.toLowerCase() === "minimal";
  const jobs = page?.map((job) => {
    const resource = jobResource(job, origin);
    const configuration = minimal ? undefined : resource.configuration;
    return { ...resource, state: stateOf(job), errorResult: job.errorResult, configuration };
  });
  return { kind: "bigquery#jobList", jobs, nextPageToken };
}

const newestFirst = ({ sequence }: Job): string => String(Number.MAX_SAFE_INTEGER - sequence);

const JOB = `${PROJECT}/jobs/{jobId}`;
const LIST_PARAMETERS = ["allUsers:boolean", "minCreationTime", "maxCreationTime", "parentJobId", "projection"];

export const JOB_ROUTES: readonly Route[] = [
  { id: "jobs.insert", method: "POST", path: `${PROJECT}/jobs`, handle: insert },
  { id: "jobs.get", method: "GET", path: JOB, parameters: ["location"], handle: get },
  { id: "jobs.cancel", method: "POST", path: `${JOB}/cancel`, parameters: ["location"], handle: cancel },
  { id: "jobs.delete", method: "DELETE", path: `${JOB}/delete`, parameters: ["location"], handle: remove },
  {
    id: "jobs.list",
    method: "GET",
    path: `${PROJECT}/jobs`,
    parameters: [...PAGING, ...LIST_PARAMETERS, "stateFilter:repeated"],
    handle: list,
  },
];
