/**
 * Keeps expressions from rows that they were not meant for. The engine runs a subquery as a join, for every row, even
 * in a branch that is not taken, evaluates every term of AND and OR, and may test an outer filter before an inner one.
 * Preventing that is slow, so a statement is rendered with guards only after it has failed without them.
 */
import { BOOL } from "../../../core/types.ts";
import { builtinCall } from "../../../functions/index.ts";
import { type Call, type Expr, FALSE, TRUE } from "../../../plan/expression.ts";
import type { Sql } from "../../../plan/overload.ts";
import type { Filter } from "../../../plan/relation.ts";
import { columnsOf, conjunctsOf, freeColumns, hasSubquery, isVolatile } from "../../../plan/walk.ts";
import type { Block } from "./block.ts";
import type { Renderer } from "./renderer.ts";

/** The position of the first test, in the functions whose arguments are tests and results in turn. */
const FIRST_TEST = new Map(Object.entries({ IF: 0, $case: 0, $case_value: 1 }));

/** SQL that is true of the rows for which the call evaluates that argument; undefined if it needs no guard. */
function reached(call: Call, at: number): ((renderer: Renderer) => Sql) | undefined {
  const { fn, args } = call;
  const first = FIRST_TEST.get(fn.name) ?? 0;
  const coalesces = fn.name === "COALESCE" || fn.name === "IFNULL";
  if (at <= first || !(coalesces || FIRST_TEST.has(fn.name)) || !hasSubquery(args[at] as Expr)) return undefined;
  const isResult = (index: number): boolean => !coalesces && index > first && (index - first) % 2 === 1;
  const tests = args.slice(0, at).map((arg, index) => (isResult(index) ? FALSE : arg));
  if (tests.some(isVolatile)) return undefined;
  if (coalesces) return (renderer) => tests.map((test) => `(${renderer.expr(test)}) IS NULL`).join(" AND ");
  const ending = isResult(at) ? [TRUE, FALSE] : [TRUE];
  return (renderer) => renderer.expr({ ...call, type: BOOL, args: [...tests, ...ending] });
}

/** A guard repeats the tests before it, guards and all, so their number has to be bounded. */
export const MOST_GUARDS = 200;

function takeGuard(renderer: Renderer): boolean {
  if (renderer.guardsLeft === 0) {
    renderer.lacksGuards = true;
    return false;
  }
  renderer.guardsLeft--;
  return true;
}

export function renderArgument(call: Call, arg: Expr, at: number, renderer: Renderer): Sql {
  const condition = reached(call, at);
  if (!condition || !takeGuard(renderer)) return renderer.expr(arg);
  const [guard, name, outer] = [condition(renderer), renderer.newName(), renderer.guard];
  renderer.guard = name;
  const value = renderer.expr(arg);
  renderer.guard = outer;
  return `(SELECT ${value} FROM (SELECT ${guard} AS ${name}) WHERE ${name})`;
}

/** AND or OR as a CASE that stops at the first term that decides it. */
export function shortCircuited(call: Call, renderer: Renderer): Sql | undefined {
  const { fn, args } = call;
  if ((fn.name !== "$and" && fn.name !== "$or") || !takeGuard(renderer) || isVolatile(call)) return undefined;
  const [test, decided] = fn.name === "$and" ? ["$is_false", FALSE] : ["$is_true", TRUE];
  const arms = args.slice(0, -1).flatMap((term) => [builtinCall(test, BOOL, term), decided]);
  // Under another name, so that it is not guarded again.
  const whole: Call = { ...call, fn: { ...fn, name: "$connective" } };
  return renderer.expr(builtinCall("$case", BOOL, ...arms, whole));
}

/** The terms of a condition stay apart, or the engine would not find the equalities to join by. */
export const renderCondition = (condition: Expr, renderer: Renderer): Sql =>
  conjunctsOf(condition)
    .map((term) => renderer.expr(term))
    .join(" AND ");

export const isEquality = (term: Expr): boolean => term.kind === "call" && term.fn.name === "$equal";

/** The terms that tie a subquery to outer rows stay apart, to be joined by. The others are one AND, which is guarded. */
function nestedCondition({ input, condition }: Omit<Filter, "kind">, renderer: Renderer): Sql {
  const offered = new Set(columnsOf(input).map(({ id }) => id));
  const isOwn = (expr: Expr): boolean =>
    !hasSubquery(expr) && [...freeColumns({ expr }).keys()].every((id) => offered.has(id));
  const terms = conjunctsOf(condition);
  const own = terms.filter(isOwn);
  const apart =
    own.length > 1 ? [builtinCall("$and", BOOL, ...own), ...terms.filter((term) => !own.includes(term))] : terms;
  return apart.map((term) => renderer.expr(term)).join(" AND ");
}

export function renderFilter({ input, condition }: Filter, renderer: Renderer): Block {
  let block = renderer.relation(input);
  if (input.kind === "join") return block.filtered(renderCondition(condition, renderer));
  if (renderer.nested) return block.filtered(nestedCondition({ input, condition }, renderer));
  for (const [at, term] of conjunctsOf(condition).entries()) {
    // No filter is moved past an offset. One that may be what joins two tables below has to be.
    const waits = (at > 0 || input.kind !== "scan") && !(isEquality(term) && freeColumns({ expr: term }).size > 1);
    if (waits && !block.limit && takeGuard(renderer)) block.limit = " OFFSET 0";
    block = block.filtered(renderer.expr(term));
  }
  return block;
}
