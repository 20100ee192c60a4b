/** Tables that differ only in the date that ends their names. */
import type { CatalogReader } from "../../core/catalog-reader.ts";
import { partitionIdOf, partitionOrdinal, type TimePartitioning } from "../../core/partitioning.ts";
import { type TableRef, tableName } from "../../core/references.ts";
import type { Table } from "../../core/table.ts";
import { columnType } from "../../jobs/system-views/ddl-text.ts";
import type { Scan } from "../../plan/relation.ts";

export const BY_INGESTION_DAY: TimePartitioning = { kind: "time", unit: "DAY" };

export interface Family {
  /** Its table id ends in `*`. */
  readonly wildcard: TableRef;
  /** Oldest first. */
  readonly shards: readonly Table[];
}

const DATE_LENGTH = 8;

export const dateOfShard = ({ ref }: Table): string => ref.tableId.slice(-DATE_LENGTH);

function isShard(table: Table): boolean {
  const date = dateOfShard(table);
  if (table.kind !== "TABLE" || table.partitioning || !/^(?:19[7-9]|20\d)\d{5}$/.test(date)) return false;
  const ordinal = partitionOrdinal(BY_INGESTION_DAY, date);
  return !Number.isNaN(ordinal) && partitionIdOf(BY_INGESTION_DAY, ordinal) === date;
}

const wildcardOf = ({ ref }: Table): TableRef => ({ ...ref, tableId: `${ref.tableId.slice(0, -DATE_LENGTH)}*` });

const schemaOf = ({ columns }: Table): string =>
  columns.map((field) => `${field.name} ${field.mode} ${columnType(field)}`).join();

/** The families that these tables belong to. Shards whose columns differ are not merged. */
export function familiesOf(tables: readonly Table[], catalog: CatalogReader): Family[] {
  const wildcards = new Map(tables.filter(isShard).map((table) => [tableName(wildcardOf(table)), wildcardOf(table)]));
  return [...wildcards.values()].flatMap((wildcard) => {
    const shards = catalog
      .tables(wildcard)
      .filter((table) => isShard(table) && wildcardOf(table).tableId === wildcard.tableId);
    return shards.length > 1 && Map.groupBy(shards, schemaOf).size === 1 ? [{ wildcard, shards }] : [];
  });
}

/** Once each shard is a partition, a query reads the same bytes from what is one table to the bill. */
export function asOneTable({ shards, wildcard }: Family): (scan: Scan) => Scan {
  const merged = new Map(
    shards.map((table) => [
      table.uid,
      { ...table, uid: tableName(wildcard), version: `${table.uid} ${table.version}` },
    ]),
  );
  return (scan) => ({
    ...scan,
    parts: scan.parts.map((part) => ({ ...part, table: merged.get(part.table.uid) ?? part.table })),
  });
}
