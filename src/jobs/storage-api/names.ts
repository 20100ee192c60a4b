/** Resource names, such as `projects/p/datasets/d/tables/t/streams/s`. */
import { invalid } from "../../core/errors.ts";
import type { TableRef } from "../../core/references.ts";

export const DEFAULT_STREAM = "_default";

export interface StreamName {
  readonly name: string;
  /** May carry a decorator. */
  readonly table: TableRef;
  readonly id: string;
}

const TABLE_FORM = "projects/{project}/datasets/{dataset}/tables/{table}";

export const tablePath = ({ projectId, datasetId, tableId }: TableRef): string =>
  `projects/${projectId}/datasets/${datasetId}/tables/${tableId}`;

function matchTable(path: string): TableRef | undefined {
  const [, projectId, datasetId, tableId] = /^projects\/([^/]+)\/datasets\/([^/]+)\/tables\/([^/]+)$/.exec(path) ?? [];
  return projectId && datasetId && tableId ? { projectId, datasetId, tableId } : undefined;
}

export function parseTablePath(path: string): TableRef {
  const table = matchTable(path);
  if (!table) throw invalid(`Invalid table name '${path}'. Expected ${TABLE_FORM}.`);
  return table;
}

export function parseProjectPath(path: string): string {
  const projectId = /^projects\/([^/]+)$/.exec(path)?.[1];
  if (!projectId) throw invalid(`Invalid parent '${path}'. Expected projects/{project}.`);
  return projectId;
}

/** Java's client leaves `streams/` out of the default stream's name. */
export function parseStreamName(name: string): StreamName {
  const [, path = "", id = DEFAULT_STREAM] = /^((?:[^/]*\/){5}[^/]*)\/(?:streams\/([^/]+)|_default)$/.exec(name) ?? [];
  const table = matchTable(path);
  if (!table) throw invalid(`Invalid stream name '${name}'. Expected ${TABLE_FORM}/streams/{stream}.`);
  return { name, table, id };
}

/** Undefined for a read stream that is not a job's. */
export function parseJobStream(name: string): { projectId: string; jobId: string } | undefined {
  const [, projectId, jobId] =
    /^projects\/([^/]+)\/locations\/[^/]+\/jobs\/([^/]+)\/streams\/_default$/.exec(name) ?? [];
  return projectId && jobId ? { projectId, jobId } : undefined;
}
