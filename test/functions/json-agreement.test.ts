/** The engine serves the JSON functions where it can. It must give what TypeScript gives for the same input. */
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { stringLiteral } from "../../src/core/text/literals.ts";
import { useSql } from "../support/sql.ts";

const sql = useSql();

const NUMBERS = "0 -0 1 1.0 1.50 -0.0 0.1 1e2 1E-7 0.00001 0.0001 1e21 1e15 999999999999999.9 0.10000000000000001";
const WIDE_NUMBERS = "18446744073709551615 18446744073709551616 -9223372036854775809 1.2345678901234567";
const STRINGS = String.raw`"" "é\u00e9\/" "\u001f\n" "1e5" "[1]" "null" "\ud83d\ude00"`;

const { document } = fc.letrec<{ document: string }>((tie) => ({
  document: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(...`${NUMBERS} ${WIDE_NUMBERS} ${STRINGS} true null`.split(" ")),
    fc.array(tie("document"), { maxLength: 3 }).map((elements) => `[${elements.join(", ")}]`),
    fc
      .array(fc.tuple(fc.constantFrom("a", "b", "0"), tie("document")), { maxLength: 3 })
      .map((members) => `{${members.map(([key, value]) => `"${key}": ${value}`).join(",")}}`),
  ),
}));

const DOCUMENTS = `[${(await fc.sample(document, { numRuns: 400, seed: 1 })).map(stringLiteral).join(", ")}]`;

const disagreements = (from: string, native: string, computed: string): Promise<unknown> =>
  sql.value(`(SELECT STRING_AGG(FORMAT('%T gives %T, not %T', x, ${native}, ${computed}), '\\n') FROM ${from}
    WHERE FORMAT('%T', ${native}) != FORMAT('%T', ${computed}))`);

test.each(["JSON_VALUE", "JSON_QUERY", "JSON_VALUE_ARRAY", "JSON_QUERY_ARRAY"])("%s", async (name) => {
  for (const input of ["x", "PARSE_JSON(x, wide_number_mode => 'round')"]) {
    for (const path of ["'$'", "'$.a'", "'$[0]'", "'$.b[1]'"]) {
      // A path that is no literal is left to TypeScript.
      const [native, computed] = [`${name}(${input}, ${path})`, `${name}(${input}, TRIM(${path}))`];
      expect(await disagreements(`UNNEST(${DOCUMENTS}) AS x`, native, computed)).toBeNull();
    }
  }
});

test.each([
  `[${NUMBERS.replaceAll(" ", ", ")}, -0.5, 1e14, 1 / 3, CAST('nan' AS FLOAT64), NULL]`,
  `ARRAY<NUMERIC>[0, 100, -1.5, 0.001, 0.0001, 0.000000001, 10.0005, 1234567890123.5, 999999999999999,
    -9007199254740992, 9007199254740993, 12345678901234567890.123456789, NULL]`,
  "[1, -9007199254740992, 9007199254740993, NULL]",
  String.raw`['', 'é"\\/\n', '\x1f\x7f', NULL]`,
  "[STRUCT(TIMESTAMP '0001-01-01 00:00:00.12' AS z, DATETIME '2020-01-01' AS a, [DATE '2020-01-01', NULL] AS a), NULL]",
  "[STRUCT(ARRAY<BOOL>[], TIME '01:02:03.5'), (NULL, NULL)]",
])("encoding %s", async (values) => {
  const from = `UNNEST(${values}) AS x`;
  expect(await disagreements(from, "TO_JSON_STRING(x)", "TO_JSON_STRING(x, RAND() > 1)")).toBeNull();
  expect(await disagreements(from, "JSON_OBJECT('k', x)", "JSON_OBJECT(TRIM('k'), x)")).toBeNull();
});
