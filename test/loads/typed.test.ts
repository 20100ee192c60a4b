/** Parquet and Avro files as other programs write them. */
import avsc from "avsc";
import { describe, expect, test } from "vitest";
import { useFiles } from "./support.ts";

const { load, put, sql, pathOf, read } = useFiles();

describe("Parquet", () => {
  const sourceFormat = "PARQUET";
  /** Written by the engine's own COPY, from its own SQL. */
  const parquet = async (select: string) => {
    await sql.warehouse.engine.run(`COPY (SELECT ${select}) TO '${pathOf("made.parquet")}'`);
    return read("made.parquet");
  };
  const lists = { parquetOptions: { enableListInference: true } };

  test.each([
    [
      "1::UTINYINT a, 1.5::FLOAT b, '\\xFF'::BLOB c, TIME '01:02:03' d",
      {},
      "a:INT64, b:FLOAT64, c:BYTES, d:TIME",
      [1, 1.5, "/w==", "01:02:03"],
    ],
    [
      "TIMESTAMPTZ '2020-01-01 09:00:00+09' a, TIMESTAMP_NS '2020-01-01 00:00:00.000001' b",
      {},
      "a:TIMESTAMP, b:TIMESTAMP",
      ["2020-01-01 00:00:00+00", "2020-01-01 00:00:00.000001+00"],
    ],
    [
      "-0.25 a, 1.0000000001 b",
      { decimalTargetTypes: ["BIGNUMERIC", "NUMERIC"] },
      "a:NUMERIC, b:BIGNUMERIC",
      ["-0.25", "1.0000000001"],
    ],
    ["[1, NULL] a", {}, "a:<list:<element:INT64>*>", [[[[1], [null]]]]],
    ["[{x: 1}] a, {y: ['z']} b", lists, "a:<x:INT64>*, b:<y:STRING*>", [[[1]], [["z"]]]],
    ["[[1], []] a", lists, "a:<list:<element:INT64>*>*", [[[[[1]]], [[]]]]],
    ["MAP {'k': 1} a", {}, "a:<key_value:<key:STRING, value:INT64>*>", [[[["k", 1]]]]],
    [
      "MAP {'k': 1} a",
      { parquetOptions: { mapTargetType: "ARRAY_OF_STRUCT" } },
      "a:<key:STRING, value:INT64>*",
      [[["k", 1]]],
    ],
    [
      `TIMESTAMP '2020-01-01' t, '{"b":1, "a":2}' j, 1 n, [2] l, NULL z, 0 extra`,
      { schema: "N:FLOAT64, t:DATETIME, j:JSON, l:INT64*, z:DATE, absent" },
      "N:FLOAT64, t:DATETIME, j:JSON, l:INT64*, z:DATE, absent:STRING",
      [1, "2020-01-01 00:00:00", '{"a":2,"b":1}', [2], null, null],
    ],
  ])("%s", async (select, options, columns, row) => {
    const loaded = await load(await parquet(select), { sourceFormat, ...options });
    expect(loaded).toMatchObject({ rows: [row] });
    expect(loaded.columns.replaceAll("!", "")).toBe(columns);
  });

  test.each([
    ["18446744073709551615::UBIGINT n", {}, /column n, which is out of range: 18446744073709551615 File: gs:/],
    ["1.0000000001 n", {}, /column n, which is out of range/],
    ["DATE '10000-01-01' n", {}, /column n, which is out of range/],
    ["1.5::DOUBLE n", { schema: "n:INT64" }, /Field n has type FLOAT in the file, but INTEGER in the schema/],
    ["NULL::INT n", { schema: "n:INT64!" }, /Required field n cannot be null File: gs:/],
  ])("%s is refused", async (select, options, message) => {
    expect((await load(await parquet(select), { sourceFormat, ...options })).error).toMatch(message);
  });

  test("the last file gives the schema, and a damaged one is named", async () => {
    put("many/a[1].parquet", await parquet("1 n, 'x' dropped"));
    put("many/b.parquet", await parquet("NULLIF('y', '') s, 2 n"));
    const options = { sourceFormat, sourceUris: ["gs://b/many/*"], schema: "s, n:INT64" };
    expect((await load(undefined, options)).rows).toEqual([
      [null, 1],
      ["y", 2],
    ]);
    put("many/a.parquet", read("many/b.parquet").fill(0xff, 4, 30));
    expect((await load(undefined, options)).error).toMatch(/damaged.* File: gs:\/\/b\/many\/a.parquet/);
    expect((await load("id,name", { sourceFormat })).error).toContain("not in Parquet format");
  });
});

describe("Avro", () => {
  const sourceFormat = "AVRO";
  async function avro(fields: object, records: object[], codec = "deflate", codecs?: object): Promise<Buffer> {
    const schema = {
      type: "record",
      name: "Row",
      namespace: "n.s",
      fields: Object.entries(fields).map(([name, type]) => ({ name, type })),
    };
    const encoder = new avsc.streams.BlockEncoder(schema as avsc.Schema, { codec, codecs });
    for (const record of records) encoder.write(record);
    return Buffer.concat(await encoder.end().toArray());
  }
  const logical = (type: string, logicalType: string, more = {}) => ({ type, logicalType, ...more });
  const moments = {
    d: logical("int", "date"),
    t: ["null", logical("long", "timestamp-millis")],
    l: logical("long", "local-timestamp-micros"),
  };
  const point = { type: "record", name: "Point", fields: [{ name: "x", type: "int" }] };

  test.each([
    [
      { a: "long", b: ["null", "string"], c: "null", e: { type: "enum", name: "E", symbols: ["X"] } },
      { a: 1, b: null, c: null, e: "X" },
      {},
      "a:INT64!, b:STRING, e:STRING!",
      [1, null, "X"],
    ],
    [moments, { d: 1, t: 1000, l: 1 }, {}, "d:INT64!, t:INT64, l:INT64!", [1, 1000, 1]],
    [
      moments,
      { d: 1, t: 1000, l: 1 },
      { useAvroLogicalTypes: true },
      "d:DATE!, t:TIMESTAMP, l:DATETIME!",
      ["1970-01-02", "1970-01-01 00:00:01+00", "1970-01-01 00:00:00.000001"],
    ],
    [
      { n: logical("bytes", "decimal", { precision: 5, scale: 2 }) },
      { n: Buffer.from([0xff, 0x38]) },
      {},
      "n:NUMERIC!",
      ["-2"],
    ],
    [
      { p: point, q: ["null", "Point"], m: { type: "map", values: "Point" } },
      { p: { x: 1 }, q: { x: 2 }, m: { k: { x: 3 } } },
      {},
      "p:<x:INT64!>!, q:<x:INT64!>, m:<key:STRING!, value:<x:INT64!>!>*",
      [[1], [2], [["k", [3]]]],
    ],
    [
      { u: ["null", "int", "string"], a: ["null", { type: "array", items: "double" }] },
      { u: "s", a: null },
      {},
      "u:<int_value:INT64, string_value:STRING>, a:FLOAT64*",
      [[null, "s"], []],
    ],
  ])("%j", async (fields, record, options, columns, row) => {
    expect(await load(await avro(fields, [record]), { sourceFormat, ...options })).toMatchObject({
      columns,
      rows: [row],
    });
  });

  test("a file of many blocks loads whole, or not at all if it is cut short", async () => {
    const bytes = await avro(
      { n: "int", s: "string" },
      Array.from({ length: 20_000 }, (_, n) => ({ n, s: `row ${n}` })),
      "null",
    );
    expect((await load(bytes, { sourceFormat })).rows.at(-1)).toEqual([19_999, "row 19999"]);
    expect((await load(bytes.subarray(0, -9), { sourceFormat })).error).toContain(
      "the file is cut short. File: gs://b/",
    );
    expect((await load("1,2", { sourceFormat })).error).toContain("not an Avro container file");
  });

  test.each([
    [{ type: "array", items: "long" }, [1, 1, 1, 1, 1, 1, 1]],
    [{ type: "map", values: "int" }, { abcde: 1 }],
  ])("a damaged count in %j is noticed", async (type, value) => {
    const bytes = await avro({ v: type }, [{ v: value }], "null");
    expect((await load(bytes, { sourceFormat })).rows).toHaveLength(1);
    // The nine bytes of the value come just before the 16 of the closing marker.
    bytes.set([0xfe, 0xff, 0xff, 0xff, 0xff, 0xff, 0x01], bytes.length - 25);
    expect((await load(bytes, { sourceFormat })).error).toContain("a block is cut short");
  });

  test("zstandard blocks are expanded, up to a limit", async () => {
    const framed = (blocks: (bytes: Buffer) => number[]) => ({
      zstandard: (bytes: Buffer, done) => done(null, Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x38, ...blocks(bytes)])),
    });
    const file = (blocks: (bytes: Buffer) => number[]) =>
      avro({ s: "string" }, [{ s: "abc" }], "zstandard", framed(blocks));
    const stored = await file((bytes) => [(bytes.length << 3) | 1, 0, 0, ...bytes]);
    expect((await load(stored, { sourceFormat })).rows).toEqual([["abc"]]);
    // Four bytes stand for a run of 128 KiB.
    const runs = await file(() => Array(2000).fill([2, 0, 0x10, 0]).flat());
    expect((await load(runs, { sourceFormat })).error).toContain("a block is too large");
  });

  test("a recursive schema and a date out of range are refused", async () => {
    expect((await load(await avro({ next: ["null", "Row"] }, [{ next: null }]), { sourceFormat })).error).toContain(
      "recursive",
    );
    const late = await avro({ d: moments.d }, [{ d: 1 }, { d: 9e6 }]);
    expect((await load(late, { sourceFormat, useAvroLogicalTypes: true })).error).toContain(
      "Field: d; row: 2 File: gs://b/",
    );
  });
});
