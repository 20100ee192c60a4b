import { RESERVED_WORDS } from "./keywords.ts";
import { scanQuoted } from "./quoted.ts";
import { errorToken, matchEnd, type Token, token } from "./tokens.ts";

/** What sets the tokens of one dialect apart. The patterns are sticky. */
export interface Lexicon {
  readonly reserved: ReadonlySet<string>;
  readonly lineComment: RegExp;
  readonly symbol: RegExp;
  /** Reads a quoted name, if one begins here. */
  readonly quotedName: (text: string, start: number) => Token | undefined;
}

export const GOOGLE_SQL: Lexicon = {
  reserved: RESERVED_WORDS,
  lineComment: /(?:--|#)[^\r\n]*/y,
  // `>>` is two tokens, since it also closes two types.
  symbol: /<[=<>]|>=|!=|=>|->|\|[|>]|@@|[-+*/%~&|^=<>()[\]{},.;:?@$]/y,
  quotedName: (text, start) => (text[start] === "`" ? scanQuoted(text, start, start, "quoted", false) : undefined),
};

const BLANKS = /[\s\b]+/y;
const NUMBER = /0[xX][\da-fA-F]+|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?/y;
const INTEGER = /^(?:\d+$|0[xX])/;
const STRING_PREFIX = /^(?:R|B|RB|BR)$/;

/** By character code, the commonest symbols of those that every dialect has and that begin no longer one. */
const SINGLE_SYMBOLS = Array.from({ length: 128 }, (_, code) =>
  "(),.*".match(/./g)?.find((symbol) => symbol.charCodeAt(0) === code),
);

interface Word {
  readonly text: string;
  readonly key: string;
}

/** The latest word for each hash. V8 compares and looks up a string much faster when it is always the same object. */
const recentWords = new Array<Word | undefined>(4096).fill(undefined);
const LONGEST_RECENT_WORD = 64;

/**
 * V8 keeps one copy of each property's name, which does not hold on to the text that it was cut from. An object with a
 * prototype would also get a hidden class for each name.
 */
const interned = (text: string): string => Object.keys({ __proto__: null, [text]: true })[0] as string;

/** Several times as fast as `startsWith`, for a few characters. */
function standsAt(word: string, text: string, start: number): boolean {
  for (let at = 0; at < word.length; at++) if (word.charCodeAt(at) !== text.charCodeAt(start + at)) return false;
  return true;
}

function wordAt(text: string, start: number, end: number, hash: number): Word {
  const slot = hash & (recentWords.length - 1);
  const recent = recentWords[slot];
  if (recent?.text.length === end - start && standsAt(recent.text, text, start)) return recent;
  const written = text.slice(start, end);
  if (written.length > LONGEST_RECENT_WORD) return { text: written, key: written.toUpperCase() };
  recentWords[slot] = { text: interned(written), key: interned(written.toUpperCase()) };
  return recentWords[slot];
}

const isDigit = (code: number): boolean => code >= 48 && code <= 57;
const isLetter = (code: number): boolean => (code >= 97 && code <= 122) || (code >= 65 && code <= 90) || code === 95;
const isQuote = (code: number): boolean => code === 34 || code === 39;
/** -1 at the end. Reading past it would make V8 give up its fast code. */
const codeAt = (text: string, at: number): number => (at < text.length ? text.charCodeAt(at) : -1);

/** All tokens up to the end, or up to the first fault, which the parser reports only if it gets that far. */
export function tokenize(text: string, lexicon: Lexicon): Token[] {
  const tokens: Token[] = [];
  let previous: Token | undefined;
  do {
    const start = skipBlanks(text, previous?.end ?? 0, lexicon);
    previous = scan(text, start, previous, lexicon);
    tokens.push(previous);
  } while (previous.kind !== "end" && previous.kind !== "error");
  return tokens;
}

function skipBlanks(text: string, offset: number, lexicon: Lexicon): number {
  for (let at = offset; ;) {
    const code = codeAt(text, at);
    let next = at;
    if (code === 32 || code === 10) next++;
    else if (code < 32 || code > 126) next = matchEnd(BLANKS, text, at);
    else if (code === 47 && text[at + 1] === "*") {
      const close = text.indexOf("*/", at + 2);
      if (close >= 0) next = close + 2;
    } else if (code === 35 || code === 45 || code === 47) next = matchEnd(lexicon.lineComment, text, at);
    if (next === at) return at;
    at = next;
  }
}

function scan(text: string, start: number, previous: Token | undefined, lexicon: Lexicon): Token {
  if (start >= text.length) return token("end", previous?.end ?? 0, previous?.end ?? 0, "");
  const code = text.charCodeAt(start);
  const afterDot = previous?.key === ".";
  if (isLetter(code) || (afterDot && isDigit(code))) {
    return scanWord(text, start, afterDot || previous?.key === "@" || previous?.key === "@@", lexicon);
  }
  if (isDigit(code) || (code === 46 && isDigit(codeAt(text, start + 1)) && !takesField(previous))) {
    const end = matchEnd(NUMBER, text, start);
    const digits = text.slice(start, end);
    return token(INTEGER.test(digits) ? "integer" : "float", start, end, digits);
  }
  if (isQuote(code)) return scanQuoted(text, start, start, "string", false);
  if (code === 47 && text[start + 1] === "*") return errorToken("Unclosed comment", start);
  const single = SINGLE_SYMBOLS[code];
  if (single) return token("symbol", start, start + 1, single, single);
  const quoted = lexicon.quotedName(text, start);
  if (quoted) return quoted;
  const end = matchEnd(lexicon.symbol, text, start);
  if (end === start) return errorToken(`Illegal input character "${spell(text, start)}"`, start);
  const symbol = text.slice(start, end);
  return token("symbol", start, end, symbol, symbol);
}

function takesField(previous: Token | undefined): boolean {
  return previous?.kind === "word" || previous?.kind === "quoted" || previous?.key === ")" || previous?.key === "]";
}

function scanWord(text: string, start: number, alwaysName: boolean, lexicon: Lexicon): Token {
  let end = start;
  let hash = 0;
  for (let code = codeAt(text, end); isLetter(code) || isDigit(code); code = codeAt(text, ++end)) {
    hash = (Math.imul(hash, 31) + code) | 0;
  }
  const { text: word, key } = wordAt(text, start, end, hash);
  if (alwaysName) return token("word", start, end, word);

  if (isQuote(codeAt(text, end)) && STRING_PREFIX.test(key)) {
    return scanQuoted(text, start, end, key.includes("B") ? "bytes" : "string", key.includes("R"));
  }
  return token(lexicon.reserved.has(key) ? "keyword" : "word", start, end, word, key);
}

/** BigQuery shows anything but printable ASCII as its first byte, in octal. */
function spell(text: string, offset: number): string {
  const byte = Buffer.from(text.slice(offset, offset + 2))[0] ?? 0;
  if (byte < 32 || byte > 126) return `\\${byte.toString(8).padStart(3, "0")}`;
  return text[offset] === "\\" ? "\\\\" : text.charAt(offset);
}
