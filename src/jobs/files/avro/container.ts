/** Avro's file format. The library's own streams take a file that is cut short for a whole one. */
import { randomBytes } from "node:crypto";
import zlib from "node:zlib";
import { notImplemented } from "../../../core/errors.ts";
import { LIMITS } from "../../../core/limits.ts";
import { type AvroSchema, type AvroType, avroType } from "./types.ts";

const MAGIC = Buffer.from("Obj\x01");
const MOST_BLOCK_BYTES = 2 * LIMITS.rowBytes;
const fixed = (name: string, size: number): { name: string; type: AvroSchema } => ({
  name,
  type: { type: "fixed", name, size },
});
const HEADER: AvroSchema = {
  type: "record",
  name: "Header",
  fields: [fixed("magic", 4), { name: "meta", type: { type: "map", values: "bytes" } }, fixed("sync", 16)],
};
const BLOCK: AvroSchema = {
  type: "record",
  name: "Block",
  fields: [{ name: "count", type: "long" }, { name: "data", type: "bytes" }, fixed("sync", 16)],
};

interface Header {
  readonly meta: Readonly<Record<string, Buffer | undefined>>;
  readonly sync: Buffer;
}

export interface Block {
  readonly count: bigint;
  readonly data: Buffer;
}

interface Codec {
  compress?(bytes: Buffer): Buffer;
  expand(bytes: Buffer): Buffer;
}

const bounded =
  (expand: (bytes: Buffer, options: { maxOutputLength: number }) => Buffer): Codec["expand"] =>
  (bytes) => {
    try {
      return expand(bytes, { maxOutputLength: MOST_BLOCK_BYTES });
    } catch (error) {
      throw error instanceof RangeError ? new Error("a block is too large") : error;
    }
  };

async function codecNamed(name: string): Promise<Codec> {
  if (name === "null") return { expand: (bytes) => bytes };
  if (name === "deflate") return { compress: zlib.deflateRawSync, expand: bounded(zlib.inflateRawSync) };
  if (name === "zstandard") return { expand: bounded(zlib.zstdDecompressSync) };
  if (name !== "snappy") throw notImplemented(`The Avro codec ${name}`);
  const snappy = (await import("snappyjs")).default;
  const checksum = (bytes: Buffer): Buffer => Buffer.from(zlib.crc32(bytes).toString(16).padStart(8, "0"), "hex");
  return {
    compress: (bytes) => Buffer.concat([snappy.compress(bytes), checksum(bytes)]),
    expand(bytes) {
      const expanded = snappy.uncompress(bytes.subarray(0, -4), MOST_BLOCK_BYTES);
      if (!checksum(expanded).equals(bytes.subarray(-4))) throw new Error("wrong checksum");
      return expanded;
    },
  };
}

/** The blocks must be read before the chunks are closed. A damaged file throws a plain `Error`. */
export async function openContainer(
  chunks: AsyncIterator<Buffer>,
): Promise<{ schema: string; blocks(): AsyncIterable<Block> }> {
  let [buffer, isAtEnd] = [Buffer.alloc(0), false];
  const fill = async (size: number): Promise<void> => {
    const parts: Buffer[] = [buffer];
    for (let length = buffer.length; length < size && !isAtEnd; length += parts.at(-1)?.length ?? 0) {
      const chunk = await chunks.next();
      isAtEnd = chunk.done ?? false;
      parts.push(chunk.value ?? Buffer.alloc(0));
    }
    buffer = Buffer.concat(parts);
  };
  const next = async <T>(type: AvroType): Promise<T | undefined> => {
    for (;;) {
      const { value, offset } = type.decode(buffer);
      if (offset >= 0) buffer = buffer.subarray(offset);
      if (offset >= 0 || (isAtEnd && !buffer.length)) return value;
      if (isAtEnd || buffer.length > MOST_BLOCK_BYTES) throw new Error("the file is cut short");
      await fill(buffer.length * 2 + 1);
    }
  };
  await fill(MAGIC.length);
  const header = MAGIC.equals(buffer.subarray(0, MAGIC.length)) && (await next<Header>(await avroType(HEADER)));
  if (!header) throw new Error("the file is not an Avro container file");
  return {
    schema: String(header.meta["avro.schema"]),
    async *blocks() {
      const [type, codec] = [await avroType(BLOCK), await codecNamed(String(header.meta["avro.codec"] ?? "null"))];
      for (let block = await next<Block & Header>(type); block; block = await next(type)) {
        if (!block.sync.equals(header.sync)) throw new Error("wrong sync marker");
        yield { count: block.count, data: codec.expand(block.data) };
      }
    },
  };
}

export async function* containerBytes(
  schema: AvroSchema,
  codec: string,
  blocks: AsyncIterable<Block>,
): AsyncIterable<Buffer> {
  const [sync, type, { compress }] = [randomBytes(16), await avroType(BLOCK), await codecNamed(codec)];
  const meta = { "avro.schema": Buffer.from(JSON.stringify(schema)), "avro.codec": Buffer.from(codec) };
  yield (await avroType(HEADER)).toBuffer({ magic: MAGIC, meta, sync });
  for await (const { count, data } of blocks) yield type.toBuffer({ count, data: compress?.(data) ?? data, sync });
}
