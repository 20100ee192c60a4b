/** Calling the functions that are written in TypeScript. */
import { BigQueryError } from "../core/errors.ts";
import { requireHeap } from "../core/heap.ts";
import { MIB } from "../core/sizes.ts";
import { TurnTimer } from "../core/turn.ts";
import type { Type } from "../core/types.ts";
import type { Value } from "../core/values.ts";
import type { Call } from "./expression.ts";
import type { HostFunction } from "./overload.ts";

/** A host function at particular types. */
export interface HostCall {
  readonly fn: HostFunction;
  readonly types: { readonly args: readonly Type[]; readonly result: Type };
  /** Input that it refuses gives NULL. */
  readonly safe: boolean;
}

/** What a character can come to once text is taken apart, and once it is parsed as JSON. */
const HEAP_PER_CHARACTER = { text: 48, json: 256 };

function requireRoomFor(args: readonly Value[], types: HostCall["types"]): void {
  for (const arg of args) {
    if (!(typeof arg === "string" || arg instanceof Uint8Array) || arg.length < MIB) continue;
    const isJson = [...types.args, types.result].some(({ kind }) => kind === "JSON");
    requireHeap(arg.length * HEAP_PER_CHARACTER[isJson ? "json" : "text"]);
  }
}

export function evaluateHost({ fn, types, safe }: HostCall, args: readonly Value[]): Value {
  if (!fn.seesNulls && args.includes(null)) return null;
  requireRoomFor(args, types);
  if (!safe) return fn.compute(args, types);
  try {
    return fn.compute(args, types);
  } catch (error) {
    if (error instanceof BigQueryError && error.reason === "invalidQuery") return null;
    throw error;
  }
}

export const hostCallOf = ({ fn, args, type, safe = false }: Call): HostCall => ({
  fn: fn as HostFunction,
  types: { args: args.map((arg) => arg.type), result: type },
  safe,
});

/** Past this, calls are left to the engine, under which other requests get their turn. */
const LONGEST_FOLDING_MS = 200;
const folding = new TurnTimer();

/** The value of a host function of literals, which needs no engine. If it fails, that waits until it is reached. */
export function foldedValue(call: Call): Value | undefined {
  const { fn, args } = call;
  if (!fn.compute || fn.prepare || fn.offload || fn.volatile || !args.every((arg) => arg.kind === "literal"))
    return undefined;
  if (folding.heldMs > LONGEST_FOLDING_MS) return undefined;
  const values = args.map(({ value }) => value);
  try {
    return folding.time(() => evaluateHost(hostCallOf(call), values));
  } catch (error) {
    if (error instanceof BigQueryError || error instanceof RangeError) return undefined;
    throw error;
  }
}
