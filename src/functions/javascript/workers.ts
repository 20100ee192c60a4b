/** The threads that run users' JavaScript. They start when there is work, and ending one is what stops its work. */
import { join } from "node:path";
import type { MessagePort, Worker } from "node:worker_threads";
import { BigQueryError } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Errand } from "../../plan/overload.ts";
import { type Batch, type Link, OUT_OF_MEMORY, type Reply } from "./messages.ts";

/** The main thread waits this long for a batch, which spares a quick one the engine's far coarser sleep. */
const BRIEF_WAIT_MS = 2;
/** A batch waits this long for a busy thread before another is started, which takes about as long. */
const PATIENCE_MS = 50;
const IDLE_MS = 60_000;

interface Task {
  readonly batch: Batch;
  readonly since: number;
  reply?: Reply;
}

const threads = new Set<Thread>();
const waiting = new Set<Task>();

const nodeThreads = (): typeof import("node:worker_threads") => process.getBuiltinModule("node:worker_threads");

class Thread {
  isReady = false;
  task: Task | undefined;
  private readonly worker: Worker;
  private readonly port: MessagePort;
  private readonly replies = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  private readonly idleness = setTimeout(() => this.task || this.end(), IDLE_MS).unref();
  private received = 0;

  constructor() {
    const { MessageChannel, Worker } = nodeThreads();
    const { port1, port2 } = new MessageChannel();
    const workerData: Link = { port: port2, replies: this.replies };
    const file = join(import.meta.dirname, "javascript-worker.cjs");
    this.worker = new Worker(file, { workerData, transferList: [port2], execArgv: [] });
    this.worker.on("error", (error: Error) => this.fail(error)).unref();
    this.port = port1.on("message", (reply: Reply) => this.receive(reply));
    this.port.unref();
  }

  take(task: Task): void {
    waiting.delete(task);
    this.task = task;
    this.port.postMessage(task.batch);
  }

  waitBriefly(): void {
    Atomics.wait(this.replies, 0, this.received, BRIEF_WAIT_MS);
    const delivery = nodeThreads().receiveMessageOnPort(this.port);
    if (delivery) this.receive(delivery.message);
  }

  end(): void {
    threads.delete(this);
    clearTimeout(this.idleness);
    this.port.close();
    void this.worker.terminate();
  }

  private receive(reply: Reply): void {
    if (this.task) this.task.reply = reply;
    [this.task, this.isReady] = [undefined, true];
    this.received++;
    this.idleness.refresh();
    // Once QuickJS has run out of anything, its whole instance is suspect.
    if ("reason" in reply && reply.reason === "resourcesExceeded") this.end();
    assign();
  }

  private fail(error: Error): void {
    if (!this.isReady) console.error(error);
    for (const task of this.isReady ? [this.task] : waiting) {
      if (!task) continue;
      task.reply = OUT_OF_MEMORY;
      waiting.delete(task);
    }
    this.end();
  }
}

function assign(): void {
  for (const task of waiting) {
    const all = [...threads];
    const free = all.find((thread) => thread.isReady && !thread.task);
    if (free) {
      free.take(task);
      continue;
    }
    const isDue = all.length === 0 || performance.now() - task.since > PATIENCE_MS;
    if (isDue && all.length < LIMITS.javascriptThreads && all.every(({ isReady }) => isReady))
      threads.add(new Thread());
    return;
  }
}

/** Each row of the outcome is one call's result. */
export function runBatch(batch: Batch): Errand {
  const task: Task = { batch, since: performance.now() };
  const thread = (): Thread | undefined => [...threads].find((candidate) => candidate.task === task);
  waiting.add(task);
  assign();
  thread()?.waitBriefly();
  return {
    outcome() {
      assign();
      const { reply } = task;
      if (reply && "reason" in reply) throw new BigQueryError(reply.reason, reply.message);
      return reply?.results.map((result) => [result]);
    },
    abandon() {
      waiting.delete(task);
      thread()?.end();
    },
  };
}
