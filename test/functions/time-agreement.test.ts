/**
 * A constant format, zone or width is rendered natively, and one from a column goes to TypeScript. The two are
 * separate implementations, so each checks the other.
 */
import { tmpdir } from "node:os";
import * as fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { BigQueryError } from "../../src/core/errors.ts";
import { civilOf, dateOf, daysOf, MAX_DATE, MAX_MICROS, MIN_DATE, MIN_MICROS } from "../../src/core/time/calendar.ts";
import { formatByElements } from "../../src/core/time/format.ts";
import { formatByModel } from "../../src/core/time/format-model.ts";
import { formatTemporal, parseTemporal } from "../../src/core/time/text.ts";
import { UTC } from "../../src/core/time/zones.ts";
import { DATE, DATETIME, INT64, INTERVAL, STRING, TIME, TIMESTAMP, type Type } from "../../src/core/types.ts";
import type { Value } from "../../src/core/values.ts";
import { Engine, HOUSEKEEPING } from "../../src/engine/duckdb/engine.ts";
import { builtinCall } from "../../src/functions/index.ts";
import { momentOfMicros } from "../../src/functions/time/values.ts";
import { columnRef, type Expr, literal, newColumn, outputOf } from "../../src/plan/expression.ts";

const engine = await Engine.open({ spillDirectory: tmpdir(), readableDirectories: [] });
engine.takesShortcuts = false;
afterAll(() => engine.close());

const sample = <T>(arbitrary: fc.Arbitrary<T>): Promise<T[]> =>
  fc.sample(arbitrary, { seed: 1, numRuns: Number(process.env.SAMPLES ?? 100) });

const at = (text: string): bigint => BigInt(Date.parse(text)) * 1000n;
const CLOCK_CHANGES = [
  "2024-03-10T10:00Z",
  "2024-11-03T09:00Z",
  "2018-11-04T03:00Z",
  "2011-12-30T10:00Z",
  "2024-04-06T15:00Z",
];
const QUARTER_HOUR = 900_000_000n;

const moments = await sample(
  fc.oneof(
    fc.bigInt(MIN_MICROS, MAX_MICROS),
    fc.bigInt(at("1940-01-01"), at("2060-01-01")),
    fc.bigInt(at("1940-01-01") / 1000n, at("2060-01-01") / 1000n).map((millis) => millis * 1000n),
    fc.tuple(fc.constantFrom(...CLOCK_CHANGES), fc.bigInt(-60n, 60n)).map(([text, n]) => at(text) + n * QUARTER_HOUR),
    fc.bigInt(0n, 900n).map((n) => MIN_MICROS + n * QUARTER_HOUR),
    fc.bigInt(0n, 200n).map((n) => MAX_MICROS - n * QUARTER_HOUR),
  ),
);
const valuesOf = (type: Type): Value[] => moments.map((micros) => momentOfMicros(micros, type));

type Input = readonly [Type, Value];

/** Rows of a value and then each result; the other inputs are columns that hold the same value throughout. */
async function evaluate(type: Type, values: Value[], others: Input[], build: (columns: Expr[]) => Expr[]) {
  const columns = [type, ...others.map(([type]) => type)].map((type) => newColumn("input", type));
  const rows = values.map((value) => [value, ...others.map(([, value]) => value)]);
  const outputs = build(columns.map((column) => columnRef(column))).map((expr) => outputOf("result", expr));
  const relation = { kind: "compute", input: { kind: "rows", columns, rows }, outputs } as const;
  const wanted = [...columns.slice(0, 1), ...outputs.map(({ column }) => column)];
  const results = (await engine.query({ relation, columns: wanted }, HOUSEKEEPING)).rows();
  expect(results).toHaveLength(values.length);
  return results;
}

const safeCall = (name: string, type: Type, ...args: Expr[]): Expr => ({
  ...builtinCall(name, type, ...args),
  safe: true,
});

async function expectAgreement(type: Type, values: Value[], others: Input[], call: (...args: Expr[]) => Expr) {
  const constants = others.map(([type, value]) => literal(type, value));
  const rows = await evaluate(type, values, others, (columns) => [
    call(...columns),
    call(columns[0] as Expr, ...constants),
  ]);
  expect(rows.filter(([, general, special]) => general !== special).slice(0, 3)).toEqual([]);
  expect(rows.some(([, result]) => result !== null)).toBe(true);
}

const edits = await sample(
  fc.tuple(fc.nat(30), fc.nat(1), fc.constantFrom("", " ", "0", "2", "6", "9", "-", "T", "Z", ".")),
);

/** Texts that are well formed, and the same with one character dropped, replaced or added. */
function damaged(texts: string[]): string[] {
  const edit = (text: string, [at, cut, added]: (typeof edits)[number]): string =>
    text.slice(0, at % (text.length + 1)) + added + text.slice((at % (text.length + 1)) + cut);
  return texts.flatMap((text, index) => [text, edit(text, edits[index % edits.length] ?? [0, 0, ""])]);
}

test("the calendar agrees with JavaScript's on every 13th day", () => {
  const wrong = [];
  for (let days = MIN_DATE; days <= MAX_DATE; days += 13) {
    const [{ year, month, day }, known] = [dateOf(days), new Date(days * 86_400_000)];
    const same = year === known.getUTCFullYear() && month === known.getUTCMonth() + 1 && day === known.getUTCDate();
    if (!same || daysOf(year, month, day) !== days) wrong.push(days);
  }
  expect(wrong.slice(0, 3)).toEqual([]);
  expect(civilOf(-1n)).toMatchObject({ year: 1969, hour: 23, second: 59, micro: 999_999 });
});

describe("the planner moves a constant as the engine would", () => {
  async function expectSameMove(name: string, type: Type, result: Type, operands: Input[]) {
    const call = (value: Expr) => safeCall(name, result, value, ...operands.map((input) => literal(...input)));
    const rows = await evaluate(type, valuesOf(type), [], ([column]) => [call(column)]);
    const { fold } = call(literal(type, null)).fn;
    const folded = rows.map(([value]) => fold([value, ...operands.map(([, known]) => known)], HOUSEKEEPING) ?? null);
    expect(folded).toEqual(rows.map(([, moved]) => moved));
  }

  test.each([
    ["DATE_ADD", DATE, ["DAY", "WEEK", "MONTH", "YEAR"]],
    ["DATE_SUB", DATE, ["QUARTER"]],
    ["DATETIME_ADD", DATETIME, ["MONTH", "MILLISECOND"]],
    ["TIMESTAMP_SUB", TIMESTAMP, ["DAY", "HOUR", "MICROSECOND"]],
  ])("%s", async (name, type, parts) => {
    for (const part of parts) {
      for (const count of [1n, -13n, 9998n, -(2n ** 63n)]) {
        await expectSameMove(name, type, type, [
          [INT64, count],
          [STRING, part],
        ]);
      }
    }
  });

  test.each(["$add", "$subtract"])("%s", async (name) => {
    const interval: Input = [INTERVAL, { months: 0, days: 3, micros: -400_000_000_001n }];
    await expectSameMove(name, DATE, DATE, [[INT64, 45n]]);
    await expectSameMove(name, DATE, DATETIME, [interval]);
    await expectSameMove(name, TIMESTAMP, TIMESTAMP, [interval]);
  });
});

const ZONES = [
  "UTC",
  "-03:30",
  "Asia/Tokyo",
  "America/Los_Angeles",
  "America/Sao_Paulo",
  "Pacific/Apia",
  "Australia/Lord_Howe",
];

describe.each(ZONES)("in %s", (name) => {
  const zone: Input[] = [[STRING, name]];
  const text = (value: string): Expr => literal(STRING, value);
  test.each<[string, Type, (value: Expr, zone: Expr) => Expr]>([
    ["DATETIME", TIMESTAMP, (value, zone) => safeCall("DATETIME", DATETIME, value, zone)],
    ["TIMESTAMP", DATETIME, (value, zone) => safeCall("TIMESTAMP", TIMESTAMP, value, zone)],
    ["TRUNC to DAY", TIMESTAMP, (value, zone) => safeCall("TIMESTAMP_TRUNC", TIMESTAMP, value, text("DAY"), zone)],
    ["TRUNC to HOUR", TIMESTAMP, (value, zone) => safeCall("TIMESTAMP_TRUNC", TIMESTAMP, value, text("HOUR"), zone)],
    ["FORMAT", TIMESTAMP, (value, zone) => safeCall("FORMAT_TIMESTAMP", STRING, text("%F %T"), value, zone)],
  ])("%s", (_, type, call) => expectAgreement(type, moments, zone, call));
});

test.each<[Type, string]>([
  [TIMESTAMP, "%A %a %B %b %d %G %H %I %j %M %m %p %S %U %u %V %W %w %Y %y %%"],
  [TIMESTAMP, "%-d %-H %-I %-j %-M %-m %-S %-y %E4Y %E0S %E3S %E6S %E*S %Q %c %Z %z %Ez"],
  [DATE, "%D %F it's %h%n%t"],
  [TIME, "%R %r %X %E*S"],
])("formatting %j by %s", (type, format) =>
  expectAgreement(type, valuesOf(type), [[STRING, format]], (value, format) =>
    safeCall(`FORMAT_${type.kind}`, STRING, format, value),
  ),
);

test.each<[Type, string]>([
  [DATE, "%Y%m%d"],
  [DATE, "%d %b %y"],
  [DATE, "%B %d, %Y"],
  [DATE, "%Y.%m"],
  [TIME, "%H:%M:%E3S"],
  [DATETIME, "%F %T"],
  [DATETIME, "%m/%d/%y %H%M%S"],
  [TIMESTAMP, "%FT%H:%M:%E6S%Ez"],
  [TIMESTAMP, "%F %T %z"],
  [TIMESTAMP, "%FT%H:%M:%E*SZ"],
])("parsing %j by %s", (type, format) => {
  const texts = damaged(moments.map((micros) => formatByElements(format, type.kind, micros, UTC)));
  return expectAgreement(STRING, texts, [[STRING, format]], (text, format) =>
    safeCall(`PARSE_${type.kind}`, type, format, text),
  );
});

describe.each<[Type, string]>([
  [DATE, "YYYYMMDD"],
  [DATE, "Mon DD, YYYY"],
  [TIME, "HH24:MI:SS"],
  [TIMESTAMP, "DD.MM.YYYY HH24MI"],
  [DATETIME, "Month DD YYYY HH:MI PM"],
])("casts of %j with the model %s", (type, model) => {
  const cast = (to: Type) => (value: Expr, format: Expr) =>
    safeCall("$cast_format", to, value, format, literal(to, null));
  test("to text", () => expectAgreement(type, valuesOf(type), [[STRING, model]], cast(STRING)));
  test("from text", () => {
    const texts = damaged(moments.map((micros) => formatByModel(model, type.kind, micros, UTC)));
    return expectAgreement(STRING, texts, [[STRING, model]], cast(type));
  });
});

test.each<[Type, number, number, bigint]>([
  [DATE, 0, 7, 0n],
  [DATE, 5, 0, 0n],
  [DATETIME, 12, 0, 0n],
  [DATETIME, 0, 0, 7_000_000n],
  [TIMESTAMP, 0, 3, 0n],
])("buckets of %j, %s months and %s days", (type, months, days, micros) => {
  const origin = literal(type, momentOfMicros(at(months ? "2150-12-01" : "2150-12-11T07:00Z"), type));
  return expectAgreement(type, valuesOf(type), [[INTERVAL, { months, days, micros }]], (value, width) =>
    safeCall(`${type.kind}_BUCKET`, type, value, width, origin),
  );
});

test.each<[Type, bigint, string]>([
  [DATE, 1n, "DAY"],
  [DATE, -1n, "WEEK"],
  [DATE, 13n, "MONTH"],
  [DATETIME, -2000n, "YEAR"],
  [TIMESTAMP, 5n, "HOUR"],
])("adding to %j %s %s", (type, count, part) =>
  expectAgreement(type, valuesOf(type), [[INT64, count]], (value, count) =>
    safeCall(`${type.kind}_ADD`, type, value, count, literal(STRING, part)),
  ),
);

describe.each([DATE, TIME, DATETIME, TIMESTAMP])("casts of $kind", (type) => {
  const cast =
    (to: Type) =>
    (columns: Expr[]): Expr[] => [{ kind: "cast", operand: columns[0] as Expr, type: to, safe: true }];

  test("to text", async () => {
    const rows = await evaluate(type, valuesOf(type), [], cast(STRING));
    expect(rows.filter(([value = null, text]) => text !== formatTemporal(value, type)).slice(0, 3)).toEqual([]);
  });

  test("from text", async () => {
    const endings = type === TIMESTAMP ? ["", "Z", " UTC", "+09", "-0330", "+05:45", " Europe/Paris"] : [""];
    const texts = valuesOf(type).map(
      (value, index) => formatTemporal(value, type === TIMESTAMP ? DATETIME : type) + endings[index % endings.length],
    );
    const exact = (text: string): Value => {
      try {
        return parseTemporal(text, type);
      } catch (error) {
        if (error instanceof BigQueryError) return null;
        throw error;
      }
    };
    const rows = await evaluate(STRING, damaged(texts), [], cast(type));
    expect(rows.filter(([text, value]) => value !== exact(text as string)).slice(0, 3)).toEqual([]);
  });
});
