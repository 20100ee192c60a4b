/** Gives each statement a connection, and stops those that are cancelled or that would take the process down. */

import { totalmem } from "node:os";
import duckdb, { type Connection, type Database, type Result } from "@duckdb/node-bindings";
import { defined, outOfMemory, shuttingDown } from "../../core/errors.ts";
import { MIB } from "../../core/sizes.ts";
import { PlanCache } from "./plan-cache.ts";

/** Why a statement is being stopped. Whoever sets it, the statement is then interrupted. */
export interface Halt {
  reason?: unknown;
}

/** Each thread holds rows of its own, so wide rows may fit only if there is one. */
export type Frugality = "all threads" | "one thread";

export interface Conduct {
  readonly signal?: AbortSignal;
  /** While only such statements run, the engine spills to disk and drops its cache rather than grow. */
  readonly frugal?: Frugality;
  readonly halt?: Halt;
  /** Reads the result while it is being computed. Nothing is left of it afterwards. */
  readonly drain?: (result: Result) => Promise<void>;
  readonly unoptimized?: boolean;
}

interface Statement extends Conduct {
  readonly sql: string;
  connection?: Connection;
  /** The size of the process when the statement was first looked at. */
  startBytes?: number;
  readonly halt: Halt;
}

/** An interrupt that comes before a statement has started is lost, so it is repeated. */
const WATCH_EVERY_MS = 20;
/** Room for what the engine does not count, and for whatever else the server does meanwhile. */
const SLACK_BYTES = 512 * MIB;
const MOST_OF_MACHINE = 0.9;
const FRUGAL_BYTES = 448 * MIB;

const NO_ROWS = "SELECT 1 WHERE false";

export const UNOPTIMIZED = "SET SESSION enable_optimizer = false";

export class Connections {
  private readonly idle: Connection[] = [];
  private readonly idleUnoptimized: Connection[] = [];
  private readonly plans = new WeakMap<Connection, PlanCache>();
  private readonly running = new Map<Statement, Promise<unknown>>();
  private watcher: NodeJS.Timeout | undefined;
  private machineBytes: number | undefined;
  private closed = false;
  private frugality: Frugality | undefined;
  private limitChanged: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly database: Database,
    private readonly memoryLimit = Number.POSITIVE_INFINITY,
  ) {}

  get isBusy(): boolean {
    return this.running.size > 0;
  }

  checkOpen(): void {
    if (this.closed) throw shuttingDown();
  }

  /** A connection that is not `reused` is closed afterwards, which rolls back whatever a failure leaves open. */
  async query(
    sql: string,
    { signal, frugal, halt = {}, unoptimized, drain }: Conduct = {},
    reused = true,
  ): Promise<Result> {
    this.checkOpen();
    signal?.throwIfAborted();
    const statement: Statement = { sql, signal, frugal, halt, unoptimized, drain };
    const result = this.start(statement);
    this.running.set(statement, result);
    this.watcher ??= setInterval(() => this.watch(), WATCH_EVERY_MS).unref();
    try {
      return await result;
    } catch (error) {
      throw signal?.reason ?? halt.reason ?? error;
    } finally {
      this.running.delete(statement);
      if (statement.connection && reused) this.release(statement, statement.connection);
      else if (statement.connection) duckdb.disconnect_sync(statement.connection);
    }
  }

  private release(statement: Statement, connection: Connection): void {
    const others = [...this.running.keys()];
    // Taking a thread away would wait for its task, and hold up every statement meanwhile.
    if (others.length && others.every(({ frugal }) => frugal === "all threads")) this.setLimit(others, connection);
    this.poolOf(statement).push(connection);
  }

  private async start(statement: Statement): Promise<Result> {
    statement.connection = this.poolOf(statement).pop() ?? (await this.connect(statement));
    if (statement.frugal || this.frugality) this.setLimit([statement, ...this.running.keys()], statement.connection);
    await this.limitChanged;
    if (!statement.drain) return defined(this.plans.get(statement.connection)).query(statement.sql);
    const prepared = await duckdb.prepare(statement.connection, statement.sql);
    let ending: Result;
    try {
      await statement.drain(await duckdb.execute_prepared_streaming(prepared));
    } finally {
      duckdb.destroy_prepare_sync(prepared);
      // Only the next statement ends one that was not read to its end.
      ending = await duckdb.query(statement.connection, NO_ROWS);
    }
    return ending;
  }

  private poolOf({ unoptimized }: Conduct): Connection[] {
    return unoptimized ? this.idleUnoptimized : this.idle;
  }

  private async connect({ unoptimized }: Conduct): Promise<Connection> {
    const connection = await duckdb.connect(this.database);
    if (unoptimized) await duckdb.query(connection, UNOPTIMIZED);
    this.plans.set(connection, new PlanCache(connection));
    return connection;
  }

  /** Any other statement lifts the lower limit while it runs, so that no query fails for a load's sake. */
  private setLimit(statements: readonly Statement[], connection: Connection): void {
    const wishes = statements.map(({ frugal }) => frugal);
    const frugality = wishes.includes(undefined) ? undefined : wishes.includes("one thread") ? "one thread" : wishes[0];
    if (frugality === this.frugality) return;
    this.frugality = frugality;
    const bytes = frugality ? Math.min(FRUGAL_BYTES, this.memoryLimit) : this.memoryLimit;
    const sql = [
      frugality === "one thread" ? "SET threads = 1" : "RESET threads",
      // What the Parquet reader fetches ahead cannot be spilled.
      frugality ? "SET read_ahead_depth = 0" : "RESET read_ahead_depth",
      Number.isFinite(bytes) ? `SET memory_limit = '${bytes}B'` : "RESET memory_limit",
    ].join(";");
    // If the engine cannot get below the limit, it keeps the one that it had.
    this.limitChanged = this.limitChanged.then(() => duckdb.query(connection, sql)).catch(() => undefined);
  }

  /** The engine's own limit leaves out results and values in flight, so the process's size is watched as well. */
  private watch(): void {
    if (!this.running.size) {
      clearInterval(this.watcher);
      this.watcher = undefined;
      return;
    }
    const bytes = process.memoryUsage.rss();
    this.machineBytes ??= Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
    for (const statement of this.running.keys()) {
      statement.startBytes ??= bytes;
      const room = bytes > this.machineBytes * MOST_OF_MACHINE ? 0 : this.memoryLimit + SLACK_BYTES;
      const { connection, halt, signal } = statement;
      halt.reason ??= bytes - statement.startBytes > room ? outOfMemory() : signal?.reason;
      if (connection && halt.reason) duckdb.interrupt(connection);
    }
  }

  /** Settles once the chosen statements have ended, with this error unless they were about to succeed. */
  async stop(reason: unknown, chosen = (_sql: string): boolean => true): Promise<void> {
    const stopped = [...this.running].filter(([{ sql }]) => chosen(sql));
    for (const [{ halt }] of stopped) halt.reason ??= reason;
    await Promise.allSettled(stopped.map(([, result]) => result));
    // A plan may keep the database that it reads open.
    for (const connection of [...this.idle, ...this.idleUnoptimized]) this.plans.get(connection)?.clear();
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.stop(shuttingDown());
    await this.limitChanged;
    clearInterval(this.watcher);
    for (const connection of [...this.idle.splice(0), ...this.idleUnoptimized.splice(0)])
      duckdb.disconnect_sync(connection);
  }
}
