/**
 * HyperLogLog++ sketches in BigQuery's format. A small sketch is sparse: it lists the hashes' leading bits, at a higher
 * precision. A large one is dense: for each bucket it keeps the greatest rank, the position of the first 1 bit after
 * the bucket's own bits.
 */
import { invalidQuery } from "../../../core/errors.ts";
import { MessageReader, writeMessage, writeVarints } from "./message.ts";

export const HLL_PRECISION = { least: 10, usual: 15, most: 24 } as const;

const SKETCH_KIND = 112;
const ENCODING_VERSION = 2;
const MOST_SPARSE_PRECISION = 25;
const RANK_BITS = 6;
const OUTER = { kind: 1, count: 2, version: 3, valueType: 4, state: SKETCH_KIND } as const;
const STATE = { sparseSize: 2, precision: 3, sparsePrecision: 4, dense: 5, sparse: 6 } as const;

interface Precisions {
  readonly precision: number;
  readonly sparsePrecision: number;
}

export const precisionsOf = (precision: number): Precisions => ({
  precision,
  sparsePrecision: Math.min(precision + 5, MOST_SPARSE_PRECISION),
});

interface Shape extends Precisions {
  readonly valueType: number;
  /** Of the values that went in, with repeats. */
  readonly count: number;
}

export interface Hll extends Shape {
  /** Ascending. Empty if the sketch is dense. */
  readonly sparse: readonly number[];
  readonly dense?: Uint8Array;
}

/** Marks a sparse entry that holds a bucket and a rank, because the bits it would otherwise add are all zero. */
const rankFlag = ({ precision, sparsePrecision }: Precisions): number =>
  2 ** Math.max(sparsePrecision, precision + RANK_BITS);

function rankAfter(hash: bigint, bits: number): number {
  const rest = BigInt.asUintN(64, hash << BigInt(bits));
  const high = Number(rest >> 32n);
  return Math.min(high ? Math.clz32(high) : 32 + Math.clz32(Number(rest)), 64 - bits) + 1;
}

/** The least hash that has these leading bits and that rank after them. It stands for the original in any merge. */
const hashWith = (leading: number, bits: number, rank: number): bigint =>
  (BigInt(leading) << BigInt(64 - bits)) | ((1n << BigInt(64 - bits)) >> BigInt(rank));

function* hashesOf(sketch: Hll): Generator<bigint> {
  const { precision, sparsePrecision, sparse, dense = [] } = sketch;
  const flag = rankFlag(sketch);
  for (const entry of sparse) {
    const leading = ((entry - flag) >> RANK_BITS) << (sparsePrecision - precision);
    yield entry < flag
      ? hashWith(entry, sparsePrecision, 1)
      : hashWith(leading, sparsePrecision, entry % 2 ** RANK_BITS);
  }
  for (const [bucket, rank] of dense.entries()) if (rank) yield hashWith(bucket, precision, rank);
}

function denseSketch(shape: Shape, hashes: Iterable<bigint>): Hll {
  const dense = new Uint8Array(2 ** shape.precision);
  const shift = BigInt(64 - shape.precision);
  for (const hash of hashes) {
    const bucket = Number(hash >> shift);
    dense[bucket] = Math.max(dense[bucket] ?? 0, rankAfter(hash, shape.precision));
  }
  return { ...shape, sparse: [], dense };
}

const sparseBytes = (sparse: readonly number[]): Uint8Array =>
  writeVarints(sparse.map((entry, at) => entry - (sparse[at - 1] ?? 0)));

/** All that a sketch can keep of a hash. */
export function sparseEntry(hash: bigint, precisions: Precisions): number {
  const { precision, sparsePrecision } = precisions;
  const [leading, extraBits] = [Number(hash >> BigInt(64 - sparsePrecision)), sparsePrecision - precision];
  if (leading % 2 ** extraBits) return leading;
  return rankFlag(precisions) + ((leading >> extraBits) << RANK_BITS) + rankAfter(hash, sparsePrecision);
}

function denseOfEntries(shape: Shape, entries: Uint32Array): Hll {
  const [flag, extraBits] = [rankFlag(shape), shape.sparsePrecision - shape.precision];
  const dense = new Uint8Array(2 ** shape.precision);
  for (const entry of entries) {
    const bucket = entry < flag ? entry >> extraBits : (entry - flag) >> RANK_BITS;
    const rank = entry < flag ? Math.clz32(entry << (32 - extraBits)) + 1 : extraBits + (entry % 2 ** RANK_BITS);
    dense[bucket] = Math.max(dense[bucket] as number, rank);
  }
  return { ...shape, sparse: [], dense };
}

/** Sparse for as long as that is smaller. */
export function newHll(shape: Shape, given: readonly number[]): Hll {
  const [flag, entries] = [rankFlag(shape), Uint32Array.from(given).sort()];
  const identity = (entry = -1): number => (entry < flag ? entry : entry - (entry % 2 ** RANK_BITS));
  const distinct = entries.filter((entry, at) => identity(entry) !== identity(entries[at + 1]));
  const mostBytes = 0.75 * 2 ** shape.precision;
  const isSmall = distinct.length <= mostBytes && sparseBytes([...distinct]).length <= mostBytes;
  return isSmall ? { ...shape, sparse: [...distinct] } : denseOfEntries(shape, distinct);
}

export function mergeHlls(sketches: readonly Hll[]): Hll {
  const shape = sketches.reduce<Shape>(
    (merged, next) => {
      if (merged.valueType !== next.valueType) throw invalidQuery("Invalid or incompatible sketch in HLL_COUNT.MERGE");
      return {
        valueType: merged.valueType,
        count: merged.count + next.count,
        precision: Math.min(merged.precision, next.precision),
        sparsePrecision: Math.min(merged.sparsePrecision, next.sparsePrecision),
      };
    },
    { ...(sketches[0] as Hll), count: 0 },
  );
  const isAlike = ({ dense, precision }: Hll): boolean => dense !== undefined && precision === shape.precision;
  function* hashes(): Generator<bigint> {
    for (const sketch of sketches) if (!isAlike(sketch)) yield* hashesOf(sketch);
  }
  if (!sketches.some(({ dense }) => dense))
    return newHll(
      shape,
      Array.from(hashes(), (hash) => sparseEntry(hash, shape)),
    );
  const merged = denseSketch(shape, hashes());
  const ranks = merged.dense as Uint8Array;
  for (const { dense = [] } of sketches.filter(isAlike)) {
    for (let at = 0; at < ranks.length; at++) ranks[at] = Math.max(ranks[at] as number, dense[at] as number);
  }
  return merged;
}

/** Linear counting while sparse; then Ertl's estimator (arXiv:1702.01284), which needs no table of biases. */
export function estimateHll({ precision, sparsePrecision, sparse, dense }: Hll): number {
  if (!dense) return Math.round(-(2 ** sparsePrecision) * Math.log1p(-sparse.length / (2 ** sparsePrecision + 1e-6)));
  const buckets = 2 ** precision;
  const empty = dense.reduce((count, rank) => count + (rank ? 0 : 1), 0) / buckets;
  if (empty === 1) return 0;
  let correction = empty;
  for (let power = empty ** 2, weight = 1; power > 0; power **= 2, weight *= 2) correction += power * weight;
  const filled = dense.reduce((sum, rank) => sum + (rank ? 2 ** -rank : 0), 0);
  return Math.min(Math.round(buckets ** 2 / (2 * Math.LN2) / (buckets * correction + filled)), 2 ** 62);
}

export const writeHll = ({ valueType, count, precision, sparsePrecision, sparse, dense }: Hll): Uint8Array =>
  writeMessage({
    [OUTER.kind]: SKETCH_KIND,
    [OUTER.count]: count,
    [OUTER.version]: ENCODING_VERSION,
    [OUTER.valueType]: valueType,
    [OUTER.state]: writeMessage({
      [STATE.precision]: precision,
      [STATE.sparsePrecision]: sparsePrecision,
      ...(dense
        ? { [STATE.dense]: dense }
        : { [STATE.sparseSize]: sparse.length, [STATE.sparse]: sparseBytes(sparse) }),
    }),
  });

export function readHll(bytes: Uint8Array, caller: string): Hll {
  const refuse = (): never => {
    throw invalidQuery(`Invalid or incompatible sketch in ${caller}`);
  };
  const outer = new MessageReader(bytes, refuse);
  const state = new MessageReader(outer.bytes(OUTER.state), refuse);
  const [precision, sparsePrecision] = [state.number(STATE.precision), state.number(STATE.sparsePrecision)];
  if (outer.number(OUTER.kind) !== SKETCH_KIND || outer.number(OUTER.version) !== ENCODING_VERSION) refuse();
  if (precision < HLL_PRECISION.least || precision > HLL_PRECISION.most) refuse();
  const shape = {
    valueType: outer.number(OUTER.valueType),
    count: outer.number(OUTER.count),
    precision,
    sparsePrecision,
  };
  const dense = state.bytes(STATE.dense);
  if (dense.length) return dense.length === 2 ** precision ? { ...shape, sparse: [], dense } : refuse();
  const sparse = state.numbers(STATE.sparse);
  for (let at = 1; at < sparse.length; at++) sparse[at] = (sparse[at] as number) + (sparse[at - 1] as number);
  const fits = (sparse.at(-1) ?? 0) < 2 * rankFlag(shape) && sparse.length <= 2 ** sparsePrecision;
  if (!fits || sparsePrecision < precision || sparsePrecision > MOST_SPARSE_PRECISION) refuse();
  return { ...shape, sparse };
}
