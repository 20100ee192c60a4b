/** Sizes straight from the catalog, so that looking at them makes no job. */
import { isSpecialPartition, partitionExpiresAt, partitionOrdinal } from "../../core/partitioning.ts";
import { countRows, logicalBytes, type Segment, segmentsOf } from "../../core/segment.ts";
import type { Table } from "../../core/table.ts";
import type { Catalog } from "../../storage/catalog/catalog.ts";
import type { CatalogOutline, PartitionEntry, PartitionReport, Size, TableOutline } from "./reports.ts";

const sizeOf = ({ columns }: Table, segments: readonly Segment[]): Size => ({
  rows: countRows(segments),
  bytes: logicalBytes(segments, columns),
});

const PROFILE_LENGTH = 24;

function profileOf({ partitions, columns }: Table): number[] {
  const size = Math.ceil(partitions.length / PROFILE_LENGTH);
  return Array.from({ length: size && Math.ceil(partitions.length / size) }, (_, at) => {
    const group = partitions.slice(at * size, (at + 1) * size);
    return Math.round(logicalBytes(segmentsOf(group), columns) / group.length);
  });
}

function tableOutline(table: Table): TableOutline {
  const { ref, kind, modifiedAt, partitioning, partitions, clustering } = table;
  return {
    id: ref.tableId,
    kind,
    modifiedAt,
    ...sizeOf(table, segmentsOf(partitions)),
    bufferedRows: countRows(table.buffer),
    partitions: partitioning && {
      count: partitions.length,
      by: partitioning.field ?? "_PARTITIONTIME",
      unit: partitioning.kind === "time" ? partitioning.unit : "RANGE",
      profile: profileOf(table),
    },
    clustering,
  };
}

export const catalogOutline = (catalog: Catalog): CatalogOutline => ({
  projects: catalog.projects().map((id) => ({
    id,
    datasets: catalog
      .datasets(id)
      .filter(({ ref }) => !ref.datasetId.startsWith("_"))
      .map(({ ref }) => ({ id: ref.datasetId, tables: catalog.tables(ref).map(tableOutline) })),
  })),
});

export function partitionReport(table: Table, catalog: Catalog): PartitionReport {
  const { partitioning, buffer } = table;
  const now = catalog.clock.now();
  const listed = new Map([...table.expiredPartitions, ...table.partitions].map((each) => [each.id, each]));
  const buffered = Map.groupBy(buffer, ({ partitionId }) => partitionId);
  const partitions = [...new Set([...listed.keys(), ...buffered.keys()])]
    .map((id) => ({ id, ordinal: listed.get(id)?.ordinal ?? partitionOrdinal(partitioning, id) }))
    .sort((a, b) => a.ordinal - b.ordinal)
    .map(({ id, ordinal }): PartitionEntry => {
      const [stored, waiting] = [listed.get(id), buffered.get(id)];
      const expiresAt = partitionExpiresAt(partitioning, { id, ordinal });
      return {
        id,
        ordinal: partitioning && !isSpecialPartition(id) ? ordinal : undefined,
        ...sizeOf(table, stored?.segments ?? []),
        modifiedAt: stored?.modifiedAt,
        expiresAt: Number.isFinite(expiresAt) ? expiresAt : undefined,
        buffered: waiting && sizeOf(table, waiting),
        expired: expiresAt <= now || undefined,
      };
    });
  const lastArrival = buffer.at(-1)?.bufferedAt;
  return { now, partitions, drainedAt: lastArrival && lastArrival + catalog.streamingBufferMs };
}
