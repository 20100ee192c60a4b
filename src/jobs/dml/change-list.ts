/**
 * A statement's changes, evaluated once: each row's store, mark, number and action, then its new values. Many wait in
 * a scratch table. A few come to TypeScript, which saves three statements. Those that follow from each row alone need no list.
 */
import { ACTIONS, type AnalyzedChanges } from "../../analyzer/dml/changes.ts";
import { countRows, type Segment, segmentsOf } from "../../core/segment.ts";
import type { Table } from "../../core/table.ts";
import { BOOL, INT64 } from "../../core/types.ts";
import type { Row } from "../../core/values.ts";
import { type Engine, type Run, SCRATCH } from "../../engine/duckdb/engine.ts";
import { builtinCall } from "../../functions/index.ts";
import { hasFewValues } from "../../plan/at-hand.ts";
import { type Column, columnRef, newColumn } from "../../plan/expression.ts";
import { filter, type Query, type ScanColumn } from "../../plan/relation.ts";
import { scanSegments } from "../../storage/scan.ts";
import { changesRowByRow, updatesOfAll } from "./row-by-row.ts";
import { type ChangeList, LEADING, touchOf } from "./touch.ts";

const TINY_TABLE_VALUES = 1000;
const COUNTED = [ACTIONS.update, ACTIONS.delete, ACTIONS.insert];

const copies = (columns: readonly Column[]): Column[] => columns.map(({ name, type }) => newColumn(name, type));

/** The segments' rows, and each one's store, number and mark. */
function identified(table: Table, segments: readonly Segment[]): Query & { identity: Column[] } {
  const also = (["store", "row", "mark"] as const).map(
    (source): ScanColumn => ({ column: newColumn(source, INT64), source }),
  );
  return {
    ...scanSegments(table, segments, { partitionTime: true, also }),
    identity: also.map(({ column }) => column),
  };
}

/** With `joins`, a row can be listed more than once. */
export async function listChanges(
  engine: Engine,
  analyzed: AnalyzedChanges,
  changes: Query,
  run: Run,
): Promise<ChangeList> {
  const { table, joins } = analyzed;
  const isFew = hasFewValues(changes);
  const rowwise = updatesOfAll(changes) ?? (isFew ? undefined : changesRowByRow(engine, analyzed, changes, run));
  if (rowwise) return rowwise;
  if (isFew) return fewChanges(engine, table, changes, run);
  const scratch = `${SCRATCH}.${engine.newScratchName()}`;
  const named = (value: string, at: number): string => `${value} AS ${LEADING[at] ?? `f${at}`}`;
  await engine.execute((renderer) => `CREATE TABLE ${scratch} AS ${renderer.select(changes, named)}`, [], run);
  const read = (items: string, columns: readonly Column[], where = ""): Query => ({
    relation: { kind: "native", sql: `(SELECT ${items} FROM ${scratch} ${where})`, columns },
    columns,
  });
  return {
    async touches() {
      const counts = COUNTED.map((action) => `count(*) FILTER (action = ${action})`);
      const items = ["store", "mark", `count(${joins ? "DISTINCT " : ""}number)`, ...counts];
      const types = items.map(() => INT64);
      return (await engine.run(`SELECT ${items} FROM ${scratch} GROUP BY 1, 2`, types, run)).rows().map(touchOf);
    },
    async rewritten(segments) {
      const { relation: left, columns, identity } = identified(table, segments);
      const changed = read("store, number", copies(identity.slice(0, 2)));
      const keys = changed.columns.map((column) => columnRef(column));
      const equal = keys.map((key, at) => builtinCall("$equal", BOOL, columnRef(identity[at] as Column), key));
      const condition = builtinCall("$and", BOOL, ...equal);
      const join = { kind: "join", type: "left", left, right: changed.relation, condition } as const;
      const kept = { relation: filter(join, builtinCall("$is_null", BOOL, ...keys.slice(1))), columns };
      if (changes.columns.length === LEADING.length) return kept;
      const added = read(`* EXCLUDE (${LEADING})`, copies(columns), `WHERE action <> ${ACTIONS.delete}`);
      if (!segments.length) return added;
      const both = copies(columns);
      return {
        relation: { kind: "setOperation", operator: "UNION", distinct: false, inputs: [kept, added], columns: both },
        columns: both,
      };
    },
    // Nobody waits for this. It can fail only because the engine is closing, which frees the table anyway.
    discard: () => void engine.run(`DROP TABLE ${scratch}`).catch(() => undefined),
  };
}

async function fewChanges(engine: Engine, table: Table, query: Query, run: Run): Promise<ChangeList> {
  const rowsOf = async (segments: readonly Segment[]): Promise<Row[]> => {
    const { relation, columns, identity } = identified(table, segments);
    return segments.length ? (await engine.query({ relation, columns: [...identity, ...columns] }, run)).rows() : [];
  };
  // A tiny table is read at the same time, before it is known which of its rows are needed.
  const all = segmentsOf(table.partitions);
  const isTiny = countRows(all) * table.columns.length <= TINY_TABLE_VALUES;
  const [listed, everyRow] = await Promise.all([engine.query(query, run), isTiny ? rowsOf(all) : undefined]);
  const changes = listed.rows();
  return {
    touches: async () =>
      [...Map.groupBy(changes, ([store, mark]) => `${store} ${mark}`).values()].map((group) => {
        const [store, mark] = group[0] ?? [];
        const rows = new Set(group.flatMap(([, , number]) => number ?? [])).size;
        return touchOf([
          store,
          mark,
          rows,
          ...COUNTED.map((counted) => group.filter((row) => row[3] === counted).length),
        ]);
      }),
    // The target was among what bounded the changes, so its touched segments are small too.
    async rewritten(segments) {
      const { columns, identity } = identified(table, segments);
      const isWanted = ([id, , mark]: Row): boolean =>
        segments.some(
          ({ store, first, last }) => store.id === Number(id) && first <= Number(mark) && Number(mark) <= last,
        );
      const stored = everyRow?.filter(isWanted) ?? (await rowsOf(segments));
      const changed = new Set(changes.map(([store, , number]) => `${store} ${number}`));
      const rows = [
        ...stored
          .filter(([store, number]) => !changed.has(`${store} ${number}`))
          .map((row) => row.slice(identity.length)),
        ...changes.filter((row) => row[3] !== ACTIONS.delete).map((row) => row.slice(LEADING.length)),
      ];
      return { relation: { kind: "rows", columns, rows }, columns };
    },
  };
}
