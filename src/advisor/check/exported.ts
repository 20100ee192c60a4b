/** Production's shape without its data: a warehouse whose tables have sizes but no rows. */
import * as v from "valibot";
import { BigQueryError, invalid, notImplemented } from "../../core/errors.ts";
import { decoratorPartition, isSpecialPartition, WHOLE_TABLE } from "../../core/partitioning.ts";
import type { TableRef } from "../../core/references.ts";
import type { Segment } from "../../core/segment.ts";
import type { Table } from "../../core/table.ts";
import type { Environment } from "../../jobs/environment.ts";
import type { JsonObject } from "../../jobs/resources/shapes.ts";
import { runStatement } from "../../jobs/run-statement.ts";
import { Warehouse } from "../../jobs/warehouse.ts";
import type { Change } from "../../storage/catalog/changes.ts";
import { createDataset } from "../../storage/definitions.ts";
import { imaginaryStore } from "../../storage/stage.ts";
import type * as ast from "../../syntax/ast/index.ts";
import { parseScript } from "../../syntax/parse.ts";
import type { DryRun, QueryConfiguration } from "../dry-run.ts";
import { explain } from "../explain/explain.ts";
import type { Estimate, Explanation } from "../reports.ts";
import { estimateAll } from "./estimate.ts";
import { boundsOf, guessBytes } from "./sizes.ts";

const entryShape = v.object({
  project: v.string(),
  dataset: v.string(),
  name: v.string(),
  ddl: v.nullish(v.string()),
  sizes: v.nullish(v.string()),
  exported_at: v.pipe(v.string(), v.transform(Date.parse), v.finite()),
});

type Entry = v.InferOutput<typeof entryShape>;

const refOf = ({ project, dataset, name }: Entry): TableRef => ({
  projectId: project,
  datasetId: dataset,
  tableId: name,
});

const withBounds = ({ estimate, plannings }: DryRun): Estimate => ({
  ...estimate,
  bounds: boundsOf(plannings.map(({ planned }) => planned)),
});

export class ExportedCatalog {
  private constructor(
    private readonly env: Environment,
    /** What could not be rebuilt, and why. A query that needs it fails. */
    readonly problems: readonly string[],
  ) {}

  /** The clock stands at the time of the export, so that `CURRENT_DATE()` finds the partitions that it found then. */
  static async open(text: string, projectId?: string): Promise<ExportedCatalog> {
    const entries = parseEntries(text);
    const [first] = entries;
    const warehouse = await Warehouse.open();
    try {
      warehouse.clock.freeze(first.exported_at);
      const env = warehouse.environment(projectId ?? first.project);
      const problems = await defineAll(env, entries);
      // In a transaction that never ends, background work does not see the segments, and so never reads them.
      const catalog = warehouse.catalog.fork();
      catalog.commit(entries.flatMap((entry) => sizesChange(catalog.table(refOf(entry)), entry)));
      return new ExportedCatalog({ ...env, catalog }, problems);
    } catch (error) {
      await warehouse.close();
      throw error;
    }
  }

  get projectId(): string {
    return this.env.projectId;
  }

  estimate(queries: readonly string[], settings: JsonObject): Promise<Estimate[]> {
    return estimateAll(this.env, queries, settings, withBounds);
  }

  explain(configuration: QueryConfiguration, pricePerTib?: number): Promise<Explanation> {
    return explain(this.env, configuration, { pricePerTib, estimateOf: withBounds });
  }

  close(): Promise<void> {
    return this.env.warehouse.close();
  }
}

/** `bq` saves an array, and the web console one object to a line. */
function parseEntries(text: string): [Entry, ...Entry[]] {
  const trimmed = text.trim();
  let rows: unknown;
  try {
    rows = JSON.parse(trimmed.startsWith("[") ? trimmed : `[${trimmed.split(/\s*\n\s*/).join(",")}]`);
  } catch {
    throw invalid("It is not JSON.");
  }
  const { success, output, issues } = v.safeParse(v.array(entryShape), rows, { abortEarly: true });
  if (!success) {
    const [row, column = "project"] = issues[0].path?.map(({ key }) => key) ?? [];
    throw invalid(`Row ${Number(row) + 1} has no valid ${column}.`);
  }
  if (!output.length) throw invalid("It has no rows.");
  return output as [Entry, ...Entry[]];
}

/** Views and functions may use each other, so those that fail are tried again for as long as others succeed. */
async function defineAll(env: Environment, entries: readonly Entry[]): Promise<string[]> {
  for (const { projectId, datasetId } of entries.map(refOf)) {
    if (!env.catalog.dataset({ projectId, datasetId })) createDataset(env.catalog, { ref: { projectId, datasetId } });
  }
  for (let waiting = entries; ;) {
    const failures = new Map<Entry, string>();
    for (const entry of waiting) {
      await define({ ...env, projectId: entry.project }, entry.ddl ?? "").catch((error: unknown) => {
        if (!(error instanceof BigQueryError)) throw error;
        failures.set(entry, `${entry.dataset}.${entry.name}: ${error.message}`);
      });
    }
    if (failures.size === waiting.length) return [...failures.values()];
    waiting = [...failures.keys()];
  }
}

async function define(env: Environment, ddl: string): Promise<void> {
  if (!ddl) throw invalid("It has no definition in GoogleSQL.");
  const [statement] = parseScript(ddl);
  await runStatement(env, definitionOf(statement), ddl);
}

function definitionOf(statement: ast.Statement | undefined): ast.DdlStatement {
  switch (statement?.kind) {
    case "createView":
    case "createFunction":
    case "createTableFunction":
      return statement;
    // The history from which a snapshot or a clone was taken is not at hand, but its source's shape is.
    case "createSnapshotTable":
    case "createTable": {
      const source = statement.source && { ...statement.source, kind: "like" as const, systemTime: undefined };
      return { constraints: [], ...statement, kind: "createTable", source, query: undefined };
    }
    default:
      throw notImplemented("Pricing such a table from a catalog");
  }
}

function sizesChange(table: Table | undefined, { dataset, name, sizes }: Entry): Change[] {
  if (!table || table.view || !sizes) return [];
  const store = imaginaryStore(table);
  const add = sizes.split(",").flatMap((size, mark): Segment[] => {
    const [, id, rows, bytes] = /^([\w-]*):(\d+):(\d+)$/.exec(size) ?? [];
    if (id === undefined) throw invalid(`${dataset}.${name} has a size that is not partition:rows:bytes.`);
    // Rows in the streaming buffer are free.
    if (id === "__STREAMING_UNPARTITIONED__" || rows === "0") return [];
    const { partitioning } = table;
    const partitionId = !partitioning
      ? WHOLE_TABLE
      : isSpecialPartition(id)
        ? id
        : decoratorPartition(partitioning, id);
    const guess = guessBytes(table, partitionId, Number(rows), Number(bytes));
    return [{ store, first: mark, last: mark, after: -1, partitionId, rows: Number(rows), bytes: guess }];
  });
  return [{ kind: "table", ref: table.ref, add }];
}
