import { createHash } from "node:crypto";
import { defined } from "../../core/errors.ts";
import { BYTES, INT64, STRING } from "../../core/types.ts";
import { type FunctionEntry, scalar } from "../define.ts";
import type { Overload } from "../partly-native.ts";

type Hashed = readonly [string | Uint8Array];

const hash = (name: string, overload: Omit<Overload, "takes">): FunctionEntry =>
  scalar(name, { takes: [STRING], ...overload }, { takes: [BYTES], ...overload });

const engineHash = (name: string): FunctionEntry =>
  hash(name, { returns: BYTES, render: ([value]) => `unhex(${name}(${value}))` });

let farmhash: typeof import("farmhash-modern") | undefined;

export const HASH_FUNCTIONS: readonly FunctionEntry[] = [
  engineHash("MD5"),
  engineHash("SHA1"),
  engineHash("SHA256"),
  hash("SHA512", { returns: BYTES, compute: ([value]: Hashed) => createHash("sha512").update(value).digest() }),
  hash("FARM_FINGERPRINT", {
    returns: INT64,
    async prepare() {
      farmhash ??= await import("farmhash-modern");
    },
    // The library takes four times as long to encode text.
    compute: ([value]: Hashed) =>
      defined(farmhash).bigqueryFingerprint(typeof value === "string" ? Buffer.from(value) : value),
  }),
];
