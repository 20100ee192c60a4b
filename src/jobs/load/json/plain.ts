/**
 * The JSON lines that the engine reads as `jsonRowReader` would. Keys have the letter case that a sample shows. Regular
 * expressions take the lines whose keys also have the sample's order; the others are walked, in thrice the time.
 */
import { type Field, findField } from "../../../core/schema.ts";
import { type JsonMember, jsonReader } from "../../../engine/duckdb/files/readers.ts";
import { JSON_SPELLING } from "../../../engine/duckdb/files/spellings.ts";
import type { ReadOptions } from "../options.ts";
import type { Plain } from "../text/read.ts";
import { asLatin1, inTurn, type Skip, skipPattern } from "../text/records.ts";
import { likeliestSpelling, literally } from "../text/values.ts";
import { Shape } from "./shape.ts";
import {
  CHARACTER,
  type Member,
  scalarPattern,
  skipJson,
  skipList,
  skipNothing,
  skipObject,
  stringPattern,
} from "./skip.ts";

/** Two ways to pass over a value. The first takes less than the second. */
interface Passing {
  readonly pattern: string;
  readonly skip: Skip;
}

const LINE_END = String.raw` *\r?\n`;
/** What the engine, asked for a string, spells as the file does. */
const BARE_TEXT = String.raw`-?[1-9]\d{0,17}|0|true|false`;
/** V8 takes long to compile a larger expression, and does not optimize it. */
const LONGEST_PATTERN = 20_000;

export function plainJson(fields: readonly Field[], sample: readonly string[], options: ReadOptions): Plain {
  const { entries, skip, members } = new PlainValues(sample, options).object(fields, Shape.of(sample, false));
  const [reader, lineEnd] = [jsonReader(members), skipPattern(LINE_END)];
  const walk: Skip = (bytes, text, at) => {
    const end = skip(bytes, text, at);
    return end < 0 ? end : text[end] === "\n" ? end + 1 : lineEnd(bytes, text, end);
  };
  if (entries.some(({ length }) => length > LONGEST_PATTERN)) return { reader, skip: walk };
  const inOrder = inTurn([String.raw`\{`, ...entries, String.raw`\}${LINE_END}`]);
  const usual = sample.filter((line) => inOrder(Buffer.from(`${line}\n`), `${asLatin1(line)}\n`, 0) >= 0);
  const either: Skip = (bytes, text, at) => {
    const end = inOrder(bytes, text, at);
    return end < 0 ? walk(bytes, text, at) : end;
  };
  return { reader, skip: usual.length > sample.length / 4 ? either : walk };
}

/** Fails even on null. */
const REFUSED: Member = { skip: skipNothing, isRequired: true };

class PlainValues {
  private readonly space: string;
  private anyValue?: Skip;

  constructor(
    sample: readonly string[],
    private readonly options: ReadOptions,
  ) {
    this.space = sample[0]?.includes('": ') ? " ?" : "";
  }

  object(fields: readonly Field[], shape: Shape): Passing & { members: JsonMember[]; entries: string[] } {
    const keyOf = new Map(shape.keys.toReversed().map((key) => [key.toLowerCase(), key]));
    const known = new Map<string, Member & Passing>();
    const members = fields.map((field): JsonMember => {
      const key = keyOf.get(field.name.toLowerCase()) ?? field.name;
      const { pattern, skip, ...member } = this.element(field, shape.members.get(key) ?? new Shape());
      const value =
        field.mode === "REPEATED" ? { pattern: this.listOf(pattern), skip: skipList(skip) } : { pattern, skip };
      known.set(key, { ...value, isRequired: field.mode === "REQUIRED" });
      return { key, field, ...member };
    });
    const entries = [...new Set([...shape.keys, ...known.keys()])].map((key) => {
      const { pattern, isRequired } = known.get(key) ?? {};
      if (pattern === undefined) return "";
      return isRequired ? this.entry(key, pattern) : `(?:${this.entry(key, `${pattern}|null`)})?`;
    });
    const other = (key: string): Member =>
      this.options.ignoreUnknownValues && !findField(fields, key) ? { skip: this.any(), isRequired: false } : REFUSED;
    const required = fields.filter(({ mode }) => mode === "REQUIRED").length;
    const skip = skipObject((key) => known.get(key) ?? other(key), required);
    return { pattern: String.raw`\{${entries.join("")}\}`, skip, members, entries };
  }

  private element(field: Field, shape: Shape): Passing & Omit<JsonMember, "key" | "field"> {
    const scalar = (pattern: string): Passing => ({ pattern, skip: skipPattern(`(?:${pattern})(?=[ ,\\]}])`) });
    if (field.fields) {
      const { pattern, skip, members } = this.object(field.fields, shape);
      return { pattern, skip, members };
    }
    if (field.type === "STRING")
      return scalar(field.maxLength ? `"${CHARACTER}{0,${field.maxLength}}"` : `${stringPattern()}|${BARE_TEXT}`);
    if (field.type === "JSON") {
      // In an array, we keep a null as a JSON value and the engine would not.
      const any = this.any();
      const skip: Skip = (bytes, text, at) => (text[at] === "n" ? -1 : any(bytes, text, at));
      const pattern = this.shaped(shape);
      return {
        spelling: JSON_SPELLING,
        pattern: pattern.length > LONGEST_PATTERN / 2 ? "(?!)" : `(?!n)(?:${pattern})`,
        skip,
      };
    }
    const spelling = likeliestSpelling(field, shape.texts, this.options);
    if (!spelling) return scalar("(?!)");
    return { spelling, ...scalar(`${spelling.bare ? `${spelling.bare}|` : ""}"${spelling.pattern}"`) };
  }

  /** The JSON values that are built like the sample's. */
  private shaped({ keys, members, isArray, isObject }: Shape): string {
    const entries = keys
      .filter((key) => !JSON.stringify(key).includes("\\"))
      .map((key) => `(?:${this.entry(key, this.shaped(members.get(key) as Shape))})?`);
    const element = isObject ? String.raw`\{${entries.join("")}\}|null` : scalarPattern();
    return isArray ? `${this.listOf(element)}|null` : element;
  }

  private entry(key: string, value: string): string {
    return `${literally(JSON.stringify(key))}:${this.space}(?:${value})${this.separator("}")}`;
  }

  private listOf(element: string): string {
    return String.raw`\[(?:(?:${element})${this.separator("]")})*\]`;
  }

  /** Follows a member: a comma if another comes, and nothing if none does. */
  private separator(close: string): string {
    return `(?:,${this.space}(?![ \\${close}])|(?=\\${close}))`;
  }

  private any(): Skip {
    this.anyValue ??= skipJson();
    return this.anyValue;
  }
}
