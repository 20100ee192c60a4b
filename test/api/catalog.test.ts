import { describe, expect, test } from "vitest";
import { useServer } from "../support/server.ts";

const server = useServer();
const TABLE = "datasets/d/tables/t";

const createTable = (resource: object) =>
  server.request("POST", "datasets/d/tables", { tableReference: { tableId: "t" }, ...resource });

describe("datasets", () => {
  test("a patch merges, null removes, and an update replaces", async () => {
    await server.dataset.setMetadata({
      description: "one",
      labels: { a: "1", b: "2" },
      defaultTableExpirationMs: "7200000",
    });
    const [patched] = await server.dataset.setMetadata({ labels: { a: null, constructor: "3" } });
    expect(patched).toMatchObject({ description: "one", defaultTableExpirationMs: "7200000", location: "US" });
    expect(patched.labels).toEqual({ b: "2", constructor: "3" });
    const { body } = await server.request("PUT", "datasets/d", { friendlyName: "D" });
    expect([body.friendlyName, body.description, body.labels]).toEqual(["D", undefined, undefined]);
  });

  test("a stale etag is refused and changes nothing", async () => {
    const { etag } = (await server.request("GET", "datasets/d")).body;
    expect((await server.request("PATCH", "datasets/d", { description: "new" }, { "if-match": etag })).status).toBe(
      200,
    );
    expect((await server.request("PATCH", "datasets/d", { description: "lost" }, { "if-match": etag })).status).toBe(
      412,
    );
    expect((await server.request("GET", "datasets/d")).body.description).toBe("new");
  });

  test("the list filters by label and hides names with a leading underscore", async () => {
    await server.bigquery.createDataset("tagged", { labels: { team: "data" } });
    await server.bigquery.createDataset("_hidden");
    const ids = async (options: object) => (await server.bigquery.getDatasets(options))[0].map(({ id }) => id);
    expect(await ids({})).toEqual(["d", "tagged"]);
    expect(await ids({ all: true })).toEqual(["_hidden", "d", "tagged"]);
    expect(await ids({ filter: "labels.team:data" })).toEqual(["tagged"]);
    expect(await ids({ filter: "labels.team:web" })).toEqual([]);
  });

  test("one that holds a table goes only with its contents", async () => {
    await server.dataset.createTable("t", {});
    await expect(server.dataset.delete()).rejects.toThrow("is still in use");
    await server.dataset.delete({ force: true });
    expect(await server.dataset.exists()).toEqual([false]);
  });

  test("a project is listed once it has one", async () => {
    const { body } = await server.request("GET", "/bigquery/v2/projects");
    expect(body.projects.map(({ id }: { id: string }) => id)).toContain(server.projectId);
  });
});

describe("tables", () => {
  test("a definition comes back as it was given", async () => {
    const definition = {
      schema: {
        fields: [
          { name: "id", type: "INTEGER", mode: "REQUIRED", description: "番号" },
          { name: "price", type: "NUMERIC", precision: "6", scale: "2", defaultValueExpression: "0" },
          { name: "stay", type: "RANGE", rangeElementType: { type: "DATE" } },
          {
            name: "items",
            type: "RECORD",
            mode: "REPEATED",
            fields: [{ name: "code", type: "STRING", maxLength: "4" }],
          },
        ],
      },
      rangePartitioning: { field: "id", range: { start: "-10", end: "90", interval: "20" } },
      clustering: { fields: ["price"] },
      tableConstraints: { primaryKey: { columns: ["id"] } },
      encryptionConfiguration: { kmsKeyName: "key" },
    };
    await server.dataset.createTable("t", definition);
    const [metadata] = await server.dataset.table("t").getMetadata();
    expect(metadata).toMatchObject({ ...definition, type: "TABLE", numRows: "0", id: `${server.projectId}:d.t` });
  });

  test("the required filter can be switched in either of its places", async () => {
    await createTable({ timePartitioning: { type: "DAY", requirePartitionFilter: true, expirationMs: 1000 } });
    const patch = async (body: object) => (await server.request("PATCH", TABLE, { schema: null, ...body })).body;
    expect(await patch({ description: "x" })).toMatchObject({ requirePartitionFilter: true });
    expect(await patch({ timePartitioning: { requirePartitionFilter: false } })).toMatchObject({
      requirePartitionFilter: false,
    });
    expect(await patch({ requirePartitionFilter: true })).toMatchObject({
      timePartitioning: { requirePartitionFilter: true },
    });
    expect((await patch({ timePartitioning: { expirationMs: null } })).timePartitioning.expirationMs).toBeUndefined();
  });

  test("a patch may add a column but not drop one", async () => {
    await server.query("CREATE TABLE t AS SELECT 1 AS a");
    const table = server.dataset.table("t");
    await table.setMetadata({ schema: "a:INTEGER,b:STRING" });
    await expect(table.setMetadata({ schema: "b:STRING" })).rejects.toMatchObject({ code: 400 });
    expect((await table.getRows())[0]).toEqual([{ a: 1, b: null }]);
  });

  test("a view gets its columns from its query", async () => {
    const [view] = await server.dataset.createTable("v", { view: "SELECT 1 AS a" });
    const [metadata] = await view.setMetadata({ view: "SELECT 'x' AS b" });
    expect(metadata).toMatchObject({ type: "VIEW", schema: { fields: [{ name: "b", type: "STRING" }] } });
    await expect(view.setMetadata({ view: "SELECT nothing" })).rejects.toThrow("Unrecognized name: nothing");
  });

  test("deleting while paging skips nothing", async () => {
    for (const id of ["a", "b", "c", "d", "e"]) await server.dataset.createTable(id, {});
    const seen = [];
    for (let next = { maxResults: 2, autoPaginate: false }; next;) {
      const [tables, following] = await server.dataset.getTables(next);
      for (const table of tables) await table.delete();
      seen.push(tables.map(({ id }) => id).join(""));
      next = following as typeof next;
    }
    expect(seen).toEqual(["ab", "cd", "e"]);
  });

  test("a decorator gets, lists and deletes one partition", async () => {
    await server.query(
      "CREATE TABLE t PARTITION BY day AS SELECT day FROM UNNEST([DATE '2024-01-01', '2024-01-02']) day",
    );
    expect((await server.request("GET", TABLE)).body).toMatchObject({
      numRows: "2",
      numBytes: "16",
      numPartitions: "2",
    });
    expect((await server.request("GET", `${TABLE}$20240102`)).body).toMatchObject({ numRows: "1", numBytes: "8" });
    expect((await server.request("GET", `${TABLE}$20240102/data`)).body.rows).toEqual([{ f: [{ v: "2024-01-02" }] }]);
    await server.dataset.table("t$20240102").delete();
    const { body } = await server.request("GET", `${TABLE}$__PARTITIONS_SUMMARY__/data?selectedFields=partition_id`);
    expect(body.rows).toEqual([{ f: [{ v: "20240101" }] }]);
  });

  test("bytes become long-term after 90 untouched days", async () => {
    await server.setClock("2024-01-01T00:00:00Z");
    await server.query("CREATE TABLE t AS SELECT 1 AS n");
    await server.setClock("2024-04-01T00:00:00Z");
    expect((await server.request("GET", TABLE)).body).toMatchObject({
      numLongTermBytes: "8",
      numActiveLogicalBytes: "0",
    });
  });

  test("rows are listed in pages, with the fields that were selected", async () => {
    await server.query(
      "CREATE TABLE t AS SELECT n, [STRUCT(n AS a, 'x' AS b)] AS s FROM UNNEST(GENERATE_ARRAY(1, 5)) n",
    );
    const first = (await server.request("GET", `${TABLE}/data?maxResults=3&selectedFields=s.a`)).body;
    const second = (await server.request("GET", `${TABLE}/data?pageToken=${first.pageToken}&selectedFields=s.a`)).body;
    expect([first.totalRows, second.pageToken]).toEqual(["5", undefined]);
    expect([...first.rows, ...second.rows]).toEqual(
      ["1", "2", "3", "4", "5"].map((v) => ({ f: [{ v: [{ v: { f: [{ v }] } }] }] })),
    );
  });

  test.each([
    [{ schema: { fields: [{ name: "a", type: "TEXT" }] } }, "invalid", "TEXT is not a valid value"],
    [{ schema: { fields: [{ name: "a" }] } }, "invalid", "missing a type"],
    [{ schema: { fields: "a" } }, "invalid", "schema.fields"],
    [
      { schema: { fields: [{ name: "a", type: "INT64", defaultValueExpression: "'x'" }] } },
      expect.any(String),
      "default value",
    ],
    [{ expirationTime: "9223372036854775807" }, "invalid", "expirationTime"],
    [{ timePartitioning: { type: "WEEK" } }, "invalid", "timePartitioning.type"],
    [{ rangePartitioning: { field: "a" } }, "required", "rangePartitioning.range"],
    [{ tableReference: { datasetId: "other", tableId: "t" } }, "invalid", "datasetId"],
    [{ biglakeConfiguration: { storageUri: "gs://b" } }, "notImplemented", "biglakeConfiguration"],
  ])("%j is refused", async (resource, reason, words) => {
    const { status, body } = await createTable(resource);
    expect([status, body.error.errors[0].reason]).toEqual([400, reason]);
    expect(body.error.message).toContain(words);
    expect((await server.request("GET", TABLE)).status).toBe(404);
  });
});

test("a routine is created, called, changed, listed and deleted", async () => {
  const definition = {
    routineType: "SCALAR_FUNCTION",
    arguments: [{ name: "xs", dataType: { typeKind: "ARRAY", arrayElementType: { typeKind: "INT64" } } }],
    definitionBody: "ARRAY_LENGTH(xs)",
  };
  const [routine] = await server.dataset.createRoutine("size", definition);
  expect((await routine.getMetadata())[0]).toMatchObject({ ...definition, language: "SQL" });
  await routine.setMetadata({ definitionBody: "2 * ARRAY_LENGTH(xs)" });
  expect(await server.query("SELECT d.size([4, 5, 6]) AS n")).toEqual([{ n: 6 }]);
  await expect(routine.setMetadata({ definitionBody: "ys" })).rejects.toThrow("Unrecognized name: ys");
  expect((await server.dataset.getRoutines())[0].map(({ id }) => id)).toEqual(["size"]);
  await routine.delete();
  expect(await routine.exists()).toEqual([false]);
});
