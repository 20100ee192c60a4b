/** The calls that MATCH_RECOGNIZE comes down to. No query can name them. */
import { resourcesExceeded } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { arrayOf, INT64, STRING, structOf, type Type } from "../../core/types.ts";
import type { Value } from "../../core/values.ts";
import { type AggregateCall, type Expr, literal } from "../../plan/expression.ts";
import type { HostFunction, ScalarOverload } from "../../plan/overload.ts";
import { mapSql } from "../arrays/lists.ts";
import { fieldSql, structSql } from "../sql.ts";
import { type Automaton, compile, type Pattern } from "./automaton.ts";
import { findMatches, type Match, type MatchOptions } from "./matches.ts";

export interface Search extends MatchOptions {
  readonly pattern: Pattern;
}

/** The fields of an entry of `matchedRows`. Numbers and positions count from 1. */
export const MATCHED = { row: 0, matchNumber: 1, position: 2, symbol: 3 } as const;

const NUMBERS = [{ type: INT64 }, { type: INT64 }, { type: INT64 }];

/** Every partition asks for the same one. */
let latest: { readonly text: string; readonly search: Search; readonly automaton: Automaton } | undefined;

/** Matches that overlap can have as many rows as the square of the partition's. */
function withinLimit(matches: Iterable<Match>): Match[] {
  let rows = 0;
  return Array.from(matches, (match) => {
    rows += match.symbols.length || 1;
    if (rows <= LIMITS.matchedRows) return match;
    throw resourcesExceeded(`The matches in a MATCH_RECOGNIZE partition have more than ${LIMITS.matchedRows} rows.`);
  });
}

const FIND: HostFunction = {
  compute([rows, text]) {
    if (!latest || latest.text !== text) {
      const search: Search = JSON.parse(text as string);
      latest = { text: text as string, search, automaton: compile(search.pattern) };
    }
    const entries: Value[] = [];
    let number = 0n;
    for (const { start, symbols } of withinLimit(findMatches(latest.automaton, rows as string[], latest.search))) {
      number++;
      if (!symbols.length) entries.push([null, number, null, null]);
      for (const [at, symbol] of symbols.entries()) {
        entries.push([BigInt(start + at + 1), number, BigInt(at + 1), BigInt(symbol)]);
      }
    }
    return entries;
  },
};

/** The rows stay in the engine; only the conditions that they meet go to the host. */
const MATCHED_ROWS: Omit<ScalarOverload, "returns"> = {
  name: "$matched_rows",
  takes: [],
  render: ([rows, conditions, search], call) => {
    const found = arrayOf(structOf([{ type: INT64 }, ...NUMBERS]));
    return mapSql(
      call.host(
        FIND,
        [
          [conditions, arrayOf(STRING)],
          [search, STRING],
        ],
        found,
      ),
      (entry) =>
        structSql([`list_extract(${rows}, ${fieldSql(entry, 0)})`, ...NUMBERS.map((_, at) => fieldSql(entry, at + 1))]),
    );
  },
};

/**
 * An array with an entry for each row of each match in a partition, given the partition's rows and the conditions that
 * each meets (see `findMatches`). An empty match has one entry, with nothing but its number.
 */
export function matchedRows(rows: Expr, rowType: Type, conditions: Expr, search: Search): Expr {
  const type = arrayOf(structOf([{ type: rowType }, ...NUMBERS]));
  const args = [rows, conditions, literal(STRING, JSON.stringify(search))];
  return { kind: "call", fn: { ...MATCHED_ROWS, returns: type }, args, type };
}

/** FIRST and LAST: the value, NULL or not, at the least or the greatest position. */
export const valueAtEnd = (name: "FIRST" | "LAST", value: Expr, position: Expr): AggregateCall => ({
  type: value.type,
  args: [value, position],
  fn: {
    name,
    takes: [],
    returns: value.type,
    render: ([x, at], call) => call.aggregate(name === "FIRST" ? "arg_min_null" : "arg_max_null", [x, at]),
  },
});
