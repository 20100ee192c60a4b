/** Sorting a write by partition doubles its cost, and rows that come in order of time do not need it. */
import { INT64 } from "../core/types.ts";
import type { Engine, Run } from "../engine/duckdb/engine.ts";
import { type Arrangement, firstSlotsSql } from "../engine/duckdb/store-sql.ts";
import { mostRows, streams } from "../plan/at-hand.ts";
import type { Query, Relation } from "../plan/relation.ts";
import { hasSubquery } from "../plan/walk.ts";

/** Fewer rows are sorted in less time than it takes to look. */
const LEAST_ROWS = 100_000;
const SAMPLE_ROWS = 8192;
const MOST_RETURNS = 16;

/** A filter keeps the order of rows, but the first that pass it may be long in coming. */
function unfiltered(node: Relation): Relation {
  if (node.kind === "compute") return { ...node, input: unfiltered(node.input) };
  return node.kind === "filter" && !hasSubquery(node.condition) ? unfiltered(node.input) : node;
}

export function isBulk(source: Query): boolean {
  const relation = unfiltered(source.relation);
  const rows = streams(relation) ? mostRows(relation, true) : 0;
  return rows >= LEAST_ROWS && Number.isFinite(rows);
}

/**
 * Whether the first rows seldom return to a partition that they have left. If the others do, queries of that write skip
 * less of it, but marks still decide what they see and what they cost.
 */
export async function comesGrouped(
  engine: Engine,
  arrangement: Arrangement,
  source: Query,
  run: Run,
): Promise<boolean> {
  if (!arrangement.key || arrangement.blockRows) return false;
  const rows = { ...source, relation: unfiltered(source.relation) };
  const sample = await engine
    .execute((renderer) => firstSlotsSql(arrangement, rows, SAMPLE_ROWS, renderer), [INT64], run)
    // The filter may be there to keep away the rows that fail. If not, the write will fail in the same way.
    .catch(() => undefined);
  if (!sample) return false;
  const [slots = []] = sample.columns();
  sample.release?.();
  const runs = slots.filter((slot, at) => slot !== slots[at - 1]);
  return runs.length - new Set(runs).size <= MOST_RETURNS;
}
