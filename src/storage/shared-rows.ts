/** A table that starts as whole partitions of another takes their segments, as a clone does, and no row is copied. */
import { isDeepStrictEqual } from "node:util";
import { WHOLE_TABLE } from "../core/partitioning.ts";
import { type Field, findField, typeOfField } from "../core/schema.ts";
import { countRows, type Segment } from "../core/segment.ts";
import type { TableDefinition } from "../core/table.ts";
import type { Query, Scan } from "../plan/relation.ts";
import { sameLayout } from "./rules/layout.ts";
import { isDateShard } from "./stores.ts";

/** Fewer rows are quick to copy, and then quicker to query in a small store of their own. */
const LEAST_ROWS = 100_000;

const takesAnyValue = ({ mode, maxLength, precision, fields = [] }: Field): boolean =>
  mode !== "REQUIRED" && maxLength === undefined && precision === undefined && fields.every(takesAnyValue);

/** Undefined if the rows have to be written. No table may name a row twice, so this is for one that will hold no others. */
export function sharedSegments(table: TableDefinition, { relation, columns }: Query): Segment[] | undefined {
  if (relation.kind !== "scan" || relation.parts.length !== 1) return undefined;
  const { table: from, segments = [] } = relation.parts[0] as Scan["parts"][0];
  // A write sorts a clustered table anew, and keeps a shard with its fellows.
  if (countRows(segments) < LEAST_ROWS || table.clustering?.length || isDateShard(table)) return undefined;
  if (table.partitioning && !sameLayout(table, { partitioning: from.partitioning })) return undefined;

  const isCopied = (field: (typeof table.columns)[0], at: number): boolean => {
    const read = relation.columns.find(({ column }) => column.id === columns[at]?.id);
    const origin = read?.source === "stored" ? findField(from.columns, read.column.name) : undefined;
    return origin?.id === field.id && origin.name === field.name && takesAnyValue(field);
  };
  if (!table.columns.every(isCopied)) return undefined;
  const shape = table.columns.map((field) => ({ id: field.id, type: typeOfField(field) }));
  const stores = [...new Set(segments.map(({ store }) => store))];
  if (stores.some((store) => store.partitionTime || !isDeepStrictEqual(store.columns, shape))) return undefined;

  return segments.map(({ store, first, last, after, whole, partitionId, rows, bytes }) => ({
    ...{ store, first, last, rows, bytes },
    // Joining neighbours that the other table keeps apart could leave the two with segments that partly overlap.
    ...(whole ? { whole, after: -1 } : { after }),
    partitionId: table.partitioning ? partitionId : WHOLE_TABLE,
  }));
}
