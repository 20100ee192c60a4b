/** Pruning as a proof: a predicate and the bounds of some rows go in, and which of them can match comes out. */
import { cached, firstNotBefore } from "../core/collections.ts";
import { BigQueryError } from "../core/errors.ts";
import { compareOrdered, type Ordered, type Value } from "../core/values.ts";
import type { Column, Expr } from "../plan/expression.ts";
import { someExpr } from "../plan/walk.ts";
import { constantsIn, type Evaluator } from "./evaluate.ts";
import { ALL, type AllBounds, type Extent, judgeBounds, NONE, SOME, type Test, type Verdict } from "./extents.ts";
import { leavesOfPredicate, type Operator, type Predicate, type Subject } from "./predicate.ts";

export type BoundsOf = (column: Column) => AllBounds;

/** Gives a verdict for each of that many groups. */
type Judge = (count: number) => Verdict[];

const always =
  (verdict: Verdict): Judge =>
  (count) =>
    new Array<Verdict>(count).fill(verdict);

const UNPROVED = always(SOME);

export interface Proof {
  readonly evaluator: Evaluator;
  /** A dry run does not know the values of a script's variables. */
  readonly dryRun?: boolean;
  /** The rows in a clustering block. */
  readonly blockRows: number;
}

function operandsOfLeaf(leaf: Predicate): readonly Expr[] {
  const own = "value" in leaf ? [leaf.value] : "values" in leaf ? leaf.values : [];
  return "subject" in leaf ? [...own, ...constantsIn(leaf.subject.expr)] : own;
}

const isVariable = (expr: Expr): boolean =>
  someExpr(expr, (part) => part.kind === "literal" && part.origin === "variable");

/** A dry run cannot prune by such a part of a predicate. */
export const usesVariable = (leaf: Predicate): boolean => operandsOfLeaf(leaf).some(isVariable);

/** Whether a term may go unevaluated for every row, as in `@day = '' OR day = DATE(@day)`. */
const mayBeSkipped = (part: Predicate): boolean =>
  "terms" in part && part.terms.some((term) => part.kind === "or" || term.kind === "constant" || mayBeSkipped(term));

/** The leaves whose constants are now known. If errors are forgiven, the query raises them when a row gets there. */
async function learnt(leaves: Predicate[], forgives: boolean, evaluator: Evaluator): Promise<Predicate[]> {
  try {
    await evaluator.learn(leaves.flatMap(operandsOfLeaf));
    return leaves;
  } catch (error) {
    if (!forgives || !(error instanceof BigQueryError) || error.reason !== "invalidQuery") throw error;
    if (leaves.length === 1) return [];
    const half = leaves.length >> 1;
    const first = await learnt(leaves.slice(0, half), true, evaluator);
    return [...first, ...(await learnt(leaves.slice(half), true, evaluator))];
  }
}

export async function judgeOf(predicate: Predicate, boundsOf: BoundsOf, { evaluator, dryRun }: Proof): Promise<Judge> {
  const usable = leavesOfPredicate(predicate).filter((leaf) => !(dryRun && usesVariable(leaf)));
  const isKnown = usable.every((leaf) => operandsOfLeaf(leaf).every(({ kind }) => kind === "literal"));
  const leaves = isKnown ? usable : await learnt(usable, mayBeSkipped(predicate), evaluator);
  const judges = new Map<Predicate, Judge>();
  for (const leaf of leaves) if (leaf.kind !== "opaque") judges.set(leaf, await leafJudge(leaf, boundsOf, evaluator));
  const combine = (part: Predicate): Judge => {
    if (!("terms" in part)) return judges.get(part) ?? UNPROVED;
    const terms = part.terms.map(combine).filter((term, at, all) => term !== UNPROVED || all.indexOf(term) === at);
    if (terms.length === 1) return terms[0] as Judge;
    const [decisive, neutral]: [Verdict, Verdict] = part.kind === "and" ? [NONE, ALL] : [ALL, NONE];
    return (count) => {
      const verdicts = always(neutral)(count);
      for (const term of terms) {
        const own = term(count);
        for (let group = 0; group < count; group++) {
          if (own[group] !== neutral && verdicts[group] !== decisive) verdicts[group] = own[group] as Verdict;
        }
      }
      return verdicts;
    };
  };
  return combine(predicate);
}

async function leafJudge(leaf: Predicate, boundsOf: BoundsOf, evaluator: Evaluator): Promise<Judge> {
  const known = (expr: Expr): Value => evaluator.valueOf(expr) ?? null;
  switch (leaf.kind) {
    case "constant":
      return always(known(leaf.value) === !leaf.negated ? ALL : NONE);
    case "isNull": {
      const all = boundsOf(leaf.column);
      return (count) =>
        Array.from({ length: count }, (_, group) => {
          const bounds = all[group];
          if (!bounds || (bounds.hasNull && bounds.extents.length)) return SOME;
          return bounds.hasNull !== leaf.negated ? ALL : NONE;
        });
    }
    case "compare":
      return overExtents(
        leaf.subject,
        comparison(leaf.operator, known(leaf.value) as Ordered | null),
        boundsOf,
        evaluator,
      );
    case "in": {
      const values = leaf.values.flatMap((value) =>
        value.type.kind === "ARRAY" ? (known(value) ?? []) : [known(value)],
      );
      // NULL is not in an empty array either, so this is the one test that NULL can pass.
      if (leaf.negated && !values.length) return always(ALL);
      return overExtents(leaf.subject, membership(values as (Ordered | null)[], leaf.negated), boundsOf, evaluator);
    }
    case "prefix": {
      const text = known(leaf.value) as string | null;
      return overExtents(
        leaf.subject,
        prefixed(leaf.like ? (text?.split(/[%_\\]/)[0] ?? null) : text),
        boundsOf,
        evaluator,
      );
    }
    default:
      return UNPROVED;
  }
}

async function overExtents(
  { column, expr, falling }: Subject,
  test: Test,
  boundsOf: BoundsOf,
  evaluator: Evaluator,
): Promise<Judge> {
  const own = boundsOf(column);
  const image = expr.kind === "column" ? undefined : await evaluator.imageOf(expr, column, endsOf(own));
  const all = image ? boundsUnder(image, own, falling, expr.type.kind === "STRING") : own;
  const cautious: Test = (low, high) => {
    const verdict = test(low, high);
    // A function that fails at an end may give NULL or an error for some rows, so it is not true of all.
    return verdict === ALL && (low === null || high === null) ? SOME : verdict;
  };
  return (count) => judgeBounds(all, image ? cautious : test, count);
}

/** Earlier years are formatted with fewer digits, so their text does not sort as they do. */
const FOUR_DIGIT_YEARS = BigInt(Date.UTC(1000, 0, 2)) * 1000n;

const mapped = new WeakMap<AllBounds, WeakMap<object, AllBounds>>();

/** The bounds of a function's values. They are kept, as looking up a BigInt is slow. */
function boundsUnder(image: ReadonlyMap<Value, Value>, all: AllBounds, falling: boolean, asText: boolean): AllBounds {
  const at = (end: Ordered | null): Ordered | null => (image.get(end) ?? null) as Ordered | null;
  const under = ([low, high]: Extent): Extent => {
    if (asText && (low === null || (low as bigint) < FOUR_DIGIT_YEARS)) return [null, null];
    return falling ? [at(high), at(low)] : [at(low), at(high)];
  };
  return mapped
    .getOrInsertComputed(all, () => new WeakMap())
    .getOrInsertComputed(image, () => all.map((bounds) => bounds && { ...bounds, extents: bounds.extents.map(under) }));
}

const endsOf = cached((all: AllBounds): Value[] =>
  [...new Set(all.flatMap((bounds) => bounds?.extents.flat() ?? []))].filter((end) => end !== null),
);

function comparison(operator: Operator, value: Ordered | null): Test {
  if (value === null) return () => NONE;
  if (operator === "=" || operator === "!=") return membership([value], operator === "!=");
  const [side, orEqual] = [operator.startsWith("<") ? -1 : 1, operator.endsWith("=")];
  const holds = (order: number): boolean => order === side || (orEqual && order === 0);
  return (low, high) => {
    const atLow = holds(low === null ? -1 : compareOrdered(low, value));
    const atHigh = holds(high === null ? 1 : compareOrdered(high, value));
    return atLow && atHigh ? ALL : atLow || atHigh ? SOME : NONE;
  };
}

function membership(values: readonly (Ordered | null)[], negated: boolean): Test {
  if (negated && values.includes(null)) return () => NONE;
  const sorted = values.filter((value) => value !== null).sort(compareOrdered);
  return (low, high) => {
    const next = sorted[low === null ? 0 : firstNotBefore(sorted, (value) => compareOrdered(value, low) < 0)];
    if (next === undefined || (high !== null && compareOrdered(next, high) > 0)) return negated ? ALL : NONE;
    if (low === null || low !== high) return SOME;
    return negated ? NONE : ALL;
  };
}

function prefixed(prefix: string | null): Test {
  return (low, high) => {
    if (prefix === null || (high !== null && compareOrdered(high, prefix) < 0)) return NONE;
    return low === null || compareOrdered(low, prefix) < 0 || (low as string).startsWith(prefix) ? SOME : NONE;
  };
}
