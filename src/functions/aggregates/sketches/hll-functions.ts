import { arrayOf, BIGNUMERIC, BYTES, FLOAT64, INT64, NUMERIC, STRING, type Type } from "../../../core/types.ts";
import type { Value } from "../../../core/values.ts";
import type { HostFunction, Sql } from "../../../plan/overload.ts";
import { mapSql } from "../../arrays/lists.ts";
import { aggregate, type FunctionEntry, scalar } from "../../define.ts";
import { constant, gathered, type Overload, requireRange } from "../common.ts";
import { fingerprint } from "./fingerprint.ts";
import {
  estimateHll,
  HLL_PRECISION,
  type Hll,
  mergeHlls,
  newHll,
  precisionsOf,
  readHll,
  sparseEntry,
  writeHll,
} from "./hll.ts";

/** How a sketch names the type of its values. */
const VALUE_TYPES: Partial<Record<Type["kind"], number>> = {
  INT64: 8,
  STRING: 11,
  BYTES: 11,
  NUMERIC: 1001,
  BIGNUMERIC: 1002,
};

function bytesOf(value: Value, { kind }: Type): Buffer {
  if (typeof value !== "bigint") return Buffer.from(value as string);
  if (kind !== "INT64") return Buffer.from(String(value));
  const bytes = Buffer.allocUnsafe(8);
  bytes.writeBigInt64LE(value);
  return bytes;
}

/** Entries pass as floats, which TypeScript reads faster than integers. */
const ENTRY: HostFunction = {
  compute: ([value = null, precision], { args }) =>
    sparseEntry(fingerprint(bytesOf(value, args[0] as Type)), precisionsOf(Number(precision))),
};

const INIT: HostFunction = {
  compute([entries, valueType, count, precision]) {
    const shape = { valueType: Number(valueType), count: Number(count), ...precisionsOf(Number(precision)) };
    return writeHll(newHll(shape, entries as number[]));
  },
};

const init = (type: Type): Overload => ({
  takes: [type, { ...constant(INT64), optional: true, default: BigInt(HLL_PRECISION.usual) }],
  returns: BYTES,
  modifiers: ["DISTINCT", "HAVING"],
  over: "refused",
  collation: "refuses",
  refuses: requireRange("HLL_COUNT.INIT", 1, HLL_PRECISION.least, HLL_PRECISION.most),
  // Values are hashed a vector at a time, and however many there are, the different entries are few enough to hold.
  render([x, precision], call) {
    const values = call.aggregate("list", [x], { filter: `${x} IS NOT NULL`, distinct: true });
    const entry = (value: Sql): Sql =>
      call.host(
        ENTRY,
        [
          [value, type],
          [precision, INT64],
        ],
        FLOAT64,
      );
    const entries = `list_distinct(${mapSql(values, entry)})`;
    const numbers = [String(VALUE_TYPES[type.kind]), call.aggregate("count", [x]), precision];
    return call.host(INIT, [[entries, arrayOf(FLOAT64)], ...numbers.map((number) => [number, INT64] as const)], BYTES);
  },
});

const merged = (sketches: Value | undefined, caller: string): Hll =>
  mergeHlls((sketches as Uint8Array[]).map((bytes) => readHll(bytes, caller)));

const MERGE: HostFunction = {
  seesNulls: true,
  compute: ([sketches]) => BigInt(sketches ? estimateHll(merged(sketches, "HLL_COUNT.MERGE")) : 0),
};
const MERGE_PARTIAL: HostFunction = { compute: ([sketches]) => writeHll(merged(sketches, "HLL_COUNT.MERGE_PARTIAL")) };

export const HLL_FUNCTIONS: readonly FunctionEntry[] = [
  aggregate("HLL_COUNT.INIT", ...[INT64, NUMERIC, BIGNUMERIC, STRING, BYTES].map(init)),
  aggregate("HLL_COUNT.MERGE", gathered(MERGE, [BYTES], INT64)),
  aggregate("HLL_COUNT.MERGE_PARTIAL", gathered(MERGE_PARTIAL, [BYTES], BYTES)),
  scalar("HLL_COUNT.EXTRACT", {
    takes: [BYTES],
    returns: INT64,
    seesNulls: true,
    compute: ([sketch]) => BigInt(sketch ? estimateHll(readHll(sketch as Uint8Array, "HLL_COUNT.EXTRACT")) : 0),
  }),
];
