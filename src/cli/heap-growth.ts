/**
 * Left to itself, V8 lets a large heap grow to four times its live size before collecting it, and a small one by only a
 * few megabytes. Buffers count as growth, so an upload or an Arrow read would cause one full collection after another.
 */
import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { SECOND } from "../core/clock.ts";
import { MIB } from "../core/sizes.ts";

const ROOM_BYTES = 96 * MIB;
const [LEAST_PERCENT, MOST_PERCENT] = [40, 400];

/** From now on the heap gets about the same room at any size. This is for the whole process. */
export function steadyHeapGrowth(): void {
  const adjust = (): void => {
    const percent = Math.round((100 * ROOM_BYTES) / getHeapStatistics().used_heap_size);
    setFlagsFromString(`--heap-growing-percent=${Math.min(Math.max(percent, LEAST_PERCENT), MOST_PERCENT)}`);
  };
  setInterval(adjust, SECOND).unref();
}
