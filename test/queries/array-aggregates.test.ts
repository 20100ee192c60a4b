import { beforeAll, expect, test } from "vitest";
import { useSql } from "../support/sql.ts";

const sql = useSql();

beforeAll(() =>
  sql.run(`CREATE TABLE lists (id INT64, items ARRAY<STRUCT<n INT64, s STRING>>);
    INSERT lists VALUES (1, [(3, 'b'), (NULL, 'a'), (-8, NULL), (3, '')]), (2, [(NULL, NULL)]), (3, []), (4, [(9, 'z')])`),
);

const AGGREGATES = [
  "COUNT(*)",
  "COUNT(n), COUNTIF(n > id)",
  "SUM(n * id), AVG(n), MIN(n), MAX(s)",
  "SUM(n / 4), AVG(n / 4), MIN(n / 4), MAX(IF(n < 0, CAST('NaN' AS FLOAT64), n)), MIN(IF(n < 0, CAST('NaN' AS FLOAT64), n))",
  "SUM(CAST(n AS NUMERIC)), AVG(CAST(n AS NUMERIC)), SUM(CAST(n AS BIGNUMERIC)), AVG(CAST(n AS BIGNUMERIC))",
  "SUM(INTERVAL n DAY), AVG(INTERVAL n HOUR), MAX(DATE '2024-01-01' + n), MIN(CAST(n AS BIGNUMERIC))",
  "LOGICAL_AND(n > 0), LOGICAL_OR(n < 0), MAX(n > 0)",
  "STRING_AGG(s), STRING_AGG(s, ' - '), ANY_VALUE(IF(n < 0, STRUCT(n, [id]), NULL))",
  "SUM(id), MAX(id), COUNT(1), COUNT(NULL), SUM(NULL)",
];

test.each(AGGREGATES)("over an array's elements, %s is what it is over sorted rows", async (aggregates) => {
  for (const array of ["items", "IF(id = 4, NULL, items)"]) {
    const over = async (rows) => {
      let statement = "";
      sql.warehouse.engine.onStatement = (text) => (statement = text);
      const found = await sql.rows(`SELECT (SELECT AS STRUCT ${aggregates} FROM ${rows}) FROM lists ORDER BY id`);
      return { found, joins: statement.includes("unnest(") };
    };
    const elements = `UNNEST(${array}) WITH OFFSET AS place WHERE place != 3 OR id = 1`;
    const sorted = await over(`(SELECT * FROM ${elements} ORDER BY place)`);
    expect(await over(elements)).toEqual({ found: sorted.found, joins: false });
    expect(sorted.joins).toBe(true);
  }
});

test("HAVING, LIMIT, EXISTS and ARRAY see the one row of such an aggregate", async () => {
  const rows = await sql.rows(`SELECT (SELECT COUNT(*) FROM UNNEST(items) HAVING SUM(n) > 0),
    EXISTS(SELECT MAX(n) FROM UNNEST(items)), ARRAY(SELECT COUNT(n) FROM UNNEST(items) LIMIT 0),
    (SELECT SUM(n) FROM (SELECT n FROM UNNEST(items) LIMIT 2)) FROM lists ORDER BY id`);
  expect(rows).toEqual([
    [null, true, [], 3],
    [null, true, [], null],
    [null, true, [], null],
    [1, true, [], 9],
  ]);
});

test("only the sum of an array's elements can overflow, not a running total", async () => {
  const total = (numbers) => `SELECT (SELECT SUM(n * id) FROM UNNEST([${numbers}]) AS n) FROM lists WHERE id = 1`;
  expect(await sql.rows(total("9223372036854775807, 5, -9223372036854775807"))).toEqual([[5]]);
  expect(await sql.error(total("9223372036854775807, 5"))).toMatch(/integer overflow/);
  expect(await sql.rows(total("1e308, 1e308, -1e308"))).toEqual([[1e308]]);
  expect(
    await sql.rows(
      total("NUMERIC '9e28', NUMERIC '9e28', NUMERIC '9e28', -NUMERIC '9e28', -NUMERIC '9e28', -NUMERIC '9e28'"),
    ),
  ).toEqual([["0"]]);
});

/** Enough rows for each group's list to be sorted afterwards. Only one row of a group has no key. */
const MANY = `(SELECT MOD(n, 100) AS g, IF(n < 100, NULL, MOD(n * 7919, 30011)) AS k, IF(MOD(n, 7) = 0, NULL, CAST(n AS STRING)) AS v
  FROM UNNEST(GENERATE_ARRAY(0, 29999)) AS n)`;

test.each([
  "k",
  "k DESC",
  "CAST(k AS STRING) NULLS LAST",
  "TIMESTAMP_SECONDS(k) DESC NULLS FIRST",
  "CAST(k AS NUMERIC)",
])("one key orders many rows as it does with a second: %s", async (key) => {
  const by = (order) =>
    sql.rows(`SELECT STRING_AGG(v, '|' ORDER BY ${order}), ARRAY_AGG(v IGNORE NULLS ORDER BY ${order} LIMIT 5),
        TO_JSON_STRING(ARRAY_AGG(STRUCT(v, [g] AS a) ORDER BY ${order})), STRING_AGG(IF(g < 0, v, NULL) ORDER BY ${order}),
        ARRAY_LENGTH(ARRAY_AGG(IF(g < 0, v, NULL) IGNORE NULLS ORDER BY ${order})) FROM ${MANY} GROUP BY g ORDER BY g`);
  expect(await by(key)).toEqual(await by(`${key}, g`));
});

test("the first row of a group may have a NULL value or key, and no rows give no array", async () => {
  const first = (modifiers, where = "TRUE") =>
    sql.value(
      `(SELECT TO_JSON_STRING(ARRAY_AGG(n ${modifiers} LIMIT 1)) FROM lists, UNNEST(items) WHERE id = 1 AND ${where})`,
    );
  expect(await first("ORDER BY s")).toBe("[-8]");
  expect(await first("ORDER BY NULLIF(s, '') NULLS LAST")).toBe("[null]");
  expect(await first("IGNORE NULLS ORDER BY NULLIF(s, '') NULLS LAST")).toBe("[3]");
  expect(await first("IGNORE NULLS ORDER BY s", "n IS NULL")).toBe("null");
  expect(await first("ORDER BY s", "n > 100")).toBe("null");
});
