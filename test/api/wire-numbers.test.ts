import * as fc from "fast-check";
import { expect, test } from "vitest";
import { JsonWriter } from "../../src/api/rest/json-writer.ts";
import { secondsText, writeFloat, writeInteger, writeSeconds } from "../../src/api/rest/numbers.ts";

function written(write, value) {
  const out = new JsonWriter();
  write(value, out);
  return JSON.parse(Buffer.concat(out.pieces()).toString());
}

const holds = (arbitrary, check) => fc.assert(fc.property(arbitrary, check), { seed: 6, numRuns: 3000 });

/** Beside a multiple of a power of ten, where a rounded quotient would show. */
const nearRound = fc
  .tuple(fc.bigInt(1n, 9007n), fc.bigInt(0n, 15n), fc.bigInt(-2n, 2n))
  .map(([digits, power, offset]) => digits * 10n ** power + offset);

test("integers keep every digit", () =>
  holds(fc.oneof(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), fc.bigInt(-(2n ** 54n), 2n ** 54n), nearRound), (value) => {
    expect(written(writeInteger, value)).toBe(String(value));
  }));

test("timestamps keep every microsecond", () =>
  holds(fc.oneof(fc.bigInt(10n ** 14n, 10n ** 16n), nearRound), (micros) => {
    expect(written(writeSeconds, micros)).toBe(secondsText(micros));
  }));

test("floats of ordinary size have their shortest spelling", () =>
  holds(fc.tuple(fc.integer(), fc.integer({ min: 0, max: 9 })), ([digits, places]) => {
    const value = digits / 10 ** places;
    fc.pre(Math.abs(value) >= 1e-3 && Math.abs(value) < 1e7);
    expect(written(writeFloat, value)).toBe(Number.isInteger(value) ? `${value}.0` : String(value));
  }));

test("any text comes back, however the buffers fall", () =>
  holds(fc.tuple(fc.string({ unit: "binary" }), fc.constantFrom(1, 3, 700)), ([text, times]) => {
    expect(written((value, out) => out.string(value), text.repeat(times))).toBe(text.repeat(times));
  }));
