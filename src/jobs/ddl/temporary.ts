/** Temporary tables and functions live in a hidden dataset, which exists only once something is put in it. */
import { randomBytes } from "node:crypto";
import type { DatasetRef } from "../../core/references.ts";
import type { Catalog } from "../../storage/catalog/catalog.ts";
import { createDataset } from "../../storage/definitions.ts";

/** Every query takes a name, and counting is quicker than drawing one. */
const NAME_PREFIX = `_script${randomBytes(10).toString("hex")}`;
let namesTaken = 0;

export const newTemporaryDataset = (projectId: string): DatasetRef => ({
  projectId,
  datasetId: NAME_PREFIX + String(namesTaken++).padStart(12, "0"),
});

export const isTemporary = ({ datasetId }: DatasetRef): boolean => /^_script[0-9a-f]{32}$/.test(datasetId);

export function requireTemporaryDataset(catalog: Catalog, ref: DatasetRef): void {
  if (!catalog.dataset(ref)) createDataset(catalog, { ref });
}

/** For a server that starts: no script or session has survived. */
export function dropTemporaryDatasets(catalog: Catalog): void {
  for (const { ref } of catalog.projects().flatMap((projectId) => catalog.datasets(projectId))) {
    if (isTemporary(ref)) catalog.commit([{ kind: "dropDataset", ref }], { repeatable: true });
  }
}
