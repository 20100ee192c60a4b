import * as fc from "fast-check";
import { expect, test } from "vitest";
import { leafBytes } from "../../src/core/logical-size.ts";
import { typeOfField } from "../../src/core/schema.ts";
import { countBytes, countRows } from "../../src/core/segment.ts";
import { readTable } from "../../src/jobs/query/read-table.ts";
import { useSql } from "../support/sql.ts";

// Blocks of four rows make even these small tables prune by their clustering columns.
const sql = useSql({ blockRows: 4 });

const COLUMNS = "id INT64, ts TIMESTAMP, dt DATETIME, d DATE, n INT64, s STRING, r ARRAY<STRUCT<a INT64, b STRING>>";

const layout = fc
  .tuple(
    fc.constantFrom(
      "",
      "d",
      "DATE_TRUNC(d, MONTH)",
      "DATE_TRUNC(d, YEAR)",
      "DATE(ts)",
      "TIMESTAMP_TRUNC(ts, HOUR)",
      "TIMESTAMP_TRUNC(ts, MONTH)",
      "DATETIME_TRUNC(dt, DAY)",
      "RANGE_BUCKET(n, GENERATE_ARRAY(-5, 12, 4))",
    ),
    fc.constantFrom("", "s", "n, s", "d"),
  )
  .map(([partition, cluster]) => `${partition && `PARTITION BY ${partition}`} ${cluster && `CLUSTER BY ${cluster}`}`);

const day = fc.constantFrom(
  "1959-12-31",
  "1969-12-31",
  "2019-12-31",
  "2020-01-01",
  "2020-01-31",
  "2020-02-01",
  "2160-01-01",
);
const instant = fc
  .tuple(day, fc.constantFrom("00:00:00", "14:59:59.999999", "15:00:00", "23:59:59.999999"))
  .map((parts) => `'${parts.join(" ")}'`);
const date = day.map((text) => `'${text}'`);
const number = fc.integer({ min: -8, max: 15 }).map(String);
const word = fc.constantFrom("''", "'a'", "'ab'", "'b'", "'é'", "'～'", "'😀'");
const orNull = (value) => fc.oneof({ arbitrary: value, weight: 7 }, fc.constant("NULL"));
const nested = fc.constantFrom("NULL", "[]", "[(1, 'x')]", "[(2, 'é'), (NULL, 'yy')]");

const SUBJECTS = [
  ["ts", instant],
  ["dt", instant],
  ["d", date],
  ["n", number],
  ["s", word],
  ["DATE(ts)", date],
  ["DATE(dt)", date],
  ["DATE(ts, 'Asia/Tokyo')", date],
  ["CAST(ts AS DATE)", date],
  ["DATE_TRUNC(d, MONTH)", date],
  ["DATE_ADD(d, INTERVAL 1 MONTH)", date],
  ["TIMESTAMP_TRUNC(ts, DAY)", instant],
  ["EXTRACT(YEAR FROM d) - 2015", number],
  ["DATE_DIFF(DATE '2020-01-05', d, DAY)", number],
] as const;

const comparison = fc.constantFrom(...SUBJECTS).chain(([subject, constant]) =>
  fc.oneof(
    fc
      .tuple(fc.constantFrom("=", "!=", "<", "<=", ">", ">="), constant)
      .map(([op, value]) => `${subject} ${op} ${value}`),
    fc.tuple(fc.constantFrom("<", ">="), constant).map(([op, value]) => `${value} ${op} ${subject}`),
    fc.tuple(constant, constant).map(([low, high]) => `${subject} BETWEEN ${low} AND ${high}`),
    fc.tuple(constant, orNull(constant)).map((values) => `${subject} IN (${values})`),
    fc.constantFrom(`${subject} IS NULL`, "s LIKE 'a%'", "MOD(id, 2) = 0"),
  ),
);

const { condition } = fc.letrec((tie) => ({
  condition: fc.oneof(
    { maxDepth: 2 },
    comparison,
    tie("condition").map((inner) => `NOT (${inner})`),
    fc.tuple(tie("condition"), fc.constantFrom("AND", "OR"), tie("condition")).map((parts) => `(${parts.join(" ")})`),
  ),
}));

const row = fc.tuple(fc.nat(40), orNull(instant), orNull(instant), orNull(date), orNull(number), orNull(word), nested);
const insert = fc
  .array(row, { minLength: 1, maxLength: 14, size: "max" })
  .map((rows) => `INSERT $ VALUES ${rows.map((values) => `(${values})`)}`);

const statement = fc.oneof(
  insert,
  condition.map((where) => `INSERT $ SELECT * REPLACE (id + 50 AS id) FROM $ WHERE ${where}`),
  condition.map((where) => `DELETE $ WHERE ${where}`),
  fc
    .tuple(date, instant, number, condition)
    .map(([d, ts, n, where]) => `UPDATE $ SET d = ${d}, ts = ${ts}, n = ${n} WHERE ${where}`),
  fc.tuple(condition, condition).map(
    ([matched, unmatched]) => `MERGE $ USING (SELECT * FROM UNNEST(GENERATE_ARRAY(0, 20)) AS k) ON id = k
      WHEN MATCHED AND ${matched} THEN UPDATE SET s = 'b' WHEN NOT MATCHED BY SOURCE AND ${unmatched} THEN DELETE`,
  ),
);

const query = fc
  .tuple(condition, fc.nat(5))
  .map(
    ([where, shape]) =>
      [
        `SELECT * FROM $ WHERE ${where}`,
        `SELECT id FROM (SELECT * FROM $ UNION ALL SELECT * FROM $) WHERE ${where}`,
        `SELECT k, id FROM UNNEST(GENERATE_ARRAY(0, 9)) AS k LEFT JOIN $ ON id = k WHERE ${where}`,
        `SELECT k, id FROM UNNEST(GENERATE_ARRAY(0, 9)) AS k FULL JOIN $ ON id = k AND ${where}`,
        `SELECT id, c FROM (SELECT *, COUNT(*) OVER (PARTITION BY d) AS c FROM $) WHERE ${where}`,
        `SELECT id, other FROM $ JOIN (SELECT d AS key, id AS other FROM $) ON d = key WHERE ${where}`,
      ][shape],
  );

const sorted = async (text) => (await sql.rows(text)).map((values) => JSON.stringify(values)).sort();

async function expectExactSizes() {
  const table = sql.warehouse.catalog.requireTable({ projectId: "p", datasetId: "d", tableId: "laid" });
  for (const { id, segments } of table.partitions) {
    const ref = { ...table.ref, tableId: id ? `laid$${id}` : "laid" };
    const { data } = await readTable(sql.warehouse.environment("p"), ref);
    const recounted = data
      .columns()
      .map((values, at) => leafBytes(values, typeOfField(table.columns[at])).reduce((a, b) => a + b));
    expect(countRows(segments)).toBe(data.rowCount);
    expect(table.columns.map((column) => countBytes(segments, ({ columnId }) => columnId === column.id))).toEqual(
      recounted,
    );
  }
}

test("a table's layout changes no answer, and the catalog's sizes are those of the rows", async () => {
  let pruned = 0;
  const history = fc.array(statement, { maxLength: 4 });
  const queries = fc.array(query, { minLength: 6, maxLength: 6 });
  await fc.assert(
    fc.property(layout, insert, history, queries, fc.boolean(), async (clauses, first, rest, reads, merge) => {
      await sql.run(
        `DROP TABLE IF EXISTS laid; CREATE TABLE laid (${COLUMNS}) ${clauses}; CREATE OR REPLACE TABLE flat (${COLUMNS})`,
      );
      for (const text of [first, ...rest]) {
        const [laid, flat] = [await sql.run(text.replaceAll("$", "laid")), await sql.run(text.replaceAll("$", "flat"))];
        expect(laid.dml).toEqual(flat.dml);
      }
      if (merge) await sql.warehouse.storage.maintenance.run();
      for (const text of reads) {
        const [laid, flat] = [text.replaceAll("$", "laid"), text.replaceAll("$", "flat")];
        expect(await sorted(laid)).toEqual(await sorted(flat));
        const [bytes, estimate, whole] = [
          await sql.bytes(laid),
          (await sql.run(laid, { env: { dryRun: true } })).bill.bytesEstimated,
          await sql.bytes(flat),
        ];
        expect(bytes).toBeLessThanOrEqual(estimate);
        if (bytes < whole) pruned++;
      }
      await expectExactSizes();
    }),
    { seed: Number(process.env.SEED ?? 20200514), numRuns: Number(process.env.RUNS ?? 30), endOnFailure: true },
  );
  expect(pruned).toBeGreaterThan(10);
}, 600_000);
