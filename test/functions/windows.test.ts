import * as fc from "fast-check";
import { expect, test } from "vitest";
import { useSql } from "../support/sql.ts";

const sql = useSql();
const query = (call, values) => `SELECT ${call} FROM UNNEST(${values}) x WITH OFFSET i ORDER BY i`;
const column = async (call, values) => (await sql.rows(query(call, values))).flat();

const NAN = "CAST('nan' AS FLOAT64)";
const NEAR = "COUNT(*) OVER (ORDER BY x RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING)";
const WHOLE = "ORDER BY i ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING";

test.each([
  ["RANK() OVER (ORDER BY x)", `[1, ${NAN}, NULL, 1]`, [3, 2, 1, 3]],
  ["NTILE(2) OVER (ORDER BY x)", "[1, 2, 3]", [1, 1, 2]],
  ["LAG(x, 2, -1) OVER (ORDER BY i)", "[NULL, 2, 3]", [-1, -1, null]],
  ["LEAD(x, 9223372036854775807) OVER (ORDER BY i)", "[1, 2]", [null, null]],
  ["LAST_VALUE(x IGNORE NULLS) OVER (ORDER BY i)", "[NULL, 2, NULL]", [null, 2, 2]],
  [`NTH_VALUE(x, 1 + 1 IGNORE NULLS) OVER (${WHOLE})`, "[1, NULL, 3]", [3, 3, 3]],
  ["STRING_AGG(x) OVER (ORDER BY i DESC)", "['a', 'b', 'c']", ["c,b,a", "c,b", "c"]],
  ["PERCENTILE_CONT(x, 0.25) OVER ()", "[4, NULL, 0]", [1, 1, 1]],
  ["PERCENTILE_CONT(x, 0.25 RESPECT NULLS) OVER ()", "[4, NULL, 2]", [2, 2, 2]],
  ["PERCENTILE_CONT(x, 1e-40) OVER ()", "[0, 1]", [1e-40, 1e-40]],
  [
    "PERCENTILE_CONT(x, 0.5) OVER (PARTITION BY i > 1)",
    "[NUMERIC '0', 0.000000001, NULL]",
    ["0.000000001", "0.000000001", null],
  ],
  ["PERCENTILE_DISC(x, 0) OVER ()", `[1, ${NAN}]`, [Number.NaN, Number.NaN]],
  ["PERCENTILE_DISC(x, 0.5) OVER ()", "['b', 'a']", ["a", "a"]],
  [NEAR, "[9223372036854775807, 9223372036854775806, -9223372036854775808]", [2, 2, 1]],
  [NEAR, "[NUMERIC '99999999999999999999999999999.5', NUMERIC '99999999999999999999999999999', NULL]", [2, 2, 1]],
  ["COUNT(*) OVER (ORDER BY x RANGE BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)", `[1, 2, ${NAN}]`, [1, 2, 1]],
])("%s over %s", async (call, values, expected) => {
  expect(await column(call, values)).toEqual(expected);
});

test.each([
  ["LAG(x, -1) OVER (ORDER BY x)", /must not be negative/],
  ["NTILE(1 - 1) OVER (ORDER BY x)", /must be positive/],
  ["NTILE(x) OVER (ORDER BY x)", /must be constant/],
  ["NTILE(NULL) OVER (ORDER BY x)", /must not be NULL/],
  ["NTH_VALUE(x, 0) OVER (ORDER BY x)", /must be positive/],
  ["PERCENTILE_CONT(x, 1.5) OVER ()", /must be in \[0, 1\]/],
  ["PERCENTILE_DISC(x, 0.5) OVER (ORDER BY x)", /ORDER BY is not allowed/],
])("%s is refused", async (call, message) => {
  expect(await sql.error(query(call, "[1]"))).toMatch(message);
});

test.each(["INT64", "FLOAT64", "NUMERIC", "BIGNUMERIC"])(
  "RANGE frames over %s hold the rows in reach",
  async (type) => {
    const offset = fc.integer({ min: -3, max: 3 });
    const keys = fc.array(fc.option(fc.integer({ min: -5, max: 5 })), { minLength: 1, maxLength: 9 });
    const bound = (distance) => `${Math.abs(distance)} ${distance < 0 ? "PRECEDING" : "FOLLOWING"}`;
    const property = fc.property(keys, offset, offset, fc.boolean(), async (values, from, to, descending) => {
      fc.pre(from < 0 || to >= 0);
      const frame = `ORDER BY x ${descending ? "DESC" : ""} RANGE BETWEEN ${bound(from)} AND ${bound(to)}`;
      const reaches = (own, other) => {
        if (own === null || other === null) return own === other;
        const distance = descending ? own - other : other - own;
        return distance >= from && distance <= to;
      };
      expect(await column(`COUNT(*) OVER (${frame})`, `ARRAY<${type}>${JSON.stringify(values)}`)).toEqual(
        values.map((own) => values.filter((other) => reaches(own, other)).length),
      );
    });
    await fc.assert(property, { seed: 1, numRuns: 25 });
  },
);
