/** Scalars as clients spell them in JSON, which is more freely than CAST allows. */
import { invalid } from "../../core/errors.ts";
import { canonicalJson } from "../../core/json/text.ts";
import { DECIMALS, type DecimalKind, parseDecimal } from "../../core/numbers/decimal.ts";
import { parseFloat64 } from "../../core/numbers/float.ts";
import { parseInt64 } from "../../core/numbers/integer.ts";
import type { RoundingMode } from "../../core/schema.ts";
import { isValidMicros } from "../../core/time/calendar.ts";
import { parseDate, parseDatetime, parseTemporal, parseTimestamp } from "../../core/time/text.ts";
import type { Type } from "../../core/types.ts";
import type { Value } from "../../core/values.ts";
import { canonicalWkt } from "../../functions/geography/wkt.ts";

export type JsonScalar = string | number | boolean;
export type ScalarReader = (json: JsonScalar) => Value;

/** For any type but ARRAY and STRUCT. The reader throws a BigQueryError if it is given no value of the type. */
export function scalarReader(type: Type, rounding?: RoundingMode): ScalarReader {
  switch (type.kind) {
    case "STRING":
      // JSON can spell half a surrogate pair, which UTF-8 cannot.
      return (json) => String(json).toWellFormed();
    case "INT64":
      return readInteger;
    case "FLOAT64":
      return (json) => (typeof json === "number" ? json : (parseFloat64(String(json)) ?? bad("floating point", json)));
    case "BOOL":
      return (json) => (typeof json === "boolean" ? json : readBoolean(String(json)));
    case "NUMERIC":
    case "BIGNUMERIC":
      return (json) => readDecimal(String(json), type.kind as DecimalKind, rounding);
    case "BYTES":
      return (json) => readBytes(String(json));
    case "JSON":
      return (json) => canonicalJson(String(json));
    case "DATE":
      return (json) => parseDate(String(json));
    case "DATETIME":
      return (json) => parseDatetime(withSeconds(String(json)));
    case "TIMESTAMP":
      return (json) => readTimestamp(String(json));
    case "GEOGRAPHY":
      return (json) => canonicalWkt(String(json));
    default:
      return (json) => parseTemporal(String(json), type);
  }
}

function bad(typeName: string, json: JsonScalar): never {
  throw invalid(`Cannot convert value to ${typeName} (bad value): ${json}`);
}

const readInteger = (json: JsonScalar): bigint =>
  Number.isSafeInteger(json) ? BigInt(json) : (parseInt64(String(json)) ?? bad("integer", json));

function readBoolean(text: string): boolean {
  if (/^(?:true|t|yes|y|1)$/i.test(text)) return true;
  return /^(?:false|f|no|n|0)$/i.test(text) ? false : bad("boolean", text);
}

function readDecimal(text: string, kind: DecimalKind, rounding: RoundingMode | undefined): bigint {
  const value = parseDecimal(text, DECIMALS[kind], rounding);
  if (value === undefined) throw invalid(`Invalid ${kind} value: ${text}`);
  return value;
}

function readBytes(text: string): Uint8Array {
  const digits = /^([\w+/-]*)={0,2}$/.exec(text)?.[1];
  if (digits === undefined || digits.length % 4 === 1) throw invalid("Could not decode base64 string to bytes.");
  return Buffer.from(digits, "base64");
}

const withSeconds = (text: string): string => text.replace(/^([\d-]+[ Tt]\d\d?:\d\d)(?![:\d])/, "$1:00");

const MICROS = { ...DECIMALS.NUMERIC, scale: 6, one: 1_000_000n };

/** Epoch seconds, or a date and time. Digits beyond microseconds are dropped. */
function readTimestamp(text: string): bigint {
  if (text[4] === "-" && text[16] === ":" && text.length < 25) return parseTimestamp(text);
  if (/^-?[\d.]+(?:e[+-]?\d+)?$/i.test(text)) {
    const micros = parseDecimal(text, MICROS);
    if (micros === undefined || !isValidMicros(micros)) throw invalid(`Timestamp field value is out of range: ${text}`);
    return micros;
  }
  const dashed = text.replace(/^(\d{4})\/(\d\d?)\//, "$1-$2-");
  return parseTimestamp(withSeconds(dashed).replace(/(\.\d{6})\d+/, "$1"));
}
