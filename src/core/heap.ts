/** The engine holds values far larger than Node's heap can, and a full heap would end the process. */
import { getHeapStatistics } from "node:v8";
import { outOfMemory } from "./errors.ts";
import { MIB } from "./sizes.ts";

/** Enough for what is made of the value too. */
export const HEAP_PER_VALUE = 128;

/** Less than this is not worth asking about. */
const LEAST_BYTES = 4 * MIB;

/** Fails the statement unless the heap has this much room. */
export function requireHeap(bytes: number): void {
  if (bytes > LEAST_BYTES && bytes > getHeapStatistics().total_available_size) throw outOfMemory();
}
