import { get } from "node:http";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Access } from "../../src/api/access.ts";
import { useServer } from "../support/server.ts";

describe("requests", () => {
  const lines: string[] = [];
  const server = useServer({ log: (line) => lines.push(line) });

  test("the prefix of a path may be left out", async () => {
    expect((await server.request("GET", `/projects/${server.projectId}/datasets/d`)).status).toBe(200);
  });

  test("a POST can stand for another method", async () => {
    const as = (method: string) => ({ "x-http-method-override": method });
    expect((await server.request("POST", "datasets/d", { description: "x" }, as("PATCH"))).body.description).toBe("x");
    expect((await server.request("POST", "datasets", "filter=labels.none", as("GET"))).body).toEqual({
      kind: "bigquery#datasetList",
    });
  });

  test("a body may be gzipped, but not beyond the size limit", async () => {
    const patch = (body: Uint8Array) => server.request("PATCH", "datasets/d", body, { "content-encoding": "gzip" });
    expect((await patch(gzipSync('{"description": "zipped"}'))).body.description).toBe("zipped");
    expect((await patch(gzipSync(" ".repeat(11 << 20)))).body.error.message).toContain("exceeds the limit");
    expect((await patch(Buffer.from("plain"))).status).toBe(400);
  });

  test.each([
    ["POST", "datasets", "{", 400],
    ["POST", "datasets", "[]", 400],
    ["POST", "datasets", " ".repeat(11 << 20), 400],
    ["POST", "jobs", `{"configuration": ${"[".repeat(100_000)}${"]".repeat(100_000)}}`, 400],
    ["GET", "datasets/%ff", undefined, 400],
    ["GET", "datasets?maxResults=-1", undefined, 400],
    ["GET", "datasets/d/tables/a%2Fb%00", undefined, 404],
    ["POST", "datasets/d/tables/t:getIamPolicy", "{}", 400],
    ["GET", "/nowhere", undefined, 404],
  ])("%s %s is refused (%#)", async (method, path, body, code) => {
    expect(await server.request(method, path, body)).toMatchObject({ status: code, body: { error: { code } } });
  });

  test("no value in place of another gives a 5xx", async () => {
    await server.query("CREATE TABLE t (a INT64, s STRUCT<b ARRAY<TIMESTAMP>>)");
    const schema = {
      fields: [
        { name: "a", type: "DATE", mode: "NULLABLE" },
        { name: "s", type: "RECORD", fields: [{ name: "b", type: "STRING", maxLength: "1" }] },
      ],
    };
    const layout = { timePartitioning: { type: "DAY", field: "a", expirationMs: "1" }, clustering: { fields: ["a"] } };
    const parameter = {
      name: "p",
      parameterType: { type: "ARRAY", arrayType: { type: "INT64" } },
      parameterValue: { arrayValues: [{ value: "1" }] },
    };
    const query = {
      query: "SELECT CURRENT_DATE() AS a, @p AS p",
      useLegacySql: false,
      queryParameters: [parameter],
      defaultDataset: { datasetId: "d" },
    };
    const samples: [string, string, object][] = [
      [
        "PATCH",
        "datasets/d",
        { labels: { a: "b" }, defaultTableExpirationMs: "3600000", access: [{ role: "READER" }] },
      ],
      ["POST", "datasets/d/tables", { tableReference: { tableId: "t" }, schema, ...layout, expirationTime: "1" }],
      [
        "POST",
        "datasets/d/tables/t/insertAll",
        { rows: [{ insertId: "i", json: { a: 1, s: { b: ["2024-01-01"] } } }] },
      ],
      [
        "POST",
        "datasets/d/routines",
        {
          routineReference: { routineId: "r" },
          routineType: "SCALAR_FUNCTION",
          definitionBody: "x",
          arguments: [{ name: "x", dataType: { typeKind: "INT64" } }],
        },
      ],
      [
        "POST",
        "queries",
        { ...query, maxResults: 1, formatOptions: { useInt64Timestamp: true }, location: "US", requestId: "r" },
      ],
      [
        "POST",
        "jobs",
        {
          jobReference: { jobId: "j" },
          configuration: {
            dryRun: true,
            query: { ...query, ...layout, destinationTable: { datasetId: "d", tableId: "out" } },
          },
        },
      ],
    ];
    const odd = fc.oneof(
      fc.jsonValue({ maxDepth: 2 }),
      fc.constantFrom("", "__proto__", "9223372036854775807", -1, 1e30, [[]], [null], { toString: 1 }),
    );
    const property = fc.property(
      fc.constantFrom(...samples),
      fc.nat(),
      odd,
      async ([method, path, sample], place, value) => {
        let [count, at] = [0, 0];
        JSON.stringify(sample, (_, original) => ++count && original);
        const body = JSON.stringify(sample, (_, original) => (at++ === place % count ? value : original));
        expect((await server.request(method, path, body)).status, body).toBeLessThan(500);
      },
    );
    await fc.assert(property, { seed: 7, numRuns: 500 });
  });

  test("the discovery document describes the routes", async () => {
    const { resources, rootUrl } = (await server.request("GET", "/$discovery/rest?version=v2")).body;
    expect(rootUrl).toBe(`${server.url}/`);
    expect(resources.tabledata.methods.list).toMatchObject({
      httpMethod: "GET",
      path: "projects/{+projectId}/datasets/{+datasetId}/tables/{+tableId}/data",
      parameters: { tableId: { location: "path" }, maxResults: { location: "query", type: "integer" } },
    });
  });

  test("the clock is set, advanced and released", async () => {
    const clock = async (method: string, body?: object) =>
      (await server.request(method, "/shikiri/v1/clock", body)).body;
    await clock("PUT", { now: "2020-05-14T09:00:00+09:00" });
    expect(await clock("PUT", { advanceMs: 86_400_000 })).toEqual({ now: "2020-05-15T00:00:00.000Z", frozen: true });
    expect(await server.query("SELECT CAST(CURRENT_DATE() AS STRING) AS today")).toEqual([{ today: "2020-05-15" }]);
    expect((await clock("PUT", { now: "soon" })).error.code).toBe(400);
    expect(await clock("DELETE")).toMatchObject({ frozen: false });
  });

  test("a job is logged and counted, without its data", async () => {
    await expect(server.query("SELECT ERROR('secret')")).rejects.toThrow("secret");
    expect(JSON.parse(lines.at(-1) ?? "")).toMatchObject({ project: server.projectId, outcome: "invalidQuery" });
    expect(lines.join()).not.toContain("secret");
    const { body } = await server.request("GET", "/shikiri/v1/metrics");
    expect(body).toMatch(/^shikiri_jobs_total\{type="query",outcome="invalidQuery"\} [1-9]/m);
  });

  test("a page of another site cannot drive the server", async () => {
    expect((await server.request("DELETE", "datasets/d", undefined, { origin: "https://example.com" })).status).toBe(
      403,
    );
    expect((await server.request("GET", "datasets/d", undefined, { origin: server.url })).status).toBe(200);
    const status = await new Promise((resolve) => {
      get(`${server.url}/shikiri/v1/clock`, { headers: { host: "example.com" } }, (reply) =>
        resolve(reply.resume().statusCode),
      );
    });
    expect(status).toBe(403);
  });
});

describe("access", () => {
  test("an address other than loopback needs a token or an explicit waiver", () => {
    expect(() => new Access({ host: "0.0.0.0" })).toThrow("--token");
    expect(() => new Access({ host: "127.0.0.1.example.com" })).toThrow("--token");
    expect(() => new Access({ host: "0.0.0.0", token: "" })).toThrow("--token");
  });

  test.each([
    [{ host: "127.0.0.1" }, "localhost:9050", true],
    [{ host: "127.0.0.1" }, "[::1]:9050", true],
    [{ host: "127.0.0.1" }, "localhost.example.com", false],
    [{ host: "127.0.0.1" }, "", false],
    [{ host: "127.0.0.1", allowedHosts: ["bq.example.com"] }, "BQ.example.com:443", true],
    [{ host: "0.0.0.0", noAuth: true }, "warehouse:9050", true],
    [{ host: "0.0.0.0", noAuth: true }, "example.com", false],
    [{ host: "0.0.0.0", token: "t" }, "example.com", true],
  ])("under %j, Host %j is admitted: %s", (options, host, admitted) => {
    const check = expect(() => new Access(options).checkSite(host, undefined));
    (admitted ? check.not : check).toThrow();
  });
});
