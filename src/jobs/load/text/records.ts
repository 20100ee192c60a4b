/**
 * Cuts a text file into records. It is searched as Latin-1, one character to a byte, which costs no decoding and keeps
 * positions equal to byte offsets.
 */

import { isUtf8 } from "node:buffer";
import { HEAP_PER_VALUE, requireHeap } from "../../../core/heap.ts";
import { LIMITS } from "../../../core/limits.ts";
import { KIB, MIB } from "../../../core/sizes.ts";
import { LONGEST_PLAIN_LINE } from "../../../engine/duckdb/files/readers.ts";
import type { SourceFile } from "../../files/objects.ts";
import { dataError, type FileSet } from "../format.ts";
import { utf8Chunks } from "./bytes.ts";

/** Where the record that starts at `at` ends, after its line break, or -1 if the text ends first. */
export type Cut = (text: string, at: number) => number;

const LINE_BREAK = /\r\n?|\n/g;

export const cutAtLineBreak: Cut = (text, at) => {
  LINE_BREAK.lastIndex = at;
  return LINE_BREAK.test(text) ? LINE_BREAK.lastIndex : -1;
};

/** Where the value or record that starts at `at` ends, or -1 for another shape. The text is the bytes in Latin-1. */
export type Skip = (bytes: Buffer, text: string, at: number) => number;

export function skipPattern(pattern: string): Skip {
  const expression = new RegExp(pattern, "y");
  return (_, text, at) => {
    expression.lastIndex = at;
    return expression.test(text) ? expression.lastIndex : -1;
  };
}

/** V8 takes long to compile a large expression, so patterns are joined only up to this length. */
const STEP_PATTERN = 4000;

/** One after the other. A part is not tried again in another way when a later one fails. */
export function inTurn(parts: readonly (string | Skip)[]): Skip {
  const joined: (string | Skip)[] = [];
  for (const part of parts) {
    const last = joined.at(-1);
    if (typeof part === "string" && typeof last === "string" && last.length < STEP_PATTERN)
      joined.splice(-1, 1, last + part);
    else joined.push(part);
  }
  const steps = joined.map((step) => (typeof step === "string" ? skipPattern(step) : step));
  if (steps.length === 1) return steps[0] as Skip;
  return (bytes, text, start) => steps.reduce((at, step) => (at < 0 ? at : step(bytes, text, at)), start);
}

export interface Place {
  /** From 1. */
  readonly line: number;
  readonly offset: number;
}

const BYTE_ORDER_MARK = "\xef\xbb\xbf";
/** V8 maps fresh memory for each string of 128 KiB or more, which takes ten times as long as filling it. */
export const STRETCH_BYTES = 120 * KIB;

export const asLatin1 = (text: string): string => Buffer.from(text).toString("latin1");

const SEPARATORS = new Set(Buffer.from(",;|\t"));
const IS_SEPARATOR = Uint8Array.from({ length: 256 }, (_, code) => Number(SEPARATORS.has(code)));

/** About as many as a record has values. */
function separatorsIn(bytes: Buffer): number {
  let count = 0;
  for (let at = 0; at < bytes.length; at++) count += IS_SEPARATOR[bytes[at] as number] as number;
  return count;
}

/** A stretch of a file that starts with a record, and how far it has been read. */
export class Stretch {
  readonly text: string;
  at = 0;
  private counted = 0;
  private isFit?: boolean;

  constructor(
    readonly bytes: Buffer,
    private readonly offset: number,
    private line: number,
    readonly isLast: boolean,
    private readonly cut: Cut,
  ) {
    this.text = bytes.toString("latin1");
    if (offset === 0 && this.text.startsWith(BYTE_ORDER_MARK)) this.at = BYTE_ORDER_MARK.length;
  }

  /** The end of the record that starts here, if all of it is in this stretch. */
  endOfRecord(at = this.at): number | undefined {
    if (at === this.text.length) return undefined;
    const end = this.cut(this.text, at);
    if (this.isLast) return end < 0 ? this.text.length : end;
    // A carriage return may be the first half of a line break.
    return end < 0 || (end === this.text.length && this.text.endsWith("\r")) ? undefined : end;
  }

  /** Without its line break. Undefined if it is not UTF-8. */
  record(start: number, end: number): string | undefined {
    let last = end;
    if (last > start && this.text[last - 1] === "\n") last--;
    if (last > start && this.text[last - 1] === "\r") last--;
    if (last - start > LONGEST_PLAIN_LINE)
      requireHeap(separatorsIn(this.bytes.subarray(start, last)) * 2 * HEAP_PER_VALUE);
    const record = this.bytes.toString("utf8", start, last);
    return record.includes("\ufffd") && !isUtf8(this.bytes.subarray(start, last)) ? undefined : record;
  }

  /** Moves past the records that the check takes, and counts them. The engine takes only short lines of UTF-8. */
  pass(skip: Skip): number {
    const { bytes, text } = this;
    this.isFit ??= text.length < LONGEST_PLAIN_LINE && isUtf8(bytes.subarray(0, text.lastIndexOf("\n") + 1));
    if (!this.isFit) return 0;
    let [at, count] = [this.at, 0];
    for (let end = skip(bytes, text, at); end >= 0; end = skip(bytes, text, at), count++) at = end;
    this.at = at;
    return count;
  }

  /** The next records, without moving past them. */
  peek(most: number): string[] {
    const records: string[] = [];
    for (
      let at = this.at, end = this.endOfRecord();
      end && records.length < most;
      at = end, end = this.endOfRecord(at)
    ) {
      records.push(this.record(at, end) ?? "");
    }
    return records;
  }

  place(): Place {
    const { text, at } = this;
    const mark = text.includes("\n") ? "\n" : "\r";
    for (let next = text.indexOf(mark, this.counted); next >= 0 && next < at; next = text.indexOf(mark, next + 1))
      this.line++;
    this.counted = at;
    return { line: this.line, offset: this.offset + at };
  }
}

/** What the caller leaves unread of a stretch starts the next. */
export async function* stretchesOf(
  file: SourceFile,
  { options, workspace }: FileSet,
  cut: Cut,
): AsyncIterable<Stretch> {
  let pending: Buffer[] = [];
  let [size, wanted] = [0, STRETCH_BYTES];
  let place: Place = { line: 1, offset: 0 };
  for await (const chunk of utf8Chunks(file, options.encoding, workspace.env.signal)) {
    let used = 0;
    while (size + chunk.length - used >= wanted) {
      const end = used + wanted - size;
      // Only a stretch that starts in an earlier chunk is copied.
      const bytes =
        size <= used ? chunk.subarray(used - size, end) : Buffer.concat([...pending, chunk.subarray(used, end)]);
      const current = new Stretch(bytes, place.offset, place.line, false, cut);
      yield current;
      place = current.place();
      pending = [bytes.subarray(current.at)];
      [used, size] = [end, bytes.length - current.at];
      if (size > LIMITS.rowBytes) {
        const problem = `Row size is larger than: ${LIMITS.rowBytes}. A quote may be unclosed`;
        throw dataError(`${problem}; line_number: ${place.line}`, file);
      }
      // Doubling keeps the time for a long record linear.
      wanted = Math.max(STRETCH_BYTES, Math.min(size * 2, LIMITS.rowBytes + 1));
    }
    pending.push(chunk.subarray(used));
    size += chunk.length - used;
  }
  yield new Stretch(Buffer.concat(pending), place.offset, place.line, true, cut);
}

const MOST_SAMPLE_BYTES = 16 * MIB;

/**
 * A file's first records, fewer if they are very long. One that is not UTF-8 is given as well as it can be: reading
 * will report it.
 */
export async function firstRecords(
  file: SourceFile,
  set: FileSet,
  cut: Cut,
  skip: number,
  most: number,
): Promise<string[]> {
  const records: string[] = [];
  let [seen, size] = [0, 0];
  for await (const stretch of stretchesOf(file, set, cut)) {
    for (let end = stretch.endOfRecord(); end; stretch.at = end, end = stretch.endOfRecord()) {
      if (seen++ < skip) continue;
      const record = stretch.record(stretch.at, end) ?? stretch.bytes.toString("utf8", stretch.at, end).trimEnd();
      size += record.length;
      if (records.push(record) === most || (size > MOST_SAMPLE_BYTES && records.length > 1)) return records;
    }
  }
  return records;
}

export const NOT_UTF8 =
  "The line is not valid UTF-8. If the file has another encoding, such as ISO-8859-1 or UTF-16LE, " +
  "name it with the encoding option";
