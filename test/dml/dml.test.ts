import { beforeEach, expect, test } from "vitest";
import { useSql } from "../support/sql.ts";

const sql = useSql();

beforeEach(async () => {
  await sql.run(`CREATE OR REPLACE TABLE stock (id INT64 NOT NULL, n INT64 DEFAULT 7, place STRUCT<shelf STRING, row INT64>);
    INSERT stock VALUES (1, 10, ('a', 1)), (2, 0, ('b', 2)), (3, 30, NULL)`);
});

const stock = () => sql.rows("SELECT id, n FROM stock ORDER BY id");

test("INSERT fills in defaults and counts its rows", async () => {
  expect((await sql.run("INSERT stock (id) SELECT 4 UNION ALL SELECT 5")).dml).toEqual({
    inserted: 2,
    updated: 0,
    deleted: 0,
  });
  await sql.run("INSERT stock (id, n) VALUES (6, DEFAULT), (7, 1 + 1)");
  expect((await stock()).slice(3)).toEqual([
    [4, 7],
    [5, 7],
    [6, 7],
    [7, 2],
  ]);
});

test("UPDATE sets one field of a struct, and evaluates nothing for other rows", async () => {
  await sql.run("UPDATE stock AS s SET s.place.row = DIV(100, n) WHERE id = 1");
  expect(await sql.rows("SELECT place FROM stock ORDER BY id")).toEqual([[["a", 10]], [["b", 2]], [null]]);
});

test("MERGE applies the first clause that fits each row", async () => {
  const { dml } = await sql.run(`MERGE stock USING (SELECT * FROM UNNEST([1, 2, 9]) AS key) ON id = key
    WHEN MATCHED AND n = 0 THEN DELETE
    WHEN MATCHED THEN UPDATE SET n = DIV(100, n)
    WHEN NOT MATCHED THEN INSERT (id) VALUES (key)
    WHEN NOT MATCHED BY SOURCE THEN UPDATE SET n = -1`);
  expect(dml).toEqual({ inserted: 1, updated: 2, deleted: 1 });
  expect(await stock()).toEqual([
    [1, 10],
    [3, -1],
    [9, 7],
  ]);
});

test("rows that were deleted can no longer make a query fail", async () => {
  await sql.run("DELETE stock WHERE n = 0");
  expect(await sql.rows("SELECT COUNT(*) FROM stock WHERE DIV(100, n) > 0")).toEqual([[2]]);
});

test("a random condition is decided once for each row", async () => {
  await sql.run("INSERT stock (id) SELECT * FROM UNNEST(GENERATE_ARRAY(4, 1000))");
  const { dml } = await sql.run("DELETE stock WHERE RAND() < 0.5");
  expect((await stock()).length).toBe(1000 - dml.deleted);
});

test.each([
  ["INSERT stock (id) VALUES (4), (NULL)", "Required field id cannot be null"],
  ["INSERT stock (id) SELECT NULLIF(id, 3) FROM stock", "Required field id cannot be null"],
  [
    "INSERT stock (id) VALUES ('x')",
    "Value has type STRING which cannot be inserted into column id, which has type INT64 at [1:27]",
  ],
  ["INSERT stock VALUES (1)", "Inserted row has wrong column count; Has 1, expected 3 at [1:21]"],
  ["UPDATE stock SET n = 1", "UPDATE must have a WHERE clause at [1:1]"],
  ["UPDATE stock SET n = 1, n = 2 WHERE TRUE", "Update item n assigned more than once at [1:25]"],
  ["UPDATE stock SET place.row = 1 WHERE TRUE", "Cannot set field of NULL STRUCT<shelf STRING, row INT64>"],
  [
    "UPDATE stock SET n = k FROM UNNEST([1, 2]) AS k WHERE id = 1",
    "UPDATE/MERGE must match at most one source row for each target row",
  ],
])("%s is refused and changes nothing", async (text, message) => {
  expect(await sql.error(text)).toBe(message);
  expect(await stock()).toEqual([
    [1, 10],
    [2, 0],
    [3, 30],
  ]);
});

test("concurrent updates and appends lose nothing", async () => {
  const statements = Array.from({ length: 20 }, (_, at) =>
    at % 2 ? "UPDATE stock SET n = n + 1 WHERE id = 2" : `INSERT stock (id, n) VALUES (${100 + at}, 0)`,
  );
  await Promise.all(statements.map((text) => sql.run(text)));
  expect(await sql.rows("SELECT COUNT(*), SUM(n) FROM stock")).toEqual([[13, 50]]);
});

test("_PARTITIONTIME can be set, to a partition's start only", async () => {
  await sql.run(`CREATE TABLE arrivals (n INT64) PARTITION BY _PARTITIONDATE;
    INSERT arrivals (_PARTITIONTIME, n) VALUES ('2021-01-01', 1), ('2021-01-01', 2);
    UPDATE arrivals SET _PARTITIONTIME = '2021-01-05' WHERE n = 2`);
  expect(await sql.rows("SELECT _PARTITIONDATE AS day, n FROM arrivals ORDER BY n")).toEqual([
    ["2021-01-01", 1],
    ["2021-01-05", 2],
  ]);
  expect(await sql.error("INSERT arrivals (_PARTITIONTIME, n) VALUES ('2021-01-01 01:00:00', 3)")).toMatch(
    /must be the start of a day/,
  );
});

test("a cast of a nested field is not evaluated for rows that are filtered out", async () => {
  await sql.run(
    "CREATE TABLE nested AS SELECT x AS kind, STRUCT(IF(x = 'good', 1, 1e300) AS f) AS s FROM UNNEST(['good', 'bad']) AS x",
  );
  expect(await sql.rows("SELECT CAST(s.f AS INT64), CAST(s.f AS NUMERIC) FROM nested WHERE kind = 'good'")).toEqual([
    [1, "1"],
  ]);
});

test("an UPDATE of whole days can move their rows, and changes nothing if one fails", async () => {
  await sql.run(`CREATE TABLE days PARTITION BY day AS
    SELECT DATE '2024-01-01' + MOD(n, 3) AS day, n FROM UNNEST(GENERATE_ARRAY(0, 8999)) AS n`);
  const totals = () => sql.rows("SELECT day, COUNT(*), MAX(n) FROM days GROUP BY day ORDER BY day");
  const before = await totals();
  expect(await sql.error("UPDATE days SET n = DIV(1, n - 8999) WHERE day > '2024-01-01'")).toContain(
    "division by zero",
  );
  expect(await totals()).toEqual(before);
  const { dml } = await sql.run(`UPDATE days SET day = day + MOD(n, 2) * 5, n = (SELECT MAX(n) + 1 FROM days)
    WHERE day = '2024-01-02'`);
  expect(dml).toEqual({ inserted: 0, updated: 3000, deleted: 0 });
  expect(await totals()).toEqual([before[0], ["2024-01-02", 1500, 9000], before[2], ["2024-01-07", 1500, 9000]]);
});

test("a filter keeps rows that would fail out of a large partitioned write", async () => {
  await sql.run(`CREATE TABLE counted AS SELECT n FROM UNNEST(GENERATE_ARRAY(0, 119999)) AS n;
    CREATE TABLE thirds PARTITION BY day AS SELECT DATE '2024-01-01' + DIV(50000, n) AS day FROM counted WHERE n > 20000`);
  expect(await sql.rows("SELECT day, COUNT(*) FROM thirds GROUP BY day ORDER BY day")).toEqual([
    ["2024-01-01", 69_999],
    ["2024-01-02", 25_000],
    ["2024-01-03", 5000],
  ]);
});
