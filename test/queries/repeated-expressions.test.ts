import { expect, test } from "vitest";
import { useSql } from "../support/sql.ts";

const sql = useSql();

const NUMBERS = "UNNEST(GENERATE_ARRAY(0, 29999)) AS n";

async function timesRendered(query: string, pattern: RegExp): Promise<number> {
  let statement = "";
  sql.warehouse.engine.onStatement = (text) => {
    statement = text;
  };
  await sql.run(query);
  return statement.match(pattern)?.length ?? 0;
}

test("an expression that every row needs is computed once", async () => {
  const length = "LENGTH(CAST(n AS STRING))";
  const query = `SELECT SUM(${length} * 2), MAX(${length}), COUNTIF(${length} = 1) FROM ${NUMBERS}`;
  expect(await timesRendered(query, /length\(/g)).toBe(1);
  expect(await sql.rows(query)).toEqual([[277_780, 5, 10]]);
});

test.each(["IF(n = 0, 0, DIV(60, n))", "IFNULL(SAFE.DIV(60, n), 0)", "COALESCE(IF(n = 0, 0, NULL), DIV(60, n))"])(
  "%s is not evaluated for the rows that it rules out",
  async (guarded) => {
    const query = `SELECT SUM(${guarded}), MAX(1 + ${guarded}), SUM(IF(n > 0, DIV(60, n), 0)) FROM ${NUMBERS}`;
    expect(await sql.rows(query)).toEqual([[261, 61, 261]]);
  },
);

test("structs that differ only in their fields' names stay apart", async () => {
  const [a, b] = ["a", "b"].map((name) => `TO_JSON_STRING(STRUCT(n AS ${name}))`);
  expect(await sql.rows(`SELECT MIN(${a}), MIN(${b}) FROM ${NUMBERS}`)).toEqual([['{"a":0}', '{"b":0}']]);
  expect(await sql.error(`SELECT ${a} FROM UNNEST([1]) AS n GROUP BY ${b}`)).toContain(
    "neither grouped nor aggregated",
  );
});

test("random numbers stay apart", async () => {
  const query = `SELECT COUNTIF(a = b) FROM (SELECT RAND() AS a, RAND() AS b FROM ${NUMBERS})`;
  expect(await sql.rows(query)).toEqual([[0]]);
});
