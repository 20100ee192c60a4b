/**
 * The sketch behind the KLL_QUANTILES functions: sorted values with weights, exact until there are more of them than
 * the precision needs. Its bytes are our own, so sketches cannot be exchanged with BigQuery.
 */
import { sum } from "../../../core/collections.ts";
import { invalidQuery } from "../../../core/errors.ts";
import { MessageReader, writeMessage, writeVarints } from "./message.ts";

export type Item = bigint | number;
export type Weighted = readonly [item: Item, weight: number];
export type ItemKind = "INT64" | "FLOAT64";

export interface QuantileSketch {
  readonly kind: ItemKind;
  readonly precision: number;
  /** Ascending, and never empty. The first and the last are the true extremes. */
  readonly entries: readonly Weighted[];
}

/** Thinning moves a rank by at most one part in this many times the precision, which leaves room for many merges. */
export const ENTRIES_PER_PRECISION = 8;
const KINDS = { INT64: 1, FLOAT64: 2 } as const;
const FIELDS = { kind: 201, precision: 202, items: 203, weights: 204 } as const;

const ascending = (a: Weighted, b: Weighted): number =>
  a[0] < b[0] ? -1 : a[0] > b[0] ? 1 : Number(Number.isNaN(b[0])) - Number(Number.isNaN(a[0]));

const totalWeight = (entries: readonly Weighted[]): number => sum(entries, ([, weight]) => weight);

/** Light neighbours give their weight to the one in their middle, so that errors tend to cancel. */
function thin(sorted: readonly Weighted[], most: number): readonly Weighted[] {
  if (sorted.length <= most) return sorted;
  const heaviest = totalWeight(sorted) / most;
  const kept = sorted.slice(0, 1);
  const last = sorted.length - 1;
  for (let start = 1, end = 1; start < last; start = end) {
    const weightAt = (at: number): number => (sorted[at] as Weighted)[1];
    let weight = weightAt(end++);
    while (end < last && weight + weightAt(end) <= heaviest) weight += weightAt(end++);
    kept.push([(sorted[(start + end - 1) >> 1] as Weighted)[0], weight]);
  }
  return kept.concat(sorted.slice(last));
}

export const newSketch = (kind: ItemKind, precision: number, entries: Weighted[]): QuantileSketch => ({
  kind,
  precision,
  entries: thin(entries.sort(ascending), precision * ENTRIES_PER_PRECISION),
});

export function mergeSketches(sketches: readonly QuantileSketch[]): QuantileSketch {
  const { kind } = sketches[0] as QuantileSketch;
  if (sketches.some((sketch) => sketch.kind !== kind))
    throw invalidQuery("Cannot merge KLL sketches of different types");
  const precision = sketches.reduce((least, sketch) => Math.min(least, sketch.precision), Number.POSITIVE_INFINITY);
  return newSketch(
    kind,
    precision,
    sketches.flatMap(({ entries }) => entries),
  );
}

/** For each of the ascending numerators, the first item that has at least that share of the weight up to it. */
export function quantilesOf({ entries }: QuantileSketch, numerators: readonly number[], denominator: number): Item[] {
  const total = totalWeight(entries);
  let [at, seen] = [-1, 0];
  return numerators.map((numerator) => {
    const rank = Math.max(1, (numerator * total) / denominator);
    while (seen < rank && at < entries.length - 1) seen += (entries[++at] as Weighted)[1];
    return (entries[at] as Weighted)[0];
  });
}

export function writeSketch({ kind, precision, entries }: QuantileSketch): Uint8Array {
  const items = Buffer.alloc(8 * entries.length);
  for (const [at, [item]] of entries.entries()) {
    if (typeof item === "bigint") items.writeBigInt64LE(item, 8 * at);
    else items.writeDoubleLE(item, 8 * at);
  }
  return writeMessage({
    [FIELDS.kind]: KINDS[kind],
    [FIELDS.precision]: precision,
    [FIELDS.items]: items,
    [FIELDS.weights]: writeVarints(entries.map(([, weight]) => weight)),
  });
}

function refuse(): never {
  throw invalidQuery("Invalid KLL quantiles sketch; only sketches that were made by Shikiri can be read");
}

export function readSketch(bytes: Uint8Array): QuantileSketch {
  const message = new MessageReader(bytes, refuse);
  const kind = (["INT64", "FLOAT64"] as const).find((name) => KINDS[name] === message.number(FIELDS.kind)) ?? refuse();
  const [items, weights] = [Buffer.from(message.bytes(FIELDS.items)), message.numbers(FIELDS.weights)];
  if (!weights.length || items.length !== 8 * weights.length) refuse();
  const itemAt = (at: number): Item => (kind === "INT64" ? items.readBigInt64LE(8 * at) : items.readDoubleLE(8 * at));
  const entries = weights.map((weight, at): Weighted => [itemAt(at), weight]);
  return { kind, precision: message.number(FIELDS.precision), entries };
}
