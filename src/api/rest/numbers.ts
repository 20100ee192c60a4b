/** Numbers as REST's rows spell them. The usual ones are written digit by digit, without ever being strings. */
import { fragment, type JsonWriter } from "./json-writer.ts";

const [QUOTE, QUOTE_MINUS, POINT, BILLIONS] = [fragment('"'), fragment('"-'), fragment("."), fragment('E9"')];

/** Writes the 64-bit integer that lies at a position. */
type WordWriter = (words: DataView, at: number, out: JsonWriter) => void;

const SPARE_WORD = new DataView(new ArrayBuffer(8));

const ofValue =
  (write: WordWriter) =>
  (value: bigint, out: JsonWriter): void => {
    SPARE_WORD.setBigInt64(0, value, true);
    write(SPARE_WORD, 0, out);
  };

export const [writeInteger, writeSeconds] = [ofValue(writeIntegerAt), ofValue(writeSecondsAt)];

/** The nearest number. Going through a bigint takes many times as long. */
const numberAt = (words: DataView, at: number): number =>
  words.getInt32(at + 4, true) * 2 ** 32 + words.getUint32(at, true);

export function writeIntegerAt(words: DataView, at: number, out: JsonWriter): void {
  const number = numberAt(words, at);
  if (Math.abs(number) > Number.MAX_SAFE_INTEGER) {
    out.string(String(words.getBigInt64(at, true)));
    return;
  }
  out.put(number < 0 ? QUOTE_MINUS : QUOTE);
  out.digits(Math.abs(number));
  out.put(QUOTE);
}

const isPlainSize = (size: number): boolean => size >= 1e-3 && size < 1e7;

/** As Java prints a double, which is what BigQuery sends: `1.0`, `0.001`, `1.0E7`, `NaN`, `-Infinity`. */
function floatText(value: number): string {
  if (!Number.isFinite(value)) return String(value);
  if (value === 0) return Object.is(value, -0) ? "-0.0" : "0.0";
  if (isPlainSize(Math.abs(value))) return Number.isInteger(value) ? `${value}.0` : String(value);
  const [digits = "", exponent] = value.toExponential().split("e");
  return `${digits.includes(".") ? digits : `${digits}.0`}E${Number(exponent)}`;
}

export function writeFloat(value: number, out: JsonWriter): void {
  const size = Math.abs(value);
  const millionths = Math.round(size * 1e6);
  // No other decimal of 15 digits or fewer is read as the same double, so this one is the shortest.
  if (!isPlainSize(size) || millionths / 1e6 !== size) {
    out.string(floatText(value));
    return;
  }
  const whole = Math.floor(size);
  out.put(value < 0 ? QUOTE_MINUS : QUOTE);
  out.digits(whole);
  out.put(POINT);
  out.fraction(millionths - whole * 1e6, 6);
  out.put(QUOTE);
}

/** The same notation, but from the digits, since a double cannot hold every microsecond. */
export function secondsText(micros: bigint): string {
  const digits = String(micros < 0n ? -micros : micros);
  if (digits.length < 14) return floatText(Number(micros) / 1e6);
  let end = digits.length;
  while (end > 2 && digits[end - 1] === "0") end--;
  return `${micros < 0n ? "-" : ""}${digits[0]}.${digits.slice(1, end)}E${digits.length - 7}`;
}

export function writeSecondsAt(words: DataView, at: number, out: JsonWriter): void {
  const number = numberAt(words, at);
  if (number < 1e15 || number > Number.MAX_SAFE_INTEGER) {
    out.string(secondsText(words.getBigInt64(at, true)));
    return;
  }
  // From 2001 to 2255. The first guess is one too many where the quotient is rounded up.
  const guess = Math.floor(number / 1e15);
  const first = guess * 1e15 > number ? guess - 1 : guess;
  out.put(QUOTE);
  out.digits(first, 1);
  out.put(POINT);
  out.fraction(number - first * 1e15, 15);
  out.put(BILLIONS);
}
