/** The package as a user gets it, in a folder that has nothing else. It needs the npm registry. */
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { useFolders } from "../support/cli.ts";

const folderWith = useFolders();
// `npm run` puts this project's tools on the PATH, and names it as the place to install to.
const env = {
  ...process.env,
  PATH: process.env.PATH?.split(":")
    .filter((folder) => !folder.includes("node_modules"))
    .join(":"),
  npm_config_local_prefix: undefined,
};

const run = (cwd: string, program: string, ...args: string[]): Promise<string> =>
  new Promise((resolve, reject) => {
    execFile(program, args, { cwd, env }, (error, out, err) =>
      error ? reject(new Error(out + err)) : resolve(out),
    ).stdin?.end();
  });

async function packed(): Promise<string> {
  const folder = folderWith();
  await run(".", "npm", "pack", "--pack-destination", folder);
  return join(folder, readdirSync(folder)[0]);
}

/** A repository of the files as they are now, committed or not. */
async function repository(): Promise<string> {
  const folder = folderWith();
  const files = await run(".", "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  for (const file of files.split("\0").filter(existsSync)) cpSync(file, join(folder, file));
  const git = (...args: string[]) =>
    run(folder, "git", "-c", "user.name=Test", "-c", "user.email=test@example.com", ...args);
  await git("init");
  await git("add", ".");
  await git("commit", "--quiet", "--no-gpg-sign", "--message", "Test");
  return `git+${pathToFileURL(folder)}`;
}

const USE_OF_THE_KIT = `
async function main(): Promise<void> {
  const shikiri = await kit.startShikiri({ now: "2024-01-01" });
  const checkpoint: kit.Checkpoint = shikiri.checkpoint();
  shikiri.clock.advance("1d");
  await shikiri.restore(checkpoint);
  // @ts-expect-error The types are real.
  shikiri.clock.rewind;
  const body = JSON.stringify({ query: "SELECT CURRENT_DATE()", useLegacySql: false });
  const answer = await fetch(shikiri.url + "/bigquery/v2/projects/p/queries", { method: "POST", body });
  console.log((await answer.json()).rows[0].f[0].v);
  await shikiri.close();
}
void main();`;

const JEST_TEST = `
test("a JavaScript function runs", async () => {
  const shikiri = await require("shikiri").startShikiri({ now: new Date(0) });
  const query = "CREATE TEMP FUNCTION f() RETURNS STRING LANGUAGE js AS 'return 1'; SELECT f()";
  const body = JSON.stringify({ query, useLegacySql: false });
  const answer = await fetch(shikiri.url + "/bigquery/v2/projects/p/queries", { method: "POST", body });
  expect((await answer.json()).rows[0].f[0].v).toBe("1");
  await shikiri.close();
});`;

describe.each([
  ["npm pack", packed],
  ["a git URL", repository],
])("installed from %s", (_, source) => {
  const folder = folderWith({ "package.json": "{}" });
  let url: string;
  let stop = async (): Promise<unknown> => undefined;
  const shikiri = (...args: string[]) => run(folder, "npx", "--no", "--", "shikiri", ...args, "--url", url);

  beforeAll(async () => {
    await run(folder, "npm", "install", "--no-audit", "--no-fund", await source());
    // npx does not pass signals on, so the server is stopped through a process group of its own.
    const args = ["--no", "--", "shikiri", "serve", "--port", "0"];
    const server = spawn("npx", args, { cwd: folder, env, detached: true, stdio: ["ignore", "pipe", "inherit"] });
    const closed = once(server, "close");
    stop = () => {
      if (server.pid && server.exitCode === null) process.kill(-server.pid, "SIGTERM");
      return closed;
    };
    const [greeting] = await Promise.race([once(server.stdout, "data"), closed]);
    url = /listening on (\S+)/.exec(String(greeting))?.[1] ?? expect.fail("The server did not start.");
  });
  afterAll(() => stop());

  test("npx shikiri serve answers a query, with the libraries that load on first use", async () => {
    const sql = `CREATE TEMP FUNCTION twice(x FLOAT64) RETURNS FLOAT64 LANGUAGE js AS 'return 2 * x';
      SELECT twice(21) AS js, NET.REG_DOMAIN('a.b.example.com') AS domain, FARM_FINGERPRINT('') != 0 AS hashed`;
    expect(await shikiri("query", sql, "--format", "csv")).toBe("js,domain,hashed\n42.0,example.com,true\n");
    expect(existsSync(join(folder, ".shikiri"))).toBe(true);
  });

  test("the kit type-checks and runs from both module systems", async () => {
    writeFileSync(join(folder, "esm.mts"), `import * as kit from "shikiri";${USE_OF_THE_KIT}`);
    writeFileSync(join(folder, "cjs.cts"), `import kit = require("shikiri");${USE_OF_THE_KIT}`);
    const tsc = resolve("node_modules/typescript/bin/tsc");
    await run(
      folder,
      process.execPath,
      tsc,
      "--strict",
      "--module",
      "nodenext",
      "--target",
      "es2025",
      "esm.mts",
      "cjs.cts",
    );
    for (const file of ["esm.mjs", "cjs.cjs"]) expect(await run(folder, process.execPath, file)).toBe("2024-01-01\n");
  });

  test("the kit works inside Jest's sandbox", async () => {
    await run(folder, "npm", "install", "--no-audit", "--no-fund", "jest@30.5.2");
    writeFileSync(join(folder, "kit.test.js"), JEST_TEST);
    expect(JSON.parse(await run(folder, "npx", "--no", "--", "jest", "--json")).numPassedTests).toBe(1);
  });
});
