import { readFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { DAY, HOUR, MINUTE, SECOND } from "../../src/core/clock.ts";
import { LIMITS } from "../../src/core/limits.ts";
import { rowSetOf } from "../../src/core/result-set.ts";
import { Results } from "../../src/jobs/query/results.ts";
import { useSql } from "../support/sql.ts";

const UNITS = { "": 1, KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30, s: SECOND, min: MINUTE, h: HOUR, d: DAY };

test("docs/limits.md lists every limit, with its value", () => {
  const rows = readFileSync("docs/limits.md", "utf8").matchAll(/^\| `(\w+)` \| ([\d,]+) ?(\w*) \|/gm);
  const listed = [...rows].map(([, name, count, unit]) => [name, Number(count.replaceAll(",", "")) * UNITS[unit]]);
  expect(Object.fromEntries(listed)).toEqual(LIMITS);
});

const sql = useSql();
beforeAll(() => sql.run("CREATE TABLE t (n INT64) CLUSTER BY n"));

const times = (count: number, piece: (at: number) => string, between = " "): string =>
  Array.from({ length: count }, (_, at) => piece(at)).join(between);
const nested = (count: number, open: string, core: string, close: string): string =>
  open.repeat(count) + core + close.repeat(count);
const TOO_COMPLEX = /too complex|too deeply|nested/i;
const ranges = "PARTITION BY RANGE_BUCKET(n, GENERATE_ARRAY(0, 9000))";

test.each([
  ["a long text", `SELECT 1${" ".repeat(LIMITS.queryCharacters)}`, "query is too large"],
  ["deep parentheses", `SELECT ${nested(100_000, "(", "1", ")")}`, TOO_COMPLEX],
  ["deep subqueries", nested(5000, "SELECT * FROM (", "SELECT 1", ")"), TOO_COMPLEX],
  ["deep types", `SELECT CAST(NULL AS ${nested(5000, "STRUCT<a ", "INT64", "> ")})`, TOO_COMPLEX],
  ["deep blocks", nested(5000, "BEGIN ", "SELECT 1;", "END;"), TOO_COMPLEX],
  ["a long chain", `SELECT ${times(5000, () => "1", "+")}`, TOO_COMPLEX],
  ["a struct that doubles", `FROM t |> SELECT n AS s ${times(40, () => "|> SELECT STRUCT(s, s) AS s")}`, TOO_COMPLEX],
  ["a star that doubles", `FROM t ${times(40, () => "|> SELECT *, *")}`, TOO_COMPLEX],
  [
    "a WITH clause that doubles",
    `WITH c0 AS (SELECT 1), ${times(40, (at) => `c${at + 1} AS (SELECT 1 FROM c${at} a, c${at} b)`, ",")} FROM c40`,
    TOO_COMPLEX,
  ],
  ["a wide result", `SELECT ${times(10_001, () => "1 AS a", ",")}`, "Too many total leaf fields: 10001"],
  ["a wide table", `CREATE TABLE u (${times(10_001, (at) => `c${at} INT64`, ",")})`, "Too many total leaf fields"],
  ["a deep schema", `CREATE TABLE u (a ${nested(16, "STRUCT<a ", "INT64", "> ")})`, /15|deep/],
  ["five clustering columns", `CREATE TABLE u CLUSTER BY a, b, c, d, e AS SELECT 1 a, 1 b, 1 c, 1 d, 1 e`, "4"],
  [
    "too many partitions",
    `CREATE TABLE u ${ranges} AS SELECT n FROM UNNEST(GENERATE_ARRAY(0, 4000)) n`,
    "allowed 4000",
  ],
  [
    "deep views",
    `CREATE VIEW d.v0 AS SELECT 1 n; ${times(17, (at) => `CREATE VIEW d.v${at + 1} AS SELECT n FROM d.v${at};`)}`,
    /16|nested/,
  ],
  ["endless recursion", "WITH RECURSIVE c AS (SELECT 1 n UNION ALL SELECT n FROM c) SELECT * FROM c", "500"],
  ["an endless loop", "LOOP END LOOP", "more than 100000 statements"],
  ["a long array", "SELECT GENERATE_ARRAY(1, 1e7)", "too many elements"],
  ["a long string", "SELECT REPEAT('ab', 1000000)", /too long|exceed/],
  ["deep JSON", `SELECT PARSE_JSON('${nested(501, "[", "", "]")}')`, /500|nest/],
  ["a pile of accents", "SELECT NORMALIZE(REPEAT('\\u0301\\u0316', 200000))", "combining marks"],
  ["an endless format", "SELECT FORMAT_DATE(REPEAT('%c', 400000), '2020-01-01')", "too many elements"],
  ["padding at every depth", `SELECT JSON_SET(JSON 'null', '$${"[999999]".repeat(400)}', 1)`, "maximum array size"],
  ["a huge replacement", "SELECT REPLACE(COLLATE(REPEAT('a', 9999), 'und:ci'), 'a', REPEAT('b', 999999))", "too large"],
  ["a replacement in many places", "SELECT REPLACE(REPEAT('a', 9999), 'a', REPEAT('b', 99999))", "too large"],
  ["the same by a pattern", "SELECT REGEXP_REPLACE(REPEAT('a', 9999), '.', REPEAT('b', 99999))", "too large"],
  ["a long delimiter", "SELECT ARRAY_TO_STRING(SPLIT(REPEAT('a', 9999), ''), REPEAT('b', 99999))", "too large"],
  ["a zone without end", "SELECT TIMESTAMP('2020-01-01 00:00:00+' || REPEAT(' a', 400000) || '\\n')", /Invalid time/],
  [
    "matches that all overlap",
    `SELECT 1 FROM (SELECT n FROM UNNEST(GENERATE_ARRAY(1, 30000)) n)
      MATCH_RECOGNIZE (ORDER BY n MEASURES COUNT(*) AS c AFTER MATCH SKIP TO NEXT ROW PATTERN (A+) DEFINE A AS n > 0)`,
    "more than 5000000 rows",
  ],
  [
    "a value larger than a row may be",
    "SELECT STRING_AGG(REPEAT('a', 1000000)) FROM UNNEST(GENERATE_ARRAY(1, 110))",
    "larger than 100MB",
  ],
  [
    "an array that the heap could not hold",
    "SELECT FORMAT('%t', ARRAY_AGG((a, b, a, b, a))) FROM UNNEST(GENERATE_ARRAY(1, 3000)) a, UNNEST(GENERATE_ARRAY(1, 3000)) b",
    "allotted memory",
  ],
  ["a series that would just fit in memory", "SELECT COUNT(*) FROM UNNEST(GENERATE_ARRAY(1, 2147483648))", "too many"],
  [
    "such a series of times",
    "SELECT GENERATE_TIMESTAMP_ARRAY('2000-01-01', '2060-01-01', INTERVAL 1 SECOND)",
    "too many elements",
  ],
  ["a slow comparison", "SELECT EDIT_DISTANCE(REPEAT('a', 99999), REPEAT('b', 99999))", "too long for EDIT_DISTANCE"],
])("%s is refused", async (_, query, message) => {
  const error = await sql.run(query).catch((refusal) => refusal);
  expect([error.status, error.message]).toEqual([400, expect.stringMatching(message)]);
});

test("a long text is found in one that repeats it, and a long list of keys is tested", async () => {
  const [text, sought] = ["REPEAT('é', 400000) || 'x'", "REPEAT('é', 200000)"];
  const keys = Array.from({ length: 3000 }, (_, at) => `(n = ${2 * at} AND s = '${at}')`).join(" OR ");
  const pairs = "UNNEST([STRUCT(4 AS n, '2' AS s), (4, '3'), (NULL, '2')])";
  const searches = `INSTR(${text}, ${sought}, -1), INSTR(${text}, ${sought} || 'x', 2), INSTR(${text}, 'x' || ${sought}, 2)`;
  expect(await sql.rows(`SELECT ${searches}`)).toEqual([[200_001, 200_001, 0]]);
  expect(await sql.rows(`SELECT ${keys} FROM ${pairs}`)).toEqual([[true], [false], [null]]);
});

test("a long replacement is fine in a long text that has few places for it", async () => {
  const args = "REPEAT('a', 99999) || 'x', 'x', REPEAT('b', 99999)";
  expect(await sql.rows(`SELECT LENGTH(REPLACE(${args})), LENGTH(REGEXP_REPLACE(${args}))`)).toEqual([
    [199_998, 199_998],
  ]);
});

test("a join of 900 tables is planned", async () => {
  const query = `SELECT 1 FROM t t0 ${times(899, (at) => `JOIN t t${at + 1} ON t${at + 1}.n = t${at}.n`)} WHERE t0.n > 5`;
  expect(await sql.bytes(query, { env: { dryRun: true } })).toBe(0);
});

test("results of few but large values make way for later ones", () => {
  const results = new Results(sql.warehouse.clock);
  const large = { fields: [], data: rowSetOf([[["a".repeat(100_000_000)]]], 1) };
  const refs = Array.from({ length: 20 }, () => results.keep("p", large));
  expect(refs.filter((ref) => results.get(ref))).toEqual(refs.slice(-12));
});
