import { expect, test } from "vitest";
import { useSql } from "../support/sql.ts";

const sql = useSql({ blockRows: 300 });

const LAYOUTS = ["", "PARTITION BY day", "PARTITION BY day CLUSTER BY kind", "PARTITION BY _PARTITIONDATE"];

/** Too many rows to be changed in TypeScript. Some are older than the column `note`. */
const fill = (name, layout) =>
  sql.run(`DROP TABLE IF EXISTS ${name};
    CREATE TABLE ${name} (id INT64 NOT NULL, day DATE, kind STRING, text STRING, price NUMERIC(6, 1),
      place STRUCT<shelf STRING, row INT64>, tags ARRAY<STRING>) ${layout};
    INSERT ${name} (id, day, kind, text, price, place, tags)
    SELECT id, DATE '2024-01-01' + MOD(id, 3), ['number', 'word', NULL][OFFSET(MOD(DIV(id, 3), 3))],
      IF(MOD(DIV(id, 3), 3) = 0, CAST(id AS STRING), 'none'), IF(MOD(id, 7) = 0, NULL, CAST(id AS NUMERIC) / 10),
      IF(MOD(id, 5) = 0, NULL, ('a', MOD(id, 4))), IF(MOD(id, 2) = 0, [], ['x', 'y'])
    FROM UNNEST(GENERATE_ARRAY(1, 2400)) AS id;
    ALTER TABLE ${name} ADD COLUMN note STRING;
    INSERT ${name} (id, kind, note) VALUES (2401, 'word', 'new'), (2402, 'word', 'new')`);

const CHANGES = [
  ["UPDATE t SET price = price + 0.26, note = 'dearer'", "id = 1201"],
  ["UPDATE t SET id = DIV(id, 2), price = id", "price > 100"],
  ["UPDATE t SET day = day + 1, kind = text", "kind != 'word' OR price IS NULL"],
  ["UPDATE t SET place.row = DIV(12, place.row)", "place.row != 0 AND id < 2000"],
  ["UPDATE t SET tags = ARRAY_CONCAT(tags, [text]), place = NULL", "ARRAY_LENGTH(tags) > 0"],
  ["UPDATE t SET tags = NULL, note = NULL", "note = 'new'"],
  ["UPDATE t SET price = 1", "CAST(text AS INT64) > 1000 AND kind = 'number'"],
  ["UPDATE t SET price = ERROR('never')", "id < 0"],
  ["DELETE t", "price < 50"],
  ["DELETE t", "NOT kind IN ('word', 'other') AND id BETWEEN 500 AND 900"],
  ["DELETE t", "CAST(text AS INT64) > 1000 AND kind = 'number'"],
  ["DELETE t", "note IS NOT NULL OR day = '2024-01-02'"],
];

async function outcome(name, statement) {
  const statements = [];
  sql.warehouse.engine.onStatement = (text) => statements.push(text);
  const { dml } = await sql.run(statement.replace(/\bt\b/, name));
  const rows = await sql.rows(`SELECT TO_JSON_STRING(t) FROM ${name} AS t ORDER BY 1`);
  const bytes = await sql.bytes(`SELECT * FROM ${name}`);
  return { dml, rows, bytes, listed: statements.some((text) => text.includes(" AS action")) };
}

test.each(LAYOUTS)("changes made while copying equal those made from a list: %s", async (layout) => {
  await fill("original", layout);
  for (const [change, condition] of CHANGES) {
    for (const name of ["copied", "listed"])
      await sql.run(`DROP TABLE IF EXISTS ${name}; CREATE TABLE ${name} CLONE original`);
    const copied = await outcome("copied", `${change} WHERE ${condition}`);
    const listed = await outcome("listed", `${change} WHERE (${condition}) AND RAND() >= 0`);
    expect(copied, `${change} WHERE ${condition}`).toEqual({ ...listed, listed: false });
    expect(listed.listed).toBe(true);
  }
});

test("a value that fails, or does not fit its column, changes nothing", async () => {
  await fill("t", "");
  const before = await sql.rows("SELECT SUM(id), SUM(price) FROM t");
  expect(await sql.error("UPDATE t SET id = DIV(1, id - 2000) WHERE id > 1000")).toMatch(/division by zero/);
  expect(await sql.error("UPDATE t SET id = NULL WHERE id = 7")).toMatch(/Required field id cannot be null/);
  expect(await sql.error("UPDATE t SET price = 1e6 WHERE id = 7")).toMatch(/price|NUMERIC/);
  expect(await sql.rows("SELECT SUM(id), SUM(price) FROM t")).toEqual(before);
});

test("a random value is drawn for each chosen row", async () => {
  await fill("t", "");
  expect((await sql.run("UPDATE t SET note = GENERATE_UUID() WHERE id <= 100")).dml.updated).toBe(100);
  expect(await sql.rows("SELECT COUNT(DISTINCT note) FROM t WHERE id <= 2400")).toEqual([[100]]);
});
