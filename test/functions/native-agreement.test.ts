/** Wherever arithmetic or a cast runs in the engine, it must give what the exact TypeScript definition gives. */
import { tmpdir } from "node:os";
import * as fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { BigQueryError } from "../../src/core/errors.ts";
import { DECIMALS } from "../../src/core/numbers/decimal.ts";
import { type Type, typeName } from "../../src/core/types.ts";
import { INT64_MAX, INT64_MIN, type Row, type Value } from "../../src/core/values.ts";
import { Engine, HOUSEKEEPING } from "../../src/engine/duckdb/engine.ts";
import { castValue } from "../../src/functions/casts/index.ts";
import { MATH_FUNCTIONS } from "../../src/functions/math/index.ts";
import { OPERATORS_FUNCTIONS } from "../../src/functions/operators/index.ts";
import { columnRef, type Expr, literal, newColumn, outputOf } from "../../src/plan/expression.ts";
import type { ScalarOverload } from "../../src/plan/overload.ts";

const engine = await Engine.open({ spillDirectory: tmpdir(), readableDirectories: [] });
engine.takesShortcuts = false;
afterAll(() => engine.close());

/** Integers of every length with every number of trailing zeros, and the ends of the range. */
const integers = (min: bigint, max: bigint): fc.Arbitrary<bigint> =>
  fc.oneof(
    fc.constantFrom(min, max, 0n, 1n, -1n),
    fc.bigInt(-70n, 70n),
    fc.tuple(fc.bigInt(-9999n, 9999n), fc.nat(10)).map(([digits, zeros]) => digits * 10n ** BigInt(zeros)),
    fc.tuple(fc.bigInt(min, max), fc.nat(max.toString(2).length)).map(([value, bits]) => value >> BigInt(bits)),
  );

const floats = fc.oneof(
  fc.double(),
  fc.constantFrom(0, -0, 0.5, -2.5, Number.NaN, Number.POSITIVE_INFINITY, Number.MAX_VALUE, 2 ** 63, -(2 ** 63)),
  fc.tuple(fc.integer({ min: -99_999, max: 99_999 }), fc.integer({ min: -11, max: 14 })).map(([m, e]) => +`${m}e${e}`),
  fc.tuple(fc.integer({ min: -9999, max: 9999 }), fc.nat(4)).map(([m, e]) => +`${m}5e-${e}`),
);

const PIECES = ["-", "+", " ", "0", "1", "42", "9223372036854775808", ".", "5", "e", "0x", "_", "inf", "NaN", "TRUE"];

const VALUES: Record<string, fc.Arbitrary<Value>> = {
  BOOL: fc.boolean(),
  INT64: integers(INT64_MIN, INT64_MAX),
  FLOAT64: floats,
  NUMERIC: integers(DECIMALS.NUMERIC.min, DECIMALS.NUMERIC.max),
  BIGNUMERIC: integers(DECIMALS.BIGNUMERIC.min, DECIMALS.BIGNUMERIC.max),
  STRING: fc.array(fc.constantFrom(...PIECES), { maxLength: 4 }).map((pieces) => pieces.join("")),
};

function orNull(compute: () => Value): Value {
  try {
    return compute();
  } catch (error) {
    if (error instanceof BigQueryError) return null;
    throw error;
  }
}

async function expectAgreement(types: Type[], build: (args: Expr[]) => Expr, define: (row: Row) => Value) {
  const arbitraries = types.map(({ kind }) => fc.option(VALUES[kind] as fc.Arbitrary<Value>, { freq: 30 }));
  const rows = await fc.sample(fc.tuple(...arbitraries), { seed: 1, numRuns: Number(process.env.SAMPLES ?? 150) });
  const columns = types.map((type) => newColumn("argument", type));
  const output = outputOf("result", build(columns.map((column) => columnRef(column))));
  const relation = { kind: "compute", input: { kind: "rows", columns, rows }, outputs: [output] } as const;
  const actual = (await engine.query({ relation, columns: [...columns, output.column] }, HOUSEKEEPING)).rows();
  expect(actual).toHaveLength(rows.length);
  const wrong = actual.flatMap((row) => {
    const args = row.slice(0, -1);
    const expected = args.includes(null) ? null : orNull(() => define(args));
    return Object.is(row.at(-1), expected) ? [] : [{ args, actual: row.at(-1), expected }];
  });
  expect(wrong.slice(0, 3)).toEqual([]);
}

const requiredTypes = ({ takes }: ScalarOverload): Type[] => takes.filter((taken) => "kind" in taken) as Type[];

const OVERLOADS = [...OPERATORS_FUNCTIONS, ...MATH_FUNCTIONS]
  .flatMap((entry) => (entry.kind === "scalar" ? entry.overloads : []))
  .filter((fn) => fn.render && fn.compute && requiredTypes(fn).every(({ kind }) => kind in VALUES));

function expectCallAgrees(fn: ScalarOverload, ...constants: [Type, Value][]) {
  const [args, result] = [requiredTypes(fn), fn.returns as Type];
  const literals = constants.map(([type, value]) => literal(type, value));
  return expectAgreement(
    args,
    (columns) => ({ kind: "call", fn, args: [...columns, ...literals], type: result, safe: true }),
    (row) => fn.compute?.([...row, ...literals.map(({ value }) => value)], { args, result }) ?? null,
  );
}

const titled = (fn: ScalarOverload) => [`${fn.name}(${requiredTypes(fn).map(typeName)})`, fn] as const;

test.each(OVERLOADS.map(titled))("%s", (_, fn) => expectCallAgrees(fn));

test.each(OVERLOADS.filter(({ name }) => name === "ROUND" || name === "TRUNC").map(titled))(
  "%s to a number of places",
  async (_, fn) => {
    for (const places of [1n, 2n, 3n, 8n]) await expectCallAgrees(fn, [{ kind: "INT64" }, places]);
    if (fn.takes.length > 2)
      await expectCallAgrees(fn, [{ kind: "INT64" }, 2n], [{ kind: "STRING" }, "ROUND_HALF_EVEN"]);
  },
);

const NUMBERS = ["INT64", "FLOAT64", "NUMERIC", "BIGNUMERIC", "STRING"];
const ROUTES = [
  ...NUMBERS.flatMap((from) => NUMBERS.filter((to) => to !== from).map((to) => [from, to])),
  ...["INT64", "STRING"].flatMap((other) => [
    ["BOOL", other],
    [other, "BOOL"],
  ]),
];

test.each(ROUTES)("CAST from %s to %s", (source, target) => {
  const [from, to] = [{ kind: source }, { kind: target }] as [Type, Type];
  return expectAgreement(
    [from],
    ([operand]) => ({ kind: "cast", operand: operand as Expr, type: to, safe: true }),
    ([value = null]) => castValue(value, from, to),
  );
});
