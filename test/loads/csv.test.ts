import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { useFiles } from "./support.ts";

const { load, put } = useFiles();
const schema = "id:INT64, name";
const CLEAN = [
  [1, "Zoë"],
  [2, "東京"],
];
const utf32 = (text: string) =>
  Buffer.from(Uint32Array.from([...text], (character) => character.codePointAt(0) as number).buffer);

test.each([
  ["plain", "1,Zoë\n2,東京\n", {}],
  ["no last line break", "1,Zoë\n2,東京", {}],
  ["BOM and CRLF", '\ufeff"1",Zoë\r\n2,東京\r\n', {}],
  ["CR", "1,Zoë\r2,東京\r", {}],
  ["blank lines", "\n1,Zoë\n\n  \r\n2,東京\n\n", {}],
  ["spaces around a number", " 1 ,Zoë\n+2,東京\n", {}],
  ["gzip", gzipSync("1,Zoë\n2,東京\n"), {}],
  ["semicolons", "1;Zoë\n2;東京\n", { fieldDelimiter: ";" }],
  ["tabs", "1\tZoë\n2\t東京\n", { fieldDelimiter: "\\t" }],
  ["a thorn", "1þZoë\n2þ東京\n", { fieldDelimiter: "þ", allowQuotedNewlines: true }],
  ["a title", "Report\n\nid,name\n1,Zoë\n2,東京\n", { skipLeadingRows: 3 }],
  [
    "by name",
    "NAME,x,Id\nZoë,,1\n東京,,2\n",
    { skipLeadingRows: 1, sourceColumnMatch: "NAME", ignoreUnknownValues: true },
  ],
  ["extra cells", "1,Zoë,x\n2,東京\n", { ignoreUnknownValues: true }],
  ["UTF-16", Buffer.from("\ufeff1,Zoë\n2,東京\n", "utf16le"), { encoding: "UTF-16LE" }],
  ["UTF-32", utf32("1,Zoë\n2,東京\n"), { encoding: "UTF-32LE" }],
])("a file with %s gives the clean rows", async (_, content, options) => {
  expect(await load(content, { schema, ...options })).toMatchObject({ rows: CLEAN });
});

test.each([
  [
    '1,\n2,""\n"",x\n',
    {},
    [
      [1, null],
      [2, ""],
      [null, "x"],
    ],
  ],
  [
    'NA,\n2,NA\n3,"NA"\n',
    { nullMarker: "NA" },
    [
      [null, ""],
      [2, null],
      [3, "NA"],
    ],
  ],
  ["-,\n", { nullMarkers: ["-", ""] }, [[null, null]]],
  [
    '1,"a ""b"", c"\n2,5" pipe\n',
    {},
    [
      [1, 'a "b", c'],
      [2, '5" pipe'],
    ],
  ],
  ['1,"a"\n', { quote: "" }, [[1, '"a"']]],
  ['1,"a\r\nb"\n', { allowQuotedNewlines: true }, [[1, "a\r\nb"]]],
  ["1\n", { allowJaggedRows: true }, [[1, null]]],
  ["1,a\0b\n", { preserveAsciiControlCharacters: true }, [[1, "a\0b"]]],
  [Buffer.from("1,Zoë\n", "latin1"), { encoding: "ISO-8859-1" }, [[1, "Zoë"]]],
  ["", {}, []],
])("cells of %j with %j", async (content, options, rows) => {
  expect(await load(content, { schema, ...options })).toMatchObject({ rows });
});

test.each([
  ["BOOL", "Yes", {}, true],
  ["FLOAT64", "-inf", {}, Number.NEGATIVE_INFINITY],
  ["NUMERIC", "12345678901234567890.1234567895", {}, "12345678901234567890.12345679"],
  ["BIGNUMERIC", "1e-38", {}, `0.${"0".repeat(37)}1`],
  ["BYTES", "/wA=", {}, "/wA="],
  ["JSON", '"{""b"": 1, ""a"": [2]}"', {}, '{"a":[2],"b":1}'],
  ["INTERVAL", "1-2 3 4:5:6", {}, "1-2 3 4:5:6"],
  ["TIMESTAMP", "2018/08/19 12:11", {}, "2018-08-19 12:11:00+00"],
  ["TIMESTAMP", "2018-08-19 07:11:35.220 -05:00", {}, "2018-08-19 12:11:35.220+00"],
  ["TIMESTAMP", "1534680695.5", { timeZone: "Asia/Tokyo" }, "2018-08-19 12:11:35.500+00"],
  ["TIMESTAMP", "2018-08-19 09:00:00", { timeZone: "Asia/Tokyo" }, "2018-08-19 00:00:00+00"],
  [
    "TIMESTAMP",
    "19.08.2018 09:00",
    { timeZone: "+09", timestampFormat: "DD.MM.YYYY HH24:MI" },
    "2018-08-19 00:00:00+00",
  ],
  ["DATE", "02/01/2024", { dateFormat: "DD/MM/YYYY" }, "2024-01-02"],
  ["TIME", "01.30 PM", { timeFormat: "HH12.MI PM" }, "13:30:00"],
])("%s from %s", async (type, text, options, value) => {
  expect(await load(text, { schema: `v:${type}`, ...options })).toMatchObject({ rows: [[value]] });
});

test.each([
  [
    "1,a\n1.5,b\n",
    schema,
    'line_number: 2 byte_offset_to_start_of_line: 4 column_index: 0 column_name: "id" column_type: INT64 value: "1.5"',
  ],
  ["1,a,\n", schema, "Too many values in line. Found 3 column(s) when expecting 2."],
  ["1,a\n2\n", schema, "CSV table references column position 1, but line contains only 1 columns."],
  ["1;a\n", schema, 'separated by ";": set fieldDelimiter'],
  ["id,name\n1,a\n", schema, "skip it with skipLeadingRows"],
  ['1,"a"b\n', schema, 'position: 0. Error: Data between close quote character (") and field separator.'],
  ['1,"a\nb"\n', schema, "set allowQuotedNewlines"],
  [",a\n", "id:INT64!, name", "Required column value is missing"],
  ["NULL,a\n", schema, "list it in nullMarkers"],
  ["01/02/2024\n", "day:DATE", "set dateFormat"],
  ["2023-02-29\n", "day:DATE", "Invalid date"],
  ['"1,234"\n', "n:NUMERIC", "no thousands separators"],
  [Buffer.from("1,a\n2,Zoë\n", "latin1"), schema, "name it with the encoding option; line_number: 2"],
  [Buffer.from("1,a\n", "utf16le"), schema, "If the file is UTF-16"],
  [gzipSync("1,a\n".repeat(99)).subarray(0, 20), schema, "The gzip file is damaged or cut short. File: gs://b/loaded/"],
  ["a\n", "tags*", "Cannot load CSV data with a repeated field. Field: tags"],
  ["a\n", undefined, "No schema specified on job or table."],
])("%j is refused", async (content, schema, message) => {
  expect((await load(content, { schema })).error).toContain(message);
});

test("short lines fill a wide table", async () => {
  const schema = Array.from({ length: 500 }, (_, at) => `c${at}:INT64`).join();
  const { statistics } = await load("1\n".repeat(4100), { schema, allowJaggedRows: true });
  expect(statistics.load).toMatchObject({ outputRows: "4100", outputBytes: "32800" });
});

test("a header in another order is pointed out", async () => {
  expect((await load("name,id\na,1\n", { schema, skipLeadingRows: 1 })).error).toContain(
    "set sourceColumnMatch to NAME",
  );
});

test("bad records are skipped up to the limit, and five are listed", async () => {
  const content = `1,a\n${"x,b\n".repeat(7)}2,c\n`;
  const { rows, errors, statistics } = await load(content, { schema, maxBadRecords: 7 });
  expect(rows).toEqual([
    [1, "a"],
    [2, "c"],
  ]);
  expect(errors.map(({ message }) => /line_number: (\d+)/.exec(message)?.[1])).toEqual(["2", "3", "4", "5", "6"]);
  expect(statistics.load).toEqual({
    inputFiles: "1",
    inputFileBytes: "36",
    outputRows: "2",
    outputBytes: "22",
    badRecords: "7",
  });
  expect((await load(content, { schema, maxBadRecords: 6 })).error).toContain("Rows: 8; errors: 7; max bad: 6");
});

test("a fault deep in a large file has its own line, offset and file", async () => {
  const content = `${'7,"two\nlines"\n'.repeat(60_000)}oops,x\n`;
  const { errors } = await load(undefined, {
    schema,
    allowQuotedNewlines: true,
    sourceUris: [put("deep.csv", content)],
  });
  expect(errors[1]).toMatchObject({ location: "gs://b/deep.csv" });
  expect(errors[1].message).toContain("line_number: 120001 byte_offset_to_start_of_line: 840000");
});

describe("autodetect", () => {
  test.each([
    ["a b,価格,2nd\n1,2.5,2020-01-01 10:00\n", {}, "a_b:INT64, 価格:FLOAT64, _2nd:TIMESTAMP", 1],
    ["\nid|ok|at\n1|yes|10:00:00\n", {}, "id:INT64, ok:BOOL, at:TIME", 1],
    ["a,b\nc,d\n", {}, "string_field_0:STRING, string_field_1:STRING", 2],
    ["1\t1.5\t\n0\t2\t\n", {}, "int64_field_0:INT64, double_field_1:FLOAT64, string_field_2:STRING", 2],
    [",n\n0,123456789012345678901\n", {}, "int64_field_0:INT64, n:NUMERIC", 1],
    ['note,n\n"a\nb",1\n', {}, "note:STRING, n:INT64", 1],
    ["Sales\nday,n\n02/01/2024,1\n", { skipLeadingRows: 2, dateFormat: "DD/MM/YYYY" }, "day:DATE, n:INT64", 1],
    ["a;b\n1;x, y\n", { fieldDelimiter: ";" }, "a:INT64, b:STRING", 1],
    ["a b,c.d\n1,2\n", { columnNameCharacterMap: "V2" }, "a b:INT64, c_d:INT64", 1],
  ])("%j", async (content, options, columns, count) => {
    expect(await load(content, { autodetect: true, ...options })).toMatchObject({ columns, rows: { length: count } });
  });

  test.each([
    ["a;b\n1;2,5\n2;3,5\n", 'separated by ";"'],
    ["Sales\n\na,b\n1,2\n3,4\n", "set skipLeadingRows to 3"],
    ["Sales,,\na,b,c\n1,2,3\n", "set skipLeadingRows to 2"],
    ["", "Schema has no fields"],
  ])("%j is refused", async (content, message) => {
    expect((await load(content, { autodetect: true })).error).toContain(message);
  });

  test("each file's header places its columns", async () => {
    put("named/1.csv", "id,name\n1,Zoë\n");
    put("named/2.csv", "Name,ID\n東京,2\n");
    expect(await load(undefined, { autodetect: true, sourceUris: ["gs://b/named/*"] })).toMatchObject({ rows: CLEAN });
  });
});

test.each([
  ["Report\nid,name\n1,a\n", "set skipLeadingRows"],
  ["id,name,\n1,a,\n", "ignoreUnknownValues"],
])("matching %j by name fails with the option that helps", async (content, advice) => {
  const { error } = await load(content, { schema: "id:INT64, name", skipLeadingRows: 1, sourceColumnMatch: "NAME" });
  expect(error).toContain(advice);
});
