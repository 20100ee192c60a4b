/** Aggregate calls, and grouping. */
import { groupKey, isCollated } from "../../../functions/operators/keys.ts";
import { newVariable } from "../../../functions/sql.ts";
import { isGenerated, mostRows } from "../../../plan/at-hand.ts";
import type { AggregateCall, Expr } from "../../../plan/expression.ts";
import type { AggregateOptions, Sql } from "../../../plan/overload.ts";
import type { Aggregate, Relation } from "../../../plan/relation.ts";
import { freeColumns, isConstant, sameExpr } from "../../../plan/walk.ts";
import { Block } from "./block.ts";
import { writtenOut } from "./expression.ts";
import { asFirstRows } from "./first-rows.ts";
import { needsColumn } from "./relation.ts";
import type { Renderer } from "./renderer.ts";

/** Renders the operands of aggregates, making columns of those that cannot stand inside one. */
export class Operands {
  private readonly columns: [string, Sql][] = [];

  constructor(private readonly renderer: Renderer) {}

  /** The engine gives an aggregate of outer columns to the outer query, so in a subquery all are made columns. */
  render(expr: Expr, asColumn = needsColumn(expr) || (this.renderer.nested && expr.kind !== "literal")): Sql {
    const value = this.renderer.expr(expr);
    // An aggregate may repeat its operand, and the engine shares no work between the branches of a CASE.
    if (!asColumn && !value.includes("CASE ")) return value;
    const name = this.renderer.newName();
    this.columns.push([name, value]);
    return name;
  }

  addedTo(block: Block): Block {
    return block.adding(this.columns);
  }
}

/** Where a call's rows come from: a window, or a group whose rows may have an order. */
export interface CallSite {
  /** The OVER clause, with these ORDER BY terms if any are given. */
  over?(terms?: Sql): string;
  /** Makes a column of a window function, in a step before the call. */
  stage?(value: Sql): Sql;
  /** The aggregate, where the rows are the items of a list. */
  fold?(name: string, values: readonly Sql[], options: AggregateOptions): Sql;
  readonly inputOrder?: readonly Sql[];
  readonly isLarge?: boolean;
  readonly ofElements?: boolean;
}

/** These are given NULL for the rows left out, since many FILTERs, as in a PIVOT, take the engine quadratic time. */
const SKIPS_NULLS = new Set(["count", "sum", "avg", "min", "max", "any_value"]);

/** Each engine aggregate is evaluated once, however often the function uses it. */
export function renderCall(
  call: AggregateCall,
  operands: Pick<Operands, "render">,
  renderer: Renderer,
  site: CallSite,
): Sql {
  const args = call.args.map((arg) => operands.render(arg));
  // With DISTINCT a key is one of the arguments, and the engine must see it spelled alike.
  const asArgument = (expr: Expr): Sql | undefined =>
    call.distinct
      ? args[
          Math.max(
            call.args.findIndex((arg) => sameExpr(arg, expr)),
            0,
          )
        ]
      : undefined;
  const keys = (call.orderBy ?? []).map((key) => ({ key, value: asArgument(key.expr) ?? operands.render(key.expr) }));
  const terms = keys
    .filter(({ key }) => !isConstant(key.expr))
    .map(({ key, value }) => renderer.orderTerms(value, key.expr.type, key));
  const ownFilter = call.filter && operands.render(call.filter);
  const names = new Map<Sql, Sql>();
  const aggregate = (name: string, values: readonly Sql[], options: AggregateOptions = {}): Sql => {
    const distinct = options.distinct ?? call.distinct;
    // Without an order of its own it keeps that of a sorted subquery or an array, as BigQuery does in practice.
    const order = options.ordered ? (keys.length || distinct ? terms : (site.inputOrder ?? [])) : [];
    const masks = ownFilter !== undefined && values.length === 1 && SKIPS_NULLS.has(name);
    const given = masks ? `CASE WHEN ${ownFilter} THEN ${values[0] === "*" ? 1 : values[0]} END` : values.join(", ");
    const filters = [!masks && ownFilter, options.filter && `(${options.filter})`].filter(Boolean);
    const inside = `${distinct ? "DISTINCT " : ""}${given}${order.length ? ` ORDER BY ${order.join(", ")}` : ""}`;
    const filter = filters.length ? ` FILTER (WHERE ${filters.join(" AND ")})` : "";
    const over = site.over?.(options.windowOrder) ?? "";
    const plain = options.ignoreNulls ? renderer.ignoringNulls(name, inside) : `${name}(${inside})`;
    const sql = site.fold?.(name, values, { ...options, distinct }) ?? `${plain}${filter}${over}`;
    if (options.staged && site.stage) return site.stage(sql);
    const variable = names.get(sql) ?? newVariable();
    names.set(sql, variable);
    return variable;
  };
  const context = {
    ...renderer.context,
    ...call,
    aggregate,
    hopeful: renderer.hopeful,
    ofElements: site.ofElements ?? false,
    onlyKey: site.isLarge && keys.length === 1 && terms.length === 1 ? keys[0]?.value : undefined,
  };
  const body = renderer.aggregate(args as [Sql, Sql, Sql, Sql], context);
  const bindings = [...names].map(([sql, name]) => [name, sql] as const);
  const whole = bindings.find(([name]) => name === body)?.[1];
  if (whole) return whole;
  // The engine evaluates equal aggregates once, and plans short ones faster than it would a lambda.
  const isShort = !site.over && !ENCLOSING.test(body) && bindings.every(([, sql]) => sql.length <= SHORT_AGGREGATE);
  return isShort ? writtenOut(bindings, body) : renderer.bindAll(bindings, body);
}

const SHORT_AGGREGATE = 40;
const ENCLOSING = /lambda |TRY\(|\(SELECT /;

/** An order that comes from UNNEST is a bare column; one that the query asked for has a direction. */
const POSITION_COLUMN = /^c\d+$/;

const MANY_ROWS = 20_000;

const standsAlone = (node: Aggregate): boolean =>
  !isGenerated(node.input) && freeColumns({ relation: node }).size === 0;

const isElements = (relation: Relation): boolean =>
  relation.kind === "compute" || relation.kind === "filter" ? isElements(relation.input) : relation.kind === "unnest";

export function renderAggregate(node: Aggregate, renderer: Renderer): Block {
  const { keys, aggregates, groupingSets, groupings = [] } = node;
  const hasManyRows = mostRows(node.input, true) >= MANY_ROWS;
  // Spelled as it would be outside the subquery, a grouping that a statement has twice is run once by the engine.
  if (hasManyRows && renderer.nested && standsAlone(node))
    return renderer.inNested(() => renderer.relation(node), false);
  const isLarge = hasManyRows && !renderer.nested;
  const picking = isLarge && asFirstRows(node);
  if (picking) return renderer.relation(picking);
  const input = renderer.relation(node.input);
  const operands = new Operands(renderer);
  const site = { inputOrder: input.order, ofElements: isElements(node.input), isLarge };
  const byName = groupingSets !== undefined || keys.some(({ expr }) => isCollated(expr.type));
  const values = keys.map(({ expr }) => operands.render(expr, byName || undefined));
  for (const key of keys) renderer.define(key);
  const grouped = keys.map(({ expr }, at) => (byName ? groupKey(values[at] as Sql, expr.type) : String(at + 1)));
  const items = [
    ...keys.map(({ column, expr }, at) => {
      const representative = `CASE WHEN grouping(${grouped[at]}) = 0 THEN first(${values[at]}) END`;
      return `${isCollated(expr.type) ? representative : values[at]} AS ${renderer.name(column)}`;
    }),
    ...aggregates.map(
      ({ column, call }) => `${renderCall(call, operands, renderer, site)} AS ${renderer.name(column)}`,
    ),
    ...groupings.map(({ column, key }) => `grouping(${grouped[key]}) AS ${renderer.name(column)}`),
  ];
  const sets = groupingSets?.map((set) => `(${[...new Set(set)].map((key) => grouped[key]).join(", ")})`);
  const groupBy = sets ? `GROUPING SETS (${sets.join(", ")})` : grouped.join(", ") || "()";
  // The groups of an array's elements come in order of first appearance, which `ARRAY(SELECT DISTINCT ...)` relies on.
  const [position = "", ...others] = input.order;
  const order = keys.length && !others.length && POSITION_COLUMN.test(position) ? [renderer.newName()] : [];
  items.push(...order.map((name) => `min(${position}) AS ${name}`));
  const block = operands.addedTo(input).readyFor(items, true);
  const groups = new Block(`(${block.select(items, false, ` GROUP BY ${groupBy}`)})`);
  groups.order = order;
  return groups;
}
