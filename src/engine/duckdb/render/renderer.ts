/**
 * Renders one statement. Every column has a name of its own, so no reference needs to be qualified. Relations are
 * written in SQL that other engines share; where dialects differ they go through a method, which a subclass replaces.
 */
import type { Segment, Store } from "../../../core/segment.ts";
import type { Type } from "../../../core/types.ts";
import type { Row } from "../../../core/values.ts";
import { orderTerms } from "../../../functions/operators/keys.ts";
import { castSql, SIMPLE_ENGINE_TYPES } from "../../../functions/sql.ts";
import { mostRows, streams } from "../../../plan/at-hand.ts";
import type { Column, Expr, Output, SortKey } from "../../../plan/expression.ts";
import type { HostCall } from "../../../plan/host.ts";
import type { AggregateContext, HostFunction, RenderContext, RunSettings, Sql } from "../../../plan/overload.ts";
import type { Join, Query, Relation, Unnest } from "../../../plan/relation.ts";
import type { Block } from "./block.ts";
import { withLookalikesApart } from "./correlation.ts";
import { Effort } from "./effort.ts";
import { bindAll, renderExpr } from "./expression.ts";
import { unnestOnto } from "./join.ts";
import { renderRelation, spread } from "./relation.ts";

/** What a statement needs the engine to have ready. */
export interface Provisions {
  /** A FROM item that has these segments' rows, perhaps among others. */
  stored(store: Store, segments: readonly Segment[]): Sql;
  /** How many rows the store holds, live or not, if that is known. */
  rowsIn?(store: Store): number | undefined;
  host(call: HostCall, args: readonly Sql[]): Sql;
  /** A table of these rows, with columns `f0`, `f1` and so on, for as long as the statement runs. */
  table(types: readonly Type[], rows: readonly Row[]): string;
  /** The same, for the rows of a FROM item. */
  held(item: Sql): string;
}

export class Renderer {
  private readonly names = new Map<number, string>();
  private count = 0;
  private current?: Relation;
  /** What counts as few. By default nothing does. */
  fewRows = -1;
  /** Inside a subquery or a lateral join, where columns of an enclosing query can be seen. */
  nested = false;
  hopeful = false;
  /** See `guards.ts`. `guard` is a column that tells whether the branch being rendered is taken. */
  guardsLeft = 0;
  lacksGuards = false;
  guard?: Sql;
  /** Columns that are known to have exactly their engine type. Each cast that is left out saves the engine time. */
  readonly typed = new Set<string>();
  readonly effort = new Effort();
  /** The statement only passes rows along, so their order shows and no filter could narrow a join. */
  streams = false;
  /** All rows will be written, so those that are generated may be `spread`. */
  spreads = false;
  readonly context: RenderContext;

  constructor(
    { now, timeZone, user }: RunSettings,
    readonly provisions: Provisions,
  ) {
    const host = (fn: HostFunction, args: readonly (readonly [Sql, Type])[], result: Type): Sql =>
      this.hostCall(
        { fn, types: { args: args.map(([, type]) => type), result }, safe: false },
        args.map(([sql]) => sql),
      );
    this.context = { now, timeZone, user, host };
  }

  hostCall(call: HostCall, args: readonly Sql[]): Sql {
    // The optimizer sees to it that a costly call is made no more often than it must be.
    if (call.fn.offload) this.effort.noteRows(undefined);
    return this.provisions.host(
      call,
      args.map((sql, at) => castSql(sql, call.types.args[at] as Type)),
    );
  }

  stored(store: Store, segments: readonly Segment[]): Sql {
    this.effort.noteRows(this.provisions.rowsIn?.(store));
    return this.provisions.stored(store, segments);
  }

  newName(): string {
    return `c${this.count++}`;
  }

  name({ id }: Column): string {
    const name = this.names.get(id) ?? this.newName();
    this.names.set(id, name);
    return name;
  }

  /** Makes a column another name for one that exists, which saves the engine a projection. */
  alias({ id }: Column, name: string): void {
    this.names.set(id, name);
  }

  /** Notes the column as `typed` if its value is. */
  define({ column, expr }: Output): void {
    const isTyped =
      expr.kind === "column"
        ? this.typed.has(this.name(expr.column))
        : expr.kind === "literal" && expr.type.kind in SIMPLE_ENGINE_TYPES;
    if (isTyped) this.typed.add(this.name(column));
  }

  protected isTyped(name: string): boolean {
    return this.typed.has(name);
  }

  expr(expr: Expr): Sql {
    return renderExpr(expr, this);
  }

  relation(relation: Relation): Block {
    this.effort.note(relation);
    const [outer, spreads] = [this.current, this.spreads && relation.kind !== "compute"];
    if (spreads) this.spreads = false;
    this.current = relation;
    const block = renderRelation(relation, this);
    this.current = outer;
    return spreads ? spread(relation, block, this) : block;
  }

  /** Whether the expression that is being rendered will be evaluated only a few times. */
  isOnFewRows(): boolean {
    const { current, nested, fewRows } = this;
    return !nested && current !== undefined && mostRows("input" in current ? current.input : current, true) <= fewRows;
  }

  cast(value: Sql, type: Type): Sql {
    return castSql(value, type);
  }

  orderTerms(value: Sql, type: Type, order: Omit<SortKey, "expr">): Sql {
    return orderTerms(value, type, order);
  }

  /** An integer to which a window frame's distances can be added. */
  widened(integer: Sql): Sql {
    return `CAST(${integer} AS HUGEINT)`;
  }

  unnest(input: Block, node: Unnest, type: Join["type"]): Block {
    this.effort.note(node);
    return unnestOnto(input, node, type, this);
  }

  aggregate(args: readonly [Sql, Sql, Sql, Sql], call: AggregateContext): Sql {
    return call.fn.render(args, call);
  }

  ignoringNulls(name: string, args: Sql): Sql {
    return `${name}(${args} IGNORE NULLS)`;
  }

  bindAll(bindings: readonly (readonly [Sql, Sql])[], body: Sql): Sql {
    return bindAll(bindings, body);
  }

  inNested<T>(render: () => T, nested = true): T {
    const was = this.nested;
    this.effort.noteRows(undefined);
    this.nested = nested;
    const rendered = render();
    this.nested = was;
    return rendered;
  }

  /** A SELECT of the query's columns, each cast to its type and then passed through `finish`. */
  select(query: Query, finish: (value: Sql, at: number) => Sql, ordered = false): string {
    return this.innerSelect({ ...query, relation: withLookalikesApart(query.relation) }, finish, ordered);
  }

  /** The same for a query within the statement's own. */
  innerSelect(query: Query, finish: (value: Sql, at: number) => Sql, ordered = false): string {
    if (!this.effort.begun) this.streams = streams(query.relation);
    const block = this.relation(query.relation);
    const values = query.columns.map((column) => {
      const name = this.name(column);
      return this.isTyped(name) ? block.valueOf(name) : this.cast(block.valueOf(name), column.type);
    });
    return block.select(values.map(finish), ordered);
  }

  result(query: Query): string {
    return this.select(query, (value) => value, true);
  }
}
