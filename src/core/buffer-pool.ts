/** Large buffers, kept for a moment to be used again. Mapping fresh memory costs several times more than filling it. */
import { MIB } from "./sizes.ts";

const MOST_KEPT_BYTES = 64 * MIB;
const KEPT_MS = 2000;
const LEAST_BYTES = 64;

/** By size, which is a power of two. */
const spare = new Map<number, Buffer[]>();
let keptBytes = 0;
let emptying: NodeJS.Timeout | undefined;

/** At least this many bytes, which are not cleared and start their own `ArrayBuffer`. */
export function borrowBuffer(bytes: number): Buffer {
  const size = 2 ** Math.ceil(Math.log2(Math.max(bytes, LEAST_BYTES)));
  const kept = spare.get(size)?.pop();
  if (kept) keptBytes -= size;
  return kept ?? Buffer.allocUnsafeSlow(size);
}

/** The buffer must not be used again. One that is never returned is collected as usual. */
export function returnBuffer(buffer: Buffer): void {
  if (buffer.length < LEAST_BYTES || keptBytes + buffer.length > MOST_KEPT_BYTES) return;
  keptBytes += buffer.length;
  spare.getOrInsert(buffer.length, []).push(buffer);
  emptying = emptying?.refresh() ?? setTimeout(empty, KEPT_MS).unref();
}

function empty(): void {
  spare.clear();
  keptBytes = 0;
}
