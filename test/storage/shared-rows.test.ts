import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { DAY } from "../../src/core/clock.ts";
import { segmentsOf } from "../../src/core/segment.ts";
import { useRoot } from "../support/folder.ts";
import { openSql } from "../support/sql.ts";

const EVENTS = `SELECT n, IF(n = 7, NULL, DATE '2024-01-01' + DIV(n, 40000)) AS day, [STRUCT(CAST(n AS STRING) AS s)] AS tags
  FROM UNNEST(GENERATE_ARRAY(0, 159999)) AS n`;

describe.each(["native", "Parquet"])("a table made from all of another's columns, in %s storage", (kind) => {
  const root = useRoot();
  const options = { dataDir: join(root, "data"), ...(kind === "Parquet" && { segmentsDir: join(root, "rows") }) };
  let sql;

  beforeAll(async () => {
    sql = await openSql(options);
    await sql.run(
      `CREATE TABLE events PARTITION BY day AS ${EVENTS}; INSERT events (n, day) VALUES (-1, '2024-01-03')`,
    );
  });
  afterAll(() => sql.close());

  const refOf = (tableId) => ({ projectId: "p", datasetId: "d", tableId });
  const storeOf = (name) => segmentsOf(sql.warehouse.catalog.table(refOf(name)).partitions)[0].store;
  const summary = (from) =>
    `SELECT day, COUNT(*), SUM(n), MAX(tags[SAFE_OFFSET(0)].s) FROM ${from} GROUP BY 1 ORDER BY 1`;
  const observed = async (name) => [
    await sql.rows(summary(name)),
    await sql.bytes(`SELECT n, tags FROM ${name} WHERE day = '2024-01-03'`),
    await sql.rows(`SELECT partition_id, total_rows, total_logical_bytes FROM d.INFORMATION_SCHEMA.PARTITIONS
      WHERE table_name = '${name}' ORDER BY 1`),
  ];

  test.each([
    ["", "* FROM events", true],
    ["PARTITION BY day", "* FROM events", true],
    ["PARTITION BY day", "n, day, tags FROM events WHERE day >= '2024-01-02'", true],
    ["", "* FROM events WHERE n != 5", false],
    ["PARTITION BY DATE_TRUNC(day, MONTH)", "* FROM events", false],
    ["CLUSTER BY day, n", "* FROM events", false],
    ["", "day, n, tags FROM events", false],
    ["", "* REPLACE (n + 1 AS n) FROM events", false],
  ])("%s AS SELECT %s has the rows, partitions and price of a real copy", async (layout, query, shares) => {
    await sql.run(`DROP TABLE IF EXISTS made; CREATE TABLE made ${layout} AS SELECT ${query};
      DROP TABLE IF EXISTS written; CREATE TABLE written ${layout} AS SELECT * FROM (SELECT ${query}) LIMIT 999999`);
    expect([storeOf("made") === storeOf("events"), storeOf("written") === storeOf("events")]).toEqual([shares, false]);
    expect(await observed("made")).toEqual(await observed("written"));
  });

  test("is billed for what it reads, and checked against its own schema", async () => {
    expect(await sql.bytes("CREATE TABLE billed AS SELECT * FROM events")).toBe(
      await sql.bytes("SELECT * FROM events"),
    );
    const create = (day, s) =>
      `CREATE TABLE strict (n INT64, day ${day}, tags ARRAY<STRUCT<s ${s}>>) AS SELECT * FROM events`;
    expect(await sql.error(create("DATE NOT NULL", "STRING"))).toMatch(/Required field day cannot be null/);
    expect(await sql.error(create("DATE", "STRING(3)"))).toMatch(/maximum length 3/);
  });

  test("holds the rows twice if they are added again", async () => {
    const destination = { ref: refOf("twice"), writeDisposition: "WRITE_APPEND" };
    for (const _ of [1, 2]) await sql.run("SELECT * FROM events", { destination });
    await sql.run("INSERT twice SELECT * FROM events");
    expect(await sql.rows("SELECT COUNT(*), COUNT(DISTINCT n) FROM twice WHERE n < 10")).toEqual([[33, 11]]);
  });

  test("does not bring back a dropped column", async () => {
    await sql.run(`CREATE TABLE wide AS SELECT * FROM events; ALTER TABLE wide DROP COLUMN tags;
      CREATE TABLE narrow AS SELECT * FROM wide; ALTER TABLE narrow ADD COLUMN tags ARRAY<STRUCT<s STRING>>`);
    expect(await sql.rows("SELECT SUM(ARRAY_LENGTH(tags)) FROM narrow")).toEqual([[0]]);
  });

  test("changes apart from it, and outlives it", async () => {
    const { clock, storage } = sql.warehouse;
    clock.freeze(Date.now() - 10 * DAY);
    await sql.run(`CREATE SCHEMA gone; CREATE TABLE gone.t PARTITION BY day AS ${EVENTS};
      CREATE TABLE kept AS SELECT * FROM gone.t WHERE day >= '2024-01-02'; DELETE gone.t WHERE n = 50000;
      UPDATE kept SET n = 0 WHERE n = 159999`);
    expect(await sql.rows("SELECT MAX(n), COUNT(*) FROM gone.t")).toEqual([[159999, 159999]]);
    await sql.run("DROP SCHEMA gone CASCADE");
    clock.release();
    await storage.maintenance.run();
    await sql.close();
    sql = await openSql(options);
    expect(await sql.rows("SELECT MAX(n), COUNT(*), COUNTIF(n = 50000) FROM kept")).toEqual([[159998, 120000, 1]]);
  });
});
