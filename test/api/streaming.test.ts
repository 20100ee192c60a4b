import { beforeEach, describe, expect, test } from "vitest";
import { useServer } from "../support/server.ts";

const server = useServer();

const insertAll = (body: unknown, table = "t") => server.request("POST", `datasets/d/tables/${table}/insertAll`, body);
const stream = (rows: object[], table = "t", options = {}) =>
  insertAll({ rows: rows.map((json) => ({ json })), ...options }, table);
const column = async (sql: string) => (await server.query(sql)).map((row) => Object.values(row)[0]);

beforeEach(() => server.setClock("2024-06-15T12:00:00Z"));

describe("values", () => {
  test.each([
    ["INT64", "9007199254740993", "9007199254740993"],
    ["INT64", '"-9223372036854775808"', "-9223372036854775808"],
    ["NUMERIC", "12345678901234567890.123456789", "12345678901234567890.123456789"],
    ["NUMERIC(4, 1)", "1.25", "1.3"],
    ["FLOAT64", '"-Infinity"', "-inf"],
    ["FLOAT64", "0.1000000000000000055511151231257827", "0.1"],
    ["BOOL", '"Y"', "true"],
    ["STRING", "12", "12"],
    ["STRING", String.raw`"\":[12345678901234567891"`, '":[12345678901234567891'],
    ["BYTES", '"aGk="', "hi"],
    ["DATETIME", '"2024-01-02T03:04"', "2024-01-02 03:04:00"],
    ["TIMESTAMP", "1600000000.25", "2020-09-13 12:26:40.250+00"],
    ["TIMESTAMP", '"2024/01/02 09:00 Asia/Tokyo"', "2024-01-02 00:00:00+00"],
    ["TIMESTAMP", '"2024-01-02T03:04:05.123456789Z"', "2024-01-02 03:04:05.123456+00"],
    ["INTERVAL", '"P1Y2D"', "1-0 2 0:0:0"],
    ["RANGE<DATE>", '{"start": "2024-01-02", "end": null}', "[2024-01-02, UNBOUNDED)"],
  ])("%s from %s", async (type, json, text) => {
    await server.query(`CREATE TABLE t (x ${type})`);
    expect((await insertAll(`{"rows": [{"json": {"X": ${json}}}]}`)).body).toEqual({
      kind: "bigquery#tableDataInsertAllResponse",
    });
    expect(await column("SELECT CAST(x AS STRING) FROM t")).toEqual([text]);
  });

  test("a column that is left out takes its default, row by row, but a null stays", async () => {
    await server.query("CREATE TABLE t (n INT64 DEFAULT 7, id STRING DEFAULT GENERATE_UUID())");
    await stream([{}, { n: null }, { n: 1 }]);
    expect(await column("SELECT n FROM t ORDER BY n")).toEqual([null, 1, 7]);
    expect(await column("SELECT COUNT(DISTINCT id) FROM t")).toEqual([3]);
  });
});

describe("bad rows", () => {
  beforeEach(async () => {
    await server.query("CREATE TABLE t (id INT64 NOT NULL, code STRING(2), items ARRAY<STRUCT<price FLOAT64>>)");
  });

  test.each([
    [{ id: "x" }, "id", "Cannot convert value to integer (bad value): x"],
    [{ id: 1.5 }, "id", "Cannot convert value to integer (bad value): 1.5"],
    [{}, "", "Missing required field: Msg_0_CLOUD_QUERY_TABLE.id."],
    [{ id: [1] }, "id", "Array specified for non-repeated field: id."],
    [{ id: {} }, "id", "This field: id is not a record."],
    [{ id: 1, code: "abc" }, "code", "Field code: STRING(2) has maximum length 2 but got a value with length 3"],
    [{ id: 1, items: {} }, "items", "Repeated value added outside of an array, field: items."],
    [{ id: 1, items: [null] }, "items[0]", "Field value cannot be empty."],
    [{ id: 1, items: [{}, { tax: 1 }] }, "items[1].tax", "no such field: tax."],
  ])("%j stops the others", async (row, location, message) => {
    expect((await stream([{ id: 0 }, row])).body.insertErrors).toEqual([
      { index: 1, errors: [{ reason: "invalid", location, message, debugInfo: "" }] },
      { index: 0, errors: [{ reason: "stopped", location: "", message: "", debugInfo: "" }] },
    ]);
    expect(await column("SELECT id FROM t")).toEqual([]);
  });

  test("can be skipped, and unknown keys ignored", async () => {
    const rows = [{ id: 1, extra: 1, items: [{ price: 2, tax: 1 }] }, { id: "x" }];
    const inserting = server.dataset.table("t").insert(rows, { skipInvalidRows: true, ignoreUnknownValues: true });
    await expect(inserting).rejects.toMatchObject({
      name: "PartialFailureError",
      errors: [{ errors: [{ reason: "invalid" }] }],
    });
    expect(await server.query("SELECT * FROM t")).toEqual([{ id: 1, code: null, items: [{ price: 2 }] }]);
  });

  test.each([
    [{ rows: [] }, "No rows present"],
    [{ rows: [3] }, "rows[0]"],
    [{ rows: [{ insertId: "x".repeat(129), json: { id: 1 } }] }, "128 characters"],
    [{ rows: Array(50_001).fill({}) }, "too many rows"],
    [{ rows: [{ json: { id: 1 } }], templateSuffix: "-x" }, "template suffix"],
  ])("a malformed request is refused whole (%#)", async (request, words) => {
    expect(await insertAll(request)).toMatchObject({
      status: 400,
      body: { error: { message: expect.stringContaining(words) } },
    });
  });
});

test("a wide table takes fewer rows at once", async () => {
  await server.query(`CREATE TABLE wide (${Array.from({ length: 2000 }, (_, at) => `c${at} BOOL`)})`);
  const { status, body } = await server.request("POST", "datasets/d/tables/wide/insertAll", {
    rows: Array(25_001).fill({}),
  });
  expect([status, body.error.message]).toEqual([400, expect.stringContaining("at most 25000 rows")]);
});

test("an insertId is remembered for a minute", async () => {
  await server.query("CREATE TABLE t (n INT64)");
  const send = (...rows: [string | undefined, number][]) =>
    insertAll({ rows: rows.map(([insertId, n]) => ({ insertId, json: { n } })) });
  await send(["a", 1], ["a", 2], [undefined, 3], [undefined, 3]);
  await send(["a", 4], ["b", 5]);
  await server.setClock("2024-06-15T12:01:01Z");
  await send(["a", 6]);
  expect(await column("SELECT n FROM t ORDER BY n")).toEqual([1, 3, 3, 5, 6]);
});

test("a template suffix makes a table like the template", async () => {
  await server.query("CREATE TABLE t (n INT64)");
  await Promise.all([1, 2].map((n) => server.dataset.table("t").insert({ n }, { templateSuffix: "_x" })));
  expect(await column("SELECT n FROM t_x ORDER BY n")).toEqual([1, 2]);
  expect(await column("SELECT n FROM t")).toEqual([]);
});

test("a partitioning column must lie within ten years back and one ahead", async () => {
  await server.query("CREATE TABLE t (day DATE) PARTITION BY day");
  const days = ["2014-06-17", "2014-06-18", "2025-06-16", "2025-06-17", null];
  const { insertErrors } = (
    await stream(
      days.map((day) => ({ day })),
      "t",
      { skipInvalidRows: true },
    )
  ).body;
  const errors = [{ message: expect.stringContaining("outside the allowed bounds") }];
  expect(insertErrors).toMatchObject([
    { index: 0, errors },
    { index: 3, errors },
  ]);
  expect((await stream([{ day: "2024-06-15" }], "t$20240615")).body.error.message).toContain("is disallowed");
});

test("rows wait in the buffer until it is flushed, unless a decorator places them", async () => {
  await server.query("CREATE TABLE t (n INT64) PARTITION BY _PARTITIONDATE");
  await stream([{ n: 1 }]);
  await stream([{ n: 2 }], "t$20240515");
  expect((await stream([{ n: 3 }], "t$20240514")).body.error.message).toContain("within 31 days in the past");
  const placed = () => column("SELECT CAST(_PARTITIONDATE AS STRING) FROM t ORDER BY n");
  const metadata = async () => (await server.dataset.table("t").getMetadata())[0];
  expect(await placed()).toEqual([null, "2024-05-15"]);
  expect(await metadata()).toMatchObject({
    numRows: "0",
    streamingBuffer: { estimatedRows: "2", estimatedBytes: "16" },
  });
  await server.request("POST", "/shikiri/v1/flush");
  expect(await placed()).toEqual(["2024-06-15", "2024-05-15"]);
  expect(await metadata()).not.toHaveProperty("streamingBuffer");
});
