/**
 * Functions written in TypeScript, registered with the engine the first time that a query uses them. The engine calls
 * them on the main thread and cannot be answered later, so work that may be long is cut into calls that are short.
 */
import duckdb, { type Connection, type Vector } from "@duckdb/node-bindings";
import { asBigQueryError, BigQueryError, defined, resourcesExceeded } from "../../core/errors.ts";
import { TurnTimer } from "../../core/turn.ts";
import { BOOL, INT64 } from "../../core/types.ts";
import type { Row, Value } from "../../core/values.ts";
import { bind, fieldSql, newVariable, structSql } from "../../functions/sql.ts";
import { evaluateHost, type HostCall } from "../../plan/host.ts";
import type { Errand, HostFunction, Sql } from "../../plan/overload.ts";
import type { Halt } from "./connections.ts";
import { markedFailure } from "./errors.ts";
import { logicalType } from "./layout.ts";
import { bindAll } from "./render/expression.ts";
import { readVector } from "./vector-read.ts";
import { writeVector } from "./vector-write.ts";

/** How long a function may hold the main thread. Its pace on a batch is judged once it has had the trial. */
const [TRIAL_MS, LONGEST_HOLD_MS] = [50, 400];
/** A ticket is its errand's number times this, plus its row. */
const TICKETS_PER_ERRAND = 1 << 16;
/** Each pause is this part of the time so far, so that these few looks last for longer than any job may. */
const [PAUSE_SHARE, MOST_LOOKS] = [1 / 12, 256];

/** Stops a statement that is to be rendered and run again, now that one of its functions is known to be heavy. */
export const TOO_HEAVY = resourcesExceeded("A function timed out on a batch of rows.");

/** One statement's use of host functions. Each call has its number as the first argument. */
export interface Caller extends Halt {
  readonly id: number;
  /** To be awaited before the statement runs. */
  readonly waits: Promise<void>[];
  readonly errands: Map<number, { readonly errand: Errand; readonly since: number }>;
  /** The engine does not look for an interrupt within an expression, so a halted statement's calls fail. */
  wasRefused: boolean;
}

function refuse(caller: Caller, reason: unknown): never {
  caller.reason ??= reason;
  caller.wasRefused = true;
  throw new BigQueryError("stopped", "The statement was stopped.");
}

type Body = (caller: Caller, columns: readonly Value[][], count: number) => readonly Value[];
type Rendering = (caller: Caller, args: readonly Sql[]) => Sql;

const rowAt = (columns: readonly Value[][], row: number): Row => columns.map((column) => column[row] as Value);
const errandNumber = ([tickets]: readonly Value[][]): number => Math.floor(Number(tickets?.[0]) / TICKETS_PER_ERRAND);

/** Undefined if the batch would take too long. A volatile function, which cannot stand under TRY, must be quick. */
function evaluateBatch(call: HostCall, columns: readonly Value[][], count: number): Value[] | undefined {
  const [start, results] = [performance.now(), new Array<Value>(count)];
  for (let row = 0; row < count; row++) {
    const spent = row && performance.now() - start;
    if (spent > TRIAL_MS && spent * count > LONGEST_HOLD_MS * row && !call.fn.volatile) return undefined;
    results[row] = evaluateHost(call, rowAt(columns, row));
  }
  return results;
}

export class HostFunctions {
  private readonly renderings = new WeakMap<HostFunction["compute"], Map<string, Rendering>>();
  private readonly callers = new Map<number, Caller>();
  private count = 0;
  private errandCount = 0;
  private pause: string | undefined;
  private turnstile: string | undefined;

  constructor(private readonly connection: Connection) {}

  /** The lowest free number is taken, so that a statement's text is usually the same each time. */
  admit(): Caller {
    let id = 0;
    while (this.callers.has(id)) id++;
    const caller: Caller = { id, waits: [], errands: new Map(), wasRefused: false };
    this.callers.set(id, caller);
    return caller;
  }

  dismiss(caller: Caller): void {
    this.callers.delete(caller.id);
    for (const { errand } of caller.errands.values()) errand.abandon();
  }

  render(caller: Caller, call: HostCall, args: readonly Sql[]): Sql {
    const variants = this.renderings.getOrInsertComputed(call.fn.compute, () => new Map());
    const key = JSON.stringify([call.types, call.safe, call.fn.seesNulls, call.fn.volatile]);
    const rendering = variants.getOrInsertComputed(key, () =>
      call.fn.offload ? this.offloaded(call) : this.direct(call),
    );
    if (call.fn.prepare) caller.waits.push(call.fn.prepare());
    return rendering(caller, args);
  }

  /** A plain call, until the function has once held the main thread for too long. */
  private direct(call: HostCall): Rendering {
    let heavy: Rendering | undefined;
    const turn = new TurnTimer();
    const name = this.register(call.types, call.fn.volatile, (caller, columns, count) => {
      // Node serves up to a thousand calls in one turn of its loop, if they keep coming.
      const mayGoOn = turn.heldMs < LONGEST_HOLD_MS || call.fn.volatile;
      const results = mayGoOn && turn.time(() => evaluateBatch(call, columns, count));
      if (results) return results;
      heavy ??= this.yielding(call);
      return refuse(caller, TOO_HEAVY);
    });
    return (caller, args) => heavy?.(caller, args) ?? `${name}(${[caller.id, ...args].join(", ")})`;
  }

  /**
   * Each call first passes another function, which ends Node's turn. When a batch is given up under TRY, the engine
   * tries each of its rows alone; those that fail even then are left to raise their error.
   */
  private yielding(call: HostCall): Rendering {
    const name = this.register(call.types, false, (_, columns, count) => {
      const results = evaluateBatch(call, columns, count);
      if (!results) throw TOO_HEAVY;
      return results;
    });
    this.turnstile ??= this.register({ args: [BOOL], result: INT64 }, false, ({ id }, _, count) =>
      new Array(count).fill(BigInt(id)),
    );
    return ({ id }, args) => {
      const bindings = args.map((arg) => [newVariable(), arg] as const);
      const variables = bindings.map(([variable]) => variable);
      const passed = `${this.turnstile}(${id}, ${variables.map((variable) => `${variable} IS NULL`).join(" OR ")})`;
      const result = structSql([`${name}(${passed}, ${variables.join(", ")})`]);
      return bindAll(bindings, fieldSql(`coalesce(TRY(${result}), ${result})`, 0));
    };
  }

  /** One call starts the errand and another collects it. If it is not done at once, its first row sleeps in between. */
  private offloaded(call: HostCall): Rendering {
    const begin = this.register({ args: call.types.args, result: INT64 }, true, (caller, columns, count) => {
      const rows = Array.from({ length: count }, (_, row) => rowAt(columns, row));
      const [number, errand] = [this.errandCount++, defined(call.fn.offload)(rows, call.types.args, call.safe)];
      caller.errands.set(number, { errand, since: performance.now() });
      const first = number * TICKETS_PER_ERRAND + (errand.outcome() ? 1 : 0);
      return rows.map((_, row) => BigInt(first + row));
    });
    const collect = this.register({ args: [INT64], result: call.types.result }, true, ({ errands }, columns) => {
      const outcome = errands.get(errandNumber(columns))?.errand.outcome();
      if (!outcome) throw resourcesExceeded("A user-defined function timed out.");
      errands.delete(errandNumber(columns));
      return outcome.map((args) => evaluateHost(call, args));
    });
    this.pause ??= this.register({ args: [INT64], result: INT64 }, true, ({ errands }, columns) => {
      const { errand, since } = defined(errands.get(errandNumber(columns)));
      return [errand.outcome() ? null : BigInt(Math.ceil((performance.now() - since) * PAUSE_SHARE))];
    });
    return ({ id }, args) =>
      bind(`${begin}(${[id, ...args].join(", ")})`, (ticket) => {
        const after = (work: Sql): Sql => `${id}, ${ticket} + coalesce(CAST(${work} AS BIGINT), 0)`;
        const look = `lambda ms, look: CASE WHEN ms IS NOT NULL THEN ${this.pause}(${after("sleep_ms(ms)")}) END`;
        const wait = `0 * list_reduce(range(${MOST_LOOKS}), ${look})`;
        return `${collect}(${after(`CASE WHEN ${ticket} % ${TICKETS_PER_ERRAND} = 0 THEN ${wait} END`)})`;
      });
  }

  private register({ args, result }: HostCall["types"], volatile: boolean | undefined, body: Body): string {
    const [name, scalar] = [`host_${this.count++}`, duckdb.create_scalar_function()];
    duckdb.scalar_function_set_name(scalar, name);
    for (const type of [INT64, ...args]) duckdb.scalar_function_add_parameter(scalar, logicalType(type));
    duckdb.scalar_function_set_return_type(scalar, logicalType(result));
    duckdb.scalar_function_set_special_handling(scalar);
    if (volatile) duckdb.scalar_function_set_volatile(scalar);
    duckdb.scalar_function_set_function(scalar, (info, input, output) => {
      try {
        const count = duckdb.data_chunk_get_size(input);
        if (count === 0) return;
        const vector = (at: number): Vector => duckdb.data_chunk_get_vector(input, at);
        const caller = defined(this.callers.get(Number(readVector(vector(0), INT64, 1)[0])), "caller");
        if (caller.reason) refuse(caller, caller.reason);
        const columns = args.map((type, at) => readVector(vector(at + 1), type, count));
        writeVector(output, result, body(caller, columns, count));
      } catch (error) {
        duckdb.scalar_function_set_error(info, markedFailure(asBigQueryError(error)));
      }
    });
    duckdb.register_scalar_function(this.connection, scalar);
    duckdb.destroy_scalar_function_sync(scalar);
    return name;
  }
}
