import { AGGREGATES, type Definitions, SCALARS, WINDOW_FUNCTIONS } from "./definitions.ts";

export type ParameterType =
  | ("INTEGER" | "FLOAT" | "STRING" | "BYTES" | "BOOLEAN" | "TIMESTAMP")
  | ("NUMBER" | "ANY" | "SAME" | "TEXT" | "CONSTANT" | "BUCKETS" | "UNIT");

export interface LegacyOverload {
  readonly parameters: readonly { readonly name: string; readonly type: ParameterType }[];
  /** A GoogleSQL expression over the parameters. */
  readonly body: string;
}

/** The overloads of a name differ in their number of parameters. */
type Family = ReadonlyMap<string, readonly LegacyOverload[]>;

function familyOf(definitions: Definitions): Family {
  const family = new Map<string, LegacyOverload[]>();
  for (const [head, body] of Object.entries(definitions)) {
    const parameters = [...head.matchAll(/(\w+) (\w+)/g)].map(([, name = "", type]) => ({
      name,
      type: type as ParameterType,
    }));
    const name = head.slice(0, head.indexOf("("));
    family.getOrInsert(name, []).push({ parameters, body });
  }
  return family;
}

let families: Record<"scalar" | "aggregate" | "window", Family> | undefined;

export function legacyFunctions(kind: "scalar" | "aggregate" | "window"): Family {
  families ??= { scalar: familyOf(SCALARS), aggregate: familyOf(AGGREGATES), window: familyOf(WINDOW_FUNCTIONS) };
  return families[kind];
}
