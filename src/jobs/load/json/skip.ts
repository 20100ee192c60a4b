/** Moves over JSON without building values, and only over JSON of the shape that it is told. */
import { CANONICAL_NUMBER } from "../../../engine/duckdb/files/spellings.ts";
import { type Skip, skipPattern } from "../text/records.ts";

const [SPACE, QUOTE, COMMA, COLON, BACKSLASH, LETTER_N] = [0x20, 0x22, 0x2c, 0x3a, 0x5c, 0x6e];
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];

function afterSpaces(bytes: Buffer, start: number): number {
  let at = start;
  while (bytes[at] === SPACE) at++;
  return at;
}

export const CHARACTER = String.raw`[^"\\\0-\x1f]`;
const HEX = "[0-9a-fA-F]";
const SURROGATE_PAIR = String.raw`u[dD][89abAB]${HEX}{2}\\u[dD][c-fC-F]${HEX}{2}`;

/** Within a cell of CSV, each quote is doubled. */
type Quote = '"' | '""';

/** No escape has a code that starts with `barred`. */
export const stringPattern = (quote: Quote = '"', barred = "(?!)"): string => {
  const sequence = String.raw`\\(?:[\\/bfnrt]|${quote}|u(?![dD][89a-fA-F]|${barred})${HEX}{4}|${SURROGATE_PAIR})`;
  return `${quote}${CHARACTER}*(?:${sequence}${CHARACTER}*)*${quote}`;
};

export const skipNothing: Skip = () => -1;

export const skipList =
  (element: Skip): Skip =>
  (bytes, text, start) => {
    if (bytes[start] !== OPEN_LIST) return -1;
    let at = afterSpaces(bytes, start + 1);
    if (bytes[at] === CLOSE_LIST) return at + 1;
    for (;;) {
      at = element(bytes, text, at);
      if (at < 0) return -1;
      at = afterSpaces(bytes, at);
      if (bytes[at] !== COMMA) return bytes[at] === CLOSE_LIST ? at + 1 : -1;
      at = afterSpaces(bytes, at + 1);
    }
  };

export interface Member {
  readonly skip: Skip;
  readonly isRequired: boolean;
}

interface Entry extends Member {
  readonly key: readonly number[];
  /** The key that last followed it, which is tried first. */
  next?: Entry;
  /** The number of the last object that had it. */
  seenIn: number;
}

const MOST_KEYS = 10_000;

/** Keys come in any order, once each and without escapes. No member's value may be skipped by this same function. */
export function skipObject(memberOf: (key: string) => Member, required: number, quote: Quote = '"'): Skip {
  const last = quote.length - 1;
  const entries = new Map<number, Entry>();
  const opening: Pick<Entry, "next"> = {};
  let objects = 0;
  const entryAt = (bytes: Buffer, start: number): Entry | undefined => {
    let [end, hash] = [start, 0];
    for (let code = bytes[end] ?? 0; code !== QUOTE; code = bytes[++end] ?? 0) {
      if (code < SPACE || code === BACKSLASH) return undefined;
      hash = (Math.imul(hash, 257) + code) & 0x3fffffff;
    }
    const known = entries.get(hash);
    if (known) return startsWithKey(bytes, start, known.key) ? known : undefined;
    const { skip, isRequired } = memberOf(bytes.toString("utf8", start, end));
    const entry = { skip, isRequired, key: [...bytes.subarray(start, end)], seenIn: 0, next: undefined };
    entries.set(hash, entry);
    return entry;
  };
  return (bytes, text, start) => {
    if (bytes[start] !== OPEN_OBJECT) return -1;
    let at = afterSpaces(bytes, start + 1);
    if (bytes[at] === CLOSE_OBJECT) return required ? -1 : at + 1;
    if (entries.size > MOST_KEYS) {
      entries.clear();
      opening.next = undefined;
    }
    objects++;
    let previous = opening;
    for (let missing = required; bytes[at] === QUOTE; at = afterSpaces(bytes, at + 1)) {
      if (bytes[at + last] !== QUOTE) return -1;
      at += last + 1;
      const entry = previous.next && startsWithKey(bytes, at, previous.next.key) ? previous.next : entryAt(bytes, at);
      if (!entry || entry.seenIn === objects) return -1;
      previous = previous.next = entry;
      at += entry.key.length;
      entry.seenIn = objects;
      if (bytes[at + last] !== QUOTE) return -1;
      at = afterSpaces(bytes, at + last + 1);
      if (bytes[at] !== COLON) return -1;
      at = afterSpaces(bytes, at + 1);
      if (entry.isRequired) missing--;
      if (bytes[at] !== LETTER_N) at = entry.skip(bytes, text, at);
      else at = !entry.isRequired && text.startsWith("null", at) ? at + 4 : -1;
      if (at < 0) return -1;
      at = afterSpaces(bytes, at);
      if (bytes[at] !== COMMA) return bytes[at] === CLOSE_OBJECT && !missing ? at + 1 : -1;
    }
    return -1;
  };
}

function startsWithKey(bytes: Buffer, start: number, key: readonly number[]): boolean {
  for (let at = 0; at < key.length; at++) if (key[at] !== bytes[start + at]) return false;
  return bytes[start + key.length] === QUOTE;
}

const DEEPEST = 24;

/** The scalars that the engine spells as we do. It writes control characters' codes in capitals. */
export const scalarPattern = (quote: Quote = '"'): string =>
  `${stringPattern(quote, "00[01]")}|${CANONICAL_NUMBER}|true|false|null`;

/** A value of any structure, made of those. */
export function skipJson(quote: Quote = '"'): Skip {
  const scalar = skipPattern(scalarPattern(quote));
  let skip = scalar;
  for (let depth = 0; depth < DEEPEST; depth++) {
    const member = { skip, isRequired: false };
    const [list, object] = [skipList(skip), skipObject(() => member, 0, quote)];
    skip = (bytes, text, at) => {
      if (bytes[at] === OPEN_OBJECT) return object(bytes, text, at);
      return bytes[at] === OPEN_LIST ? list(bytes, text, at) : scalar(bytes, text, at);
    };
  }
  return skip;
}
