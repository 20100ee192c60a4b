/** REST's `Job`. */
import { USER } from "../../jobs/analysis.ts";
import { type Job, type JobRef, jobName } from "../../jobs/registry/job.ts";
import type { JsonObject } from "../../jobs/resources/shapes.ts";
import { etagOf, selfLink } from "./resource.ts";

export const stateOf = (job: Job): "RUNNING" | "DONE" => (job.endedAt === undefined ? "RUNNING" : "DONE");

/** A dry run is no job, so it has no id. */
export const referenceOf = ({ ref, configuration }: Job): Partial<JobRef> =>
  configuration.dryRun ? { projectId: ref.projectId, location: ref.location } : ref;

/** There are no slots here, so a job counts as one for as long as it ran. */
export const slotMsOf = ({ createdAt, endedAt, configuration }: Job): string | undefined =>
  endedAt === undefined || configuration.dryRun ? undefined : String(Math.max(0, endedAt - createdAt));

export const timesOf = ({ createdAt, endedAt, configuration }: Job): JsonObject => ({
  creationTime: String(createdAt),
  startTime: configuration.dryRun ? undefined : String(createdAt),
  endTime: endedAt?.toString(),
});

export function jobResource(job: Job, origin: string): JsonObject {
  const { ref, type, configuration, errorResult, errors, statistics } = job;
  const totalSlotMs = slotMsOf(job);
  return {
    kind: "bigquery#job",
    etag: etagOf(job.endedAt ?? "running"),
    ...(!configuration.dryRun && {
      id: jobName(ref),
      selfLink: selfLink(origin, "projects", ref.projectId, "jobs", ref.jobId),
    }),
    jobReference: referenceOf(job),
    user_email: USER,
    configuration: {
      ...configuration,
      jobType: type.toUpperCase(),
      [type]: { ...(configuration[type] as JsonObject), ...job.resolved },
    },
    status: { state: stateOf(job), errorResult, errors: errors?.length ? errors : undefined },
    statistics: {
      ...timesOf(job),
      ...statistics,
      totalSlotMs,
      parentJobId: job.parentJobId,
      // Clients look into `statistics.query` of any query job, even one that failed.
      [type]: { totalSlotMs, ...(statistics?.[type] as JsonObject | undefined) },
    },
  };
}
