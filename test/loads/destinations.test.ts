import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { STRING } from "../../src/core/types.ts";
import { HOUSEKEEPING } from "../../src/engine/duckdb/engine.ts";
import { useServer } from "../support/server.ts";
import { JSONL, tableRef, useFiles } from "./support.ts";

const { load, put, job, sql, root, pathOf, columns } = useFiles();

describe("dispositions and schema updates", () => {
  const MISMATCH = "Provided Schema does not match Table";
  let count = 0;
  test.each([
    [
      "2,b",
      {},
      {
        rows: [
          [1, "a"],
          [2, "b"],
        ],
      },
    ],
    [
      "2",
      { schema: "id:INT64!" },
      {
        rows: [
          [1, "a"],
          [2, "none"],
        ],
      },
    ],
    [
      "NAME,id\n7,2",
      { autodetect: true },
      {
        rows: [
          [1, "a"],
          [2, "7"],
        ],
      },
    ],
    ["2,b", { writeDisposition: "WRITE_TRUNCATE" }, { rows: [[2, "b"]], columns: "id:INT64!, name:STRING" }],
    ["x\n1.5", { writeDisposition: "WRITE_TRUNCATE", autodetect: true }, { rows: [[1.5]], columns: "x:FLOAT64" }],
    ["2", { writeDisposition: "WRITE_TRUNCATE_DATA", schema: "id:INT64!" }, { rows: [[2, "none"]] }],
    [
      "id,x\n2,true",
      { autodetect: true, schemaUpdateOptions: ["ALLOW_FIELD_ADDITION"] },
      { columns: "id:INT64!, name:STRING, x:BOOL" },
    ],
    [
      ",b",
      { schema: "id:INT64, name", schemaUpdateOptions: ["ALLOW_FIELD_RELAXATION"] },
      { columns: "id:INT64, name:STRING" },
    ],
    ["2,b", { writeDisposition: "WRITE_EMPTY" }, "Already Exists: Table"],
    ["id,name\n1.5,b", { autodetect: true }, "Field id has changed type from INTEGER to FLOAT"],
    ["2,b", { schema: "id:INT64, name" }, MISMATCH],
    ["2,b", { schema: "id:INT64!, x" }, "Cannot add fields (field: x)"],
    ["2,b\nx,c", { writeDisposition: "WRITE_TRUNCATE" }, "Unable to parse"],
  ])("%j with %j", async (content, options, expected) => {
    const table = `existing${count++}`;
    await sql.run(`CREATE TABLE ${table} (id INT64 NOT NULL, name STRING DEFAULT 'none') AS SELECT 1, 'a'`);
    const loaded = await load(content, { table, ...options });
    if (typeof expected !== "string") return expect(loaded).toMatchObject(expected);
    expect(loaded.error).toContain(expected);
    expect(await sql.rows(`SELECT * FROM ${table}`)).toEqual([[1, "a"]]);
  });

  test("a failed load leaves no table", async () => {
    await load("x", { table: "never", schema: "n:INT64" });
    expect((await load("1", { table: "never", createDisposition: "CREATE_NEVER" })).error).toBe(
      "Not found: Table p:d.never",
    );
  });
});

test("a large load's lower memory limit ends when another statement starts", async () => {
  const settings = "SELECT concat_ws(', ', current_setting('memory_limit'), current_setting('threads'))";
  const limits = async (frugal?: "all threads" | "one thread") =>
    (await sql.warehouse.engine.run(settings, [STRING], { ...HOUSEKEEPING, frugal })).rows()[0]?.[0] as string;
  const usual = await limits();
  expect([await limits("all threads"), await limits("one thread"), await limits()]).toEqual([
    usual.replace(/.*,/, "448.0 MiB,"),
    "448.0 MiB, 1",
    usual,
  ]);
});

test("that limit comes back when the other statement has ended", async () => {
  const { engine } = sql.warehouse;
  const limit = "SELECT current_setting('memory_limit')";
  const loading = engine.run(`SET VARIABLE slept = sleep_ms(1000); ${limit}`, [STRING], {
    ...HOUSEKEEPING,
    frugal: "all threads",
  });
  expect((await engine.run(limit, [STRING])).rows()).not.toEqual([["448.0 MiB"]]);
  expect((await loading).rows()).toEqual([["448.0 MiB"]]);
});

describe("gs:// in a folder", () => {
  const from = (uri: string, options = {}) => load(undefined, { schema: "v", sourceUris: [uri], ...options });

  test("a wildcard crosses folders, and odd characters are only characters", async () => {
    for (const name of ["w/a1.csv", "w/a/[2]?.csv", "w/a3.txt", "w/b.csv"]) put(name, name);
    expect((await from("gs://b/w/a*.csv")).rows).toEqual([["w/a/[2]?.csv"], ["w/a1.csv"]]);
    const manifest = put("manifest", "gs://b/w/b.csv\r\n");
    const listed = await from(manifest, { fileSetSpecType: "FILE_SET_SPEC_TYPE_NEW_LINE_DELIMITED_MANIFEST" });
    expect(listed.rows).toEqual([["w/b.csv"]]);
  });

  test("nothing outside the folder is read or written", async () => {
    writeFileSync(join(root, "outside.csv"), "secret");
    put("links/own.csv", "own");
    symlinkSync(join(root, "outside.csv"), pathOf("links/file.csv"));
    symlinkSync(root, pathOf("links/folder"));
    expect((await from("gs://b/../../outside.csv")).error).toContain("Invalid object name");
    expect((await from("gs://../outside.csv")).error).toContain("must be a Google Cloud Storage location");
    for (const name of ["file.csv", "folder/outside.csv", "folder/*"]) {
      expect((await from(`gs://b/links/${name}`)).error).toContain("leads out of the folder");
    }
    const { rows, table } = await from("gs://b/links/*");
    expect(rows).toEqual([["own"]]);
    const { error } = await job({
      extract: { sourceTable: tableRef(table), destinationUris: ["gs://b/links/folder/new/x.csv"] },
    });
    expect(error).toContain("leads out of the folder");
  });

  test.each([
    ["gs://b/absent.csv", "Not found: URI gs://b/absent.csv"],
    ["gs://absent/*", "Not found: Uris gs://absent/*"],
    ["gs://b/*/*", "multiple asterisks"],
    ["/tmp/file.csv", "must be a Google Cloud Storage location"],
  ])("%s is refused", async (uri, message) => expect((await from(uri)).error).toContain(message));
});

describe("LOAD DATA", () => {
  const files = (name: string, more = "") => `FROM FILES (format = 'CSV', uris = ['gs://b/${name}']${more})`;

  test("creates, appends and overwrites", async () => {
    put("days.csv", "day,n\n2024-01-01,1\n2024-01-02,2\n");
    put("day2.csv", "2024-01-02|5\n");
    const created = await sql.run(
      `LOAD DATA INTO days PARTITION BY day CLUSTER BY n OPTIONS (description = 'x') ${files("days.csv")}`,
    );
    expect(created).toMatchObject({
      statementType: "LOAD_DATA",
      statistics: { loadQueryStatistics: { outputRows: "2" } },
    });
    expect(sql.warehouse.catalog.requireTable(tableRef("days"))).toMatchObject({
      description: "x",
      clustering: ["n"],
      partitions: { length: 2 },
    });
    const second = files("day2.csv", ", field_delimiter = '|'");
    await sql.run(`LOAD DATA INTO days ${second}`);
    expect(await sql.value("SUM(n) FROM days")).toBe(8);
    await sql.run(`LOAD DATA INTO days OVERWRITE PARTITIONS (day = '2024-01-02') ${second}`);
    expect(await sql.value("SUM(n) FROM days")).toBe(6);
    expect(await sql.error(`LOAD DATA INTO days PARTITIONS (day = '2024-01-03') ${second}`)).toContain(
      "different partitions",
    );
    await sql.run(`LOAD DATA OVERWRITE days (day DATE, n STRING NOT NULL) ${second}`);
    expect(columns("days")).toBe("day:DATE, n:STRING!");
  });

  test("fills a temporary table, with Hive folders as columns", async () => {
    put("hive/day=2024-01-01/site=a%2Fb/1.json", '{"n":1}');
    put("hive/day=2024-01-02/site=__HIVE_DEFAULT_PARTITION__/1.json", '{"n":2}');
    const source =
      "FROM FILES (format = 'JSON', uris = ['gs://b/hive/*'], hive_partition_uri_prefix = 'gs://b/hive') " +
      "WITH PARTITION COLUMNS";
    const rows = [
      [1, "2024-01-01", "a/b"],
      [2, "2024-01-02", null],
    ];
    expect(await sql.rows(`LOAD DATA INTO TEMP TABLE h ${source}; SELECT * FROM h ORDER BY n`)).toEqual(rows);
    const hivePartitioningOptions = { mode: "STRINGS", sourceUriPrefix: "gs://b/hive/" };
    const loaded = await load(undefined, {
      ...JSONL,
      autodetect: true,
      sourceUris: ["gs://b/hive/*"],
      hivePartitioningOptions,
    });
    expect(loaded).toMatchObject({ rows, columns: "n:INT64, day:STRING, site:STRING" });
  });

  test.each([
    [`LOAD DATA INTO x ${files("days.csv", ", colour = 1")}`, "Unknown option: colour"],
    ["LOAD DATA INTO x FROM FILES (format = 'ORC', uris = ['gs://b/f'])", "The source format ORC is not implemented"],
    [`LOAD DATA INTO TEMP TABLE x ${files("days.csv")}`, "requires a script or session"],
  ])("%s is refused", async (statement, message) => expect(await sql.error(statement)).toContain(message));
});

describe("Google's client", () => {
  const server = useServer();

  test("uploads a file once for each job id", async () => {
    put("upload.csv", "id,name\n1,a\n");
    const table = server.dataset.table("t");
    const [done] = await table.load(pathOf("upload.csv"), { autodetect: true, jobId: "once" });
    expect(done.statistics?.load?.outputRows).toBe("1");
    await expect(table.load(pathOf("upload.csv"), { autodetect: true, jobId: "once" })).rejects.toThrow(
      "Already Exists: Job",
    );
    expect(await server.query("SELECT * FROM t")).toEqual([{ id: 1, name: "a" }]);
  });

  test("is told how to make gs:// work", async () => {
    const loading = server.query("LOAD DATA INTO t FROM FILES (format = 'CSV', uris = ['gs://b/f'])");
    await expect(loading).rejects.toThrow("Start it with --gcs-dir");
  });
});
