import { invalidQuery } from "../../../core/errors.ts";
import { arrayOf, BYTES, FLOAT64, INT64, structOf, type Type } from "../../../core/types.ts";
import type { Value } from "../../../core/values.ts";
import type { HostFunction, Sql } from "../../../plan/overload.ts";
import { mapSql } from "../../arrays/lists.ts";
import { aggregate, type FunctionEntry, literalValue, named, scalar } from "../../define.ts";
import { bind, structSql } from "../../sql.ts";
import { constant, gathered, requireRange } from "../common.ts";
import {
  ENTRIES_PER_PRECISION,
  type Item,
  mergeSketches,
  newSketch,
  type QuantileSketch,
  quantilesOf,
  readSketch,
  type Weighted,
  writeSketch,
} from "./quantiles.ts";

const MOST = { precision: 100_000, quantiles: 100_000, weight: 2 ** 31 - 1 } as const;

function within(what: string, value: Value | undefined, least: number, most: number): number {
  if (value !== null && Number(value) >= least && Number(value) <= most) return Number(value);
  throw invalidQuery(`The ${what} of a KLL_QUANTILES function must be between ${least} and ${most}`);
}

const INIT: HostFunction = {
  compute([rows, precision]) {
    const entries = (rows as [Item, Value][]).map(
      ([item, weight]): Weighted => [item, within("weight", weight, 1, MOST.weight)],
    );
    return writeSketch(
      newSketch(typeof entries[0]?.[0] === "bigint" ? "INT64" : "FLOAT64", Number(precision), entries),
    );
  },
};

/** Takes one sketch or an array of them. */
const sketchOf = (value: Value | undefined): QuantileSketch =>
  Array.isArray(value) ? mergeSketches(value.map(readSketch)) : readSketch(value as Uint8Array);

/** Gives one quantile or an array of them, as the type of the result says. */
const EXTRACT: HostFunction = {
  compute([sketches, which], { result }) {
    const sketch = sketchOf(sketches);
    const { kind } = result.kind === "ARRAY" ? result.element : result;
    if (sketch.kind !== kind) throw invalidQuery(`Expected a KLL sketch of ${kind} but found one of ${sketch.kind}`);
    if (result.kind !== "ARRAY") return quantilesOf(sketch, [within("phi", which, 0, 1)], 1)[0] ?? null;
    const count = within("number of quantiles", which, 1, MOST.quantiles);
    return quantilesOf(sketch, [...Array(count + 1).keys()], count);
  },
};

const MERGE_PARTIAL: HostFunction = { compute: ([sketches]) => writeSketch(sketchOf(sketches)) };

/** A long list becomes its ends, and the middles of equal stretches between them, so that little leaves the engine. */
const weightedSql = (sorted: Sql, precision: Sql): Sql =>
  bind(sorted, (items) => {
    const [inner, stretches] = [`(len(${items}) - 2)`, `(${precision} * ${ENTRIES_PER_PRECISION} - 2)`];
    const start = (at: Sql): Sql => `((${at}) * ${inner} // ${stretches})`;
    const each = (value: (from: Sql, to: Sql) => Sql): Sql =>
      mapSql(`range(${stretches})`, (at) => value(start(at), start(`${at} + 1`)));
    const positions = `[1] || ${each((from, to) => `2 + (${from} + ${to}) // 2`)} || [len(${items})]`;
    const weights = `[1] || ${each((from, to) => `${to} - ${from}`)} || [1]`;
    const all = mapSql(items, (item) => `row(${item}, 1::BIGINT)`);
    return `CASE WHEN ${inner} > ${stretches} THEN list_zip(list_select(${items}, ${positions}), ${weights}) ELSE ${all} END`;
  });

function functionsOf(type: Type): FunctionEntry[] {
  const name = (verb: string): string => `KLL_QUANTILES.${verb}_${type.kind}`;
  return [
    aggregate(name("INIT"), {
      takes: [type, { ...constant(INT64), optional: true, default: 1000n }, named("weight", INT64, 1n)],
      returns: BYTES,
      modifiers: ["DISTINCT", "HAVING"],
      over: "refused",
      refuses: requireRange(name("INIT"), 1, 1, MOST.precision),
      render: ([x, precision, weight], call) => {
        const list = (item: Sql): Sql => call.aggregate("list", [item], { filter: `${x} IS NOT NULL` });
        // The engine takes NaN for the greatest, and BigQuery for the least.
        const sorted = (): Sql =>
          type === INT64
            ? `list_sort(${list(x)})`
            : mapSql(`list_sort(${list(`- ${x}`)}, 'DESC')`, (item) => `-${item}`);
        // The host sorts again, but that is quick on rows that are almost in order.
        const rows =
          literalValue(call.args[2]) === 1n
            ? weightedSql(sorted(), precision)
            : `list_sort(${list(structSql([x, weight]))})`;
        return call.host(
          INIT,
          [
            [rows, arrayOf(structOf([{ type }, { type: INT64 }]))],
            [precision, INT64],
          ],
          BYTES,
        );
      },
    }),
    aggregate(name("MERGE"), gathered(EXTRACT, [BYTES, INT64], arrayOf(type))),
    aggregate(name("MERGE_POINT"), gathered(EXTRACT, [BYTES, FLOAT64], type)),
    scalar(name("EXTRACT"), { takes: [BYTES, INT64], returns: arrayOf(type), ...EXTRACT }),
    scalar(name("EXTRACT_POINT"), { takes: [BYTES, FLOAT64], returns: type, ...EXTRACT }),
  ];
}

export const KLL_FUNCTIONS: readonly FunctionEntry[] = [
  ...[INT64, FLOAT64].flatMap(functionsOf),
  aggregate("KLL_QUANTILES.MERGE_PARTIAL", gathered(MERGE_PARTIAL, [BYTES], BYTES)),
];
