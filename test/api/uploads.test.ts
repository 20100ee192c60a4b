import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import * as fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { receiveMultipart } from "../../src/api/uploads/multipart.ts";
import { JOB_TYPES } from "../../src/jobs/registry/job-types.ts";
import { send, useServer } from "../support/server.ts";

const server = useServer();
const JOB = { configuration: { load: { destinationTable: { datasetId: "d", tableId: "t" } } } };

/** These tests are about transport, so the load job only notes the file that it is given. */
let received: { path: string; text: string }[];
beforeEach(() => {
  received = [];
  vi.spyOn(JOB_TYPES, "load").mockImplementation((_, { uploadPath: path = "" }) => async () => {
    received.push({ path, text: readFileSync(path, "utf8") });
    return {};
  });
});
afterEach(() => vi.restoreAllMocks());

const upload = (type: string, body: unknown, headers = {}) =>
  server.request("POST", `/upload/bigquery/v2/projects/${server.projectId}/jobs?uploadType=${type}`, body, headers);

test("the client's multipart upload reaches the job, and the file goes when the job ends", async () => {
  const text = "1,日本\r\n".repeat(100_000);
  const stream = server.dataset.table("t").createWriteStream({ sourceFormat: "CSV" });
  await Promise.all([pipeline(Readable.from([text]), stream), new Promise((resolve) => stream.on("job", resolve))]);
  expect(received.map((file) => file.text === text)).toEqual([true]);
  await expect.poll(() => existsSync(received[0]?.path ?? "")).toBe(false);
});

test("multipart data is kept byte for byte, however it is cut into chunks", async () => {
  const pieces = fc.array(fc.constantFrom("a", "\n", "\r", "--", "--edg", "é")).map((parts) => parts.join(""));
  let files = 0;
  const property = fc.property(
    pieces,
    fc.constantFrom("\n", "\r\n"),
    fc.integer({ min: 1, max: 40 }),
    async (data, newline, size) => {
      const lines = [
        "--edge",
        "Content-Type: application/json",
        "",
        "{}",
        "--edge",
        "Content-Type: */*",
        "",
        data,
        "--edge--",
      ];
      const body = Buffer.from(lines.join(newline));
      const chunks = Array.from({ length: Math.ceil(body.length / size) }, (_, at) =>
        body.subarray(at * size, (at + 1) * size),
      );
      const file = join(server.running.warehouse.storage.tempDir, `part-${files++}`);
      expect(await receiveMultipart(Readable.from(chunks), 'multipart/related; boundary="edge"', file)).toBe("{}");
      expect(readFileSync(file, "utf8")).toBe(data);
    },
  );
  await upload("resumable", JOB);
  await fc.assert(property, { seed: 3 });
});

test("a multipart upload that is cut short starts no job", async () => {
  const body = `--b\r\n\r\n${JSON.stringify(JOB)}\r\n--b\r\n\r\n1,2`;
  const answer = await upload("multipart", body, { "content-type": "multipart/related; boundary=b" });
  expect([answer.status, received]).toEqual([400, []]);
});

test("a resumable upload takes chunks, repeats and status requests, and runs once", async () => {
  const location = (await upload("resumable", JOB)).headers.get("location") ?? "";
  const put = async (range: string, data = "") => {
    const { status, headers, body } = await send("PUT", location, data, { "content-range": `bytes ${range}` });
    return [status, headers.get("range") ?? body.status?.state];
  };
  expect(await put("*/*")).toEqual([308, undefined]);
  expect(await put("0-3/*", "abcd")).toEqual([308, "bytes=0-3"]);
  expect(await put("6-7/*", "gh")).toEqual([400, undefined]);
  expect(await put("2-5/8", "cdef")).toEqual([308, "bytes=0-5"]);
  expect(await put("6-7/8", "gh")).toEqual([200, "DONE"]);
  expect(await put("*/8")).toEqual([200, "DONE"]);
  expect(received.map(({ text }) => text)).toEqual(["abcdefgh"]);
});
