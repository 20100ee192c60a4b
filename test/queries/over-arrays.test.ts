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
  "COUNT(DISTINCT n), COUNT(DISTINCT n / 2), SUM(DISTINCT n), AVG(DISTINCT CAST(n AS NUMERIC)), COUNTIF(DISTINCT n > 0)",
  "COUNT(DISTINCT COLLATE(IF(n > 0, 'A', 'a'), 'und:ci')), SUM(DISTINCT INTERVAL n DAY)",
  "TO_JSON_STRING(ARRAY_AGG(n)), ARRAY_AGG(n IGNORE NULLS), TO_JSON_STRING(ARRAY_AGG(STRUCT(n, s) ORDER BY s DESC, n))",
  "TO_JSON_STRING(ARRAY_AGG(DISTINCT n ORDER BY n DESC)), TO_JSON_STRING(ARRAY_AGG(n ORDER BY s NULLS LAST LIMIT 1))",
  "ARRAY_AGG(s IGNORE NULLS ORDER BY place DESC LIMIT 2), TO_JSON_STRING(ARRAY_AGG(n LIMIT 0))",
  "STRING_AGG(DISTINCT s, '+' ORDER BY s), STRING_AGG(s ORDER BY place DESC LIMIT 2), STRING_AGG(CAST(s AS BYTES), b'-')",
  "SUM(id), MAX(id), COUNT(1), COUNT(NULL), SUM(NULL)",
];

test.each(AGGREGATES)("over an array's elements, %s is what it is over joined rows", async (aggregates) => {
  for (const array of ["items", "IF(id = 4, NULL, items)"]) {
    const over = async (rows) => {
      let statement = "";
      sql.warehouse.engine.onStatement = (text) => (statement = text);
      const found = await sql.rows(`SELECT (SELECT AS STRUCT ${aggregates} FROM ${rows}) FROM lists ORDER BY id`);
      return { found, joins: statement.includes("unnest(") };
    };
    const elements = `UNNEST(${array}) WITH OFFSET AS place WHERE place != 3 OR id = 1`;
    const sorted = await over(`(SELECT * FROM ${elements} QUALIFY COUNT(*) OVER () > 0 ORDER BY place)`);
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

test.each([
  ["SELECT DISTINCT x FROM UNNEST([3, NULL, 1, 3, NULL, id]) AS x", "[3,null,1]"],
  ["SELECT DISTINCT MOD(x * 7, 5) FROM UNNEST(GENERATE_ARRAY(id, 200)) AS x", "[2,4,1,3,0]"],
  ["SELECT DISTINCT x FROM UNNEST([CAST('NaN' AS FLOAT64), 0, -0.0, CAST('NaN' AS FLOAT64), id]) AS x", '["NaN",0,1]'],
  ["SELECT DISTINCT COLLATE(x, 'und:ci') FROM UNNEST(['b', 'A', 'a', 'B']) AS x", '["b","A"]'],
  [
    "SELECT DISTINCT AS STRUCT n, s > 'a' AS late FROM UNNEST(ARRAY_CONCAT(items, items)) WHERE n > 0",
    '[{"n":3,"late":true},{"n":3,"late":false}]',
  ],
  ["SELECT DISTINCT n FROM UNNEST(items) ORDER BY n DESC LIMIT 2", "[3,-8]"],
  ["SELECT s FROM UNNEST(items) ORDER BY n", '["a",null,"b",""]'],
  ["SELECT s FROM UNNEST(items) ORDER BY n DESC NULLS FIRST, s", '["a","","b",null]'],
  ["SELECT x FROM UNNEST([2.5, NULL, CAST('NaN' AS FLOAT64), -id]) AS x ORDER BY x", '[null,"NaN",-1,2.5]'],
  ["SELECT x FROM UNNEST(['b', 'C', 'a']) AS x ORDER BY COLLATE(x, 'und:ci')", '["a","b","C"]'],
  ["SELECT n FROM UNNEST(items) WITH OFFSET AS place WHERE place > 0 ORDER BY place, n", "[null,-8,3]"],
  ["SELECT n FROM UNNEST(items) WITH OFFSET AS place ORDER BY place DESC LIMIT 2 OFFSET 1", "[-8,null]"],
  ["SELECT n FROM (SELECT * FROM UNNEST(items) WITH OFFSET AS place ORDER BY s LIMIT 3) ORDER BY place", "[null,-8,3]"],
  ["SELECT DISTINCT n FROM UNNEST(IF(id = 1, NULL, items)) ORDER BY n", "[]"],
])("ARRAY(%s)", async (query, expected) => {
  expect(await sql.rows(`SELECT TO_JSON_STRING(ARRAY(${query})) FROM lists WHERE id = 1`)).toEqual([[expected]]);
});

test.each([
  ["3 IN (SELECT n FROM UNNEST(items))", [true, null, false, false]],
  ["9 NOT IN (SELECT n FROM UNNEST(items) WHERE n IS NOT NULL)", [true, true, true, false]],
  ["CAST(NULL AS INT64) IN (SELECT n FROM UNNEST(items))", [null, null, false, null]],
  ["4.5 IN (SELECT n / 2 FROM UNNEST(IF(id = 1, NULL, items)))", [false, null, false, true]],
  ["CAST('NaN' AS FLOAT64) IN (SELECT CAST('NaN' AS FLOAT64) FROM UNNEST(items))", [false, false, false, false]],
  ["(3, 'b') IN (SELECT (n, s) FROM UNNEST(items))", [true, null, false, false]],
  ["(-8, 'b') IN (SELECT (n, s) FROM UNNEST(items))", [null, null, false, false]],
  ["COLLATE('Z', 'und:ci') IN (SELECT s FROM UNNEST(items) WHERE s IS NOT NULL)", [false, false, false, true]],
  ["'Z' IN (SELECT COLLATE(s, 'und:ci') FROM UNNEST(items) WHERE s IS NOT NULL)", [false, false, false, true]],
  ["(SELECT MAX(id) + 5 FROM lists) IN (SELECT MAX(n) FROM UNNEST(items))", [false, null, null, true]],
])("%s", async (expression, expected) => {
  expect((await sql.rows(`SELECT ${expression} FROM lists ORDER BY id`)).flat()).toEqual(expected);
});

test.each([
  ["CAST(NULL AS FLOAT64)", "nan", null],
  ["nan", "nan", false],
  ["nan", "IF(id = 1, NULL, nan)", null],
  ["0.0", "IF(id = 1, -0.0, nan)", true],
  ["(SELECT MAX(id) / 2 FROM lists)", "id / 2", true],
])("%s IN a table's column of %s is %s", async (sought, column, expected) => {
  for (const tie of ["TRUE", "id > k"]) {
    const query = `SELECT ${sought} IN (SELECT ${column} FROM lists WHERE ${tie}) FROM UNNEST([0]) AS k`;
    expect(await sql.rows(query.replaceAll("nan", "CAST('NaN' AS FLOAT64)"))).toEqual([[expected]]);
  }
});

test("a term keeps rows from the next one in a subquery that has to be joined", async () => {
  const firsts = "(SELECT * FROM UNNEST(items) ORDER BY s LIMIT 3)";
  const rows =
    await sql.rows(`WITH shifted AS (SELECT id, ARRAY(SELECT AS STRUCT n - 3 AS n, s FROM UNNEST(items)) AS items FROM lists)
    SELECT (SELECT COUNT(*) + BIT_AND(0) FROM ${firsts} WHERE n != 0 AND 66 / n > -20) FROM shifted ORDER BY id`);
  expect(rows.flat()).toEqual([1, null, null, 1]);
});

test("a LEFT JOIN with an array keeps one row where no element meets the condition", async () => {
  const joined = (join) => sql.rows(`SELECT id, item.s FROM lists LEFT JOIN ${join} ORDER BY 1, 2`);
  const expected = [
    [1, ""],
    [1, "b"],
    [2, null],
    [3, null],
    [4, null],
  ];
  expect(await joined("UNNEST(items) AS item ON n > id AND item.s != 'z'")).toEqual(expected);
  expect(await joined("UNNEST(items) AS item WITH OFFSET AS place ON n > id AND place != id - 4")).toEqual(expected);
  expect(await joined("UNNEST(IF(id = 4, NULL, items)) AS item ON n > 0")).toEqual(expected);
  expect(await joined("lists.items AS item ON id = 4")).toEqual([
    [1, null],
    [2, null],
    [3, null],
    [4, "z"],
  ]);
});

test("a long array's distinct values are counted as a short one's are", async () => {
  const floats = "[0.0, -0.0, CAST('NaN' AS FLOAT64), NULL, id][OFFSET(MOD(x, 5))]";
  const count = (length) => `(SELECT COUNT(DISTINCT ${floats}) FROM UNNEST(GENERATE_ARRAY(id, ${length})) AS x)`;
  expect(await sql.rows(`SELECT ${count(20)}, ${count(200)} FROM lists WHERE id = 1`)).toEqual([[3, 3]]);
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

test("each group's first row is the same whether or not it is all that is asked for", async () => {
  const latest = (also) =>
    sql.rows(`SELECT NULLIF(g, 7) AS key, ARRAY_AGG(IF(g = 3, NULL, STRUCT(k, v)) ORDER BY k DESC LIMIT 1)[0]${also} FROM ${MANY}
      GROUP BY key ORDER BY key`);
  const rows = await latest("");
  expect(rows).toHaveLength(100);
  expect(rows).toEqual((await latest(", COUNT(*)")).map((row) => row.slice(0, 2)));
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
