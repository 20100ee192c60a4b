import { BigQueryError } from "../../core/errors.ts";
import { type RowSet, rowSetOf } from "../../core/result-set.ts";
import { rowsAtHand } from "../../plan/at-hand.ts";
import type { Column } from "../../plan/expression.ts";
import type { Query } from "../../plan/relation.ts";
import type { Bill } from "../../planner/bill.ts";
import { Evaluator, type RunQuery } from "../../planner/evaluate.ts";
import { checkRequiredFilters, type Planned, planQuery } from "../../planner/plan.ts";
import { atOneInstant, runOf } from "../analysis.ts";
import type { Environment } from "../environment.ts";

export function evaluatorOf(env: Environment): Evaluator {
  const run = runOf(env);
  const runQuery: RunQuery = async (constants) => (await env.warehouse.engine.query(constants, run)).rows();
  return new Evaluator(runQuery, run, env.constantPool);
}

/** Prunes and prices a query, and refuses nothing. */
export async function plan(env: Environment, analyzed: Query, alsoCharged?: readonly Column[]): Promise<Planned> {
  const { blockRows } = env.warehouse.storage.stager;
  const planned = await planQuery(analyzed, {
    evaluator: evaluatorOf(env),
    dryRun: env.dryRun,
    blockRows,
    alsoCharged,
  });
  env.onPlan?.({ env, analyzed, alsoCharged, planned });
  return planned;
}

export function checkBudget({ maximumBytesBilled: limit, dryRun }: Environment, { bytesBilledEstimate }: Bill): void {
  if (dryRun || limit === undefined || bytesBilledEstimate <= limit) return;
  const message = `Query exceeded limit for bytes billed: ${limit}. ${bytesBilledEstimate} or higher required.`;
  throw new BigQueryError("bytesBilledLimitExceeded", message);
}

/** Plans a query, and refuses it where BigQuery would before reading anything. */
export async function prepare(env: Environment, query: Query): Promise<Planned> {
  const planned = await plan(env, query);
  checkRequiredFilters(planned.scans);
  checkBudget(env, planned.bill);
  return planned;
}

export async function fetchRows(given: Environment, analyzed: Query): Promise<{ data: RowSet; bill: Bill }> {
  const env = atOneInstant(given);
  const { query, bill } = await prepare(env, analyzed);
  const rows = rowsAtHand(query);
  return {
    bill,
    data: rows ? rowSetOf(rows, query.columns.length) : await env.warehouse.engine.query(query, runOf(env)),
  };
}
