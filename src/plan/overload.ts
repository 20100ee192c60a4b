/** What the plan knows of a function: its signature, how to evaluate it, and the facts that the planner uses. */
import type { Type } from "../core/types.ts";
import type { Row, Value } from "../core/values.ts";
import type { AggregateCall, Call, Expr } from "./expression.ts";

/** Engine SQL for one expression. What a renderer is handed can stand anywhere without parentheses. */
export type Sql = string;

/** Stands for a type that the arguments decide. */
export interface Generic {
  readonly kind: "GENERIC";
  /** Arguments that share a variable are coerced to their supertype; without one each keeps its own type. */
  readonly variable?: "T" | "U";
  /** The argument is an array of that type. */
  readonly within?: "ARRAY";
  /** The signature matches only if the type passes. */
  readonly accepts?: (type: Type) => boolean;
}

/** A bare word such as `DAY` or `NFKC`. It arrives as a STRING literal in upper case; `WEEK(MONDAY)` as `WEEK_MONDAY`. */
export interface Keyword {
  readonly kind: "KEYWORD";
  /** For signatures in messages: `DATE_TIME_PART`. */
  readonly label: string;
  readonly words: readonly string[];
}

export type Pattern = Type | Generic | Keyword;

export interface Parameter {
  readonly pattern: Pattern;
  /** Lets it be passed as `name => value`. */
  readonly name?: string;
  readonly namedOnly?: boolean;
  /** May be left out. It is then filled with `default`, if there is one, or with NULL if a later one is given. */
  readonly optional?: boolean;
  readonly default?: Value;
  /** Neighbours with this flag repeat as a group, zero or more times. */
  readonly repeated?: boolean;
  /** Must be a literal or a query parameter. */
  readonly literal?: boolean;
}

export interface Signature {
  readonly takes: readonly (Pattern | Parameter)[];
  readonly returns: Type | Generic | ((args: readonly Expr[]) => Type);
  /** Sees the coerced arguments while the query is analyzed; the message it returns refuses the call. */
  readonly refuses?: (args: readonly Expr[]) => string | undefined;
  /**
   * The arguments' collations must agree, and each STRING argument's type then carries the common one. With `keeps`
   * a STRING result carries it too; `refuses` rejects any collation. A result of a type variable always keeps it.
   */
  readonly collation?: "compares" | "keeps" | "refuses";
}

/** Work on a batch of rows that goes on in another thread while the engine waits. */
export interface Errand {
  /** A row for each of the batch's, or undefined until it is done. It throws what the work threw. */
  outcome(): readonly Row[] | undefined;
  abandon(): void;
}

/** A function in TypeScript. The engine calls it a vector at a time; it refuses input by throwing a BigQueryError. */
export interface HostFunction {
  compute(args: readonly Value[], types: { readonly args: readonly Type[]; readonly result: Type }): Value;
  /** Otherwise a NULL argument gives NULL without a call. */
  readonly seesNulls?: boolean;
  /** Awaited before each statement that calls it, to see that a library is loaded. */
  readonly prepare?: () => Promise<void>;
  /** For work that may take any time. `compute` is then given the rows of the outcome in place of the arguments. */
  offload?(rows: readonly Row[], types: readonly Type[], safe: boolean): Errand;
  /** Each call may give another answer. */
  readonly volatile?: boolean;
}

/** What one statement is run with. */
export interface RunSettings {
  /** Epoch milliseconds, by the server's clock. */
  readonly now: number;
  /** `@@time_zone`: UTC, unless a script sets it. */
  readonly timeZone: string;
  readonly user: string;
}

export interface RenderContext extends RunSettings {
  /** Calls a host function, which must be a module-level constant: the engine registers each one once. */
  host(fn: HostFunction, args: readonly (readonly [Sql, Type])[], returns: Type): Sql;
}

export interface ScalarContext extends RenderContext {
  /** The arguments as planned, for their types and to specialise on literals. */
  readonly args: readonly Expr[];
  readonly type: Type;
}

export interface ScalarOverload extends Signature, Partial<HostFunction> {
  readonly name: string;
  /**
   * Gives SQL of exactly the engine type of the result, or undefined to leave the call to `compute`. It may use an
   * argument many times, or inside a lambda: the renderer sees to it that it is evaluated once. An argument used just
   * once stays where it is, so CASE is lazy. The arguments are opaque tokens; to inspect one, use `call.args`.
   */
  render?(args: readonly [Sql, Sql, Sql, Sql, ...Sql[]], call: ScalarContext): Sql | undefined;
  /** An equal expression that the engine does better with, if there is one. It is rendered in the call's place. */
  rewrite?(call: Call): Expr | undefined;
  /**
   * The value for these arguments, none of them NULL, which spares the planner a trip to the engine. Undefined leaves
   * the call to that, as it must where the call fails.
   */
  fold?(args: readonly Value[], settings: RunSettings): Value | undefined;
  /** The most elements that the array it gives can have, if the arguments show that. */
  mostElements?(args: readonly Expr[]): number | undefined;
  /** Constant within one statement, but not from one to the next, so its result is never cached. */
  readonly unstable?: boolean;
  /**
   * Set only where BigQuery itself prunes partitions through the call. Given that all other arguments are constant,
   * it says how the result moves as the argument at that index rises.
   */
  prunes?(index: number, args: readonly Expr[]): "rising" | "falling" | undefined;
}

export interface AggregateOptions {
  /** A condition on rows, besides the call's own. */
  readonly filter?: Sql;
  /** Overrides the call's DISTINCT. */
  readonly distinct?: boolean;
  /** Apply the call's ORDER BY. */
  readonly ordered?: boolean;
  readonly ignoreNulls?: boolean;
  /** In a window: ORDER BY terms to use instead of the window's own. */
  readonly windowOrder?: Sql;
  /** In a window: evaluate it a step earlier, so that the call's other aggregates can use it. */
  readonly staged?: boolean;
}

export interface AggregateContext extends RenderContext, AggregateCall {
  /** One engine aggregate over the call's rows, with its DISTINCT, FILTER and OVER. A rendering may combine several. */
  aggregate(name: string, args: readonly Sql[], options?: AggregateOptions): Sql;
  /** The rows are an array's elements, whose order users expect to be kept. */
  readonly ofElements: boolean;
  /** The value that ORDER BY sorts by, if there is just one and the call groups many rows. */
  readonly onlyKey?: Sql;
  /**
   * On a statement's first attempt, a rendering may assume ordinary values, and fail with a `RETREAT` if they are not. The statement
   * is then rendered and run again without this.
   */
  readonly hopeful: boolean;
}

export type Modifier = "DISTINCT" | "NULLS" | "ORDER BY" | "LIMIT" | "HAVING";

export interface AggregateOverload extends Signature {
  readonly name: string;
  /** As for scalars, but the arguments are plain SQL that may be used freely inside `call.aggregate`. */
  render(args: readonly [Sql, Sql, Sql, Sql, ...Sql[]], call: AggregateContext): Sql;
  /** The clauses it takes between its parentheses. */
  readonly modifiers?: readonly Modifier[];
  /** Whether it takes OVER; by default it may. */
  readonly over?: "required" | "refused";
  /** What its window must and must not have. */
  readonly windowOrder?: "required" | "refused";
  readonly windowFrame?: "refused";
}
