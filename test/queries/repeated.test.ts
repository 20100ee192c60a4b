/** Small statements skip the optimizer, and are prepared when they come again. Neither may change an answer. */
import { afterAll, beforeAll, expect, test } from "vitest";
import { openSql } from "../support/sql.ts";

let [quick, optimized] = [];
let shapes = 0;
const onBoth = (sql) => Promise.all([quick, optimized].map(({ rows }) => rows(sql).catch(({ message }) => message)));

beforeAll(async () => {
  [quick, optimized] = await Promise.all([openSql(), openSql()]);
  quick.warehouse.engine.takesShortcuts = true;
  await onBoth(`CREATE TABLE t AS SELECT n, CAST(n AS NUMERIC) AS price, CONCAT("it's ", n) AS s FROM UNNEST([0, 1, 2, 3, NULL]) n;
    CREATE TABLE u AS SELECT n AS m, DATE_FROM_UNIX_DATE(n) AS day, TIMESTAMP_SECONDS(n) AS moment FROM UNNEST([1, 1, 3]) AS n`);
});

afterAll(() => Promise.all([quick.close(), optimized.close()]));

test.each([
  "SELECT n FROM t WHERE n != ? ORDER BY n",
  "SELECT n FROM t WHERE ? < n AND n <= 2 ORDER BY n",
  "SELECT n FROM t WHERE n = ? OR price = ? ORDER BY n",
  `SELECT n FROM t WHERE s = "it's ?"`,
  `SELECT "(c0 = ?) AND ' (c1 = 'x')", n > ? FROM t ORDER BY n`,
  "SELECT ARRAY_AGG(DISTINCT n = ? IGNORE NULLS ORDER BY n = ?) FROM t",
  "SELECT n = ?, COUNT(*) FROM t GROUP BY 1 ORDER BY 1",
  "SELECT n, RANK() OVER (PARTITION BY n > ? ORDER BY m) FROM t LEFT JOIN u ON m = n AND m != ? ORDER BY 1, 2",
  "SELECT n FROM t WHERE DATE_FROM_UNIX_DATE(n) IN (SELECT day FROM u WHERE day >= DATE '1970-01-1?' OR day = '1970-01-02')",
  "SELECT m FROM u WHERE TIMESTAMP '1970-01-01 00:00:0?' < moment",
  "SELECT 'v7 v1', ARRAY(SELECT x + (SELECT MAX(y * n) FROM UNNEST([1, 2]) y) FROM UNNEST([n]) x WHERE n > ?) FROM t ORDER BY n",
  "SELECT ARRAY(SELECT DISTINCT x FROM UNNEST([n, 1, 2]) x WHERE n >= ? AND x > 0 ORDER BY x) FROM t ORDER BY n",
  "SELECT DIV(6, n) FROM t WHERE n >= ? ORDER BY 1",
])("%s", async (template) => {
  for (const value of ["0", "1", "2", "-1", "0", "9223372036854775807", "3"]) {
    const sql = template.replaceAll("?", value);
    const [found, expected] = await onBoth(sql);
    expect(found).toEqual(expected);
    // A new column makes a new shape, which is never prepared.
    const [fresh] = await onBoth(`SELECT *, ${shapes++}.5 FROM (${sql})`);
    if (Array.isArray(fresh)) expect(found).toEqual(fresh.map((row) => row.slice(0, -1)));
  }
});

test("a query that comes again sees each write, and no dead row", async () => {
  await quick.run("CREATE TABLE w (n INT64)");
  for (let n = 1; n <= 5; n++) {
    await quick.run(`INSERT w VALUES (0), (${n}); DELETE w WHERE n = 0`);
    expect(await quick.rows("SELECT COUNT(DIV(6, n)) FROM w WHERE DIV(6, n) > 0")).toEqual([[n]]);
  }
});

test.each(["price * 1.000000005 * price", "10 / price", "SAFE_DIVIDE(10, price)", "TO_JSON_STRING(STRUCT(n, s))"])(
  "%s is the same on few rows as on many",
  async (expression) => {
    const [found, expected] = await onBoth(`SELECT ${expression} FROM t ORDER BY n`);
    expect(found).toEqual(expected);
  },
);
