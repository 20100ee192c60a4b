/** Bytes and bits that are added to at the end. */
import { borrowBuffer, returnBuffer } from "../../../core/buffer-pool.ts";

const NOTHING = Buffer.alloc(0);

export class GrowingBytes {
  memory: Buffer = NOTHING;
  length = 0;

  /** Makes room for more, which may move `memory`, and says where the room starts. */
  extend(bytes: number): number {
    const start = this.length;
    this.length += bytes;
    if (this.length > this.memory.length) {
      const old = this.memory;
      this.memory = borrowBuffer(this.length);
      old.copy(this.memory, 0, 0, start);
      returnBuffer(old);
    }
    return start;
  }

  add(bytes: Uint8Array): void {
    const start = this.extend(bytes.length);
    this.memory.set(bytes, start);
  }

  clear(): void {
    returnBuffer(this.memory);
    this.memory = NOTHING;
    this.length = 0;
  }
}

/** A bit for each row, set unless the row is NULL. It holds nothing until one is. */
export class Validity {
  private readonly bits = new GrowingBytes();

  /** Marks the rows from `row` on as NULL where the engine's mask does between `start` and `end`. */
  addNulls(mask: Uint8Array, start: number, end: number, row: number): void {
    for (let from = start; from < end;) {
      const count = Math.min(8 - (from & 7), end - from);
      const nulls = (~(mask[from >> 3] as number) >> (from & 7)) & ((1 << count) - 1);
      if (nulls) this.clearBits(row + from - start, nulls);
      from += count;
    }
  }

  /** Marks up to eight rows as NULL, the lowest bit being for `row`. */
  clearBits(row: number, nulls: number): void {
    const at = row >> 3;
    if (at + 2 > this.bits.length) this.cover(2 * at + 2);
    const { memory } = this.bits;
    memory[at] = (memory[at] as number) & ~(nulls << (row & 7));
    memory[at + 1] = (memory[at + 1] as number) & ~(nulls >> (8 - (row & 7)));
  }

  private cover(bytes: number): void {
    const start = this.bits.extend(bytes - this.bits.length);
    this.bits.memory.fill(0xff, start, bytes);
  }

  /** Zeroes the NULLs among these rows, of which each has `width` elements and the first is at `base`. */
  zeroNulls(start: number, end: number, target: Uint8Array | Int32Array, base: number, width: number): void {
    const { memory, length } = this.bits;
    for (let at = start >> 3; at < length && at * 8 < end; at++) {
      for (let nulls = ~(memory[at] as number) & 0xff; nulls; nulls &= nulls - 1) {
        const row = at * 8 + 31 - Math.clz32(nulls & -nulls);
        if (row < start || row >= end) continue;
        for (let to = base + (row - start) * width, stop = to + width; to < stop; to++) target[to] = 0;
      }
    }
  }

  slice(start: number, end: number): { nullCount: number; validity: Uint8Array } {
    const first = start >> 3;
    if (first >= this.bits.length) return { nullCount: 0, validity: NOTHING };
    const validity = new Uint8Array(Math.ceil((end - start) / 8));
    if (first + validity.length >= this.bits.length) this.cover(first + validity.length + 1);
    const { memory } = this.bits;
    let nullCount = 0;
    for (let at = 0; at < validity.length; at++) {
      const bits = ((memory[first + at] as number) | ((memory[first + at + 1] as number) << 8)) >> (start & 7);
      const wanted = (1 << Math.min(end - start - at * 8, 8)) - 1;
      validity[at] = bits & wanted;
      for (let nulls = ~bits & wanted; nulls; nulls &= nulls - 1) nullCount++;
    }
    return { nullCount, validity: nullCount ? validity : NOTHING };
  }

  clear(): void {
    this.bits.clear();
  }
}

/** Where each value of varying size ends. */
export class Offsets {
  private readonly ends = new GrowingBytes();
  private total = 0;

  /** Adds a length from each of the engine's entries, which are four words long, and gives their sum. */
  addLengths(entries: Uint32Array, lengthWord: number): number {
    const count = entries.length / 4;
    const start = this.ends.extend(count * 8);
    const ends = new Float64Array(this.ends.memory.buffer, start, count);
    const before = this.total;
    let total = before;
    for (let row = 0; row < count; row++) {
      total += entries[row * 4 + lengthWord] as number;
      ends[row] = total;
    }
    this.total = total;
    return total - before;
  }

  /** The offsets count from `first`. */
  slice(start: number, end: number): { offsets: Int32Array; first: number; last: number } {
    const ends = new Float64Array(this.ends.memory.buffer, 0, end);
    const first = ends[start - 1] ?? 0;
    const offsets = new Int32Array(end - start + 1);
    for (let row = start; row < end; row++) offsets[row - start + 1] = (ends[row] as number) - first;
    return { offsets, first, last: ends[end - 1] ?? 0 };
  }

  clear(): void {
    this.ends.clear();
    this.total = 0;
  }
}
