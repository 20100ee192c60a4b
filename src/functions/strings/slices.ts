/** Measuring, cutting, joining and padding. */
import { LIMITS } from "../../core/limits.ts";
import { BYTES, INT64, STRING, type Type } from "../../core/types.ts";
import type { Sql } from "../../plan/overload.ts";
import { renderCast } from "../casts/index.ts";
import { ANY, alias, type FunctionEntry, literalValue, only, optional, repeated, scalar } from "../define.ts";
import type { Overload } from "../partly-native.ts";
import { bind, failIf, quote } from "../sql.ts";
import { forBytes, withBytes } from "./bytes.ts";
import { allPresent, bounded, clamped } from "./guards.ts";

/** The engine's functions for one of the two types. */
interface Sequence {
  readonly type: Type;
  length(value: Sql): Sql;
  size(value: Sql): Sql;
  slice(value: Sql, start: Sql, length?: Sql): Sql;
}

const CHARACTERS: Sequence = {
  type: STRING,
  length: (value) => `length(${value})`,
  size: (value) => `strlen(${value})`,
  slice: (value, start, length) => `substr(${value}, ${start}${length ? `, ${length}` : ""})`,
};

const OCTETS: Sequence = {
  type: BYTES,
  length: (value) => `octet_length(${value})`,
  size: (value) => `octet_length(${value})`,
  slice: (value, start, length) =>
    bind(start, (from) => `array_slice(${value}, ${from}, ${length ? `${from} + ${length} - 1` : "-1"})`),
};

const forBoth = (name: string, overload: (sequence: Sequence) => Overload): FunctionEntry =>
  scalar(name, overload(CHARACTERS), overload(OCTETS));

const measure = (type: Type, of: (value: Sql) => Sql): Overload => ({
  takes: [type],
  returns: INT64,
  render: ([value]) => of(value),
});

const notNegative = (at: number, what: string) => ({ at, least: 0n, message: `${what} cannot be negative` });

/** Where the last `count` units start. */
const tailStart = (length: Sql, count: Sql): Sql =>
  `(CASE WHEN ${count} >= ${length} THEN 1 ELSE ${length} - ${count} + 1 END)`;

const SUBSTR = forBoth("SUBSTR", ({ type, length, slice }) =>
  bounded(
    {
      takes: [type, INT64, optional(INT64)],
      returns: type,
      collation: "keeps",
      render([value, position, count], { args }) {
        const known = literalValue(args[1]);
        const start =
          typeof known === "bigint" && known > 0n
            ? clamped(position, args[1])
            : `(CASE WHEN ${position} > 0 THEN ${clamped(position, args[1])}
            WHEN ${position} = 0 OR ${position} < -${length(value)} THEN 1
            ELSE ${length(value)} + ${position} + 1 END)`;
        return slice(value, start, args[2] && clamped(count, args[2]));
      },
    },
    notNegative(2, "Third argument in SUBSTR()"),
  ),
);

const LEFT = forBoth("LEFT", ({ type, slice }) =>
  bounded(
    {
      takes: [type, INT64],
      returns: type,
      collation: "keeps",
      render: ([value, count], { args }) => slice(value, "1", clamped(count, args[1])),
    },
    notNegative(1, "Second argument in LEFT()"),
  ),
);

const RIGHT = forBoth("RIGHT", ({ type, length, slice }) =>
  bounded(
    {
      takes: [type, INT64],
      returns: type,
      collation: "keeps",
      render([value, count], { args }) {
        const kept = clamped(count, args[1]);
        return type === STRING ? `right(${value}, ${kept})` : slice(value, tailStart(length(value), kept));
      },
    },
    notNegative(1, "Second argument in RIGHT()"),
  ),
);

const tooLong = (name: string): string => `Output of ${name} exceeds max allowed output size of 1MB`;

const REPEAT = forBoth("REPEAT", ({ type, size }) =>
  bounded(
    {
      takes: [type, INT64],
      returns: type,
      collation: "keeps",
      render([value, count], { args }) {
        const overflows = `${size(value)} * CAST(${count} AS DOUBLE) > ${LIMITS.paddedBytes}`;
        // The engine folds constants even in a branch that is never taken.
        const times = `CASE WHEN ${overflows} THEN 0 ELSE ${clamped(count, args[1], LIMITS.paddedBytes)} END`;
        return failIf(overflows, tooLong("REPEAT"), `repeat(${value}, ${times})`);
      },
    },
    notNegative(1, "Second argument (repeat count) for REPEAT"),
  ),
);

function pad(name: "LPAD" | "RPAD"): FunctionEntry {
  const overload: Overload = {
    takes: [STRING, INT64, optional(STRING, " ")],
    returns: STRING,
    collation: "keeps",
    render([value, length, filler], { args }) {
      const padded = `${name}(${value}, CAST(${clamped(length, args[1], LIMITS.paddedBytes)} AS INTEGER), ${filler})`;
      if (literalValue(args[2])) return padded;
      const message = "Third argument (pad pattern) for LPAD/RPAD cannot be empty";
      return failIf(`${filler} = '' AND ${allPresent([value, length])}`, message, padded);
    },
  };
  const longest = { at: 1, most: BigInt(LIMITS.paddedBytes), message: tooLong("LPAD/RPAD") };
  return scalar(
    name,
    ...withBytes(bounded(overload, notNegative(1, "Second argument (output size) for LPAD/RPAD"), longest)),
  );
}

const SPACES = " \u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000";
const BREAKS = "\t\n\v\f\r\u0085\u2028\u2029";
export const WHITE_SPACE = SPACES + BREAKS;

function trim(name: "TRIM" | "LTRIM" | "RTRIM"): FunctionEntry {
  const ofSet: Overload = {
    takes: [STRING, STRING],
    returns: STRING,
    render: ([value, set]) => `${name}(${value}, ${set})`,
  };
  return scalar(
    name,
    {
      takes: [STRING, optional(STRING)],
      returns: STRING,
      collation: "keeps",
      // Most text has nothing to trim. On its own the engine trims only spaces, but far faster than it trims a given set.
      render: ([value, set], { args }) =>
        args[1]
          ? `${name}(${value}, ${set})`
          : `(CASE WHEN ascii(${value}) BETWEEN 33 AND 126 AND ascii((${value})[-1]) BETWEEN 33 AND 126 THEN ${value}
              WHEN regexp_matches(${value}, ${quote(`[${BREAKS}]`)})
              THEN ${name}(${value}, ${quote(WHITE_SPACE)}) ELSE ${name}(${value}) END)`,
    },
    forBytes(ofSet),
  );
}

const joined = (parts: readonly Sql[]): Sql => `(${parts.join(" || ")})`;
const PRINTABLE = only(ANY, ({ kind }) => !["BYTES", "ARRAY", "STRUCT", "JSON", "GEOGRAPHY"].includes(kind));

export const CONCAT = scalar(
  "CONCAT",
  { takes: [STRING, repeated(STRING)], returns: STRING, collation: "keeps", render: joined },
  { takes: [BYTES, repeated(BYTES)], returns: BYTES, render: joined },
  {
    takes: [PRINTABLE, repeated(PRINTABLE)],
    returns: STRING,
    collation: "keeps",
    render: (parts, call) =>
      joined(call.args.map(({ type }, at) => renderCast(parts[at] as Sql, type, STRING, { safe: false }, call))),
  },
);

const BYTE_LENGTH = forBoth("BYTE_LENGTH", ({ type, size }) => measure(type, size));
const CHAR_LENGTH = scalar("CHAR_LENGTH", measure(STRING, CHARACTERS.length));

export const SLICE_FUNCTIONS: readonly FunctionEntry[] = [
  forBoth("LENGTH", ({ type, length }) => measure(type, length)),
  BYTE_LENGTH,
  alias("OCTET_LENGTH", BYTE_LENGTH),
  CHAR_LENGTH,
  alias("CHARACTER_LENGTH", CHAR_LENGTH),
  SUBSTR,
  alias("SUBSTRING", SUBSTR),
  LEFT,
  RIGHT,
  REPEAT,
  pad("LPAD"),
  pad("RPAD"),
  trim("TRIM"),
  trim("LTRIM"),
  trim("RTRIM"),
  CONCAT,
];
