/** Between text, bytes and code points. */
import { invalidQuery } from "../../core/errors.ts";
import { arrayOf, BYTES, INT64, STRING } from "../../core/types.ts";
import type { Sql } from "../../plan/overload.ts";
import { type FunctionEntry, scalar } from "../define.ts";
import { partlyNative } from "../partly-native.ts";
import { failIf, lambda } from "../sql.ts";
import { asBuffer } from "./bytes.ts";

const BASE32_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

/** Cuts a stream of bits anew. What is left over is dropped, or filled up with zeros. */
function regroupBits(groups: Iterable<number>, from: number, to: number, fill: boolean): number[] {
  const result: number[] = [];
  const mask = (1 << to) - 1;
  let [held, bits] = [0, 0];
  for (const group of groups) {
    held = (held << from) | group;
    for (bits += from; bits >= to; bits -= to) result.push((held >>> (bits - to)) & mask);
  }
  if (fill && bits) result.push((held << (to - bits)) & mask);
  return result;
}

export function toBase32([bytes]: readonly [Uint8Array]): string {
  const digits = regroupBits(bytes, 8, 5, true).map((digit) => BASE32_DIGITS[digit]);
  return digits.join("").padEnd(Math.ceil(digits.length / 8) * 8, "=");
}

export function fromBase32([text]: readonly [string]): Uint8Array {
  const digits = /^([A-Za-z2-7]*)={0,6}$/.exec(text)?.[1]?.toUpperCase();
  if (digits === undefined || [1, 3, 6].includes(digits.length % 8)) {
    throw invalidQuery("Failed to decode invalid base32 string");
  }
  const values = Array.from(digits, (digit) => BASE32_DIGITS.indexOf(digit));
  return Uint8Array.from(regroupBits(values, 5, 8, false));
}

/** Padding may be left out, and white space may stand anywhere. */
export function fromBase64([text]: readonly [string]): Uint8Array {
  const [, digits, padding] = /^([A-Za-z0-9+/]*)(={0,2})$/.exec(text.replace(/[ \t-\r]/g, "")) ?? [];
  if (digits === undefined || digits.length % 4 === 1 || (padding && (digits.length + padding.length) % 4)) {
    throw invalidQuery("Failed to decode invalid base64 string");
  }
  return Buffer.from(digits, "base64");
}

const PADDED_BASE64 = "(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?";

const characterSql = (code: Sql): Sql =>
  failIf(
    `${code} NOT BETWEEN 0 AND 1114111 OR ${code} BETWEEN 55296 AND 57343`,
    ["'Invalid codepoint '", code],
    `chr(TRY_CAST(${code} AS INTEGER))`,
  );

function codePointsToBytes([codes]: readonly [readonly (bigint | null)[]]): Uint8Array | null {
  if (codes.includes(null)) return null;
  const invalid = codes.find((code) => Number(code) < 0 || Number(code) > 255);
  if (invalid !== undefined) throw invalidQuery(`Invalid ASCII value ${invalid}`);
  return Uint8Array.from(codes, Number);
}

const firstCodeSql = (text: Sql): Sql => `CAST(ascii(${text}) AS BIGINT)`;

export const ENCODING_FUNCTIONS: readonly FunctionEntry[] = [
  scalar("TO_HEX", { takes: [BYTES], returns: STRING, render: ([bytes]) => `lower(hex(${bytes}))` }),
  scalar("FROM_HEX", {
    takes: [STRING],
    returns: BYTES,
    render: ([text]) =>
      failIf(
        `regexp_matches(${text}, '[^0-9a-fA-F]')`,
        [
          "'Failed to decode invalid hexadecimal string due to character '''",
          `regexp_extract(${text}, '[^0-9a-fA-F]')`,
          "''''",
        ],
        `unhex(${text})`,
      ),
  }),
  scalar("TO_BASE64", { takes: [BYTES], returns: STRING, render: ([bytes]) => `to_base64(${bytes})` }),
  scalar(
    "FROM_BASE64",
    partlyNative(
      { takes: [STRING], returns: BYTES, compute: fromBase64 },
      (text) => `regexp_full_match(${text}, '${PADDED_BASE64}')`,
      (text) => `from_base64(${text})`,
    ),
  ),
  scalar("TO_BASE32", { takes: [BYTES], returns: STRING, compute: toBase32 }),
  scalar("FROM_BASE32", { takes: [STRING], returns: BYTES, compute: fromBase32 }),
  scalar("SAFE_CONVERT_BYTES_TO_STRING", {
    takes: [BYTES],
    returns: STRING,
    compute: ([bytes]: readonly [Uint8Array]) => asBuffer(bytes).toString(),
  }),
  scalar(
    "ASCII",
    {
      takes: [STRING],
      returns: INT64,
      render: ([text]) =>
        failIf(
          `ascii(${text}) > 127`,
          ["'Argument to ASCII is not a structurally valid ASCII string: '''", text, "''''"],
          firstCodeSql(text),
        ),
    },
    { takes: [BYTES], returns: INT64, compute: ([bytes]: readonly [Uint8Array]) => BigInt(bytes[0] ?? 0) },
  ),
  scalar("UNICODE", { takes: [STRING], returns: INT64, render: ([text]) => firstCodeSql(text) }),
  scalar("CHR", { takes: [INT64], returns: STRING, render: ([code]) => characterSql(code) }),
  scalar(
    "TO_CODE_POINTS",
    {
      takes: [STRING],
      returns: arrayOf(INT64),
      render: ([text]) => `list_transform(string_split(${text}, ''), ${lambda(firstCodeSql)})`,
    },
    { takes: [BYTES], returns: arrayOf(INT64), compute: ([bytes]: readonly [Uint8Array]) => Array.from(bytes, BigInt) },
  ),
  scalar("CODE_POINTS_TO_STRING", {
    takes: [arrayOf(INT64)],
    returns: STRING,
    render: ([codes]) => `(CASE WHEN list_count(${codes}) = len(${codes})
      THEN coalesce(list_aggr(list_transform(${codes}, ${lambda(characterSql)}), 'string_agg', ''), '') END)`,
  }),
  scalar("CODE_POINTS_TO_BYTES", { takes: [arrayOf(INT64)], returns: BYTES, compute: codePointsToBytes }),
];
