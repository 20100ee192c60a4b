/** The Avro library, loaded on first use. A `long` is a bigint, and a union of several types is `{ branch: value }`. */
import type avsc from "avsc";
import { HEAP_PER_VALUE, requireHeap } from "../../../core/heap.ts";

export type AvroType = avsc.Type;

export type AvroSchema = string | readonly AvroSchema[] | AvroDefinition;

export interface AvroDefinition {
  readonly type: AvroSchema;
  readonly name?: string;
  readonly namespace?: string;
  readonly logicalType?: string;
  readonly sqlType?: string;
  readonly precision?: number;
  readonly scale?: number;
  readonly size?: number;
  readonly items?: AvroSchema;
  readonly values?: AvroSchema;
  readonly fields?: readonly {
    readonly name: string;
    readonly type: AvroSchema;
    readonly doc?: string;
    readonly default?: unknown;
  }[];
}

export async function avroType(schema: AvroSchema): Promise<AvroType> {
  const { Type, types } = (await import("avsc")).default;
  const long = types.LongType.__with({
    fromBuffer: (bytes: Buffer) => bytes.readBigInt64LE(),
    toBuffer(value: bigint) {
      const bytes = Buffer.allocUnsafe(8);
      bytes.writeBigInt64LE(value);
      return bytes;
    },
    fromJSON: BigInt,
    toJSON: Number,
    isValid: (value: unknown) => typeof value === "bigint",
    compare: (a: bigint, b: bigint) => Number(a > b) - Number(a < b),
  });
  const quick = withQuickSmallValues(long as unknown as Codec) as unknown as AvroType;
  const typeHook = (part: unknown, options: object): AvroType | undefined => {
    if (Array.isArray(part) && isOptional(part)) return new types.UnwrappedUnionType(part, options);
    const kind = (part as AvroDefinition | null)?.type;
    if (kind === "array") return withReader(new types.ArrayType(part as avsc.Schema, options), readArray);
    if (kind === "map") return withReader(new types.MapType(part as avsc.Schema, options), readMap);
    return part === "long" || kind === "long" ? quick : undefined;
  };
  return Type.forSchema(schema as avsc.Schema, { wrapUnions: true, typeHook });
}

/** One type, and perhaps null. The value of such a union is not wrapped. */
export const isOptional = (union: readonly AvroSchema[]): boolean =>
  union.filter((schema) => schema !== "null").length === 1;

/** How the library's types read and write. */
interface Codec {
  _read(tap: Tap): bigint;
  _write(tap: Tap, value: bigint): void;
}

interface Tap {
  pos: number;
  /** False once it has gone past the end. */
  isValid(): boolean;
  readString(): string;
  readLong(): number;
  writeLong(value: number): void;
}

const withReader = <Holder>(type: object, read: (this: Holder, tap: Tap) => unknown): AvroType =>
  Object.create(type, { _read: { value: read } });

/** The library trusts a stated count, so a damaged one would keep it reading for ever. */
function forEachItem(tap: Tap, read: () => void): void {
  let items = 0;
  for (let count = tap.readLong(); count && tap.isValid(); count = tap.readLong()) {
    // A negative count is followed by a size.
    if (count < 0) tap.readLong();
    for (let left = Math.abs(count); left > 0 && tap.isValid(); left--) {
      const start = tap.pos;
      read();
      if (tap.pos === start) throw new Error("an array's items hold nothing");
      if (++items % 2 ** 16 === 0) requireHeap(items * HEAP_PER_VALUE);
    }
  }
}

function readArray(this: { itemsType: Codec }, tap: Tap): unknown[] {
  const items: unknown[] = [];
  forEachItem(tap, () => items.push(this.itemsType._read(tap)));
  return items;
}

function readMap(this: { valuesType: Codec }, tap: Tap): object {
  const entries: [string, unknown][] = [];
  forEachItem(tap, () => entries.push([tap.readString(), this.valuesType._read(tap)]));
  return Object.fromEntries(entries);
}

const EXACT = 2 ** 51;

/** The library takes a buffer for each bigint. Most fit a number, which is several times as quick. */
const withQuickSmallValues = (long: Codec): Codec =>
  Object.create(long, {
    _read: {
      value(tap: Tap): bigint {
        const [start, value] = [tap.pos, tap.readLong()];
        if (Math.abs(value) < EXACT) return BigInt(value);
        tap.pos = start;
        return long._read(tap);
      },
    },
    _write: {
      value(tap: Tap, value: bigint): void {
        if (Math.abs(Number(value)) < EXACT) tap.writeLong(Number(value));
        else long._write(tap, value);
      },
    },
  });
