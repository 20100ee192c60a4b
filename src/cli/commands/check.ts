import { readdirSync, statSync } from "node:fs";
import { join, normalize } from "node:path";
import { setImmediate } from "node:timers/promises";
import { type Figures, judge, type Limits, passes, type Verdict } from "../../advisor/check/gate.ts";
import type { Estimate } from "../../advisor/reports.ts";
import { defined, positionOf } from "../../core/errors.ts";
import { type Command, EXIT, UsageError } from "../command.ts";
import { amountOf, PRICER_OPTIONS, type Pricer, priceOf, readGiven, withPricer } from "../cost/pricer.ts";
import { formatAnnotations, formatVerdicts } from "../cost/verdicts.ts";
import type { Options } from "../options.ts";
import { printJson } from "../output.ts";
import { print } from "../terminal.ts";

/** Finding a rewrite takes many times as long as pricing a file, and nobody reads more reasons than these. */
const MOST_EXPLAINED = 10;
/** A request leaves only as the event loop turns. */
const FILES_BETWEEN_TURNS = 32;

export const command: Command = {
  summary: "Fail if SQL files are invalid, lack a required filter or cost too much",
  usage: "<files...>",
  details: "A folder stands for all its .sql files. Nothing is run. The exit code is 1 if a file fails.",
  options: {
    "max-bytes <size>": "The most that one file may bill, such as 10GiB",
    "baseline <file>": "Fail files that have grown since this output of --format json",
    "max-growth <percent>": "How much growth is let through (default: 0)",
    "format <format>": "table (the default), json or github",
    ...PRICER_OPTIONS,
  },
  examples: [
    "shikiri check target/compiled --max-bytes 10GiB --catalog catalog.json",
    "shikiri check queries --baseline costs.json --max-growth 5 --format github",
  ],
  async run(paths, options) {
    const [format, pricePerTib] = [options.choice("format", ["table", "json", "github"]), priceOf(options)];
    const limits = await limitsOf(options);
    const names = [...new Set(paths.flatMap(filesAt))];
    const files = await withPricer(options, (pricer) => check(names, limits, pricer));
    const passed = files.every(passes);
    if (format === "json") await printJson({ passed, files });
    else await print((format === "github" ? formatAnnotations : formatVerdicts)(files, pricePerTib));
    return passed ? EXIT.ok : EXIT.failure;
  },
};

function filesAt(given: string): string[] {
  const path = normalize(given);
  if (!isFolder(path)) return [path];
  const files = sqlFilesIn(path);
  if (!files.length) throw new UsageError(`${given} holds no .sql files.`);
  return files.sort();
}

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

/** Node's own recursive listing looks at each file twice, and takes as long as reading them does. */
function sqlFilesIn(folder: string): string[] {
  const prefix = join(folder, "_").slice(0, -1);
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = prefix + entry.name;
    if (entry.isDirectory() || (entry.isSymbolicLink() && isFolder(path))) return sqlFilesIn(path);
    return /\.sql$/i.test(entry.name) ? path : [];
  });
}

async function limitsOf(options: Options): Promise<Limits> {
  const [file, percent] = [options.text("baseline"), amountOf(options, "max-growth")];
  if (percent !== undefined && !file) throw new UsageError("--max-growth needs a --baseline.");
  return {
    maxBytes: options.size("max-bytes"),
    baseline: file ? baselineOf(file, await readGiven(file)) : undefined,
    maxGrowth: (percent ?? 0) / 100,
  };
}

function baselineOf(name: string, text: string): Map<string, Figures> {
  try {
    const { files } = JSON.parse(text) as { files: Verdict[] };
    const complete = ({ file, bytesEstimated, bytesBilledEstimate }: Verdict): boolean =>
      typeof file === "string" && [bytesEstimated, bytesBilledEstimate].every(Number.isFinite);
    // A file that was refused had no price to grow from.
    if (files.every(complete))
      return new Map(files.flatMap((verdict) => (verdict.error ? [] : [[verdict.file, verdict]])));
  } catch {
    // Reported below.
  }
  throw new UsageError(`${name} is not the output of "shikiri check --format json".`);
}

/** The first few are priced while the others are being read. */
async function readAndPrice(files: readonly string[], pricer: Pricer): Promise<[string[], Estimate[]]> {
  const read = async (some: readonly string[]): Promise<string[]> => {
    const texts: string[] = [];
    for (const file of some) if (texts.push(await readGiven(file)) % FILES_BETWEEN_TURNS === 0) await setImmediate();
    return texts;
  };
  const share = Math.max(FILES_BETWEEN_TURNS, Math.ceil(files.length / 8));
  const first = await read(files.slice(0, share));
  const [early, [others, late]] = await Promise.all([
    pricer.estimate(first),
    read(files.slice(share)).then(async (texts) => [texts, await pricer.estimate(texts)] as const),
  ]);
  return [first.concat(others), early.concat(late)];
}

async function check(files: readonly string[], limits: Limits, pricer: Pricer): Promise<Verdict[]> {
  const [queries, estimates] = await readAndPrice(files, pricer);
  const verdicts: Verdict[] = [];
  let explained = 0;
  for (const [at, file] of files.entries()) {
    const sql = defined(queries[at]);
    const verdict = judge(file, defined(estimates[at]), limits);
    const worthIt = !passes(verdict) && verdict.status !== "invalid" && explained++ < MOST_EXPLAINED;
    const findings = worthIt ? (await pricer.explain(sql)).findings : undefined;
    const placed = findings?.map((found) => ({ ...found, ...(found.span && positionOf(sql, found.span.start)) }));
    verdicts.push(placed ? { ...verdict, findings: placed } : verdict);
  }
  return verdicts;
}
