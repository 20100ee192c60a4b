/** Reads exactly the segments that the planner kept. */
import { defined } from "../../../core/errors.ts";
import { findField } from "../../../core/schema.ts";
import type { Segment, Store } from "../../../core/segment.ts";
import { sameType, type Type } from "../../../core/types.ts";
import { renderCast } from "../../../functions/casts/index.ts";
import { bind, castSql, fieldSql, lambda, nullSql, quote, structSql } from "../../../functions/sql.ts";
import type { RenderContext, Sql } from "../../../plan/overload.ts";
import type { Scan, ScanColumn, ScanPart } from "../../../plan/relation.ts";
import { Block } from "./block.ts";
import { markCondition, numberList, WRITE_OF_ROW, writesOf } from "./marks.ts";
import type { Renderer } from "./renderer.ts";

export const storeTable = (store: Pick<Store, "id">): string => `store_${store.id}`;
export const storeColumn = (id: number): string => `k${id}`;

/** Segments that one SELECT can read: the same store, read the same way. */
export interface Source {
  readonly store: Store;
  readonly part: ScanPart;
  readonly unplaced: boolean;
  readonly segments: Segment[];
  /** In a wildcard table, the shard that each write belongs to. */
  readonly shards: Map<number, ScanPart>;
}

export function sourcesOf({ parts, columns }: Scan): Source[] {
  const readsPartitionTime = columns.some(({ source }) => source === "partitionTime" || source === "partitionDate");
  const shared = new Map<string, Source>();
  const sources: Source[] = [];
  for (const part of parts) {
    const ids = columns.map(({ column }) => findField(part.table.columns, column.name)?.id).join();
    for (const [key, segments] of groupByStore(defined(part.segments, "planned segments"), readsPartitionTime)) {
      const { store, unplaced = false } = segments[0] as Segment;
      const writes = parts.length > 1 ? segments.flatMap(writesOf) : [];
      let source = shared.get(`${key} ${ids}`);
      // A copied shard shares its rows with the original, and they must be read once for each.
      if (!source || writes.some((write) => source?.shards.has(write))) {
        source = { store, part, unplaced, segments: [], shards: new Map() };
        shared.set(`${key} ${ids}`, source);
        sources.push(source);
      }
      for (const segment of segments) source.segments.push(segment);
      for (const write of writes) source.shards.set(write, part);
    }
  }
  return sources;
}

const groupByStore = (segments: readonly Segment[], splitUnplaced: boolean): Map<number, Segment[]> =>
  Map.groupBy(segments, ({ store, unplaced }) => store.id * 2 + (splitUnplaced && unplaced ? 1 : 0));

export function renderScan(scan: Scan, renderer: Renderer): Block {
  const sources = sourcesOf(scan);
  const blocks = sources.map((source) => sourceBlock(source, scan.columns, renderer, sources.length === 1));
  if (blocks.length === 1) return blocks[0] as Block;
  if (blocks.length) return new Block(`(${blocks.map((block) => block.asItem()).join(" UNION ALL ")})`);
  const nulls = scan.columns.map(({ column }) => [renderer.name(column), nullSql(column.type)] as const);
  return Block.over("range(0)", nulls);
}

/** Renaming a table's columns in place saves the engine a subquery, but takes a list of all that come before them. */
const MOST_RENAMED = 40;
const PLAIN_VALUE = /^(k\d+|mark|\d+::BIGINT)$/;

function sourceBlock(source: Source, columns: readonly ScanColumn[], renderer: Renderer, alone: boolean): Block {
  const { store, shards, segments } = source;
  const joinsShards = columns.some(({ source }) => source === "suffix") && new Set(shards.values()).size > 1;
  const names = store.columns.slice(0, MOST_RENAMED).map(({ id }) => storeColumn(id));
  let renamed = 0;
  const values = columns.map((column) => {
    const name = renderer.name(column.column);
    const value = joinsShards && column.source === "suffix" ? "suffix" : columnValue(column, source, renderer.context);
    if (alone && PLAIN_VALUE.test(value)) renderer.typed.add(name);
    const at = names.indexOf(value);
    if (at < 0) return [name, value] as const;
    names[at] = name;
    renamed = Math.max(renamed, at + 1);
    return [name, name] as const;
  });
  const alias = renamed ? ` AS ${renderer.newName()}_(${names.slice(0, renamed).join(", ")})` : "";
  const table = renderer.stored(store, segments) + alias;
  const block = Block.over(
    joinsShards ? `${table} JOIN ${suffixes(shards)} ON ${WRITE_OF_ROW} = write` : table,
    values,
  );
  block.where.push(markCondition(segments));
  return block;
}

/** Table ids hold no slash. */
function suffixes(shards: Source["shards"]): string {
  const texts = quote([...shards.values()].map(({ suffix }) => suffix).join("/"));
  return `(SELECT unnest(${numberList([...shards.keys()])}) AS write, unnest(string_split(${texts}, '/')) AS suffix)`;
}

function columnValue({ column, source }: ScanColumn, { store, part, unplaced }: Source, context: RenderContext): Sql {
  switch (source) {
    case "stored": {
      const id = findField(part.table.columns, column.name)?.id;
      const stored = store.columns.find((candidate) => candidate.id === id);
      return stored ? converted(storeColumn(stored.id), stored.type, column.type, context) : absent(column.type);
    }
    case "partitionTime":
    case "partitionDate":
      return castSql(store.partitionTime && !unplaced ? "partition_time" : "NULL", column.type);
    case "suffix":
      return quote(part.suffix ?? "");
    case "store":
      return `${store.id}::BIGINT`;
    case "mark":
      return "mark";
    case "row":
      return "rowid";
  }
}

const absent = (type: Type): Sql => castSql(type.kind === "ARRAY" ? "[]" : "NULL", type);

/** Rows written before a schema change: a type was widened, or nested fields were added. Fields go by name. */
export function converted(value: Sql, from: Type, to: Type, context: RenderContext): Sql {
  if (from.kind === "ARRAY" && to.kind === "ARRAY") {
    const convert = (element: Sql): Sql => converted(element, from.element, to.element, context);
    return convert("v") === "v" ? value : `list_transform(${value}, ${lambda(convert)})`;
  }
  if (from.kind !== "STRUCT" || to.kind !== "STRUCT") {
    return sameType(from, to) ? value : `(${renderCast(value, from, to, { safe: false }, context)})`;
  }
  const fieldsOf = (struct: Sql): Sql[] =>
    to.fields.map(({ name, type }) => {
      const at = from.fields.findIndex((field) => field.name?.toLowerCase() === name?.toLowerCase());
      const field = from.fields[at];
      return field ? converted(fieldSql(struct, at), field.type, type, context) : absent(type);
    });
  const unchanged =
    from.fields.length === to.fields.length && fieldsOf("v").every((sql, at) => sql === fieldSql("v", at));
  return unchanged
    ? value
    : bind(value, (struct) => `CASE WHEN ${struct} IS NOT NULL THEN ${structSql(fieldsOf(struct))} END`);
}
