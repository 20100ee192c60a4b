import { createHash } from "node:crypto";
import { sum } from "../../core/collections.ts";
import { LIMITS } from "../../core/limits.ts";
import { type TableRef, tableName } from "../../core/references.ts";
import { logicalBytes, segmentsOf } from "../../core/segment.ts";
import type { Table } from "../../core/table.ts";
import { counted, formatBytes, formatCount } from "../../core/text/quantities.ts";
import { atOneInstant } from "../../jobs/analysis.ts";
import type { Environment } from "../../jobs/environment.ts";
import { identifiers, partitionExpression } from "../../jobs/system-views/ddl-text.ts";
import type { Scan } from "../../plan/relation.ts";
import { costOf, DEFAULT_PRICE_PER_TIB, formatDollars } from "../money.ts";
import type { Advice, Bytes, Recommendation } from "../reports.ts";
import { mergeDdl, mergedName, rebuildDdl } from "./ddl.ts";
import { bestLayout, LEAST_SAVING, type Subject } from "./search.ts";
import { asOneTable, type Family, familiesOf } from "./shards.ts";
import { costOfAll, replay, type Statement, workloadOf } from "./workload.ts";

export interface AdviceOptions {
  readonly pricePerTib?: number;
  /** Smaller tables get no recommendation. */
  readonly minTableBytes?: number;
}

type Warning = Advice["warnings"][number];

/** A change that was found to pay. */
interface Change {
  readonly kind: Recommendation["kind"];
  readonly ref: TableRef;
  readonly action: string;
  readonly subject: Pick<Subject, "tables" | "statements">;
  readonly layout?: Table;
  readonly cost: Bytes;
  readonly ddl: string;
}

const NEAR_PARTITION_LIMIT = 0.8 * LIMITS.partitionsPerTable;

export const advise = (env: Environment, options: AdviceOptions = {}): Promise<Advice> =>
  env.warehouse.storage.pinned(() => findAdvice(atOneInstant(env), options));

async function findAdvice(env: Environment, options: AdviceOptions): Promise<Advice> {
  const { pricePerTib = DEFAULT_PRICE_PER_TIB, minTableBytes = 0 } = options;
  const { statements, ...counts } = await workloadOf(env);
  const readers = Map.groupBy(
    statements.flatMap((statement) => tablesOf(statement).map((table) => ({ table, statement }))),
    ({ table }) => table.uid,
  );
  const statementsOf = (tables: readonly Table[]): Statement[] => [
    ...new Set(tables.flatMap(({ uid }) => readers.get(uid) ?? []).map(({ statement }) => statement)),
  ];
  const tables = [...readers.values()].flatMap(([first]) => (first && env.catalog.table(first.table.ref)) || []);
  const families = familiesOf(tables, env.catalog);
  const shards = new Set(families.flatMap((family) => family.shards.map(({ uid }) => uid)));

  const changes: Change[] = [];
  const warnings = limitWarnings(env);
  for (const family of families.filter((family) => sizeOf(family.shards) >= minTableBytes)) {
    const change = await mergeShards(env, family, statementsOf(family.shards));
    if (change) changes.push(change);
    else warnings.push(shardWarning(env, family));
  }
  for (const table of tables.filter((table) => !shards.has(table.uid) && sizeOf([table]) >= minTableBytes)) {
    const change = await layOut(env, table, statementsOf([table]));
    if (change) changes.push(change);
  }
  const recommendations = changes
    .map((change) => recommendationOf(env, change, pricePerTib))
    .sort(({ savedMonthly: a }, { savedMonthly: b }) => b.billed - a.billed || b.processed - a.processed);
  return { pricePerTib, ...counts, recommendations, warnings };
}

const scansIn = (statements: readonly Statement[]): Scan[] =>
  statements.flatMap(({ planned }) => planned.scans.map(({ scan }) => scan));

const tablesOf = (statement: Statement): Table[] =>
  scansIn([statement]).flatMap(({ parts }) => parts.map(({ table }) => table));

const sizeOf = (tables: readonly Table[]): number =>
  sum(tables, ({ partitions, columns }) => logicalBytes(segmentsOf(partitions), columns));

const layoutWords = (old: Table, layout: Table): string[] =>
  [
    layout.partitioning && !old.partitioning ? `PARTITION BY ${partitionExpression(layout)}` : "",
    layout.clustering ? `CLUSTER BY ${identifiers(layout.clustering)}` : "",
  ].filter(Boolean);

const shortName = ({ datasetId, tableId }: TableRef): string => `${datasetId}.${tableId}`;

async function layOut(env: Environment, table: Table, readers: readonly Statement[]): Promise<Change | undefined> {
  const reads = ({ parts }: Scan): boolean => parts.some((part) => part.table.uid === table.uid);
  // The tables of a wildcard must all have one layout.
  const inWildcard = scansIn(readers).some((scan) => scan.wildcard && reads(scan));
  if (table.kind !== "TABLE" || table.clustering?.length || inWildcard) return undefined;
  const subject: Subject = {
    model: table,
    tables: [table],
    statements: readers.filter(({ legacy }) => !legacy),
    // A query of an earlier version would not read the new table.
    owns: (scan) => reads(scan) && scan.parts[0]?.table.version === table.version,
  };
  // Legacy SQL could no longer read the table if a column partitioned it.
  const proposal = await bestLayout(env, subject, subject.statements.length === readers.length);
  if (!proposal) return undefined;
  const { table: layout, cost } = proposal;
  return {
    kind: layout.partitioning && !table.partitioning ? "PARTITION" : "CLUSTER",
    ref: table.ref,
    action: `Rebuild ${shortName(table.ref)} with ${layoutWords(table, layout).join(" ")}`,
    ...{ subject, layout, cost, ddl: rebuildDdl(env.catalog, table, layout) },
  };
}

async function mergeShards(
  env: Environment,
  family: Family,
  statements: readonly Statement[],
): Promise<Change | undefined> {
  const { shards: tables, wildcard: ref } = family;
  const model = tables.at(-1) as Table;
  const uids = new Set(tables.map(({ uid }) => uid));
  const owns = ({ parts }: Scan): boolean => parts.some(({ table }) => uids.has(table.uid));
  const readsAll = ({ wildcard, parts, columns }: Scan): boolean =>
    wildcard === "standard" &&
    parts.length === tables.length &&
    parts.every(({ table }) => uids.has(table.uid)) &&
    columns.every(({ source }) => source !== "suffix");
  const subject = { model, tables, statements, owns };
  const merge = `Merge the ${counted(tables.length, "shard")} of ${shortName(ref)} into ${shortName(mergedName(env.catalog, family))}`;
  const change = { kind: "MERGE_SHARDS", ref, subject } as const;

  // Where no query picks shards by date, the merged table is free to take any layout.
  const free = !model.clustering && scansIn(statements).filter(owns).every(readsAll);
  const proposal = free ? await bestLayout(env, subject, true) : undefined;
  if (proposal) {
    const { table: layout, cost } = proposal;
    const action = `${merge} with ${layoutWords(model, layout).join(" ")}, and query that`;
    return { ...change, action, layout, cost, ddl: mergeDdl(env.catalog, family, layout) };
  }
  const cost = await replay(statements, asOneTable(family));
  if (cost.billed > costOfAll(statements).billed * (1 - LEAST_SAVING)) return undefined;
  return { ...change, action: `${merge}, and filter that by _PARTITIONTIME`, cost, ddl: mergeDdl(env.catalog, family) };
}

function recommendationOf(env: Environment, change: Change, pricePerTib: number): Recommendation {
  const { kind, ref, action, subject, layout, cost, ddl } = change;
  const monthly = costOfAll(subject.statements);
  const savedMonthly = { processed: monthly.processed - cost.processed, billed: monthly.billed - cost.billed };
  const costSavedMonthly = costOf(savedMonthly.billed, pricePerTib);
  const [measure, verb] =
    savedMonthly.processed > 0 ? (["processed", "read"] as const) : (["billed", "billed"] as const);
  const saving = `${formatBytes(savedMonthly[measure])} of the ${formatBytes(monthly[measure])} ${verb} a month`;
  const partitioning = kind !== "CLUSTER" && layout?.partitioning?.kind === "time" ? layout.partitioning : undefined;
  return {
    id: createHash("sha256")
      .update(`${tableName(ref)} ${action}`)
      .digest("hex")
      .slice(0, 32),
    kind,
    table: ref,
    location: env.catalog.requireDataset(ref).location,
    description: `${action}: it saves ${saving}, and ${formatDollars(costSavedMonthly)} of the bill.`,
    ...(layout
      ? { partitionColumn: partitioning?.field, partitionUnit: partitioning?.unit, clusterColumns: layout.clustering }
      : { partitionColumn: "_PARTITIONTIME", partitionUnit: "DAY" }),
    existingPartitionColumn: subject.tables[0]?.partitioning?.field,
    tableBytes: sizeOf(subject.tables),
    jobs: sum(subject.statements, ({ runs }) => runs),
    ...{ monthly, savedMonthly, costSavedMonthly, ddl },
  };
}

const shardWarning = ({ catalog }: Environment, family: Family): Warning => ({
  table: family.wildcard,
  message:
    `${shortName(family.wildcard)} has ${counted(family.shards.length, "shard")}. Merging them would save little on ` +
    `these queries, but one query can read at most ${formatCount(LIMITS.tablesPerQuery)} tables.`,
  ddl: mergeDdl(catalog, family),
});

function limitWarnings({ catalog, projectId }: Environment): Warning[] {
  const tables = catalog.datasets(projectId).flatMap(({ ref }) => catalog.tables(ref));
  return tables.flatMap(({ ref, partitioning, partitions }) => {
    if (partitioning?.kind !== "time" || partitioning.expirationMs || partitions.length < NEAR_PARTITION_LIMIT)
      return [];
    const left = counted(Math.max(LIMITS.partitionsPerTable - partitions.length, 0), partitioning.unit.toLowerCase());
    const message =
      `${shortName(ref)} has ${formatCount(partitions.length)} of at most ${formatCount(LIMITS.partitionsPerTable)} ` +
      `partitions, and none expires. Writes fail after ${left} more: set partition_expiration_days, or use a coarser unit.`;
    return [{ table: ref, message }];
  });
}
