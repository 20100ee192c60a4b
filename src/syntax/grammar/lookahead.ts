import { cached } from "../../core/collections.ts";
import type { Cursor } from "../cursor.ts";
import { wordSet } from "../keywords.ts";
import type { Token } from "../tokens.ts";

const SET_OPERATORS = wordSet("UNION INTERSECT EXCEPT");
const MATCHING_MODES = wordSet("INNER LEFT FULL OUTER");
const AFTER_QUERY = wordSet(") ORDER LIMIT |>");

const keyAt = (tokens: readonly Token[], index: number): string => tokens[index]?.key ?? "";

function startsSetOperator(tokens: readonly Token[], index: number): boolean {
  let at = index;
  if (MATCHING_MODES.has(keyAt(tokens, at))) at++;
  if (keyAt(tokens, at) === "OUTER") at++;
  return SET_OPERATORS.has(keyAt(tokens, at));
}

function startsBareQuery(tokens: readonly Token[], index: number): boolean {
  const key = keyAt(tokens, index);
  return key === "SELECT" || key === "FROM" || (key === "WITH" && keyAt(tokens, index + 1) !== "(");
}

export const atSetOperator = (cursor: Cursor): boolean => startsSetOperator(cursor.tokens, cursor.index);

const queryParentheses = cached(({ tokens }: Cursor): ReadonlySet<number> => findQueryParentheses(tokens));

/** Tells `((SELECT 1) UNION ALL ...)` from `((SELECT 1) + 1)` and `((SELECT 1) JOIN ...)` without backtracking. */
export function atParenthesizedQuery(cursor: Cursor): boolean {
  if (!cursor.at("(")) return false;
  if (!cursor.at("(", "(")) return startsBareQuery(cursor.tokens, cursor.index + 1);
  return queryParentheses(cursor).has(cursor.index);
}

function findQueryParentheses(tokens: readonly Token[]): Set<number> {
  const found = new Set<number>();
  const open: number[] = [];
  tokens.forEach(({ key }, index) => {
    if (key === "(") {
      open.push(index);
      if (startsBareQuery(tokens, index + 1)) found.add(index);
    } else if (key === ")") {
      const opener = open.pop() ?? -1;
      if (!found.has(opener) || keyAt(tokens, opener - 1) !== "(") return;
      if (AFTER_QUERY.has(keyAt(tokens, index + 1)) || startsSetOperator(tokens, index + 1)) found.add(opener - 1);
    }
  });
  return found;
}
