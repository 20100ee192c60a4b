import * as fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { exportQuery } from "../../src/advisor/check/export-query.ts";
import { ExportedCatalog } from "../../src/advisor/check/exported.ts";
import { useSql } from "../support/sql.ts";
import { defaultDataset } from "./support.ts";

const sql = useSql({ blockRows: 20 });
let entries: Record<string, string>[];
let catalog: ExportedCatalog;

const TABLES = {
  plain: "",
  daily: "PARTITION BY DATE(ts)",
  ranged: "PARTITION BY RANGE_BUCKET(id, GENERATE_ARRAY(0, 200, 25))",
  keyed: "PARTITION BY TIMESTAMP_TRUNC(ts, MONTH) CLUSTER BY n",
  log_20210301: "",
  log_20210302: "",
};
const COLUMNS = ["id", "ts", "n", "price", "flag", "name", "body", "tags", "who", "who.age", "doc", "*"];

/** Columns whose sizes are far from even: NULLs, long texts and empty arrays come in runs. */
beforeAll(async () => {
  sql.warehouse.clock.freeze(Date.parse("2021-03-12T00:00:00Z"));
  const columns = `(id INT64 NOT NULL, ts TIMESTAMP, n INT64, price NUMERIC, flag BOOL, name STRING NOT NULL, body STRING,
    tags ARRAY<INT64>, who STRUCT<age INT64, city STRING>, doc JSON)`;
  const rows = `SELECT i, IF(MOD(i, 41) = 0, NULL, TIMESTAMP_ADD(TIMESTAMP '2021-03-01', INTERVAL i HOUR)),
      IF(i < 90, NULL, MOD(i, 7)), IF(MOD(i, 5) = 0, NUMERIC '1.5', NULL), i > 9, REPEAT('n', MOD(i, 3)),
      IF(i BETWEEN 50 AND 80, REPEAT('é', i), NULL), GENERATE_ARRAY(1, MOD(i, 4)),
      IF(i < 30, NULL, STRUCT(i AS age, 'Kyoto' AS city)), IF(i > 200, JSON '{"a":1}', NULL)
    FROM UNNEST(GENERATE_ARRAY(1, 240)) AS i`;
  for (const [name, layout] of Object.entries(TABLES))
    await sql.run(`CREATE TABLE ${name} ${columns} ${layout} AS ${rows}`);
  await sql.run(`CREATE TABLE strict (d DATE, n INT64 NOT NULL, s STRING) PARTITION BY d OPTIONS (require_partition_filter = TRUE);
    INSERT strict VALUES ('2021-03-11', 1, 'a'), ('2021-03-12', 2, 'b');
    CREATE FUNCTION d.twice(x INT64) AS (x * 2);
    CREATE VIEW z_inner AS SELECT * FROM d.daily WHERE d.twice(id) > 0;
    CREATE VIEW a_outer AS SELECT * FROM d.z_inner;
    CREATE SNAPSHOT TABLE d.before CLONE d.daily`);
  const found = await sql.rows(exportQuery([defaultDataset]));
  const names = ["project", "dataset", "name", "ddl", "sizes", "exported_at"];
  entries = found.map((row) => Object.fromEntries(names.map((name, at) => [name, row[at]])));
  catalog = await ExportedCatalog.open(JSON.stringify(entries));
});
afterAll(() => catalog.close());

const estimate = async (query, from = catalog) => (await from.estimate([query], { defaultDataset }))[0];

const scans = fc
  .record({
    table: fc.constantFrom("plain", "daily", "ranged", "keyed", "`log_*`", "a_outer", "before"),
    columns: fc.subarray(COLUMNS, { minLength: 1, maxLength: 4 }),
    where: fc.constantFrom(
      "TRUE",
      "ts IS NULL",
      "DATE(ts) = '2021-03-03'",
      "ts > '2021-03-09'",
      "id < 60",
      "n = 3",
      "id > 230",
    ),
  })
  .map(
    ({ table, columns, where }) =>
      `SELECT TO_JSON_STRING((SELECT AS STRUCT ${columns.map((name) => (name === "*" ? "t" : name))})) FROM ${table} AS t WHERE ${where}`,
  );

test("the true figure of a dry run always lies within the bounds", async () => {
  expect(catalog.problems).toEqual([]);
  const queries = fc
    .array(scans, { minLength: 1, maxLength: 3 })
    .chain((selects) => fc.constantFrom(selects.join(" UNION ALL "), selects.join(";")));
  const holds = async (query) => {
    const { bill } = await sql.run(query, { env: { dryRun: true } });
    const { bounds, ...guess } = await estimate(query);
    for (const figure of ["bytesEstimated", "bytesBilledEstimate"]) {
      expect(Math.min(bill[figure], guess[figure])).toBeGreaterThanOrEqual(bounds[figure][0]);
      expect(Math.max(bill[figure], guess[figure])).toBeLessThanOrEqual(bounds[figure][1]);
    }
  };
  await fc.assert(fc.property(queries, holds), { seed: 8, numRuns: 300 });
}, 60_000);

test.each([
  "SELECT * FROM daily WHERE DATE(ts) = '2021-03-03'",
  "SELECT id, ts FROM daily WHERE ts >= '2021-03-05'",
  "SELECT n FROM strict WHERE d = CURRENT_DATE()",
  "UPDATE daily SET n = 1 WHERE DATE(ts) = '2021-03-03'",
  "DELETE daily WHERE DATE(ts) = '2021-03-03'",
])("is exact for %s", async (query) => {
  const { bytesEstimated } = (await sql.run(query, { env: { dryRun: true } })).bill;
  expect(await estimate(query)).toMatchObject({
    bytesEstimated,
    bounds: { bytesEstimated: [bytesEstimated, bytesEstimated] },
  });
});

test("keeps required filters", async () => {
  expect((await estimate("SELECT n FROM strict")).error.message).toContain("without a filter over column(s) 'd'");
});

test("reads one object to a line, prices terabytes, and says what it leaves out", async () => {
  const base = { project: "p", dataset: "d", exported_at: "2021-03-12T00:00:00Z" };
  const lines = [
    {
      ...base,
      name: "big",
      ddl: "CREATE TABLE `p.d.big` (d DATE, s STRING) PARTITION BY d;",
      sizes: `20210301:9:99,20210302:1000000000:${2 ** 42},__STREAMING_UNPARTITIONED__:1:1`,
    },
    { ...base, name: "odd", ddl: "DROP TABLE `p.d.big`" },
  ];
  const other = await ExportedCatalog.open(lines.map((line) => JSON.stringify(line)).join("\n"));
  expect(other.problems).toEqual([expect.stringMatching(/^d\.odd: .* is not implemented/)]);
  expect((await estimate("SELECT * FROM big WHERE d > '2021-03-01'", other)).bytesBilled).toBe(2 ** 42);
  await other.close();
});

test.each([
  [() => "name,ddl", "It is not JSON."],
  [() => "[]", "It has no rows."],
  [() => '[{"project":"p"}]', "Row 1 has no valid dataset."],
  [() => JSON.stringify(entries.map((entry) => ({ ...entry, sizes: "many" }))), "is not partition:rows:bytes"],
])("refuses a bad file: %#", async (text, message) => {
  await expect(ExportedCatalog.open(text())).rejects.toThrow(message);
});
