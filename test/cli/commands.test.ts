import { spawn } from "node:child_process";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { startServer } from "../../src/api/server.ts";
import { COMMANDS } from "../../src/cli/commands/index.ts";
import { helpOf } from "../../src/cli/help.ts";
import { parseCommandLine } from "../../src/cli/options.ts";
import { CLI, outcomeOf, runNode, useFolders } from "../support/cli.ts";
import { useServer } from "../support/server.ts";

const server = useServer();
const folderWith = useFolders();

const connection = () => ({ SHIKIRI_URL: server.url, SHIKIRI_PROJECT: server.projectId });
const shikiri = (...args: string[]) => runNode([CLI, ...args], connection());
const json = async (...args: string[]) => JSON.parse((await shikiri(...args, "--format", "json")).out);
const fileOf = (name: string, content: string | Uint8Array) => join(folderWith({ [name]: content }), name);

describe("query", () => {
  test("prints a table with the bill underneath", async () => {
    const made = await shikiri(
      "query",
      "CREATE TABLE d.t AS SELECT '東京' AS city, 1200 AS n UNION ALL SELECT '\\x1b', 5",
    );
    expect(made.out).toMatch(`Created ${server.projectId}:d.t in`);
    const { code, out } = await shikiri(
      "query",
      "-- A comment is no option\nSELECT * FROM t ORDER BY n",
      "--dataset",
      "d",
    );
    expect([code, ...out.replace(/ in [\dms ]+\./, ".").split("\n")]).toEqual([
      0,
      "city       n",
      "------  ----",
      "\\u001b     5",
      "東京    1200",
      "",
      "2 rows. 27 B processed, 10 MiB billed.",
      "",
    ]);
    expect(await json("query", "SELECT n FROM d.t", "--dry-run")).toEqual({ totalBytesProcessed: 16 });
    expect((await shikiri("query", "SELECT n FROM d.t", "--max-bytes-billed", "1MB")).err).toMatch(
      "limit for bytes billed",
    );
  });

  test("JSON keeps types and digits", async () => {
    const sql = `SELECT 1 AS i, 9007199254740993 AS big, 1e10 AS f, CAST('nan' AS FLOAT64) AS nan, NUMERIC '0.1' AS n,
      TRUE AS b, TIMESTAMP '2024-01-01 09:00:00.000001+09' AS ts, JSON '{"a":[1]}' AS j, NULL AS nothing,
      [STRUCT('\\u009b' AS s, [1, 2] AS list)] AS nested, @code AS code`;
    expect(await json("query", sql, "--param", "code::007")).toEqual([
      {
        ...{ i: 1, big: "9007199254740993", f: 1e10, nan: "NaN", n: "0.1", b: true, ts: "2024-01-01T00:00:00.000001Z" },
        ...{ j: { a: [1] }, nothing: null, nested: [{ s: "\u009b", list: [1, 2] }], code: "007" },
      },
    ]);
    expect(await json("query", "SELECT 1 FROM UNNEST([1]) WHERE FALSE")).toEqual([]);
  });

  test("CSV has every page, and only the rows are on standard output", async () => {
    const sql = "SELECT n, REPEAT('=', 4000) AS s FROM UNNEST(GENERATE_ARRAY(1, 3000)) AS n ORDER BY n";
    const { out, err } = await runNode([CLI, "query", "--format", "csv"], connection(), sql);
    const lines = out.split("\n");
    expect([lines.length, lines[0], lines[3000]?.slice(0, 8)]).toEqual([3002, "n,s", "3000,'=="]);
    expect(err).toMatch(/^3,000 rows in/);
    const some = await shikiri("query", "--file", fileOf("q.sql", `\ufeff${sql.replace("4000", "1")}`));
    expect(some.out).toMatch("The first 100 of 3,000 rows");
  });

  test("an error points at its place", async () => {
    expect(await shikiri("query", "SELECT\n\t'東京', nope")).toEqual({
      code: 1,
      out: "",
      err: `shikiri: Unrecognized name: nope at [2:15]\n          '東京', nope\n${" ".repeat(18)}^\n`,
    });
  });

  test("Ctrl-C cancels the job", async () => {
    const env = { ...process.env, ...connection() };
    const child = spawn(process.execPath, [CLI, "query", "LOOP SELECT 1; END LOOP"], { env });
    const { jobs } = server.running.warehouse;
    await expect.poll(() => jobs.runningCount, { timeout: 30_000 }).toBe(1);
    child.kill("SIGINT");
    expect(await outcomeOf(child)).toMatchObject({ code: 130, err: expect.stringContaining("cancelled") });
    expect(jobs.runningCount).toBe(0);
  });

  test("the prompt keeps a session, and waits for the end of a block", async () => {
    const terminal = fileOf("terminal.cjs", "process.stdin.isTTY = true;");
    const typed = "DECLARE x INT64 DEFAULT 41;\nSELEC 1;\nBEGIN\nSELECT x + 1 AS answer;\nEND;\n";
    const { code, out, err } = await runNode(["--require", terminal, CLI, "query"], connection(), typed);
    expect([code, out, err]).toEqual([
      0,
      expect.stringContaining("------\n    42\n"),
      expect.stringContaining("SELEC"),
    ]);
  });

  test("it loads neither the server nor DuckDB", async () => {
    const spy = fileOf("spy.cjs", 'process.on("exit", () => console.error(Object.keys(require.cache).join()));');
    for (const args of [["query", "SELECT 1"], ["--help"]]) {
      const { code, err } = await runNode(["--require", spy, CLI, ...args], connection());
      expect([code, err]).toEqual([0, `${spy},${CLI}\n`]);
    }
  });
});

describe("load", () => {
  test("creates the dataset and a partitioned table, then appends by column name", async () => {
    const first = fileOf(
      "a.jsonl.gz",
      gzipSync('{"day":"2024-01-01","city":"東京"}\n{"day":"2024-01-02","city":"Oslo"}\n'),
    );
    const { out } = await shikiri("load", "fresh.t", first, "--partition-by", "day", "--cluster-by", "city");
    expect(out).toMatch(`Loaded 2 rows into ${server.projectId}:fresh.t`);
    expect(out).toMatch("Detected columns: day DATE, city STRING");
    await runNode([CLI, "load", "fresh.t", "-", "--source-format", "csv"], connection(), "city,day\nLima,2024-01-02\n");
    expect(await json("ls", "fresh")).toMatchObject([
      { rows: 3, partitions: 2, partitioned_by: "day (DAY)", clustered_by: "city" },
    ]);
    await shikiri("load", "fresh.t$20240102", fileOf("b.tsv", "2024-01-02\tRome\n"), "--skip-rows", "0", "--replace");
    expect(await server.query("SELECT city FROM fresh.t ORDER BY day")).toEqual([{ city: "東京" }, { city: "Rome" }]);
  });

  test("--set gives the options that errors name", async () => {
    const file = fileOf("a.csv", "Sales\nday;n\n31/01/2024;NA\n");
    const load = (...settings: string[]) =>
      shikiri("load", "d.t", file, "--schema", "day:DATE,n:INT64", ...settings.flatMap((one) => ["--set", one]));
    const layout = ["skipLeadingRows=2", "fieldDelimiter=;", "nullMarkers=,NA", "allowJaggedRows=false"];
    expect((await load(...layout)).err).toMatch("set dateFormat");
    expect(await load(...layout, "dateformat=DD/MM/YYYY")).toMatchObject({
      code: 2,
      err: expect.stringContaining("dateFormat"),
    });
    await load(...layout, "dateFormat=DD/MM/YYYY");
    expect(await server.query("SELECT STRING(day) AS day, n FROM t")).toEqual([{ day: "2024-01-31", n: null }]);
  });

  test("a bad file changes nothing, and a missing header is noticed", async () => {
    const bad = await shikiri("load", "fresh.t", fileOf("a.csv", "n\n1\nx\n"), "--schema", "n:INT64");
    expect([bad.code, bad.err]).toEqual([1, expect.stringContaining("line_number: 3")]);
    expect((await shikiri("load", "fresh.t", fileOf("a.csv", "1\n2\n"), "--schema", "n:INT64")).err).toMatch(
      "--skip-rows 0",
    );
    expect(await json("ls")).toEqual([{ project: server.projectId, dataset: "d", tables: 0, bytes: 0 }]);
    expect((await shikiri("load", "d.t", join(folderWith(), "no.csv"))).err).toMatch("there is no such file");
  });
});

test("clock, partitions, flush and show follow a streamed row until it expires", async () => {
  expect((await shikiri("clock", "set", "2024-01-01 12:00:00")).out).toBe("2024-01-01T12:00:00.000Z (frozen)\n");
  await server.query(
    "CREATE TABLE t (day DATE, r STRUCT<a INT64>) PARTITION BY day OPTIONS (partition_expiration_days = 1)",
  );
  await server.dataset.table("t").insert({ day: "2024-01-01" });
  expect((await shikiri("partitions", "d.t")).out).toMatch(/20240101 +0 +0 B +1 +in 1d 12h\n.*drains in 1h 30m/s);
  await shikiri("flush", "d.t");
  expect(await json("partitions", "d.t")).toMatchObject([
    { partition: "20240101", rows: 1, bytes: 8, expires: "2024-01-03T00:00:00.000Z" },
  ]);
  expect((await shikiri("show", "d.t")).out).toMatch(/Size +1 row, 8 B\nPartitioned on +day, by day.*r\.a +INTEGER/s);
  await shikiri("clock", "advance", "1d13h");
  expect((await shikiri("partitions", "d.t")).out).toBe("d.t has no partitions.\n");
});

test("bq gets the connection, then its own arguments as they were typed, and its exit code is passed on", async () => {
  const script =
    "console.log(JSON.stringify([process.env.CLOUDSDK_CORE_CHECK_GCE_METADATA, ...process.argv.slice(2)]))";
  const program = fileOf("bq.cjs", `#!${process.execPath}\n${script}; process.exitCode = 3;`);
  chmodSync(program, 0o755);
  const args = ["--format=json", "query", "--project", "SELECT '$HOME'"];
  const { code, out } = await runNode([CLI, "bq", "--project", "p", ...args], { ...connection(), SHIKIRI_BQ: program });
  const flags = [`--api=${server.url}`, "--project_id=p", "--oauth_access_token=none", "--nouse_google_auth"];
  expect([code, JSON.parse(out)]).toEqual([3, ["false", ...flags, ...args]]);
});

test("the demo shows pruning and expiry", async () => {
  const { code, out } = await runNode([CLI, "demo", "--rows-per-day", "10"]);
  expect([code, out]).toEqual([
    0,
    expect.stringMatching(/status = 500 +365 .*DATE\(ts\) = \S+ +1 .*2026-03-02 +30 +300 /s),
  ]);
});

test("a token is sent, and a server that has stopped gets a plain message", async () => {
  const guarded = await startServer({ token: "007" });
  const clock = (...args: string[]) => shikiri("clock", "--url", guarded.url, ...args);
  expect([(await clock()).err, (await clock("--token", "007")).code]).toEqual([expect.stringContaining("--token"), 0]);
  await guarded.close();
  expect(await clock()).toMatchObject({
    code: 1,
    err: expect.stringContaining(`No server is running at ${guarded.url}.`),
  });
});

test.each([
  ["show", "Missing <name>"],
  ["query SELECT 1", "Unexpected argument 1"],
  ["query x --format xml", "--format must be table, csv or json"],
  ["ls --project --all", "--project needs a value"],
  ["clock advance 5", "must be a duration"],
  ["partitions t", "must be dataset.table"],
  ["load d.t notes.txt", "--source-format"],
])("shikiri %s is a usage error", async (line, words) => {
  expect(await shikiri(...line.split(" "))).toEqual({ code: 2, out: "", err: expect.stringContaining(words) });
});

test.each(Object.entries(COMMANDS))("the help of %s has examples that it accepts", async (name, load) => {
  const { command } = await load();
  expect(helpOf(name, command)).toMatch(new RegExp(`Examples?:\n.*shikiri ${name}`));
  for (const example of command.examples.filter((example) => example.startsWith(`shikiri ${name}`))) {
    const words = example.replace(/ [>|<] [^"']*$/, "").match(/"[^"]*"|'[^']*'|\S+/g) ?? [];
    expect(() => parseCommandLine(command, words.slice(2))).not.toThrow();
  }
});
