/** The last 30 days of jobs, planned again as if they ran now, since they stand for next month's. */
import { setImmediate } from "node:timers/promises";
import { DAY } from "../../core/clock.ts";
import { sum } from "../../core/collections.ts";
import type { Environment, Planning } from "../../jobs/environment.ts";
import { plan } from "../../jobs/query/prepare.ts";
import { type Job, jobKey } from "../../jobs/registry/job.ts";
import { billOfJob, queryStatisticsOf } from "../../jobs/registry/summary.ts";
import type { JsonObject } from "../../jobs/resources/shapes.ts";
import type { Scan } from "../../plan/relation.ts";
import { type Mapper, mapExpr, mapRelation } from "../../plan/walk.ts";
import { parseScript } from "../../syntax/parse.ts";
import { dryRun, type QueryConfiguration } from "../dry-run.ts";
import type { Bytes } from "../reports.ts";

const WINDOW_MS = 30 * DAY;
/** Planning needs no engine and so never gives way by itself, while other requests must be served. */
const PLANS_BETWEEN_PAUSES = 50;

export interface Statement extends Planning {
  /** The jobs that ran it. */
  readonly runs: number;
  readonly legacy: boolean;
}

export interface Workload {
  readonly statements: readonly Statement[];
  readonly jobsReplayed: number;
  readonly jobsSkipped: number;
}

export async function workloadOf(env: Environment): Promise<Workload> {
  const now = env.warehouse.clock.now();
  const jobs = env.warehouse.jobs.list(env.projectId);
  const byKey = new Map(jobs.map((job) => [jobKey(job.ref), job]));
  // A script is replayed through its statements, which are jobs too. What cost nothing can save nothing.
  const paid = jobs.filter(
    (job) =>
      job.type === "query" &&
      job.createdAt > now - WINDOW_MS &&
      job.createdAt <= now &&
      billOfJob(job).bytesProcessed > 0 &&
      queryStatisticsOf(job).statementType !== "SCRIPT",
  );
  const configurations = paid.map((job) =>
    configurationOf(job, byKey.get(jobKey({ ...job.ref, jobId: job.parentJobId ?? "" }))),
  );
  const statements: Statement[] = [];
  let jobsSkipped = 0;
  for (const [at, same] of [...Map.groupBy(configurations, (each) => JSON.stringify(each)).values()].entries()) {
    if (at % PLANS_BETWEEN_PAUSES === 0) await setImmediate();
    const configuration = same[0] as QueryConfiguration;
    const { estimate, plannings } = await dryRun(env, configuration);
    const legacy = configuration.useLegacySql === true;
    if (estimate.error) jobsSkipped += same.length;
    else statements.push(...plannings.map((planning) => ({ ...planning, runs: same.length, legacy })));
  }
  return { statements, jobsReplayed: paid.length - jobsSkipped, jobsSkipped };
}

/** What bears on the price. A script's statements take it from the script. */
function configurationOf(job: Job, parent: Job | undefined): QueryConfiguration {
  const { query } = job.configuration.query as QueryConfiguration;
  const given = (parent ?? job).configuration.query as JsonObject;
  const properties = given.connectionProperties as { key: string }[] | undefined;
  return {
    query: queryStatisticsOf(job).statementType === "CREATE_TABLE_AS_SELECT" ? selectOf(query) : query,
    useLegacySql: job.resolved?.useLegacySql === true,
    defaultDataset: given.defaultDataset,
    parameterMode: given.parameterMode,
    queryParameters: given.queryParameters,
    connectionProperties: properties?.filter(({ key }) => key !== "session_id"),
  };
}

/** The table exists by now, so only its query can be planned again. Temporary functions before it stay. */
function selectOf(text: string): string {
  const last = parseScript(text).at(-1);
  if (last?.kind !== "createTable" || !last.query) return text;
  return text.slice(0, last.span.start) + text.slice(last.query.span.start, last.query.span.end);
}

export const costOfAll = (statements: readonly Statement[]): Bytes => ({
  processed: sum(statements, ({ planned, runs }) => planned.bill.bytesProcessed * runs),
  billed: sum(statements, ({ planned, runs }) => planned.bill.bytesBilled * runs),
});

/** What the planner would charge if the scans read other tables. */
export async function replay(statements: readonly Statement[], swap: (scan: Scan) => Scan): Promise<Bytes> {
  const swapper: Mapper = {
    expr: (expr) => mapExpr(expr, swapper),
    relation: (node) => (node.kind === "scan" ? swap(node) : mapRelation(node, swapper)),
  };
  const replayed: Statement[] = [];
  for (const [at, statement] of statements.entries()) {
    if (at % PLANS_BETWEEN_PAUSES === 0) await setImmediate();
    const { env, analyzed, alsoCharged } = statement;
    const query = { ...analyzed, relation: swapper.relation(analyzed.relation) };
    replayed.push({ ...statement, planned: await plan({ ...env, onPlan: undefined }, query, alsoCharged) });
  }
  return costOfAll(replayed);
}
