import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { useServer } from "../support/server.ts";

const server = useServer({ blockRows: 200 });

async function run(query, settings = {}) {
  const request = { query, useLegacySql: false, useQueryCache: false, defaultDataset: { datasetId: "d" }, ...settings };
  const { body } = await server.request("POST", "queries", request);
  if (body.error) throw new Error(`${body.error.message} in ${query}`);
  return body;
}

async function play(queries) {
  const total = { processed: 0, billed: 0 };
  for (const query of queries) {
    const { totalBytesProcessed, totalBytesBilled } = await run(query, { useLegacySql: query.startsWith("#legacy") });
    total.processed += Number(totalBytesProcessed);
    total.billed += Number(totalBytesBilled);
  }
  return total;
}

const advice = async (query = "") =>
  (await server.request("GET", `/shikiri/v1/projects/${server.projectId}/advice${query}`)).body;

/** 12,000 rows over a hundred days, in no order. */
const ROWS = `SELECT i AS id, ts, DATE(ts) AS day, MOD(i * 7919, 500) AS user, CONCAT('c', MOD(i * 31, 7)) AS country,
    REPEAT('x', MOD(i, 40)) AS note
  FROM UNNEST(GENERATE_ARRAY(0, 11999)) AS i, UNNEST([TIMESTAMP_ADD(TIMESTAMP '2021-01-01', INTERVAL MOD(i * 101, 12000) * 12 MINUTE)]) AS ts`;
const create = (layout = "") => run(`CREATE TABLE t ${layout} AS ${ROWS}`);

const date = (day) => new Date(Date.UTC(2021, 0, 1 + day)).toISOString().slice(0, 10);
const shard = (day) => `log_${date(day).replaceAll("-", "")}`;
const createShards = (count) =>
  run(
    Array.from(
      { length: count },
      (_, day) => `CREATE TABLE ${shard(day)} AS SELECT * FROM (${ROWS}) WHERE day = '${date(day)}'`,
    ).join(";"),
  );
const NUMBERS = await fc.sample(fc.tuple(fc.nat(90), fc.nat(499), fc.nat(6)), { seed: 8, numRuns: 16 });
const generate = (query) => NUMBERS.map((numbers) => query(...numbers));
const same = (query) => query;

describe("applying the advice saves what was predicted, and keeps the rows", () => {
  test.each([
    {
      name: "days of a timestamp",
      setUp: create,
      query: (day, _, more) =>
        `SELECT MAX(note) FROM t WHERE DATE(ts) BETWEEN '${date(day)}' AND '${date(day + (more % 2))}'`,
      expected: { kind: "PARTITION", partitionColumn: "ts", partitionUnit: "DAY" },
    },
    {
      name: "whole months of a date",
      setUp: create,
      query: (day) => `SELECT SUM(user) FROM t WHERE DATE_TRUNC(day, MONTH) = '${date(day).slice(0, 8)}01'`,
      expected: { kind: "PARTITION", partitionColumn: "day", partitionUnit: "MONTH" },
    },
    {
      name: "some by time and some by key",
      setUp: create,
      query: (day, user, kind) =>
        `SELECT MAX(note) FROM t WHERE ${kind % 2 ? `day = '${date(day)}'` : `user = ${user}`}`,
      expected: { kind: "PARTITION", partitionUnit: "MONTH", clusterColumns: expect.arrayContaining(["user"]) },
    },
    {
      name: "two keys",
      setUp: create,
      query: (day, user, country) =>
        `SELECT MAX(note) FROM t WHERE country = 'c${country}'${day % 3 ? ` AND user = ${user}` : ""}`,
      expected: { kind: "CLUSTER", clusterColumns: ["country", "user"] },
    },
    {
      name: "a key within required partitions, with DML",
      setUp: () => create("PARTITION BY DATE_TRUNC(day, MONTH) OPTIONS (require_partition_filter = TRUE)"),
      query: (day, user, kind) =>
        `${kind ? "SELECT MAX(note) FROM t" : "UPDATE t SET note = note"} WHERE day >= '${date(day)}' AND user = ${user}`,
      expected: { kind: "CLUSTER", clusterColumns: ["user"] },
    },
    {
      name: "a wildcard that is filtered by a column",
      setUp: () => createShards(8),
      query: (day) => `SELECT MAX(note) FROM \`log_*\` WHERE day = '${date(day % 8)}'`,
      expected: { kind: "MERGE_SHARDS", partitionColumn: "day", partitionUnit: "DAY" },
      moved: (query) => query.replace("`log_*`", "log"),
      everything: "`log_*`",
    },
    {
      name: "ranges of shards in legacy SQL",
      setUp: () => createShards(8),
      query: (day) =>
        `#legacySQL\nSELECT MAX(note) FROM TABLE_DATE_RANGE(d.log_, TIMESTAMP('${date(day % 4)}'), TIMESTAMP('${date(7)}'))`,
      expected: { kind: "MERGE_SHARDS", partitionColumn: "_PARTITIONTIME" },
      moved: (query) =>
        query
          .replace("#legacySQL", "")
          .replace("`log_*`", "log")
          .replace(/TABLE_DATE_RANGE\(d.log_, (.*), (.*)\)/, "log WHERE _PARTITIONTIME BETWEEN $1 AND $2"),
      everything: "`log_*`",
    },
  ])(
    "$name",
    async ({ setUp, query, expected, moved = same, everything = "t WHERE day IS NOT NULL" }) => {
      await setUp();
      const workload = generate(query);
      const before = await play(workload);
      const { recommendations, jobsReplayed } = await advice();
      expect(recommendations).toMatchObject([{ ...expected, jobs: 16, monthly: before }]);
      expect(jobsReplayed).toBe(16);

      const [{ ddl, savedMonthly, costSavedMonthly }] = recommendations;
      const digest = `SELECT COUNT(*), BIT_XOR(FARM_FINGERPRINT(TO_JSON_STRING((id, ts, user, note)))) FROM ${everything}`;
      const { rows } = await run(digest);
      await run(ddl);
      expect((await run(moved(digest))).rows).toEqual(rows);
      const after = await play(workload.map(moved));
      expect(savedMonthly.processed + savedMonthly.billed).toBeGreaterThan(0);
      for (const measure of ["processed", "billed"]) {
        expect(Math.abs(before[measure] - after[measure] - savedMonthly[measure])).toBeLessThanOrEqual(
          0.1 * savedMonthly[measure],
        );
      }
      expect(costSavedMonthly).toBe((savedMonthly.billed / 2 ** 40) * 6.25);
    },
    30_000,
  );
});

test("a workload that no layout helps gets no advice", async () => {
  await create();
  await play([
    "SELECT country, COUNT(*) FROM t GROUP BY 1",
    "SELECT MAX(note) FROM t WHERE MOD(user, 7) = 1 AND EXTRACT(HOUR FROM ts) = 3",
    "SELECT MAX(note) FROM t WHERE ts > '2020-01-01' AND user >= 2",
    "SELECT MAX(note) FROM t WHERE day = '2021-01-05' OR note = 'x'",
  ]);
  expect(await advice()).toMatchObject({ jobsReplayed: 4, recommendations: [], warnings: [] });
});

test("replays 30 days: parameters, statements of scripts and CREATE TABLE AS, but not cache hits", async () => {
  await server.setClock("2021-04-01");
  await create();
  await run("SELECT note FROM t WHERE user = 1");
  await server.setClock("2021-05-02");
  const parameter = { name: "day", parameterType: { type: "DATE" }, parameterValue: { value: "2021-01-09" } };
  for (const _ of [1, 2])
    await run("SELECT note FROM t WHERE day = @day", { queryParameters: [parameter], useQueryCache: true });
  await run("CREATE TABLE copy AS SELECT note FROM t WHERE day = '2021-01-10'");
  await run("DECLARE x INT64 DEFAULT 1; SELECT id FROM t WHERE day = '2021-01-11'; SELECT id FROM t WHERE id = x");
  expect(await advice()).toMatchObject({
    jobsReplayed: 3,
    jobsSkipped: 1,
    recommendations: [{ partitionColumn: "day" }],
  });
  expect((await advice("?minTableBytes=10000000")).recommendations).toEqual([]);
});

test("the script does not let a dataset's default expire old rows", async () => {
  await create();
  await run("ALTER SCHEMA d SET OPTIONS (default_partition_expiration_days = 1)");
  await run("SELECT note FROM t WHERE DATE(ts) = '2021-01-09'");
  await run((await advice()).recommendations[0].ddl);
  expect((await run("SELECT COUNT(*) FROM t")).rows).toEqual([{ f: [{ v: "12000" }] }]);
});

test.each([
  ["ingestion time", "(id INT64 NOT NULL, `group` INT64, nested ARRAY<STRUCT<j JSON>>) PARTITION BY _PARTITIONDATE"],
  ["a primary key", "(id INT64, `group` INT64, PRIMARY KEY (id) NOT ENFORCED)"],
  ["an integer range", "(id INT64, `group` INT64) PARTITION BY RANGE_BUCKET(id, GENERATE_ARRAY(0, 9000, 3000))"],
])("the script works on a table with %s", async (_, definition) => {
  await run(`CREATE TABLE \`t-1\` ${definition}; INSERT \`t-1\` (id, \`group\`) SELECT id, user FROM (${ROWS})`);
  const query = "SELECT SUM(id) FROM `t-1` WHERE `group` = 7";
  const before = await run(query);
  await run((await advice()).recommendations[0].ddl);
  const after = await run(query);
  expect(after.rows).toEqual(before.rows);
  expect(Number(after.totalBytesProcessed)).toBeLessThan(before.totalBytesProcessed / 4);
});

test("shards that a wildcard already reads well get only a warning", async () => {
  await createShards(3);
  await run("SELECT note FROM `log_*` WHERE _TABLE_SUFFIX > '20210101'");
  expect(await advice()).toMatchObject({
    recommendations: [],
    warnings: [{ message: expect.stringContaining("3 shards") }],
  });
});

describe("the partition limits", () => {
  const days = (from, to) =>
    `SELECT DATE_FROM_UNIX_DATE(i) AS day, i AS n FROM UNNEST(GENERATE_ARRAY(${from}, ${to})) AS i`;

  test("more partitions than one job may write take several statements", async () => {
    await run(`CREATE TABLE t AS ${days(1, 4100)}`);
    await run("SELECT n FROM t WHERE DATE_ADD(day, INTERVAL 1 DAY) = '1971-01-09'");
    const [{ partitionUnit, ddl }] = (await advice()).recommendations;
    expect([partitionUnit, ddl.match(/INSERT/g).length]).toEqual(["DAY", 2]);
    await run(ddl);
    expect((await run("SELECT COUNT(*) FROM t")).rows).toEqual([{ f: [{ v: "4100" }] }]);
  }, 30_000);

  test("a unit that would reach the limit within a year is not recommended", async () => {
    await create();
    await run("SELECT note FROM t WHERE TIMESTAMP_TRUNC(ts, HOUR) = '2021-01-09 05:00:00'");
    expect((await advice()).recommendations).toMatchObject([{ partitionUnit: "DAY" }]);
  });

  test("a table near the limit is warned of until it has an expiry, and is explained briefly", async () => {
    await run(`CREATE TABLE t PARTITION BY day AS ${days(1, 4000)}; INSERT t ${days(4001, 8000)}`);
    expect((await advice()).warnings).toMatchObject([{ message: expect.stringContaining("8,000 of at most 10,000") }]);
    const query = `SELECT n FROM d.t WHERE day IN UNNEST(GENERATE_DATE_ARRAY('1970-01-02', '1999-01-01', INTERVAL 2 DAY))`;
    const { body } = await server.request("POST", "/shikiri/v1/explain", { projectId: server.projectId, query });
    expect(body.scans[0].partitions).toMatchObject({ total: 8000, kept: 4000 });
    expect(JSON.stringify(body).length).toBeLessThan(12_000);
    await run("ALTER TABLE t SET OPTIONS (partition_expiration_days = 90000)");
    expect((await advice()).warnings).toEqual([]);
  }, 30_000);
});

test("the Recommender API and INFORMATION_SCHEMA give the same advice", async () => {
  await create();
  await run("SELECT note FROM t WHERE DATE(ts) = '2021-01-09'");
  const [{ savedMonthly, id }] = (await advice()).recommendations;
  const at = (location) => `/v1/projects/${server.projectId}/locations/${location}`;
  const list = "/recommenders/google.bigquery.table.PartitionClusterRecommender/recommendations";
  const get = async (path) => (await server.request("GET", path)).body;
  const { recommendations } = await get(`${at("us")}${list}?pageSize=5`);
  const target = `//bigquery.googleapis.com/projects/${server.projectId}/datasets/d/tables/t`;
  expect(recommendations).toMatchObject([
    {
      recommenderSubtype: "PARTITION",
      targetResources: [target],
      content: {
        overview: { partitionColumn: "ts", partitionTimeUnit: "DAY", bytesSavedMonthly: savedMonthly.processed },
      },
    },
  ]);
  expect((await get(`/v1/${recommendations[0].name}`)).name).toBe(`${at("us").slice(4)}${list}/${id}`);
  expect((await get(`/v1/${recommendations[0].associatedInsights[0].insight}`)).content.queryJobsCountMonthly).toBe(1);
  expect(await get(at("eu") + list)).toEqual({});
  expect((await get(`${at("us")}${list}/nope`)).error.code).toBe(404);
  expect((await get(`${at("us")}${list}?filter=x`)).error.errors[0].reason).toBe("notImplemented");

  const view = `SELECT subtype, target_resources[0] AS target, LAX_INT64(additional_details.overview.bytesSavedMonthly) AS saved
    FROM \`region-us\`.INFORMATION_SCHEMA.RECOMMENDATIONS WHERE primary_impact.category = 'COST'`;
  // The second time, the first is among the jobs that are replayed.
  for (const _ of [1, 2])
    expect(await server.query(view)).toEqual([{ subtype: "PARTITION", target, saved: savedMonthly.processed }]);
});

test.each([
  [{ query: "SELECT 1" }, "Required parameter is missing: projectId"],
  [{ projectId: "p", query: "SELECT 1", pricePerTib: -1 }, "Invalid value for pricePerTib"],
  [{ projectId: "p", query: "SELECT 1", destinationTable: {} }, "destinationTable"],
])("explain refuses the request %j", async (request, message) => {
  const { status, body } = await server.request("POST", "/shikiri/v1/explain", request);
  expect([status, body.error.message]).toEqual([400, expect.stringContaining(message)]);
});
