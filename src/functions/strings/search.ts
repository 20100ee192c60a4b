/** Finding one string in another, exactly or under a collation. */
import { invalidQuery } from "../../core/errors.ts";
import { characterCount, firstCharacters } from "../../core/text/characters.ts";
import { collatedMatches, collatedSplit, collationFold, exactMatches } from "../../core/text/collation.ts";
import { arrayOf, BOOL, collationOf, INT64, STRING, type Type } from "../../core/types.ts";
import type { Value } from "../../core/values.ts";
import type { HostFunction, ScalarContext, Sql } from "../../plan/overload.ts";
import { type FunctionEntry, literalValue, optional, scalar } from "../define.ts";
import { hostCall, type Overload } from "../partly-native.ts";
import { bind } from "../sql.ts";
import { forBytes, isAsciiSql, type SqlArguments, withBytes } from "./bytes.ts";
import { limitingInserts } from "./guards.ts";

const hasCollation = (type: Type): boolean => Boolean(collationOf(type.kind === "ARRAY" ? type.element : type));
export const isCollatedCall = ({ args }: ScalarContext): boolean => args.some(({ type }) => hasCollation(type));

type Texts = readonly [string, string, string];

/** An overload that is the engine's own function, unless its arguments have a collation. */
function collatable(
  signature: Pick<Overload, "takes" | "returns" | "collation">,
  native: (args: SqlArguments, call: ScalarContext) => Sql,
  underCollation: (args: Texts) => Value,
): Overload {
  const host: HostFunction = { compute: underCollation };
  return {
    ...signature,
    render(args, call) {
      if (!isCollatedCall(call)) return native(args, call);
      return hostCall(host, args, call);
    },
  };
}

function findOccurrence(text: string, sought: string, position: number, occurrence: number, collated: boolean): number {
  if (position === 0) throw invalidQuery("Position must be non-zero");
  if (occurrence < 1) throw invalidQuery("Occurrence must be positive");
  const length = characterCount(text);
  if (Math.abs(position) > Math.max(length, 1)) return 0;
  const limit = firstCharacters(text, position > 0 ? position - 1 : length + position + 1).length;
  const starts: number[] = [];
  for (const [start] of collated ? collatedMatches(text, sought) : exactMatches(text, sought)) {
    if (position > 0 === start >= limit) starts.push(start);
    if (position > 0 && starts.length === occurrence) break;
  }
  const start = starts.at(position > 0 ? occurrence - 1 : -occurrence);
  return start === undefined ? 0 : characterCount(text.slice(0, start)) + 1;
}

const instr = (collated: boolean): HostFunction => ({
  compute: ([text, sought, position = 1n, occurrence = 1n]: readonly [string, string, bigint?, bigint?] & Value[]) =>
    BigInt(findOccurrence(text, sought, Number(position), Number(occurrence), collated)),
});

const [EXACT_INSTR, COLLATED_INSTR] = [instr(false), instr(true)];

/** Each occurrence is one more search in the SQL. */
const MOST_NATIVE_OCCURRENCES = 8n;

/** The position of an occurrence among those after `skipped` characters, or NULL. */
function occurrenceSql(text: Sql, sought: Sql, skipped: Sql, occurrence: bigint): Sql {
  const found = `(${skipped} + nullif(instr(substr(${text}, ${skipped} + 1), ${sought}), 0))`;
  return occurrence === 1n ? found : bind(found, (at) => occurrenceSql(text, sought, at, occurrence - 1n));
}

/** For a literal that is sought from a literal position; undefined for other calls. */
function nativeInstr(args: SqlArguments, call: ScalarContext): Sql | undefined {
  const [text, sought] = args;
  const [, known, from, occurrence] = call.args.map(literalValue);
  if (!known || typeof from !== "bigint" || typeof occurrence !== "bigint") return undefined;
  if (occurrence < 1n || occurrence > MOST_NATIVE_OCCURRENCES || from < -1n || !from || from > 2 ** 30)
    return undefined;
  if (from > 0n) return `coalesce(${occurrenceSql(text, sought, String(from - 1n), occurrence)}, 0 * strlen(${text}))`;
  const fromEnd = bind(`reverse(${text})`, (reversed) =>
    occurrenceSql(reversed, `reverse(${sought})`, "0", occurrence),
  );
  return `(CASE WHEN ${isAsciiSql(text)} THEN coalesce(length(${text}) - length(${sought}) + 2 - ${fromEnd}, 0)
    ELSE ${hostCall(EXACT_INSTR, args, call)} END)`;
}

const position = (takes: Overload["takes"]): readonly Overload[] => {
  const render: Overload["render"] = (args, call) => {
    const collated = isCollatedCall(call);
    const fromStart = call.args.slice(2).every((arg) => literalValue(arg) === 1n);
    if (fromStart && !collated) return `instr(${args[0]}, ${args[1]})`;
    return collated
      ? hostCall(COLLATED_INSTR, args, call)
      : (nativeInstr(args, call) ?? hostCall(EXACT_INSTR, args, call));
  };
  return [
    { takes, returns: INT64, collation: "compares", render },
    forBytes({ takes, returns: INT64, ...EXACT_INSTR }),
  ];
};

const TEST = { takes: [STRING, STRING], returns: BOOL, collation: "compares" } as const;

const splitInto = (delimiter: Overload["takes"][number]): Overload =>
  collatable(
    {
      takes: [STRING, delimiter],
      returns: (args) => arrayOf(args.find(({ type }) => collationOf(type))?.type ?? STRING),
      collation: "compares",
    },
    ([text, separator]) =>
      `(CASE WHEN ${separator} = '' AND ${text} = '' THEN [''] WHEN ${separator} IS NOT NULL THEN string_split(${text}, ${separator}) END)`,
    ([text, separator]) => (separator || !text ? collatedSplit(text, separator) : [...text]),
  );

export const SEARCH_FUNCTIONS: readonly FunctionEntry[] = [
  scalar("STRPOS", ...position([STRING, STRING])),
  scalar("INSTR", ...position([STRING, STRING, optional(INT64, 1n), optional(INT64, 1n)])),
  scalar(
    "STARTS_WITH",
    ...withBytes(
      collatable(
        TEST,
        ([text, start]) => `starts_with(${text}, ${start})`,
        ([text, start]) => collationFold(text).startsWith(collationFold(start)),
      ),
    ),
  ),
  scalar(
    "ENDS_WITH",
    ...withBytes(
      collatable(
        TEST,
        ([text, end]) => `ends_with(${text}, ${end})`,
        ([text, end]) => collationFold(text).endsWith(collationFold(end)),
      ),
    ),
  ),
  scalar(
    "REPLACE",
    ...withBytes(
      collatable(
        { takes: [STRING, STRING, STRING], returns: STRING, collation: "keeps" },
        ([text, from, to], { args }) => {
          const times = `((strlen(${text}) - strlen(replace(${text}, ${from}, ''))) // greatest(strlen(${from}), 1))`;
          return limitingInserts(
            args[2],
            `strlen(${to})`,
            `strlen(${text})`,
            times,
            `replace(${text}, ${from}, ${to})`,
          );
        },
        ([text, from, to]) => collatedSplit(text, from).join(to),
      ),
    ),
  ),
  scalar("SPLIT", splitInto(optional(STRING, ",")), forBytes({ ...splitInto(STRING), returns: arrayOf(STRING) })),
  scalar("COLLATE", {
    takes: [STRING, { pattern: STRING, literal: true }],
    returns: (args) => {
      const collation = literalValue(args[1]);
      return collation ? { kind: "STRING", collation: String(collation) } : STRING;
    },
    refuses(args) {
      const collation = literalValue(args[1]);
      if (typeof collation !== "string") return "The second argument of COLLATE() must be a string literal";
      if (collation === "" || collation === "und:ci") return undefined;
      return `Collation '${collation}' in collate function is not supported.`;
    },
    render: ([value]) => value,
  }),
];
