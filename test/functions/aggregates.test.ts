import { describe, expect, test } from "vitest";
import { useSql } from "../support/sql.ts";

const sql = useSql();
const over = (call, values) => `SELECT ${call} FROM UNNEST(${values}) x WITH OFFSET i`;

const NAN = "CAST('nan' AS FLOAT64)";
const INF = "CAST('inf' AS FLOAT64)";
const MAX_INT = "9223372036854775807";
const MAX_NUMERIC = "99999999999999999999999999999.999999999";
const BIG = `NUMERIC '${MAX_NUMERIC}'`;
const NONE = "ARRAY<INT64>[]";
const collated = (...words) => `ARRAY(SELECT COLLATE(w, 'und:ci') FROM UNNEST(${JSON.stringify(words)}) w)`;

const ANSWERS = {
  "counts and extremes": [
    ["COUNTIF(x > 0)", NONE, 0],
    ["COUNTIF(DISTINCT x > 0)", "[1, 2, -1]", 1],
    ["COUNT(DISTINCT x)", collated("a", "A", "b"), 2],
    ["COUNT(DISTINCT x)", `[0.0, -0.0, ${NAN}, ${NAN}]`, 2],
    ["MIN(x)", `[1, ${NAN}, -${INF}]`, Number.NaN],
    ["MAX(x)", `[1, ${NAN}, ${INF}]`, Number.NaN],
    ["MIN(x)", "[2.5, -1.5, NULL]", -1.5],
    ["MIN(x)", collated("B", "a"), "a"],
    ["MAX_BY(x, i)", "[1, 2, NULL]", null],
    ["MAX_BY(x, DIV(i, 2))", "[1, 2, NULL, 4]", 4],
    ["MIN_BY(i, x)", "[3.0, 1.0, NULL]", 1],
    ["MIN_BY(i, x)", `[3.0, ${NAN}]`, null],
    ["BIT_XOR(DISTINCT x)", "[5, 5, 3]", 6],
    ["LOGICAL_AND(x > 0)", NONE, null],
  ],
  "sums and averages": [
    ["SUM(x)", `[${MAX_INT}, 1, -2]`, "9223372036854775806"],
    ["SUM(x)", "[1.5e308, 1.5e308, -1.5e308]", 1.5e308],
    ["SUM(x)", `[1, ${INF}]`, Number.POSITIVE_INFINITY],
    ["AVG(x)", "[1.5e308, 1.5e308]", 1.5e308],
    ["SUM(x)", `[${BIG}, ${BIG}, -${BIG}, -1]`, "99999999999999999999999999998.999999999"],
    ["AVG(x)", `[${BIG}, ${BIG}]`, MAX_NUMERIC],
    ["AVG(x)", "[NUMERIC '0.000000002', NUMERIC '0.000000003']", "0.000000003"],
    ["AVG(x)", "[NUMERIC '-0.000000002', NUMERIC '-0.000000003']", "-0.000000003"],
    ["AVG(x)", "ARRAY<NUMERIC>[NULL]", null],
    ["AVG(DISTINCT x)", "[BIGNUMERIC '1', 1, 0, -2]", `-0.${"3".repeat(38)}`],
    ["SUM(DISTINCT x)", "[INTERVAL '1 1' DAY TO HOUR, INTERVAL '1 2' DAY TO HOUR, INTERVAL 25 HOUR]", "0-0 2 3:0:0"],
    ["AVG(x)", "[INTERVAL 1 MONTH, INTERVAL 1 DAY]", "0-0 15 12:0:0"],
  ],
  collections: [
    ["ARRAY_AGG(x) IS NULL", NONE, true],
    ["ARRAY_AGG(x IGNORE NULLS ORDER BY x DESC LIMIT 2)", "[1, NULL, 3, 2]", [3, 2]],
    ["ARRAY_AGG(x ORDER BY x LIMIT 1)", `[1, ${NAN}]`, [Number.NaN]],
    ["ARRAY_AGG(x ORDER BY x LIMIT 1)[0] IS NULL", "[1, NULL]", true],
    ["ARRAY_LENGTH(ARRAY_AGG(DISTINCT x))", collated("a", "A", "b"), 2],
    [
      "ARRAY_CONCAT_AGG(x.a ORDER BY i DESC LIMIT 2)",
      "[STRUCT([1] AS a), STRUCT([2, 3]), STRUCT([]), STRUCT(NULL)]",
      [2, 3],
    ],
    ["STRING_AGG(DISTINCT x, '; ' ORDER BY x LIMIT 2)", "['c', 'a', NULL, 'a', '']", "; a"],
    ["STRING_AGG(DISTINCT x)", "['q', 'b', 'q', NULL, 'z', 'a', 'b']", "q,b,z,a"],
    ["ARRAY_AGG(DISTINCT x LIMIT 4)", "[5, 1, 5, 9, 3, 1, 7]", [5, 1, 9, 3]],
    ["STRING_AGG(x ORDER BY i)", "[b'\\xff', NULL, b'\\x00']", "/ywA"],
  ],
  statistics: [
    ["VAR_POP(x)", `[${INF}]`, Number.NaN],
    ["VAR_SAMP(x)", "[1]", null],
    ["VAR_SAMP(x)", "[NUMERIC '1e25', NUMERIC '1e25' + 1]", 0.5],
    ["VAR_POP(x)", "[NUMERIC '499999.999999999', NUMERIC '500000.000000001']", 1e-18],
    ["VAR_POP(DISTINCT x)", "[NUMERIC '-2', 2, 2]", 4],
    ["STDDEV_POP(x)", "[BIGNUMERIC '1e-38', BIGNUMERIC '3e-38']", 1e-38],
    ["COVAR_POP(x, i)", `[1, ${INF}]`, Number.NaN],
    ["COVAR_SAMP(x, i)", "[NUMERIC '1', NULL, 5]", 4],
    ["CORR(x, i)", "[1.0]", null],
    ["CORR(x, i)", "[NUMERIC '3', 2, 1]", -1],
  ],
  approximations: [
    ["APPROX_COUNT_DISTINCT(x)", "[1, 1, 2, NULL]", 2],
    ["APPROX_QUANTILES(x, 4)", "GENERATE_ARRAY(1, 10)", [1, 3, 5, 8, 10]],
    ["APPROX_QUANTILES(x, 1)", `[2, ${NAN}, 1]`, [Number.NaN, 2]],
    ["APPROX_QUANTILES(x, 2) IS NULL", NONE, true],
    [
      "TO_JSON_STRING(APPROX_TOP_COUNT(x, 2))",
      "[NULL, 7, 7, 7, 1, NULL]",
      '[{"value":7,"count":3},{"value":null,"count":2}]',
    ],
    ["APPROX_TOP_COUNT(x, 2)", "ARRAY<STRING>[NULL]", [[null, 1]]],
    ["APPROX_TOP_COUNT(x, 1)", `[1, ${NAN}, ${NAN}]`, [[Number.NaN, 2]]],
    ["APPROX_TOP_COUNT(x, 2) IS NULL", NONE, true],
    [
      "APPROX_TOP_SUM(x, NULLIF(i, 0), 3)",
      "['c', 'a', 'b', 'a']",
      [
        ["a", 4],
        ["b", 2],
        ["c", null],
      ],
    ],
    ["APPROX_TOP_SUM(x, BIGNUMERIC '0.5', 1)", "['a', 'b', 'a']", [["a", "1"]]],
  ],
  sketches: [
    ["HLL_COUNT.EXTRACT(HLL_COUNT.INIT(x))", "['a', 'b', 'a', NULL]", 2],
    ["HLL_COUNT.INIT(x)", NONE, null],
    ["HLL_COUNT.MERGE(x)", "ARRAY<BYTES>[NULL]", 0],
    ["KLL_QUANTILES.EXTRACT_INT64(KLL_QUANTILES.INIT_INT64(x), 3)", "GENERATE_ARRAY(1, 100)", [1, 34, 67, 100]],
    [
      "KLL_QUANTILES.EXTRACT_POINT_FLOAT64(KLL_QUANTILES.INIT_FLOAT64(x, 10, weight => 9 - 4 * i), 0.5)",
      "[1, 2, 3]",
      1,
    ],
  ],
};

describe.each(Object.entries(ANSWERS))("%s", (_, cases) => {
  test.each(cases)("%s of %s", async (call, values, expected) => {
    expect(await sql.rows(over(call, values))).toEqual([[expected]]);
  });
});

test("the sketch of many values is that of its halves, merged", async () => {
  const numbers = "UNNEST(GENERATE_ARRAY(1, 120000)) n";
  const halves = `SELECT HLL_COUNT.INIT(n) AS half FROM ${numbers} GROUP BY MOD(n, 2)`;
  const whole = `SELECT HLL_COUNT.INIT(n) FROM ${numbers}`;
  expect(await sql.rows(`SELECT HLL_COUNT.MERGE_PARTIAL(half) = (${whole}) FROM (${halves})`)).toEqual([[true]]);
});

test.each([
  ["SUM(x)", `[${MAX_INT}, 1]`, /integer overflow/],
  ["SUM(x)", "[1.5e308, 1.5e308]", /floating point overflow/],
  ["SUM(x)", `[${BIG}, 1]`, /numeric overflow/],
  ["SUM(x)", "[BIGNUMERIC '5e38', BIGNUMERIC '5e38']", /BigNumeric overflow/],
  ["STRING_AGG(x, x)", "['a']", /must be a literal or query parameter/],
  ["ARRAY_AGG([x])", "[1]", /must not be an array type/],
  ["APPROX_QUANTILES(x, 0)", "[1]", /between 1 and 100000/],
  ["APPROX_TOP_SUM(x, x, 1)", "[-1]", /negative or NaN/],
  ["HLL_COUNT.INIT(x, 9)", "[1]", /between 10 and 24/],
  ["HLL_COUNT.MERGE(x)", "[b'junk']", /Invalid or incompatible sketch/],
  ["KLL_QUANTILES.MERGE_INT64(x, 2)", "[b'junk']", /Invalid KLL/],
  ["KLL_QUANTILES.EXTRACT_FLOAT64(KLL_QUANTILES.INIT_INT64(x), 2)", "[1]", /Expected a KLL sketch of FLOAT64/],
])("%s of %s is refused", async (call, values, message) => {
  expect(await sql.error(over(call, values))).toMatch(message);
});

describe("sketches of many values", () => {
  const parts = (init, count) => `(SELECT ${init} AS s FROM UNNEST(GENERATE_ARRAY(1, ${count})) x GROUP BY MOD(x, 7))`;

  test.each([300, 20_000])("merging HLL sketches of %i values gives the sketch of them all", async (count) => {
    const mixed = `SELECT s FROM ${parts("HLL_COUNT.INIT(x, 12)", count)} UNION ALL SELECT HLL_COUNT.INIT(1, 11) FROM UNNEST([1])`;
    const [[merged, direct]] = await sql.rows(`SELECT (SELECT HLL_COUNT.MERGE(s) FROM (${mixed})),
      (${over("HLL_COUNT.EXTRACT(HLL_COUNT.INIT(x, 11))", `GENERATE_ARRAY(1, ${count})`)})`);
    expect(merged).toBe(direct);
    expect(Math.abs(merged / count - 1)).toBeLessThan(0.05);
  });

  test("merged KLL sketches keep their precision and their extremes", async () => {
    const [[[least, median, most]]] = await sql.rows(
      `SELECT KLL_QUANTILES.MERGE_INT64(s, 2) FROM ${parts("KLL_QUANTILES.INIT_INT64(x, 100)", 20_000)}`,
    );
    expect([least, most]).toEqual([1, 20_000]);
    expect(Math.abs(median - 10_000)).toBeLessThan(200);
  });

  test.each([80, 81, 163, 50_000])("a KLL sketch of %i floats is within its precision", async (count) => {
    const numbers = `UNNEST(GENERATE_ARRAY(1, ${count})) x`;
    const quantiles = (value: string) => `KLL_QUANTILES.EXTRACT_FLOAT64(KLL_QUANTILES.INIT_FLOAT64(${value}, 10), 4)`;
    const [[plain, withNan]] = await sql.rows(
      `SELECT ${quantiles("x")}, ${quantiles("IF(x = 2, CAST('NaN' AS FLOAT64), x)")} FROM ${numbers}`,
    );
    expect([plain[0], plain[4], withNan[0], withNan[4]]).toEqual([1, count, Number.NaN, count]);
    for (const at of [1, 2, 3]) expect(Math.abs(plain[at] / count - at / 4)).toBeLessThan(0.02);
  });
});
