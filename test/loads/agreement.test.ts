/** A small file is read in TypeScript alone. A large one sends its plain lines to the engine. Both must agree. */
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { JSONL, schemaOf, useFiles } from "./support.ts";

const { load, sql } = useFiles();

const TEXTS = {
  INT64: [
    "0",
    "-7",
    "007",
    "1.5",
    "1e3",
    "1_000",
    "-0",
    "9223372036854775807",
    "9223372036854775808",
    "-8999999999999999999",
  ],
  FLOAT64: [
    "0.1",
    "-0",
    "-0.0",
    "1e-7",
    "1e400",
    "NaN",
    "1_0",
    "123456789012345678901234567890",
    "9007199254740993",
    "2.2250738585072014e-30",
  ],
  NUMERIC: [
    "1.10",
    "-0.000000001",
    "0.0000000005",
    "123456789012345.6",
    "12345678.1234567",
    "1234567890123456",
    "9".repeat(29),
    "9".repeat(30),
    "0.000001",
    "999999999.999999999",
    "1000000000.5",
    "-999999999",
    "12345678.450000000",
    "9007199254740993.0",
  ],
  BOOL: ["true", "False", "t", "0", "yes", "NO", "F", "on", "2"],
  STRING: [
    "a",
    "-12",
    "0",
    "-0",
    "1.50",
    "true",
    " a ",
    "é東",
    "\ufeffa",
    'a"b',
    "a,b",
    "a\nb",
    "a\r\nb",
    "#a",
    "\\",
    "NA",
    "😀",
    "\t",
    "a\0",
  ],
  BYTES: ["YQ==", "YWJj", "YQ", "YR==", "_-8=", "!"],
  DATE: ["2024-02-29", "2023-02-29", "2100-02-29", "2024-04-31", "1000-01-01", "2024-1-2", "2024/01/02", "epoch"],
  TIME: ["00:00:00", "23:59:59.999999", "24:00:00", "1:02:03", "10:00", "10:00:00.1234567"],
  DATETIME: ["2024-01-02", "2024-01-02T03:04:05.6", "2024-01-02 03:04:05Z", "1500-03-01 00:00:00", "2024-01-02 03:04"],
  TIMESTAMP: [
    "2024-01-02 03:04:05",
    "2024-01-02T03:04:05.678Z",
    "2024-01-02 03:04:05 UTC",
    "2024-01-02 03:04:05+09:00",
    "1500-03-01T03:04:05-0530",
    "2024-01-02 03:04:05+09",
    "1704164645",
    "-1",
    "2024-01-02 03:04:05 Asia/Tokyo",
    "1948-07-01 00:00:00 Asia/Tokyo",
    "2024-11-03 01:30:00 America/New_York",
    "2024-01-02 03:04:05.6 -05:00",
    "infinity",
    "2024-01-02",
    "2024/01/02",
    "2024/02/29 03:04",
    "2024/01/02T03:04+09:00",
    "2024-01-02 03:04 UTC",
    "2024-01-02 03:04 -0530",
    "2024-01-02 03:04 Europe/Paris",
    "1960-01-02T03:04:05.999999999Z",
    "2024-01-02T03:04:05.1234569-03:30",
    "2024-03-10 02:30:00 America/New_York",
    "2024-01-02 03:04:05 Etc/GMT+5",
    "3999999999.999999",
    "1704164645.000001",
  ],
  BIGNUMERIC: ["-1.5", "1e38", "0", "-0.0", "0.00", "-0.05", "0.0000001", `${"9".repeat(38)}.${"9".repeat(38)}`],
  GEOGRAPHY: [
    "POINT(1.5 -2)",
    "POINT (179.123456789012 0.000001)",
    "POINT(181 1.50)",
    "POINT(0 91)",
    "LINESTRING (0 0, 1 1)",
    "POLYGON((0 0, 1 0, 1 1, 0 0))",
  ],
  JSON: [
    "{}",
    '{"b": [1, null, {"é": 0.10, "z": -0, "Z": true}], "a": "\\u00e9\\/\\"\\n"}',
    '{"a":1,"a":2}',
    '{"a":{"b":1,"b":2}}',
    '{"\\u0061":1,"a":2}',
    '["\\u001f","\\u007f",""]',
    "[0.00001]",
    "[0.0001,-0.0,99999999999999.999,0.30000000000000004123]",
    "[1e3,18446744073709551616]",
    "[-8999999999999999999,1704164645000000001]",
    '{"a":{"c":[{"e":1,"d":2},null],"b":null},"":0.5}',
    '{"a":{"c":[{"e":1,"d":2,"e":3}],"b":1e2}}',
    '{"\\u001f":1}',
    "[1,]",
    "[01]",
    '"text"',
    "null",
  ],
  INTERVAL: [
    "-1-2 3 -4:5:6.7",
    "-0-11 -3 04:05:06",
    "999-99 999999 9999999:59:59.999999",
    "0-0 -7 -0:0:0.000001",
    "0-0 0 25:60:0",
    "0-0 30 0:0:0",
    "-0:30:00",
    "100:5:6.5",
    "1:2",
    "1 day",
    "P1Y2M",
  ],
};

const columns = fc.array(
  fc.record({ type: fc.constantFrom(...Object.keys(TEXTS)), mark: fc.constantFrom("", "", "!"), usual: fc.nat(20) }),
  { minLength: 1, maxLength: 4 },
);
const choices = fc.array(fc.array(fc.nat(999), { minLength: 5, maxLength: 5 }), { minLength: 60, maxLength: 60 });

/** Mostly the column's usual text, so that many lines are plain. */
const textOf = ({ type, usual }, choice: number): string =>
  TEXTS[type][(choice % 3 ? usual : choice >> 3) % TEXTS[type].length];

let statements = "";

/** JSON columns hold the value itself, and some numbers are written bare. */
const jsonValue = (type: string, text: string, isBare: boolean): string =>
  type === "JSON" || (isBare && /^[-\d.e]+$|^true$|^NaN$/.test(text)) ? text : JSON.stringify(text);

async function expectAgreement(lines: string, options: object): Promise<void> {
  const outcome = async (content: string) => {
    const { error, rows, statistics } = await load(content, { ...options, maxBadRecords: 1000 });
    const show = (row) =>
      JSON.stringify(row, (_, value) =>
        typeof value === "number" ? `${Object.is(value, -0) ? "-" : ""}${value}` : value,
      );
    return { error, rows: rows?.map(show).sort(), bad: statistics.load.badRecords };
  };
  sql.warehouse.engine.onStatement = (statement) => {
    statements += /read_csv|read_json[^)]*STRUCT\("/.exec(statement)?.[0] ?? "";
  };
  const small = await outcome(lines);
  expect(small.error).toBeUndefined();
  expect(await outcome(lines + "\n".repeat(60_000))).toEqual(small);
}

const RUNS = { seed: 5, numRuns: Number(process.env.AGREEMENT_RUNS ?? 15), endOnFailure: true };

test("CSV", async () => {
  const options = fc.record(
    {
      nullMarker: fc.constantFrom("NA", "-7"),
      allowQuotedNewlines: fc.boolean(),
      allowJaggedRows: fc.boolean(),
      ignoreUnknownValues: fc.boolean(),
      quote: fc.constantFrom("'", ""),
      timeZone: fc.constantFrom("Asia/Tokyo", "Europe/London"),
    },
    { requiredKeys: [] },
  );
  await fc.assert(
    fc.property(columns, choices, options, fc.constantFrom("\n", "\r\n"), (columns, choices, options, newline) => {
      const quote = options.quote ?? '"';
      const cell = (text: string, choice: number) =>
        choice % 11 === 0
          ? ""
          : choice % 4 === 0 || /[,\n]/.test(text)
            ? quote + text.replaceAll('"', quote + quote) + quote
            : text;
      const lines = choices.map(([shape = 0, ...row]) => {
        const cells = columns.map((column, at) => cell(textOf(column, row[at] as number), row[at] as number));
        return (
          [...cells.slice(0, shape % 13 ? undefined : -1), ...(shape % 17 ? [] : [""])].join(",") +
          (shape % 19 ? newline : "\n")
        );
      });
      return expectAgreement(lines.join(""), {
        ...options,
        schema: columns.map(({ type, mark }, at) => `c${at}:${type}${mark}`).join(),
      });
    }),
    RUNS,
  );
  expect(statements).toContain("read_csv");
}, 600_000);

test("JSON Lines", async () => {
  await fc.assert(
    fc.property(columns, choices, fc.boolean(), fc.boolean(), (columns, choices, ignoreUnknownValues, nested) => {
      const value = (column, choice: number) =>
        choice % 11 === 0 ? "null" : jsonValue(column.type, textOf(column, choice), choice % 2 === 1);
      const lines = choices.map(([shape = 0, ...row]) => {
        const members = columns.map(
          (column, at) => `"${shape % 23 ? "C" : "c"}${at}": ${value(column, row[at] as number)}`,
        );
        if (shape % 3 === 0) members.reverse();
        const extra = [[members[0]], ['"x":{"y":[1]}'], [""]][shape % 14] ?? [];
        const object = `{${[...members.slice(shape % 9 ? 0 : 1), ...extra].join(", ")}}`;
        return nested ? `{"list":[${shape % 5 ? object : ""}],"one":${shape % 7 ? object : "null"}}` : object;
      });
      const { fields } = schemaOf(columns.map(({ type, mark }, at) => `c${at}:${type}${mark}`).join());
      const records = [
        { name: "one", type: "RECORD", fields },
        { name: "list", type: "RECORD", mode: "REPEATED", fields },
      ];
      return expectAgreement(`${lines.join("\n")}\n`, {
        ...JSONL,
        ignoreUnknownValues,
        schema: { fields: nested ? records : fields },
      });
    }),
    RUNS,
  );
  expect(statements).toContain("read_json");
}, 600_000);

const quoted = (text: string) => `"${text.replaceAll('"', '""')}"`;

test.each(Object.entries(TEXTS))(
  "each text of %s, as the first of its file",
  async (type, texts) => {
    for (const text of texts) {
      await expectAgreement(`1,${quoted(text)}\n`, { schema: `n:INT64, v:${type}` });
      const lines = [true, false].map((isBare) => `{"v":${jsonValue(type, text, isBare)}}\n`);
      await expectAgreement(lines.join(""), { ...JSONL, schema: `v:${type}` });
    }
  },
  60_000,
);

test.each([
  ["DATE", "dateFormat", "MM/DD/YYYY", ["1/2/2024", "12/31/1999", "02/29/2024", "2/30/2024", "4/31/2024"]],
  ["DATE", "dateFormat", "YYYYMMDD", ["20240102", "2024112", "20240431"]],
  ["DATE", "dateFormat", "Mon DD, YYYY", ["May 5, 2024", "SEP 30, 2024", "Sep 31, 2024"]],
  ["TIME", "timeFormat", "HH:MI AM", ["12:00 AM", "12:59 pm", "1:05 PM", "13:00 PM"]],
  ["DATETIME", "datetimeFormat", 'DD MONTH YYYY"T"HH24:MI:SS.FF3', ["01 March 2024T23:00:59.120"]],
  [
    "TIMESTAMP",
    "timestampFormat",
    "DD.MM.YYYY HH24:MI:SS.FF6",
    ["27.10.2024 01:30:00.000001", "31.03.2024 01:30:00.500000"],
  ],
])("%s with %s %s", async (type, option, model, texts) => {
  statements = "";
  const lines = texts.flatMap((text) => [`${quoted(text)}\n`, `${text}\n`]);
  await expectAgreement(lines.join(""), { schema: `v:${type}`, [option]: model, timeZone: "Europe/London" });
  expect(statements).toContain("read_csv");
});
