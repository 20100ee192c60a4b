import { describe, expect, test } from "vitest";
import { useServer } from "../support/server.ts";

const server = useServer();

const ENDLESS =
  "SELECT SUM(MOD(a * b + c, 7)) FROM UNNEST(GENERATE_ARRAY(1, 9999)) a, UNNEST(GENERATE_ARRAY(1, 9999)) b, UNNEST(GENERATE_ARRAY(1, 9999)) c";

const query = (sql: string, options = {}) =>
  server.request("POST", "queries", { query: sql, useLegacySql: false, ...options });
const insert = (configuration: object) => server.request("POST", "jobs", { configuration });

describe("cells", () => {
  test.each([
    ["9223372036854775807", "9223372036854775807"],
    ["2.0", "2.0"],
    ["-0.00001234", "-1.234E-5"],
    ["1e7", "1.0E7"],
    ["CAST('-inf' AS FLOAT64)", "-Infinity"],
    ["NUMERIC '1.50'", "1.5"],
    [String.raw`'a"b\\c\n😀'`, 'a"b\\c\n😀'],
    [String.raw`b'\xff'`, "/w=="],
    ["TIME '01:02:03.5'", "01:02:03.500000"],
    ["DATETIME '2024-01-02 03:04:05'", "2024-01-02T03:04:05"],
    ["TIMESTAMP '2018-01-01 00:00:00'", "1.5147648E9"],
    ["TIMESTAMP '9999-12-31 23:59:59.999999'", "2.53402300799999999E11"],
    ["TIMESTAMP '1969-12-31 23:59:59.5'", "-0.5"],
    ["INTERVAL 3 DAY", "0-0 3 0:0:0"],
    ["RANGE(DATE '2024-01-01', NULL)", "[2024-01-01, UNBOUNDED)"],
    ["CAST(NULL AS ARRAY<INT64>)", []],
    ["[STRUCT(TRUE, CAST(NULL AS DATE))]", [{ v: { f: [{ v: "true" }, { v: null }] } }]],
  ])("%s", async (expression, cell) => {
    expect((await query(`SELECT ${expression}`)).body.rows).toEqual([{ f: [{ v: cell }] }]);
  });

  test.each([
    [{ useInt64Timestamp: true }, "1000001"],
    [{ timestampOutputFormat: "ISO8601_STRING" }, "1970-01-01T00:00:01.000001Z"],
  ])("a timestamp under %j", async (formatOptions, cell) => {
    expect((await query("SELECT TIMESTAMP_MICROS(1000001)", { formatOptions })).body.rows[0].f[0].v).toBe(cell);
  });
});

describe("parameters", () => {
  test("every type that the client can send comes back the same", async () => {
    const { bigquery } = server;
    const params = {
      ...{ whole: 5, real: 0.5, yes: true, text: "'; --", bytes: Buffer.from([0, 255]), list: ["a", "b"] },
      day: bigquery.date("2024-02-29"),
      time: bigquery.time("01:02:03"),
      civil: bigquery.datetime("2024-02-29T01:02:03"),
      instant: bigquery.timestamp("2024-02-29T01:02:03.456Z"),
      stay: bigquery.range("[2024-01-01, 2024-01-05)", "DATE"),
      nested: { name: "n", inner: [{ x: 1 }] },
    };
    const items = Object.keys(params).map((name) => `@${name} AS ${name}`);
    expect(await server.query(`SELECT ${items.join(", ")}`, { params })).toEqual([params]);
  });

  test("by position, with NULL and an empty array", async () => {
    const options = { params: [null, [], "1.25"], types: ["DATE", ["INT64"], "BIGNUMERIC"] };
    const rows = await server.query("SELECT ? IS NULL AS a, ARRAY_LENGTH(?) AS b, CAST(? AS STRING) AS c", options);
    expect(rows).toEqual([{ a: true, b: 0, c: "1.25" }]);
  });

  test("a value that is not of its type is refused", async () => {
    await expect(server.query("SELECT @n", { params: { n: "x" }, types: { n: "INT64" } })).rejects.toThrow(
      "parameter n",
    );
  });
});

describe("results", () => {
  test("pages add up to the whole", async () => {
    const [job] = await server.bigquery.createQueryJob("SELECT n FROM UNNEST(GENERATE_ARRAY(1, 5000)) n ORDER BY n");
    const page = async (parameters: string) => (await server.request("GET", `queries/${job.id}?${parameters}`)).body;
    const none = await page("maxResults=0");
    expect([none.totalRows, none.rows, none.schema.fields.length]).toEqual(["5000", undefined, 1]);
    const first = await page("maxResults=3000&startIndex=1");
    const rest = await page(`pageToken=${first.pageToken}`);
    expect([...first.rows, ...rest.rows].map(({ f }) => Number(f[0].v))).toEqual(
      Array.from({ length: 4999 }, (_, at) => at + 2),
    );
    expect((await page("pageToken=nonsense")).error.code).toBe(400);
  });

  test.each(["FLOAT64", "INT64", "ISO8601_STRING"])("long results spell cells as short ones do: %s", async (format) => {
    const cells = (count: number) => String.raw`SELECT
        [NULL, 0, -7, 9007199254740993, -9223372036854775808][OFFSET(MOD(n, 5))],
        [NULL, '', 'a"b\\c\n\x01', 'é東😀', REPEAT('"long" ', 400), 'plain text of some length'][OFFSET(MOD(n, 6))],
        [NULL, -0.0, 0.1, 1e300, CAST('NaN' AS FLOAT64)][OFFSET(MOD(n, 5))],
        [NULL, TIMESTAMP '2024-01-02 03:04:05.000006', TIMESTAMP '0001-01-01'][OFFSET(MOD(n, 3))],
        IF(MOD(n, 2) = 0, JSON '{"a":"\\n"}', NULL), IF(MOD(n, 3) = 0, NULL, [STRUCT(MOD(n, 2), DATE '2024-01-02')])
      FROM UNNEST(GENERATE_ARRAY(0, ${count - 1})) n ORDER BY n`;
    const formatOptions = { timestampOutputFormat: format };
    const [short, long] = [await query(cells(30), { formatOptions }), await query(cells(4200), { formatOptions })];
    expect(short.body.rows[2].f[1].v).toBe('a"b\\c\n\x01');
    expect(long.body.rows).toEqual(Array(140).fill(short.body.rows).flat());
    const later = `startIndex=2041&maxResults=29&formatOptions.timestampOutputFormat=${format}`;
    const { body } = await server.request("GET", `queries/${long.body.jobReference.jobId}?${later}`);
    expect(body.rows).toEqual(short.body.rows.slice(1));
  });

  test("a page ends at about 10 MiB", async () => {
    const { body } = await query("SELECT REPEAT('x', 1000000) FROM UNNEST(GENERATE_ARRAY(1, 15))");
    expect([body.rows.length, body.totalRows, typeof body.pageToken]).toEqual([11, "15", "string"]);
  });

  test("a destination table holds the rows that the job reports", async () => {
    expect(await server.query("SELECT 1 AS n", { destination: server.dataset.table("t") })).toEqual([{ n: 1 }]);
    await expect(server.query("SELECT 2 AS n", { destination: server.dataset.table("t") })).rejects.toThrow(
      "Already Exists",
    );
  });
});

describe("jobs", () => {
  test("statistics tell the bill, and a dry run leaves no job", async () => {
    await server.query("CREATE TABLE t AS SELECT 1 AS n");
    const [job] = await server.bigquery.createQueryJob("SELECT n FROM d.t");
    const read = { totalBytesProcessed: "8", statementType: "SELECT", referencedTables: [{ tableId: "t" }] };
    expect(job.metadata.statistics.query).toMatchObject({ ...read, totalBytesBilled: "10485760", cacheHit: false });
    const { body } = await insert({
      dryRun: true,
      query: { query: "SELECT n + 1 AS m FROM d.t", useLegacySql: false },
    });
    expect(body.statistics.query).toMatchObject({
      ...read,
      totalBytesBilled: "0",
      schema: { fields: [{ name: "m" }] },
    });
    expect(body.jobReference.jobId).toBeUndefined();
    expect((await server.bigquery.getJobs())[0]).toHaveLength(2);
  });

  test("a failure is part of an inserted job, and the HTTP error of a query or a dry run", async () => {
    const configuration = { query: { query: "SELECT nothing", useLegacySql: false } };
    const error = { reason: "invalidQuery", message: "Unrecognized name: nothing at [1:8]" };
    expect(await insert(configuration)).toMatchObject({
      status: 200,
      body: { status: { state: "DONE", errorResult: error } },
    });
    for (const answer of [await query("SELECT nothing"), await insert({ ...configuration, dryRun: true })]) {
      expect(answer).toMatchObject({ status: 400, body: { error: { errors: [error], status: "INVALID_ARGUMENT" } } });
    }
  });

  test("the dialect is legacy SQL unless the flag or the first line says otherwise", async () => {
    const status = async (sql: string, useLegacySql?: boolean) => (await query(sql, { useLegacySql })).status;
    expect([await status("SELECT 'a' CONTAINS 'a'"), await status("SELECT [1]")]).toEqual([200, 400]);
    expect(await status("#StandardSQL\nSELECT [1]")).toBe(200);
    expect(await status("#standardSQL\nSELECT 1", true)).toBe(400);
  });

  test("an id is used once, until its job is deleted", async () => {
    const create = () =>
      server.bigquery.createJob({
        jobId: "once",
        configuration: { query: { query: "SELECT 1", useLegacySql: false } },
      });
    const [job] = await create();
    await expect(create()).rejects.toMatchObject({ code: 409 });
    await job.delete();
    expect(await job.exists()).toEqual([false]);
  });

  test("the list is newest first even while the clock stands still, and keeps a script's statements apart", async () => {
    await server.setClock("2024-01-01T00:00:00Z");
    await server.query("SELECT 0");
    const [script] = await server.bigquery.createQueryJob("SELECT 1;\nSELECT 2 AS n");
    const texts = async (options: object) =>
      (await server.bigquery.getJobs(options))[0].map(({ metadata }) => metadata.configuration.query.query);
    expect(await texts({})).toEqual(["SELECT 1;\nSELECT 2 AS n", "SELECT 0"]);
    expect(await texts({ parentJobId: script.id })).toEqual(["SELECT 2 AS n", "SELECT 1"]);
    expect(script.metadata.statistics).toMatchObject({ numChildJobs: "2", query: { statementType: "SCRIPT" } });
    expect((await script.getQueryResults())[0]).toEqual([{ n: 2 }]);
  });

  test("a session keeps its variables", async () => {
    const { sessionId } = (await query("DECLARE x INT64 DEFAULT 4", { createSession: true })).body.sessionInfo;
    const connectionProperties = [{ key: "session_id", value: sessionId }];
    expect(await server.query("SELECT x", { connectionProperties })).toEqual([{ x: 4 }]);
  });

  test("a statement that is sent again with its requestId runs once", async () => {
    await server.query("CREATE TABLE t (n INT64)");
    const answers = await Promise.all([1, 2].map(() => query("INSERT d.t VALUES (1)", { requestId: "r" })));
    expect(answers.map(({ body }) => body.dmlStats)).toEqual([{ insertedRowCount: "1" }, { insertedRowCount: "1" }]);
    expect(await server.query("SELECT COUNT(*) AS n FROM t")).toEqual([{ n: 1 }]);
  });

  test("a long query is reported as running, and can be cancelled", async () => {
    const { jobComplete, jobReference } = (await query(ENDLESS, { timeoutMs: 50 })).body;
    expect(jobComplete).toBe(false);
    expect((await server.request("GET", "jobs?stateFilter=running")).body.jobs).toMatchObject([{ jobReference }]);
    await server.bigquery.job(jobReference.jobId).cancel();
    const { body } = await server.request("GET", `queries/${jobReference.jobId}`);
    expect(body.error.errors).toMatchObject([
      { reason: "stopped", message: expect.stringContaining("User requested") },
    ]);
  });

  test("a job stops at its timeout", async () => {
    expect((await query(ENDLESS, { jobTimeoutMs: "50" })).body.error.message).toContain("Job timed out");
  });

  test.each([
    [{}, "invalid", "exactly one"],
    [{ query: {} }, "required", "query"],
    [{ query: { query: "SELECT 1" }, labels: { Upper: "x" } }, "invalid", "Upper"],
    [{ query: { query: "SELECT 1", writeDisposition: "OVERWRITE" } }, "invalid", "writeDisposition"],
    [{ query: { query: "SELECT 1", continuous: true } }, "notImplemented", "continuous"],
    [
      { query: { query: "SELECT 1", connectionProperties: [{ key: "service_account", value: "a" }] } },
      "notImplemented",
      "service_account",
    ],
  ])("%j is refused", async (configuration, reason, words) => {
    const { status, body } = await insert(configuration);
    expect([status, body.error.errors[0].reason]).toEqual([400, reason]);
    expect(body.error.message).toContain(words);
  });
});

test("a job that names no location takes that of its data", async () => {
  await server.request("POST", "datasets", { datasetReference: { datasetId: "abroad" }, location: "EU" });
  await query("CREATE TABLE abroad.t AS SELECT 1 AS n");
  expect((await query("SELECT n FROM abroad.t")).body.jobReference.location).toBe("EU");
  expect((await query("SELECT 1")).body.jobReference.location).toBe("US");
});
