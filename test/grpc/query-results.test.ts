import { status } from "@grpc/grpc-js";
import { type Table, tableFromIPC } from "apache-arrow";
import { describe, expect, test } from "vitest";
import { range, useStorage } from "./support.ts";

const storage = useStorage();
const { server } = storage;

const falling = (count: number, more = "") =>
  `SELECT id ${more} FROM UNNEST(GENERATE_ARRAY(0, ${count - 1})) AS id ORDER BY id DESC`;
const idsOf = (table: Table): number[] => Array.from(table.getChild("id") ?? [], Number);
const streamOf = (jobId: string) => `projects/${server.projectId}/locations/US/jobs/${jobId}/streams/_default`;

async function query(query: string, options = {}) {
  const request = { query, useLegacySql: false, queryResultsFormat: "ARROW", ...options };
  const { body } = await server.request("POST", "queries", request);
  const parts = [body.arrowSchema?.serializedSchema, body.arrowRecordBatch?.serializedRecordBatch];
  return { body, page: tableFromIPC(Buffer.concat(parts.map((part = "") => Buffer.from(part, "base64")))) };
}

async function streamed(jobId: string, offset = 0): Promise<Table> {
  const responses = await storage.clients.responses(streamOf(jobId), offset);
  const batches = responses.flatMap(({ arrowRecordBatch }) => arrowRecordBatch?.serializedRecordBatch ?? []);
  return tableFromIPC(Buffer.concat([responses[0]?.arrowSchema?.serializedSchema, ...batches] as Uint8Array[]));
}

const failure = (jobId: string) =>
  new Promise((resolve) =>
    storage.clients.read
      .readRows({ readStream: streamOf(jobId) })
      .on("error", resolve)
      .resume(),
  );

describe("jobs.query as Arrow", () => {
  test("gives Google's client every row, nested ones too", async () => {
    const sql = falling(3000, ", IF(id = 2999, NULL, CAST(id AS STRING)) AS text, [STRUCT(id / 2 AS half)] AS list");
    const [table] = await server.bigquery.createQueryArrowStream(sql).toArray();
    expect(idsOf(table)).toEqual(range(3000).reverse());
    expect([0, 1].map((row) => table.get(row)?.text)).toEqual([null, "2998"]);
    expect(table.get(0)?.list.get(0).half).toBe(1499.5);
  });

  test("has no rows or schema in JSON, and counts the page", async () => {
    const { body, page } = await query(falling(10), { maxResults: 4 });
    expect(body).toMatchObject({ pageRowCount: "4", totalRows: "10", pageToken: expect.any(String) });
    expect([body.rows, body.schema]).toEqual([undefined, undefined]);
    expect(idsOf(page)).toEqual([9, 8, 7, 6]);
  });

  test.each([
    ["like rows", "REPEAT('x', 1000)"],
    ["rows that grow suddenly", "REPEAT('x', IF(id BETWEEN 29000 AND 29900, 40000, 1))"],
  ])("keeps a page of %s small, and the job's stream has the rest", async (_, text) => {
    const { body, page } = await query(falling(30_000, `, ${text} AS text`));
    expect(body.arrowRecordBatch.serializedRecordBatch.length).toBeLessThan(15_000_000);
    expect(body.pageRowCount).toBe(String(page.numRows));
    const rest = await streamed(body.jobReference.jobId, page.numRows);
    expect([...idsOf(page), ...idsOf(rest)]).toEqual(range(30_000).reverse());
  });

  test("gives an empty result its columns, both ways", async () => {
    const { body, page } = await query(falling(0));
    expect(body).not.toHaveProperty("pageToken");
    for (const { schema, numRows } of [page, await streamed(body.jobReference.jobId)]) {
      expect([schema.names, numRows]).toEqual([["id"], 0]);
    }
  });

  test("refuses another format", async () => {
    const { body } = await query("SELECT 1", { queryResultsFormat: "AVRO" });
    expect(body.error).toMatchObject({ code: 400, message: expect.stringContaining("queryResultsFormat") });
  });
});

describe("a job's stream", () => {
  test("waits for the job, and tells how many rows there are", async () => {
    const slow = `SELECT MOD(a * b, 3) AS id FROM UNNEST(GENERATE_ARRAY(1, 4000)) AS a, UNNEST(GENERATE_ARRAY(1, 4000)) AS b
      GROUP BY 1 ORDER BY 1`;
    const { body } = await query(slow, { timeoutMs: 0 });
    expect(body.jobComplete).toBe(false);
    const [first] = await storage.clients.responses(streamOf(body.jobReference.jobId));
    expect(first).toMatchObject({ rowCount: "3", totalEstimatedRowCount: "3" });
  });

  test("resumes in the same rows of a destination table that has since changed", async () => {
    const [{ id }] = await server.bigquery.createQueryJob({
      query: falling(500),
      destination: server.dataset.table("t"),
    });
    const all = idsOf(await streamed(id as string));
    await server.query("DELETE t WHERE id > 100");
    expect(all).toHaveLength(500);
    expect(idsOf(await streamed(id as string, 200))).toEqual(all.slice(200));
  });

  test("is empty for DML, and fails for a job that failed or does not exist", async () => {
    await server.query("CREATE TABLE t (id INT64)");
    const { body } = await query("INSERT d.t VALUES (1)");
    expect(body).toMatchObject({ statementType: "INSERT", numDmlAffectedRows: "1" });
    expect(await storage.clients.responses(streamOf(body.jobReference.jobId))).toEqual([]);
    const configuration = { query: { query: "SELECT ERROR('no good')", useLegacySql: false } };
    await server.request("POST", "jobs", { jobReference: { jobId: "bad" }, configuration });
    expect(await failure("bad")).toMatchObject({
      code: status.INVALID_ARGUMENT,
      details: expect.stringContaining("no good"),
    });
    expect(await failure("missing")).toMatchObject({ code: status.NOT_FOUND });
  });
});
