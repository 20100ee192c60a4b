/** What each scan kept, in a size that does not grow with the table. */
import { sum } from "../../core/collections.ts";
import { leavesOf, type Segment } from "../../core/segment.ts";
import type { Table } from "../../core/table.ts";
import { identifiers, partitionExpression } from "../../jobs/system-views/ddl-text.ts";
import type { PricedPart, ScanReport } from "../../planner/price.ts";
import type { Cell, Kept, ScanSummary } from "../reports.ts";

const MOST_CELLS = 120;
const MOST_RUNS = 100;

export function summarizeScan({ scan, parts }: ScanReport): ScanSummary {
  const table = scan.parts[0]?.table;
  const columns = columnBytes(parts);
  const shards = new Set(parts.map((part) => part.table));
  const partitions = new Set(parts.flatMap((part) => part.partitions));
  const blocks = new Set(table?.clustering?.length ? parts.flatMap(({ charged }) => charged) : []);
  return {
    table: scan.name,
    ref: scan.wildcard ? undefined : table?.ref,
    span: scan.span,
    layout: table && layoutText(table),
    shards:
      scan.wildcard &&
      keptOf(
        scan.parts,
        (part) => shards.has(part.table),
        (part) => part.suffix ?? part.table.ref.tableId,
      ),
    partitions:
      table?.partitioning &&
      keptOf(
        parts.flatMap((part) => part.table.partitions),
        (partition) => partitions.has(partition),
        ({ id }) => id,
      ),
    blocks: table?.clustering?.length
      ? keptOf<Segment>(
          parts.flatMap(({ estimated }) => estimated),
          (block) => blocks.has(block),
          (_, at) => `${at + 1}`,
        )
      : undefined,
    bytes: sum(columns, ({ bytes }) => bytes),
    columns,
  };
}

function layoutText(table: Table): string | undefined {
  const clauses = [
    table.partitioning && `partitioned by ${partitionExpression(table)}`,
    table.clustering?.length && `clustered by ${identifiers(table.clustering)}`,
  ];
  return clauses.filter(Boolean).join(", ") || undefined;
}

function keptOf<Item>(
  items: readonly Item[],
  isKept: (item: Item) => boolean,
  idOf: (item: Item, at: number) => string,
): Kept {
  const kept = items.map(isKept);
  const id = (at: number): string => idOf(items[at] as Item, at);
  const count = Math.min(items.length, MOST_CELLS);
  const cells = Array.from({ length: count }, (_, cell): Cell => {
    const [from, to] = [Math.floor((cell * items.length) / count), Math.floor(((cell + 1) * items.length) / count)];
    return { first: id(from), last: id(to - 1), total: to - from, kept: sum(kept.slice(from, to), Number) };
  });
  const runs: [string, string][] = [];
  for (let start = kept.indexOf(true); start >= 0 && runs.length < MOST_RUNS;) {
    const gap = kept.indexOf(false, start);
    const end = gap < 0 ? kept.length : gap;
    runs.push([id(start), id(end - 1)]);
    start = kept.indexOf(true, end);
  }
  return { total: items.length, kept: sum(cells, (cell) => cell.kept), cells, runs };
}

function columnBytes(parts: readonly PricedPart[]): ScanSummary["columns"] {
  const bytes = new Map<string, number>();
  for (const { table, charged, reads } of parts) {
    const names = new Map(table.columns.map(({ id, name }) => [id, name]));
    for (const [store, segments] of Map.groupBy(charged, (segment) => segment.store)) {
      for (const [at, leaf] of leavesOf(store).entries()) {
        if (!reads(leaf)) continue;
        const name = [names.get(leaf.columnId), ...leaf.path].join(".");
        bytes.set(name, (bytes.get(name) ?? 0) + sum(segments, (segment) => segment.bytes[at] ?? 0));
      }
    }
  }
  return Array.from(bytes, ([name, bytes]) => ({ name, bytes })).sort((a, b) => b.bytes - a.bytes);
}
