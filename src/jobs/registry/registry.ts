import { randomUUID } from "node:crypto";
import * as v from "valibot";
import { alreadyExists, asBigQueryError, BigQueryError, invalid, notFound } from "../../core/errors.ts";
import { checkLabels } from "../../storage/rules/names.ts";
import { flag, integer, type JsonObject, labels, object, read } from "../resources/shapes.ts";
import type { Warehouse } from "../warehouse.ts";
import { JobHistory } from "./history.ts";
import { failureOf, type Job, type JobOutcome, type JobRef, type JobTypeName, jobKey, jobName } from "./job.ts";
import { JOB_TYPES, type JobContext, type Loading } from "./job-types.ts";

export interface JobRequest {
  readonly projectId: string;
  /** One is made up if it is absent. */
  readonly jobId?: string;
  readonly location?: string;
  /** REST's `configuration`. */
  readonly configuration: JsonObject;
  readonly uploadPath?: string;
  readonly loading?: Loading;
}

/** A job as it is now, and as it will end. `done` never rejects: a failure is in the job. */
export interface Submitted {
  readonly job: Job;
  readonly done: Promise<Job>;
}

interface Running {
  job: Job;
  readonly done: Promise<Job>;
  readonly controller: AbortController;
}

const part = v.optional(object);
const configurationShape = v.object({
  ...{ query: part, load: part, copy: part, extract: part },
  dryRun: flag,
  jobTimeoutMs: integer,
  labels,
});

const datasetShape = v.object({ projectId: v.string(), datasetId: v.string() });

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Starts jobs, and knows those that are running and those that ran. Dry runs leave no record. */
export class JobRegistry {
  private readonly running = new Map<string, Running>();
  private readonly history: JobHistory;
  private readonly listeners: ((job: Job) => void)[] = [];
  private sequence = 0;

  constructor(private readonly warehouse: Warehouse) {
    this.history = new JobHistory(warehouse.options.dataDir);
    warehouse.onRestore(() => this.history.clear());
  }

  get runningCount(): number {
    return this.running.size;
  }

  /** The listener hears of each job as it ends. */
  onDone(listener: (job: Job) => void): void {
    this.listeners.push(listener);
  }

  /** Throws if the request is refused. Once it is accepted, any error is part of the job. */
  submit(request: JobRequest): Submitted {
    const { configuration, uploadPath, loading } = request;
    const options = read(configurationShape, configuration);
    const { dryRun, jobTimeoutMs = 0 } = options;
    checkLabels(options.labels);
    if (jobTimeoutMs < 0) throw invalid("Invalid value for jobTimeoutMs: it cannot be negative");
    const type = typeOfJob(options);
    if (uploadPath && type !== "load") throw invalid("Only a load job can take an uploaded file.");

    const ref = this.newRef(request);
    const controller = new AbortController();
    const env = this.warehouse.environment(ref.projectId, { dryRun, signal: controller.signal });
    let children = 0;
    const context: JobContext = {
      ...{ env, ref, uploadPath, loading },
      report(statistics) {
        running.job = { ...running.job, statistics: { ...running.job.statistics, ...statistics } };
      },
      addChild: (jobId, child) => {
        if (dryRun) return;
        const statistics = { ...child.statistics, sessionInfo: running.job.statistics?.sessionInfo };
        const place = { ref: { ...ref, jobId }, sequence: this.nextSequence(), parentJobId: ref.jobId };
        this.keep({ ...child, ...place, statistics, endedAt: this.warehouse.clock.now() });
        context.report({ numChildJobs: String(++children) });
      },
    };
    const run = JOB_TYPES[type](options[type] ?? {}, context);

    const timer = jobTimeoutMs ? abortAfter(controller, jobTimeoutMs) : undefined;
    const end = (outcome: JobOutcome & Pick<Job, "errorResult">): Job => {
      clearTimeout(timer);
      const statistics = { ...running.job.statistics, ...outcome.statistics };
      const location = request.location || this.locationOfData(options[type], statistics) || ref.location;
      const job = {
        ...running.job,
        ...outcome,
        ref: { ...ref, location },
        statistics,
        endedAt: this.warehouse.clock.now(),
      };
      this.running.delete(key);
      if (!dryRun) this.keep(job);
      return job;
    };
    const fail = (error: unknown): Job => end(failureOf(asBigQueryError(controller.signal.reason ?? error)));
    const key = dryRun ? randomUUID() : jobKey(ref);
    const running: Running = {
      job: { ref, type, configuration, sequence: this.nextSequence(), createdAt: this.warehouse.clock.now() },
      done: this.warehouse.storage.pinned(() => Promise.resolve().then(run)).then(end, fail),
      controller,
    };
    this.running.set(key, running);
    return running;
  }

  find(projectId: string, jobId: string): Submitted {
    const key = jobKey({ projectId, jobId });
    const running = this.running.get(key);
    if (running) return running;
    const job = this.history.get(key);
    if (!job) throw notFound(`Job ${projectId}:${jobId}`);
    return { job, done: Promise.resolve(job) };
  }

  findQuery(projectId: string, jobId: string): Submitted {
    const submitted = this.find(projectId, jobId);
    if (submitted.job.type !== "query") throw invalid(`Job ${jobName(submitted.job.ref)} is not a query job.`);
    return submitted;
  }

  /** Newest first, with scripts' statements, and with jobs that are still running. */
  list(projectId: string): Job[] {
    const running = Array.from(this.running.values(), ({ job }) => job).filter((job) => !job.configuration.dryRun);
    return [...this.history.all(), ...running]
      .filter(({ ref }) => ref.projectId === projectId)
      .sort((a, b) => b.sequence - a.sequence);
  }

  /** Asks the job to stop. One that has ended, or that commits first, stays as it is. */
  cancel(projectId: string, jobId: string): Submitted {
    const submitted = this.find(projectId, jobId);
    this.running.get(jobKey({ projectId, jobId }))?.controller.abort(stopped("User requested cancellation"));
    return submitted;
  }

  /** Forgets a job that has ended, and its children. */
  delete(projectId: string, jobId: string): void {
    const { job } = this.find(projectId, jobId);
    if (job.endedAt === undefined) throw invalid(`Cannot delete job ${jobName(job.ref)}, which is still running.`);
    const children = this.list(projectId).filter(({ parentJobId }) => parentJobId === jobId);
    for (const { ref } of [job, ...children]) this.history.delete(jobKey(ref));
  }

  /** Resolves when the jobs that are running now have ended. */
  async idle(): Promise<void> {
    await Promise.all(Array.from(this.running.values(), ({ done }) => done));
  }

  stopAll(why: string): void {
    for (const { controller } of this.running.values()) controller.abort(stopped(why));
  }

  /** Stops the jobs that are running, and saves the history. */
  async close(): Promise<void> {
    this.stopAll("The server is shutting down");
    await this.idle();
    this.history.write();
  }

  /** A job that names no location runs where its tables are, which is known once it has been analyzed. */
  private locationOfData(configuration: JsonObject = {}, statistics: JsonObject): string | undefined {
    const { referencedTables = [], ddlTargetTable } = (statistics.query ?? {}) as {
      referencedTables?: unknown[];
      ddlTargetTable?: unknown;
    };
    const { destinationTable, sourceTable } = configuration;
    const named = [referencedTables[0], ddlTargetTable, destinationTable, sourceTable].find(Boolean);
    const table = v.safeParse(datasetShape, named);
    return table.success ? this.warehouse.catalog.dataset(table.output)?.location : undefined;
  }

  private newRef({ projectId, jobId, location }: JobRequest): JobRef {
    const ref = { projectId, jobId: jobId || `job_${randomUUID()}`, location: location || "US" };
    if (!jobId) return ref;
    if (!/^[\w-]{1,1024}$/.test(jobId)) {
      throw invalid(
        `Invalid job ID "${jobId}". Job IDs must be alphanumeric (plus underscores and dashes) and must be at most ` +
          "1024 characters long.",
      );
    }
    if (this.running.has(jobKey(ref)) || this.history.get(jobKey(ref))) throw alreadyExists(`Job ${jobName(ref)}`);
    return ref;
  }

  /** Real time keeps the order across restarts. */
  private nextSequence(): number {
    this.sequence = Math.max(this.sequence + 1, Date.now() * 1000);
    return this.sequence;
  }

  private keep(job: Job): void {
    this.history.add(job);
    for (const listener of this.listeners) listener(job);
  }
}

function typeOfJob(configuration: Partial<Record<JobTypeName, JsonObject>>): JobTypeName {
  const given = (Object.keys(JOB_TYPES) as JobTypeName[]).filter((name) => configuration[name]);
  if (given[0] && given.length === 1) return given[0];
  throw invalid(
    "Job configuration must contain exactly one job-specific configuration object (e.g., query, load, extract, " +
      `spreadsheetExtract), but there were ${given.length}: ${given.join(", ")}`,
  );
}

const stopped = (why: string): BigQueryError => new BigQueryError("stopped", `Job execution was cancelled: ${why}`);

const abortAfter = (controller: AbortController, milliseconds: number): NodeJS.Timeout =>
  setTimeout(
    () => controller.abort(stopped(`Job timed out after ${Math.ceil(milliseconds / 1000)} sec`)),
    Math.min(milliseconds, LONGEST_TIMER_MS),
  );
