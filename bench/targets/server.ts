/** A server in a process of its own. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { restTarget } from "./rest.ts";
import type { Target } from "./target.ts";

export interface Server extends Target {
  readonly url: string;
  /** From spawning it to the answer of a query that needs its engine. */
  readonly startMs: number;
  /** In MiB, now or at its peak. Linux only. */
  memory(field: "VmRSS" | "VmHWM"): number;
  /** Of all its threads so far, to 10 ms. Linux only. */
  cpuMs(): number;
  stop(): Promise<void>;
}

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

const PATIENCE_MS = 60_000;

/** In the command, `{port}` is a free port and `{dir}` an empty folder. */
export async function spawnServer(name: string, command: string): Promise<Server> {
  const [port, folder] = [await freePort(), mkdtempSync(join(tmpdir(), "shikiri-bench-"))];
  const url = `http://127.0.0.1:${port}`;
  const target = restTarget(name, url);
  const { NODE_OPTIONS: _options, ...env } = process.env;
  const began = performance.now();
  const line = `exec ${command.replaceAll("{port}", String(port)).replaceAll("{dir}", folder)}`;
  const child = spawn("sh", ["-c", line], { env, stdio: "ignore" });
  const exited = once(child, "exit");
  const stop = async (): Promise<void> => {
    child.kill("SIGKILL");
    await exited;
    rmSync(folder, { recursive: true, force: true });
  };
  for (;;) {
    const answer = await target.query("SELECT LENGTH('ab')").catch((error: Error) => error);
    if (Array.isArray(answer) && answer[0]?.[0] === "2") break;
    if (child.exitCode !== null || performance.now() - began > PATIENCE_MS) {
      await stop();
      throw new Error(`${name} did not start: ${answer}`);
    }
    await setTimeout(3);
  }
  const status = `/proc/${child.pid}/status`;
  return {
    ...target,
    url,
    startMs: performance.now() - began,
    memory: (field) =>
      existsSync(status) ? Number(readFileSync(status, "utf8").match(`${field}:\\s*(\\d+)`)?.[1]) / 1024 : Number.NaN,
    cpuMs() {
      if (!existsSync(status)) return Number.NaN;
      const [user, system] = readFileSync(`/proc/${child.pid}/stat`, "utf8").split(") ")[1]?.split(" ").slice(11) ?? [];
      return (Number(user) + Number(system)) * 10;
    },
    stop,
  };
}

export const SHIKIRI = {
  memory: "node dist/cli.js serve --quiet --port {port} --memory",
  disk: "node dist/cli.js serve --quiet --port {port} --data-dir {dir}",
};
