/**
 * Copies strings out of the engine. A string's entry is four words: its length, and then either its bytes, or four of
 * them and a pointer. Each native call is costly, so strings that lie near each other are fetched together.
 */
import duckdb from "@duckdb/node-bindings";
import { INLINE_BYTES } from "../vector-read.ts";

/** A short string is copied with all of its entry, so the target needs this much room after its last byte. */
export const OVERRUN_BYTES = INLINE_BYTES;
/** Fewer bytes than this are copied quicker word by word than by a call. */
const SHORT = 96;
/** A gap of less than a page between two strings has no page of its own, so it is safe to read. */
const PAGE_BITS = 12;
const PAGE_BYTES = 2 ** PAGE_BITS;

/** Strings that lie end to end are fetched run by run, while the runs are about this long on average. */
const RUN_BYTES = 1024;
const SHORT_RUNS = 4;

const NOTHING = new DataView(new ArrayBuffer(0));

/** The strings that start on one page of memory. Whole addresses are too large for V8 to keep unboxed. */
class Page {
  /** How far into the page the lowest string starts, and how far from its start the highest ends. */
  low = PAGE_BYTES;
  high = 0;
  /** The row of the lowest. */
  row = 0;
  /** Memory that holds them all, once it has been fetched, and where in that the page starts. */
  source: DataView = NOTHING;
  base = 0;

  constructor(readonly address: number) {}
}

const fetchFrom = (entries: Uint32Array, row: number, bytes: number): Uint8Array =>
  duckdb.get_data_from_pointer(entries.buffer as ArrayBuffer, entries.byteOffset + row * 16 + 8, bytes);

const wordsOf = ({ buffer, byteOffset, byteLength }: Uint8Array): DataView =>
  new DataView(buffer, byteOffset, byteLength);

/** `target` is as long as the strings and the overrun. */
export function copyStrings(entries: Uint32Array, target: Uint8Array): void {
  let [row, to] = [0, 0];
  for (let calls = 0; row < entries.length / 4 && calls < SHORT_RUNS + to / RUN_BYTES; calls++) {
    while (entries[row * 4] === 0) row++;
    const { end, bytes } = unbrokenFrom(entries, row);
    if (end === row) break;
    target.set(fetchFrom(entries, row, bytes), to);
    [row, to] = [end, to + bytes];
  }
  const rest = entries.subarray(row * 4);
  if (rest.length) copyEach(rest, fetchPages(rest), target.subarray(to));
}

/** The long strings that lie end to end from this one on. Empty ones do not part them. */
function unbrokenFrom(entries: Uint32Array, first: number): { end: number; bytes: number } {
  const [low, high] = [entries[first * 4 + 2] as number, entries[first * 4 + 3]];
  let bytes = 0;
  let at = first * 4;
  for (; at < entries.length; at += 4) {
    const size = entries[at] as number;
    if (size === 0) continue;
    if (size <= INLINE_BYTES || entries[at + 2] !== low + bytes || entries[at + 3] !== high) break;
    bytes += size;
  }
  return { end: at / 4, bytes };
}

/** The page of each long string, by row. */
function fetchPages(entries: Uint32Array): Page[] {
  const pages = new Map<number, Page>();
  const ofRows = new Array<Page>(entries.length / 4);
  let page = new Page(0);
  let [lastLow, lastHigh] = [-1, -1];
  for (let row = 0; row < ofRows.length; row++) {
    const size = entries[row * 4] as number;
    if (size <= INLINE_BYTES) continue;
    const low = (entries[row * 4 + 2] as number) >>> PAGE_BITS;
    const high = (entries[row * 4 + 3] as number) & 0xffff;
    if (low !== lastLow || high !== lastHigh) {
      const address = high * 2 ** 32 + low * PAGE_BYTES;
      page = pages.get(address) ?? new Page(address);
      if (!page.high) pages.set(address, page);
      lastLow = low;
      lastHigh = high;
    }
    const start = (entries[row * 4 + 2] as number) & (PAGE_BYTES - 1);
    if (start < page.low) {
      page.low = start;
      page.row = row;
    }
    if (start + size > page.high) page.high = start + size;
    ofRows[row] = page;
  }
  const sorted = [...pages.values()].sort((a, b) => a.address - b.address);
  for (let at = 0; at < sorted.length;) at = fetchNeighbours(entries, sorted, at);
  return ofRows;
}

/** Fetches a page and those that follow it closely, and says which is the first that it left. */
function fetchNeighbours(entries: Uint32Array, sorted: readonly Page[], first: number): number {
  const { address, low, row } = sorted[first] as Page;
  const start = address + low;
  let [at, end] = [first, start];
  for (let page = sorted[at]; page && page.address + page.low - end < PAGE_BYTES; page = sorted[++at]) {
    end = Math.max(end, page.address + page.high);
  }
  const source = wordsOf(fetchFrom(entries, row, end - start));
  for (const page of sorted.slice(first, at)) {
    page.source = source;
    page.base = page.address - start;
  }
  return at;
}

function copyEach(entries: Uint32Array, pages: readonly Page[], target: Uint8Array): void {
  const words = wordsOf(target);
  for (let at = 0, to = 0; at < entries.length; at += 4) {
    const size = entries[at] as number;
    if (size <= INLINE_BYTES) {
      words.setUint32(to, entries[at + 1] as number, true);
      words.setUint32(to + 4, entries[at + 2] as number, true);
      words.setUint32(to + 8, entries[at + 3] as number, true);
    } else {
      const { source, base } = pages[at >> 2] as Page;
      const from = base + ((entries[at + 2] as number) & (PAGE_BYTES - 1));
      if (size >= SHORT) target.set(new Uint8Array(source.buffer, source.byteOffset + from, size), to);
      else {
        const last = size - 4;
        for (let word = 0; word < last; word += 4) words.setInt32(to + word, source.getInt32(from + word, true), true);
        words.setInt32(to + last, source.getInt32(from + last, true), true);
      }
    }
    to += size;
  }
}
