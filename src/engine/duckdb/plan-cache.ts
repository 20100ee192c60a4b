/**
 * Most of a small statement's time is planning, so one that comes again, perhaps with other constants, is prepared.
 * An optimized one is only spared parsing: the engine plans it anew with its constants, and skips as much as ever.
 */
import duckdb, { type Connection, type PreparedStatement, type Result } from "@duckdb/node-bindings";
import { setLatest } from "../../core/collections.ts";

const MOST_SHAPES = 64;
const LONGEST_SQL = 8000;
/** Preparing costs as much as planning does, which two more runs win back. */
const RUNS_UNPREPARED = 2;
/** A plan remembers what it found in a file, which may since have been replaced. */
const READS_FILES = /\b(?:read_\w+|parquet_\w+|glob)\(/;

const [COLUMN, COMPARED, TEXT] = [String.raw`(?:c\d+|mark)`, " (?:=|<>|<=?) ", "'(?:[^']|'')*'"];
const CONSTANT = String.raw`-?\d{1,18}|${TEXT}`;
const [OPENING, CLOSING] = [String.raw`(?:make_timestamp\(|CAST\()?`, String.raw`(?:::BIGINT\)| AS DATE\))?`];
/** A constant that a column is compared with, or a lambda's variable. The last branch steps over any other string. */
const OPERAND = new RegExp(
  [
    String.raw`(?<=[ (]${COLUMN}${COMPARED}${OPENING})(${CONSTANT})(?=${CLOSING}(?:\)| (?!AS )[A-Z]|$))`,
    String.raw`(?<=\(${OPENING})(${CONSTANT})(?=${CLOSING}${COMPARED}${COLUMN}\))`,
    String.raw`(?<= mark BETWEEN (?:\d+ AND )?)(\d{1,18})\b`,
    String.raw`\b(v\d+)\b`,
    TEXT,
  ].join("|"),
  "g",
);

function shapeOf(sql: string): { shape: string; constants: string[] } {
  const constants: string[] = [];
  // Equal constants share a parameter, since the engine needs some expressions to be spelled alike.
  const parameter = (text: string): string => `$${constants.indexOf(text) + 1 || constants.push(text)}`;
  // Variables get new names at each rendering.
  const variables: string[] = [];
  const renamed = (name: string): string => `v${variables.indexOf(name) + 1 || variables.push(name)}`;
  const shape = sql.replace(OPERAND, (text, right?: string, left?: string, mark?: string, variable?: string) =>
    variable ? renamed(text) : (right ?? left ?? mark) ? parameter(text) : text,
  );
  return { shape, constants };
}

interface Entry {
  runs: number;
  plan?: PreparedStatement;
}

/** For one connection. */
export class PlanCache {
  private readonly entries = new Map<string, Entry>();

  constructor(private readonly connection: Connection) {}

  async query(sql: string): Promise<Result> {
    const { connection } = this;
    if (sql.length > LONGEST_SQL || !sql.startsWith("SELECT ") || READS_FILES.test(sql))
      return duckdb.query(connection, sql);
    const { shape, constants } = shapeOf(sql);
    const entry = this.entries.get(shape) ?? { runs: 0 };
    free(setLatest(this.entries, shape, entry, MOST_SHAPES));
    // Where the engine takes no parameter, the text is run as it is.
    if (entry.runs++ === RUNS_UNPREPARED) entry.plan = await duckdb.prepare(connection, shape).catch(() => undefined);
    const { plan } = entry;
    if (!plan) return duckdb.query(connection, sql);
    constants.forEach((text, at) => {
      if (text.startsWith("'")) duckdb.bind_varchar(plan, at + 1, text.slice(1, -1).replaceAll("''", "'"));
      else duckdb.bind_int64(plan, at + 1, BigInt(text));
    });
    return duckdb.execute_prepared(plan);
  }

  clear(): void {
    for (const entry of this.entries.values()) free(entry);
    this.entries.clear();
  }
}

function free(entry: Entry | undefined): void {
  if (entry?.plan) duckdb.destroy_prepare_sync(entry.plan);
}
