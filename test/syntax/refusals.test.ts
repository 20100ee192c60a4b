import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { LIMITS } from "../../src/core/limits.ts";
import { parseLegacyStatement } from "../../src/syntax/legacy/parse.ts";
import { parseScript } from "../../src/syntax/parse.ts";
import { refusal } from "./outline.ts";

test.each([
  ["", "Unexpected end of script at [1:1]"],
  ["SELEC 1", 'Unexpected identifier "SELEC" at [1:1]'],
  ["SELECT FROM t", "SELECT list must not be empty at [1:8]"],
  ["SELECT 1 +\n", "Unexpected end of script at [1:11]"],
  ["SELECT a b c", 'Expected end of input but got identifier "c" at [1:12]'],
  ["SELECT f(1\nFROM t", 'Expected ")" but got keyword FROM at [2:1]'],
  ["SELECT (1 AS a)", 'Expected "," but got keyword AS at [1:11]'],
  ["SELECT 1 AS select", "Unexpected keyword SELECT at [1:13]"],
  ["SELECT 1a", "Missing whitespace between literal and alias at [1:9]"],
  ["SELECT 'a\nb'", "Unclosed string literal at [1:8]"],
  ["SELECT 1 /* a", "Unclosed comment at [1:10]"],
  ["SELECT ``", "Invalid empty identifier at [1:8]"],
  [String.raw`SELECT 'a\d'`, String.raw`Illegal escape sequence: \d at [1:10]`],
  [String.raw`SELECT '\ud800'`, String.raw`Illegal escape sequence: Unicode value \ud800 is invalid at [1:9]`],
  ["SELECT 'a''b'", "concatenated string literals must be separated by whitespace or comments at [1:11]"],
  ["SELECT “a”", String.raw`Illegal input character "\342" at [1:8]`],
  ["SELECT a = b = c", "Expression to the left of comparison must be parenthesized at [1:14]"],
  ["SELECT 1 UNION SELECT 2", "Expected keyword ALL or keyword DISTINCT but got keyword SELECT at [1:16]"],
  ["SELECT 1 FROM p.d.my-table", 'Expected end of input but got "-" at [1:21]'],
  ["SELECT 1 FROM [p:d.t]", 'Unexpected "[" at [1:15]'],
  [
    "WITH a AS (SELECT 1), SELECT 1",
    "Trailing comma after the WITH clause before the main query is not allowed at [1:23]",
  ],
  ["IF a THEN SELECT 1 END IF", 'Expected ";" but got keyword END at [1:20]'],
  ["SELECT , 'never closed", 'Unexpected "," at [1:8]'],
])("%j is a syntax error", (text, message) => expect(refusal(parseScript, text)).toBe(`Syntax error: ${message}`));

test.each([
  ["SELECT 9223372036854775808", "Invalid integer literal: 9223372036854775808 at [1:8]"],
  ["CREATE TABLE t (a STRING GENERATED ALWAYS AS (b) STORED)", "A generated column is not implemented"],
  ["SELECT 1e999", "Invalid floating point literal: 1e999 at [1:8]"],
  ["SELECT 1 UNION ALL SELECT 2 UNION DISTINCT SELECT 3", "Different set operations"],
  ["a: LOOP END LOOP b", "Mismatched end label; expected a, got b at [1:18]"],
])("%j is refused", (text, message) => expect(refusal(parseScript, text)).toContain(message));

const TOO_DEEP = "deeply nested";
const nest = (open: string, core: string, close: string, depth: number): string =>
  open.repeat(depth) + core + close.repeat(depth);

describe.each([
  ["GoogleSQL", parseScript],
  ["legacy SQL", parseLegacyStatement],
])("limits of %s", (_dialect, parse) => {
  test.each([
    ["parentheses", (depth: number) => `SELECT ${nest("(", "1", ")", depth)}`],
    ["calls", (depth: number) => `SELECT ${nest("f(", "1", ")", depth)}`],
    ["signs", (depth: number) => `SELECT ${nest("NOT ", "a", "", depth)}`],
    ["subqueries", (depth: number) => nest("SELECT 1 FROM (", "SELECT 1", ")", depth)],
  ])("%s may nest, but not without end", (_what, write) => {
    expect(refusal(parse, write(LIMITS.nestingDepth - 5))).toBeUndefined();
    expect(refusal(parse, write(10_000))).toContain(TOO_DEEP);
  });

  test("a chain may have a thousand terms", () => {
    expect(refusal(parse, `SELECT 1${" + 1".repeat(1_000)}`)).toBeUndefined();
    expect(refusal(parse, `SELECT 1${" + 1".repeat(2_000)}`)).toContain(TOO_DEEP);
  });

  test("chains inside chains count together, and chains side by side do not", () => {
    expect(refusal(parse, `SELECT ${nest("(", "1", `${"+1".repeat(500)})`, 3)}`)).toContain(TOO_DEEP);
    expect(refusal(parse, `SELECT 1${`, 1${"+1".repeat(500)}`.repeat(9)}`)).toBeUndefined();
  });

  test("every level of precedence at every level of nesting leaves the stack whole", () => {
    expect(refusal(parse, `SELECT ${nest("a OR a AND a = a | a ^ a & a << a + a * f(", "1", ")", 500)}`)).toContain(
      TOO_DEEP,
    );
  });

  test("OR and lists stay flat at any length", () => {
    expect(refusal(parse, `SELECT a${" OR a".repeat(20_000)}, a IN (1${",1".repeat(20_000)})`)).toBeUndefined();
  });

  test("a text past the length limit is refused", () => {
    expect(refusal(parse, `SELECT 1${" ".repeat(LIMITS.queryCharacters)}`)).toContain("The query is too large");
  });

  test("any run of tokens parses or is refused", async () => {
    const words =
      "SELECT FROM WHERE JOIN ON AS IN NOT CASE WHEN END OVER WITH |> ( ( ) ) [ ] , . ; * - < > @ ` ' a a 1 1.";
    const texts = fc.array(fc.constantFrom(...words.split(" ")), { maxLength: 14 });
    const outcome = (tokens: string[]): void => {
      expect(refusal(parse, `SELECT ${tokens.join(" ")}`) ?? " at [1:1]").toMatch(/ at \[1:\d+\]/);
    };
    await fc.assert(fc.property(texts, outcome), { seed: 1, numRuns: 3_000 });
  });
});

test("blocks, types and patterns may not nest without end", () => {
  expect(refusal(parseScript, nest("BEGIN ", "", "END;", 10_000))).toContain(TOO_DEEP);
  expect(refusal(parseScript, `DECLARE a ${nest("ARRAY<", "INT64", ">", 10_000)}`)).toContain(TOO_DEEP);
  expect(refusal(parseScript, `FROM t${" |> DISTINCT".repeat(10_000)}`)).toContain(TOO_DEEP);
});
