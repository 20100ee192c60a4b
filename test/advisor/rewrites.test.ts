import * as fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { useSql } from "../support/sql.ts";
import { applied, explainIn } from "./support.ts";

const sql = useSql();

/** Rows on both sides of every half hour, around the night when New York's clocks went back, and NULLs. */
beforeAll(async () => {
  const rows = `SELECT ROW_NUMBER() OVER (ORDER BY ts) AS id, ts, DATETIME(ts) AS dt, DATE(ts) AS d, DATE_DIFF(DATE(ts), '2021-11-05', DAY) AS n
    FROM (SELECT TIMESTAMP_ADD(t, INTERVAL nudge MICROSECOND) AS ts
      FROM UNNEST(GENERATE_TIMESTAMP_ARRAY('2021-10-28', '2021-11-12', INTERVAL 30 MINUTE)) AS t, UNNEST([-1, 0, 1, NULL]) AS nudge)`;
  await sql.run(`CREATE TABLE by_ts PARTITION BY DATE(ts) AS ${rows};
    CREATE TABLE by_dt PARTITION BY DATE(dt) AS ${rows};
    CREATE TABLE by_d PARTITION BY d AS ${rows};
    CREATE TABLE by_n PARTITION BY RANGE_BUCKET(n, GENERATE_ARRAY(-10, 10, 2)) AS ${rows}`);
});

const rewriteOf = async (query) => (await explainIn(sql, query)).findings.find(({ rewrite }) => rewrite)?.rewrite;

test.each([
  ["d", "FORMAT_DATE('%Y%m%d', t.d) = '20211102'", "t.d = '2021-11-02'"],
  ["d", "CAST(d AS STRING) LIKE '2021-10%'", "d BETWEEN '2021-10-01' AND '2021-10-31'"],
  ["d", "FORMAT_DATE('%Y-%m', d) NOT IN ('2021-11')", "(d < '2021-11-01' OR d >= '2021-12-01')"],
  ["n", "(n + 1) * 2 BETWEEN 3 AND 8", "n BETWEEN 1 AND 3"],
  ["ts", "ts + INTERVAL 1 DAY < '2021-11-03'", "ts < '2021-11-02 00:00:00+00'"],
  [
    "ts",
    "DATE(DATETIME(ts, 'Asia/Tokyo')) = '2021-11-03'",
    "ts >= '2021-11-02 15:00:00+00' AND ts < '2021-11-03 15:00:00+00'",
  ],
  ["ts", "DATETIME(ts, 'America/New_York') >= '2021-11-07 01:30:00'", undefined],
  ["d", "FORMAT_DATE('%d/%m', d) = '02/11'", undefined],
  ["d", "FORMAT_DATE('%F', d) = CAST(CURRENT_DATE() AS STRING)", undefined],
  ["d", "FORMAT_DATE('%F', d) = '2021-11-02' OR id = 1", undefined],
  ["n", "n * -1 = 2", undefined],
])("by %s, %s becomes %s", async (column, where, expected) => {
  expect((await rewriteOf(`SELECT id FROM by_${column} AS t WHERE ${where}`))?.text).toBe(expected);
});

test("a rewrite keeps the name that the column has where the filter is", async () => {
  const query = "WITH w AS (SELECT id, d AS day FROM by_d) SELECT id FROM w WHERE CAST(day AS STRING) = '2021-11-02'";
  expect((await rewriteOf(query)).text).toBe("day = '2021-11-02'");
});

const instant = fc
  .oneof(fc.integer({ min: 0, max: 15 * 48 }), fc.integer({ min: 10 * 48, max: 10 * 48 + 14 }))
  .map((halves) => new Date(Date.UTC(2021, 9, 28) + halves * 1_800_000).toISOString().replace("T", " "));
const prefix = (length) => instant.map((text) => `'${text.slice(0, length)}'`);
const number = fc.integer({ min: -12, max: 12 }).map(String);

/** The partitioning column, a function of it, and constants to compare that with. */
const SUBJECTS = [
  ["d", "FORMAT_DATE('%F', d)", prefix(10)],
  ["d", "FORMAT_DATE('%Y-%m', d)", prefix(7)],
  ["d", "SUBSTR(CAST(d AS STRING), 1, 9)", prefix(9)],
  ["d", "d + INTERVAL 5 HOUR", prefix(19)],
  ["d", "d - 3", prefix(10)],
  ["d", "TIMESTAMP(d, 'Asia/Tokyo')", prefix(19)],
  ["dt", "CAST(TIMESTAMP_TRUNC(dt, DAY) AS DATE)", prefix(10)],
  ["dt", "TIMESTAMP(dt, 'America/New_York')", prefix(19)],
  ["dt", "CAST(dt AS STRING)", prefix(19)],
  ["ts", "DATETIME(ts)", prefix(19)],
  ["ts", "STRING(ts, 'America/New_York')", prefix(19)],
  ["ts", "DATETIME(ts, 'America/New_York')", prefix(19)],
  ["ts", "DATETIME_TRUNC(ts, HOUR)", prefix(19)],
  ["ts", "TIMESTAMP_TRUNC(ts, MINUTE, 'Asia/Kolkata')", prefix(19)],
  ["ts", "FORMAT_TIMESTAMP('%F %H', ts, 'America/New_York')", prefix(13)],
  ["ts", "ts - INTERVAL 36 HOUR", prefix(19)],
  ["n", "n + 1", number],
  ["n", "3 * n - 2", number],
  ["n", "DIV(n, 3)", number.map((text) => `DIV(${text}, 4)`)],
] as const;

const filters = fc.constantFrom(...SUBJECTS).chain(([column, subject, constant]) =>
  fc.tuple(constant, constant, fc.nat(9), fc.nat(3)).map(([a, b, form, setting]) => {
    const comparison = [
      ...["=", "!=", "<", "<=", ">"].map((operator) => `${subject} ${operator} ${a}`),
      `${a} <= ${subject}`,
      ...["", "NOT "].flatMap((not) => [`${subject} ${not}BETWEEN ${a} AND ${b}`, `${subject} ${not}IN (${a}, ${b})`]),
    ][form];
    const where = [
      comparison,
      `NOT ${comparison}`,
      `MOD(id, 3) > 0 AND ${comparison}`,
      `${comparison} OR ${column} IS NULL`,
    ][setting];
    return `SELECT COUNT(*), SUM(id), BIT_XOR(id * id) FROM by_${column} WHERE ${where}`;
  }),
);

test("an offered rewrite returns the same rows, for the bytes that it promises", async () => {
  let offered = 0;
  const holds = async (query) => {
    const rewrite = await rewriteOf(query);
    if (!rewrite) return;
    offered++;
    const [before, after] = [await sql.run(query), await sql.run(applied(query, rewrite))];
    expect(after.result.data.rows()).toEqual(before.result.data.rows());
    expect(after.bill.bytesProcessed).toBe(rewrite.bytesProcessed);
    expect(after.bill.bytesProcessed).toBeLessThan(before.bill.bytesProcessed);
  };
  await fc.assert(fc.property(filters, holds), { seed: 8, numRuns: 80 });
  expect(offered).toBeGreaterThan(50);
}, 60_000);
