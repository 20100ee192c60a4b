/** Times whole runs of `shikiri check` on one file and on a thousand, against a server and against an exported catalog. */

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { MODELS, SETUP } from "./check-models.ts";
import { SHIKIRI, spawnServer } from "./targets/server.ts";
import { figure, median, printHeader, printRow } from "./timing.ts";

const FILES = 1000;
const RUNS = { server: 11, catalog: 5 };

const shikiri = (...args: string[]): string =>
  execFileSync(process.execPath, ["dist/cli.js", ...args], { encoding: "utf8", stdio: "pipe" });

const folder = mkdtempSync(join(tmpdir(), "shikiri-bench-"));
const [models, catalog] = [join(folder, "models"), join(folder, "catalog.json")];
mkdirSync(models);

/** Each kind gets a new server, since one that has not compiled its hot code yet is slower. */
async function measure(kind: string): Promise<void> {
  const { url, stop } = await spawnServer("Shikiri", SHIKIRI.memory);
  try {
    shikiri("query", SETUP, "--url", url);
    writeFileSync(catalog, shikiri("query", shikiri("catalog", "query", "shop"), "--url", url, "--format", "json"));
    for (const [name, source] of Object.entries({ server: ["--url", url], catalog: ["--catalog", catalog] })) {
      const check = (path: string): number => {
        const start = performance.now();
        shikiri("check", path, "--max-bytes", "1GiB", ...source);
        return performance.now() - start;
      };
      const pairs = Array.from({ length: RUNS[name] }, () => [check(join(models, "0.sql")), check(models)]);
      const [one, all] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
      printRow([kind, name, ...[pairs[0][1], one, all, all / one].map(figure)]);
    }
  } finally {
    await stop();
  }
}

try {
  printHeader(["Each file", "Against", "First 1,000 (ms)", "1 file (ms)", "1,000 files (ms)", "Ratio"]);
  for (const [kind, model] of Object.entries(MODELS)) {
    for (let number = 0; number < FILES; number++) writeFileSync(join(models, `${number}.sql`), model(number));
    await measure(kind);
  }
} finally {
  rmSync(folder, { recursive: true });
}
