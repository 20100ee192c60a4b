/** Reads a command line. A bad value throws a `UsageError` that names its option. */

import { type ParseArgsConfig, parseArgs } from "node:util";
import { sameName } from "../core/names.ts";
import { parseDuration } from "../core/text/quantities.ts";
import { type Command, UsageError } from "./command.ts";

type Declared = NonNullable<ParseArgsConfig["options"]>;

export function parseCommandLine(command: Command, argv: readonly string[]): { args: string[]; options: Options } {
  const declared: Declared = { help: { type: "boolean", short: "h" } };
  for (const [name = "", value] of Object.keys(command.options).map((option) => option.split(" "))) {
    declared[name] = { type: value ? "string" : "boolean" };
  }
  const given = new Map<string, string[]>();
  const args: string[] = [];
  for (const token of parseArgs({ args: [...argv], options: declared, strict: false, tokens: true }).tokens) {
    const type = token.kind === "option" && Object.hasOwn(declared, token.name) && declared[token.name]?.type;
    if (command.passesOn && !type) {
      args.push(...argv.slice(token.index + (token.kind === "option-terminator" ? 1 : 0)));
      break;
    }
    if (token.kind === "positional") args.push(token.value);
    if (token.kind !== "option") continue;
    const written = argv[token.index] ?? "";
    // SQL may start with a comment, which no option's name resembles.
    if (!type && /^--[^=]*\s/.test(written)) args.push(written);
    else if (!type) throw new UsageError(`Unknown option ${token.rawName}.`);
    else given.getOrInsert(token.name, []).push(optionValue(token, type));
  }
  if (!given.has("help")) checkCount(command, args);
  return { args, options: new Options(given) };
}

function optionValue(
  { name, value, inlineValue }: { name: string; value?: string; inlineValue?: boolean },
  type: "string" | "boolean",
): string {
  if (type === "boolean" && value !== undefined) throw new UsageError(`--${name} takes no value.`);
  if (type === "string" && (!value || (!inlineValue && value.startsWith("--")))) {
    throw new UsageError(`--${name} needs a value.`);
  }
  return value ?? "";
}

function checkCount({ usage = "" }: Command, args: readonly string[]): void {
  const expected = usage.match(/<[^>]+>|\[[^\]]+\]/g) ?? [];
  const missing = expected[args.length];
  if (missing?.startsWith("<")) throw new UsageError(`Missing ${missing}.`);
  if (args.length > expected.length && !usage.includes("...")) {
    throw new UsageError(`Unexpected argument ${args[expected.length]}. Put quotes around text that has spaces.`);
  }
}

export const mustBe = (what: string, expected: string, text: string): UsageError =>
  new UsageError(`${what} must be ${expected}, not ${text}.`);

/** In milliseconds. */
export function durationOf(what: string, text: string): number {
  const duration = parseDuration(text);
  if (duration === undefined) throw mustBe(what, "a duration such as 30s, 90m, 2h or 7d", text);
  return duration;
}

export class Options {
  constructor(private readonly given: ReadonlyMap<string, readonly string[]>) {}

  flag(name: string): boolean {
    return this.given.has(name);
  }

  /** Each value of a repeatable option. */
  texts(name: string): string[] {
    return [...(this.given.get(name) ?? [])];
  }

  /** The values of a repeatable option, each of which may be a list with commas. */
  list(name: string): string[] {
    return this.texts(name).flatMap((text) => text.split(",").map((item) => item.trim()));
  }

  text(name: string): string | undefined {
    return this.given.get(name)?.at(-1);
  }

  choice<const Choice extends string>(name: string, choices: readonly Choice[]): Choice | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    const choice = choices.find((choice) => sameName(choice, text));
    if (!choice) throw mustBe(`--${name}`, `${choices.slice(0, -1).join(", ")} or ${choices.at(-1)}`, text);
    return choice;
  }

  integer(name: string, least: number, most = Number.MAX_SAFE_INTEGER): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw mustBe(
      `--${name}`,
      `a whole number from ${least}${most < Number.MAX_SAFE_INTEGER ? ` to ${most}` : ""}`,
      text,
    );
  }

  /** In bytes. A unit is needed: `B`, `MB` (a million) or `MiB`, and so on from `K` to `T`. */
  size(name: string): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    const [, number, prefix = "", binary] = /^(\d{1,15}(?:\.\d+)?) ?(?:([KMGT])(I)?)?B$/.exec(text.toUpperCase()) ?? [];
    if (!Number(number)) throw mustBe(`--${name}`, "a size such as 512MB or 4GiB", text);
    return Math.round(Number(number) * (binary ? 1024 : 1000) ** (prefix ? 1 + "KMGT".indexOf(prefix) : 0));
  }

  /** In milliseconds. */
  duration(name: string): number | undefined {
    const text = this.text(name);
    return text === undefined ? undefined : durationOf(`--${name}`, text);
  }
}
