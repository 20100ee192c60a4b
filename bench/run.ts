/** Times Shikiri beside raw DuckDB and any peers, and checks every answer. See docs/performance.md. */
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { rawDuckDb } from "./targets/duckdb.ts";
import { PROJECT, send } from "./targets/rest.ts";
import { type Server, SHIKIRI, spawnServer } from "./targets/server.ts";
import { type Rows, sameRows, type Target } from "./targets/target.ts";
import { figure, median, printHeader, printRow, timed } from "./timing.ts";
import { type Fixture, small, type Workload, workloads } from "./workloads.ts";

const { values: options } = parseArgs({
  options: {
    peer: { type: "string", multiple: true, default: [] },
    only: { type: "string", default: "" },
    "no-disk": { type: "boolean", default: false },
    "no-memory": { type: "boolean", default: false },
    "rows-per-day": { type: "string", default: "10000" },
    "tpch-scale": { type: "string", default: "0.2" },
  },
});

const wanted = (name: string): boolean => new RegExp(options.only, "i").test(name);

const commands = new Map<string, string>();
if (!options["no-memory"]) commands.set("Shikiri", SHIKIRI.memory);
if (!options["no-disk"]) commands.set("Shikiri on disk", SHIKIRI.disk);
const own = commands.size;
for (const peer of options.peer) commands.set(peer.slice(0, peer.indexOf("=")), peer.slice(peer.indexOf("=") + 1));

const faults: string[] = [];
const prepared = new Map<Target, Map<Fixture, Promise<unknown>>>();

/** The first run warms up, and is checked but not timed. */
async function measure(
  { needs = [], runs, run, check }: Workload,
  target: Target,
): Promise<{ ms: number; answers: unknown[] }> {
  const fixtures = prepared.get(target) ?? new Map();
  prepared.set(target, fixtures);
  for (const fixture of needs) await fixtures.set(fixture, fixtures.get(fixture) ?? fixture(target)).get(fixture);
  const results = [];
  for (let at = 0; at <= runs; at++) results.push(await timed(() => run(target, at)));
  const answers = [...results.map(({ answer }) => answer), check && (await target.query(check))];
  return { ms: median(results.slice(1).map(({ ms }) => ms)), answers };
}

/** The baseline comes first, then our servers, then peers. A failure is NaN. */
function report(name: string, times: readonly number[]): void {
  const [raw = 0, ours = 0] = times;
  const best = Math.min(...times.slice(1 + own).filter(Number.isFinite));
  const lead = options.peer.length ? [Number.isFinite(best / ours) ? `${(best / ours).toFixed(1)}x` : ""] : [];
  printRow([name, ...times.map((ms) => (Number.isNaN(ms) ? "failed" : figure(ms))), (ours / raw).toFixed(1), ...lead]);
}

async function startUp(command: string): Promise<number> {
  const times: number[] = [];
  for (let run = 0; run < 7; run++) {
    const server = await spawnServer(command, command);
    times.push(server.startMs);
    await server.stop();
  }
  return median(times);
}

async function compare(workload: Workload, baseline: Target, servers: readonly Server[]): Promise<number[]> {
  const expected = await measure(workload, baseline);
  const times = [expected.ms];
  for (const server of servers) {
    try {
      const { ms, answers } = await measure(workload, server);
      const wrong = expected.answers.findIndex(
        (rows, at) => Array.isArray(rows) && !sameRows(rows, answers[at] as Rows),
      );
      if (wrong >= 0) throw new Error(`wrong answer: ${JSON.stringify(answers[wrong]).slice(0, 150)}`);
      times.push(ms);
    } catch (error) {
      faults.push(`${server.name}, ${workload.name}: ${(error as Error).message}`);
      if (servers.indexOf(server) < own) process.exitCode = 1;
      times.push(Number.NaN);
    }
  }
  return times;
}

/** Otherwise whichever server comes first would be charged for compiling the client's code. */
async function warmUpClient(): Promise<void> {
  const spare = await spawnServer("Spare", SHIKIRI.memory);
  try {
    await spare.createDataset("b");
    for (const workload of small()) await measure(workload, spare);
  } finally {
    await spare.stop();
  }
}

async function reportClusteredBytes(server: Server): Promise<void> {
  const query = "SELECT * FROM b.by_user WHERE user_id = 12345";
  const { totalBytesProcessed } = await send("POST", `${server.url}/bigquery/v2/projects/${PROJECT}/queries`, {
    query,
    useLegacySql: false,
  });
  console.log(
    `\nOne key reads ${figure((100 * totalBytesProcessed) / (await server.dryRun(query)))}% of the clustered table's bytes.`,
  );
}

const folder = mkdtempSync(join(tmpdir(), "shikiri-bench-"));
const servers: Server[] = [];
try {
  for (const [name, command] of commands) {
    await spawnServer(name, command).then(
      (server) => servers.push(server),
      (error: Error) => (name.startsWith("Shikiri") ? Promise.reject(error) : faults.push(error.message)),
    );
  }
  const baseline = await rawDuckDb();
  const atFirst = servers.map((server) => server.memory("VmRSS"));
  console.log(`Medians in ms. ${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.version}.`);
  printHeader([
    "Work",
    "DuckDB",
    ...servers.map(({ name }) => name),
    "Over DuckDB",
    ...(options.peer.length ? ["Lead"] : []),
  ]);
  if (wanted("Spawn to first answer")) {
    const times = [await startUp("node bench/targets/bare-server.cjs {port}")];
    for (const { name } of servers) times.push(await startUp(commands.get(name) ?? ""));
    report("Spawn to first answer", times);
  }
  await warmUpClient();
  for (const target of [baseline, ...servers]) await target.createDataset("b");
  const sizes = { rowsPerDay: Number(options["rows-per-day"]), tpchScale: Number(options["tpch-scale"]), folder };
  for (const workload of workloads(sizes).filter(({ name }) => wanted(name))) {
    report(workload.name, await compare(workload, baseline, servers));
  }
  if (wanted("One key of a clustered table") && servers[0]) await reportClusteredBytes(servers[0]);
  printHeader(["Memory, MiB", ...servers.map(({ name }) => name)]);
  printRow(["After the first answer", ...atFirst.map(figure)]);
  printRow(["Peak", ...servers.map((server) => figure(server.memory("VmHWM")))]);
} finally {
  await Promise.all(servers.map((server) => server.stop()));
  rmSync(folder, { recursive: true });
  for (const fault of faults) console.log(fault);
}
