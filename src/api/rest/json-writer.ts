/** JSON written straight to bytes. For many small values that is several times as fast as joining strings. */
import { borrowBuffer, returnBuffer } from "../../core/buffer-pool.ts";

const FIRST_BYTES = 2048;
const MOST_BYTES = 1024 * 1024;
const [QUOTE, ZERO, BACKSLASH] = [34, 48, 92];
/** Beyond this many characters, native code is quicker than a loop. */
const SHORT_TEXT = 32;
const NEEDS_ESCAPES = /[^ !#-[\]-\ud7ff\ue000-\uffff]/;
const FRAGMENT_BYTES = 8;

/** Up to eight ASCII characters that are written often, held so that they are copied four at a time. */
export interface Fragment {
  readonly first: number;
  readonly second: number;
  readonly length: number;
}

export function fragment(text: string): Fragment {
  const bytes = Buffer.alloc(FRAGMENT_BYTES);
  const length = bytes.write(text);
  return { first: bytes.readInt32LE(0), second: bytes.readInt32LE(4), length };
}

const QUOTES = fragment('"');
const ESCAPES = Array.from({ length: BACKSLASH + 1 }, (_, code) =>
  fragment(JSON.stringify(String.fromCharCode(code)).slice(1, -1)),
);
/** Room is made for this much text at a time, as if all of it had to be escaped. */
const STEP_BYTES = 1024;

/** The four digits of each number below 10,000. */
const QUARTETS = new Int32Array(10_000);
for (let at = 0; at < QUARTETS.length; at++)
  QUARTETS[at] = at ? ((QUARTETS[(at / 10) | 0] as number) >> 8) | ((ZERO + (at % 10)) << 24) : 0x30303030;

export class JsonWriter {
  private readonly full: Buffer[] = [];
  private readonly borrowed: Buffer[] = [];
  private fullBytes = 0;
  private bytes: Buffer = Buffer.allocUnsafe(FIRST_BYTES);
  private view = viewOf(this.bytes);
  private at = 0;
  /** V8 reads a field quicker than a buffer's length. */
  private room = FIRST_BYTES;

  get size(): number {
    return this.fullBytes + this.at;
  }

  pieces(): Buffer[] {
    return [...this.full, this.bytes.subarray(0, this.at)];
  }

  /** The pieces must not be used again. */
  release(): void {
    this.borrowed.splice(0).forEach(returnBuffer);
  }

  put({ first, second, length }: Fragment): void {
    this.makeRoom(FRAGMENT_BYTES);
    const { view, at } = this;
    view.setInt32(at, first, true);
    view.setInt32(at + 4, second, true);
    this.at = at + length;
  }

  /** Any text, in quotes. */
  string(text: string): void {
    if (text.length <= SHORT_TEXT && this.plainString(text)) return;
    const escaped = NEEDS_ESCAPES.test(text) ? JSON.stringify(text).slice(1, -1) : text;
    this.makeRoom(2 + (escaped.length < FIRST_BYTES ? 3 * escaped.length : Buffer.byteLength(escaped)));
    this.bytes[this.at++] = QUOTE;
    this.at += this.bytes.write(escaped, this.at);
    this.bytes[this.at++] = QUOTE;
  }

  /** The same, for text in UTF-8. */
  utf8(source: Uint8Array, start: number, end: number): void {
    this.put(QUOTES);
    for (let from = start; from < end; from += STEP_BYTES) this.escaped(source, from, Math.min(from + STEP_BYTES, end));
    this.put(QUOTES);
  }

  private escaped(source: Uint8Array, start: number, end: number): void {
    this.makeRoom((end - start + 1) * FRAGMENT_BYTES);
    const { bytes } = this;
    let { at } = this;
    for (let from = start; from < end; from++) {
      const code = source[from] as number;
      if (code >= 32 && code !== QUOTE && code !== BACKSLASH) bytes[at++] = code;
      else {
        this.at = at;
        this.put(ESCAPES[code] as Fragment);
        ({ at } = this);
      }
    }
    this.at = at;
  }

  /** A safe integer that is not negative, with zeros before it to make up the width. */
  digits(value: number, width = digitCount(value)): void {
    this.makeRoom(width + 3);
    if (width <= 8) {
      this.smallDigits(value | 0, width);
      return;
    }
    // Where the quotient is rounded up, the remainder comes out negative.
    const high = Math.floor(value / 1e8);
    const low = value - high * 1e8;
    this.smallDigits((low < 0 ? high - 1 : high) | 0, width - 8);
    this.smallDigits((low < 0 ? low + 1e8 : low) | 0, 8);
  }

  /** The digits after a point: no zeros at the end, but at least one digit. */
  fraction(value: number, width: number): void {
    this.digits(value, width);
    let { at } = this;
    for (const least = at - width + 1; at > least && this.bytes[at - 1] === ZERO;) at--;
    this.at = at;
  }

  /** Up to eight. It may write three bytes past them. */
  private smallDigits(value: number, width: number): void {
    const { view, at } = this;
    const high = width > 4 ? (value / 10_000) | 0 : value;
    view.setInt32(at, (QUARTETS[high] as number) >> ((-width & 3) * 8), true);
    if (width > 4) view.setInt32(at + width - 4, QUARTETS[value - high * 10_000] as number, true);
    this.at = at + width;
  }

  private plainString(text: string): boolean {
    this.makeRoom(text.length + 2);
    const { bytes } = this;
    let { at } = this;
    bytes[at++] = QUOTE;
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      if (code < 32 || code > 126 || code === QUOTE || code === BACKSLASH) return false;
      bytes[at++] = code;
    }
    bytes[at++] = QUOTE;
    this.at = at;
    return true;
  }

  private makeRoom(count: number): void {
    if (this.at + count > this.room) this.grow(count);
  }

  private grow(count: number): void {
    this.full.push(this.bytes.subarray(0, this.at));
    this.fullBytes += this.at;
    this.bytes = borrowBuffer(Math.max(count, Math.min(4 * this.bytes.length, MOST_BYTES)));
    this.borrowed.push(this.bytes);
    this.view = viewOf(this.bytes);
    this.room = this.bytes.length;
    this.at = 0;
  }
}

const viewOf = ({ buffer, byteOffset, length }: Buffer): DataView => new DataView(buffer, byteOffset, length);

function digitCount(value: number): number {
  let count = 1;
  for (let bound = 10; value >= bound; bound *= 10) count++;
  return count;
}
