/**
 * Finds, for each scan, conditions that a row must meet to affect the result. The plan itself is left alone, since
 * the engine moves filters as it sees fit. A condition may name columns that its scan lacks; those are unknowns.
 */
import { collationOf, sameType } from "../core/types.ts";
import { type Column, columnRef, type Expr, FALSE, newColumn, type Output } from "../plan/expression.ts";
import type { Join, Relation, Scan, Virtual } from "../plan/relation.ts";
import {
  columnsOf,
  conjunctsOf,
  freeColumns,
  hasSubquery,
  isVolatile,
  type Mapper,
  mapExpr,
  mapRelation,
  operandsOf,
  sameExpr,
  substitute,
} from "../plan/walk.ts";
import { COMPARISONS } from "./predicate.ts";

export type Barrier = "limit" | "window" | "outer join" | "grouping sets";

export interface Condition {
  readonly expr: Expr;
  /** It does not reach the scan, and is kept only to say why. */
  readonly blockedBy?: Barrier;
}

export interface Reach {
  readonly conditions: readonly Condition[];
  /** Any this many rows will do. */
  readonly enoughRows?: number;
  readonly samplePercent?: number;
}

export function pushDown(root: Relation, hasSubqueries: boolean): Map<Scan | Virtual, Reach> {
  const found = new Map<Scan | Virtual, Reach>();
  const subqueries: Mapper = {
    expr(expr) {
      for (const operand of operandsOf(expr)) subqueries.expr(operand);
      if (expr.kind === "subquery") visit(expr.query.relation, { conditions: [] });
      return expr;
    },
    relation: (relation) => relation,
  };
  function visit(node: Relation, reach: Reach): void {
    if (node.kind === "scan" || node.kind === "virtual") found.set(node, reach);
    if (hasSubqueries) mapRelation(node, subqueries);
    for (const input of inputsOf(node, reach)) visit(input[0], input[1]);
  }
  visit(root, { conditions: [] });
  return found;
}

const conditionsIn = (expr: Expr | undefined): Condition[] =>
  expr ? conjunctsOf(expr).map((part) => ({ expr: part })) : [];

const blocked = (conditions: readonly Condition[], barrier: Barrier): Condition[] =>
  conditions.map(({ expr, blockedBy = barrier }) => (expr === FALSE ? { expr } : { expr, blockedBy }));

function inputsOf(node: Relation, reach: Reach): [Relation, Reach][] {
  const { conditions } = reach;
  switch (node.kind) {
    case "filter":
      return [[node.input, { conditions: [...conditions, ...conditionsIn(node.condition)] }]];
    case "compute":
      return [[node.input, { ...reach, conditions: inTermsOf(conditions, node.outputs) }]];
    case "sort":
      return [[node.input, { conditions }]];
    case "sample":
      return [[node.input, { conditions, samplePercent: node.input.kind === "scan" ? node.percent : undefined }]];
    case "limit": {
      const nothing = node.limit === 0n ? [{ expr: FALSE }] : [];
      const enoughRows = Number(node.limit + (node.offset ?? 0n));
      return [[node.input, { conditions: [...blocked(conditions, "limit"), ...nothing], enoughRows }]];
    }
    case "aggregate": {
      const inEverySet = (_: Output, at: number): boolean =>
        node.groupingSets?.every((set) => set.includes(at)) ?? true;
      const keys = node.keys.filter(inEverySet);
      const stopped = keys.length < node.keys.length ? blocked(inTermsOf(conditions, node.keys), "grouping sets") : [];
      return [[node.input, { conditions: [...inTermsOf(conditions, keys), ...stopped] }]];
    }
    case "window": {
      const isKey = (expr: Expr): boolean =>
        node.calls.every(({ partitionBy }) => partitionBy.some((key) => sameExpr(key, expr)));
      return [[node.input, { conditions: conditions.flatMap((condition) => throughWindow(condition, isKey)) }]];
    }
    case "join":
      return joinInputs(node, conditions);
    case "setOperation":
      return node.inputs.map(({ relation, columns }) => {
        const outputs = node.columns.map((column, at) => ({ column, expr: columnRef(columns[at] as Column) }));
        return [relation, { conditions: inTermsOf(conditions, outputs) }];
      });
    case "recursive":
      return [node.base, node.step].map(({ relation }) => [relation, { conditions: [] }]);
    default:
      return [];
  }
}

/** Chains of computed columns can double a condition at each step, so one that grows past this is given up. */
const MOST_REFERENCES = 4096;

function inTermsOf(conditions: readonly Condition[], outputs: readonly Output[]): readonly Condition[] {
  if (!conditions.length) return conditions;
  const definitions = new Map<number, Expr>();
  for (const { column, expr } of outputs) if (!isVolatile(expr)) definitions.set(column.id, expr);
  const rewritten: Condition[] = [];
  for (const condition of conditions) {
    let references = 0;
    const expr = substitute(condition.expr, ({ id }) => {
      references++;
      return definitions.get(id);
    });
    if (references <= MOST_REFERENCES) rewritten.push({ ...condition, expr });
  }
  return rewritten;
}

/** Only what a condition says about the windows' partition keys can be applied before them. */
function throughWindow(condition: Condition, isKey: (expr: Expr) => boolean): Condition[] {
  if (condition.blockedBy) return [condition];
  let whole = true;
  const hide: Mapper = {
    expr(expr) {
      if (isKey(expr)) return expr;
      if (expr.kind !== "column") return mapExpr(expr, hide);
      whole = false;
      return columnRef(newColumn(expr.column.name, expr.type));
    },
    relation: (relation) => relation,
  };
  const expr = hide.expr(condition.expr);
  return whole ? [condition] : [{ expr }, { expr: condition.expr, blockedBy: "window" }];
}

function joinInputs({ type, left, right, condition }: Join, above: readonly Condition[]): [Relation, Reach][] {
  // A side can be padded with NULLs only if the conditions above let such rows through.
  const padded = (side: Relation): boolean => {
    const ids = new Set(columnsOf(side).map(({ id }) => id));
    return !above.some(({ expr, blockedBy }) => !blockedBy && rejectsNull(expr, ids));
  };
  const leftPadded = (type === "right" || type === "full") && padded(left);
  const rightPadded = (type === "left" || type === "full") && padded(right);
  const on = conditionsIn(condition);
  const side = (isPadded: boolean, isKept: boolean): Reach => ({
    conditions: [...(isPadded ? blocked(above, "outer join") : above), ...(isKept ? blocked(on, "outer join") : on)],
  });
  const both = !leftPadded && !rightPadded && { conditions: acrossEqualities([...above, ...on]) };
  return [
    [left, both || side(leftPadded, rightPadded)],
    [right, both || side(rightPadded, leftPadded)],
  ];
}

function isNullWith(expr: Expr, ids: ReadonlySet<number>): boolean {
  if (expr.kind === "column") return ids.has(expr.column.id);
  const strict =
    expr.kind === "cast" || expr.kind === "field" || (expr.kind === "call" && expr.fn.prunes !== undefined);
  return strict && operandsOf(expr).some((operand) => isNullWith(operand, ids));
}

/** Whether the condition cannot be true when all these columns are NULL. */
function rejectsNull(expr: Expr, ids: ReadonlySet<number>): boolean {
  if (expr.kind !== "call") return isNullWith(expr, ids);
  const { fn, args } = expr;
  const [first] = args;
  if (fn.name === "$and") return args.some((arg) => rejectsNull(arg, ids));
  if (fn.name === "$or") return args.every((arg) => rejectsNull(arg, ids));
  if (fn.name in COMPARISONS) return args.some((arg) => isNullWith(arg, ids));
  if (fn.name === "$not")
    return first?.kind === "call" && first.fn.name === "$is_null" && isNullWith(first.args[0] as Expr, ids);
  return ["$between", "$in", "$in_array"].includes(fn.name) && isNullWith(first as Expr, ids);
}

/** Each join looks at all the conditions above it, so among more than these nothing further is carried. */
const MOST_CARRIED_AMONG = 200;

/** Given `a = b`, adds for `b` what is said of `a` alone. */
function acrossEqualities(conditions: readonly Condition[]): readonly Condition[] {
  if (conditions.length < 2 || conditions.length > MOST_CARRIED_AMONG) return conditions;
  const live = conditions.flatMap(({ expr, blockedBy }) => (blockedBy ? [] : [expr]));
  const equals = equalColumns(live);
  if (!equals.size) return conditions;
  const said = Map.groupBy(live, (expr) => onlyColumn(expr)?.id ?? 0);
  const carried: Condition[] = [];
  for (const [id, exprs] of [...said].map(([id, exprs]) => [id, [...exprs]] as const)) {
    for (const other of equals.get(id) ?? []) {
      const known = said.getOrInsert(other.id, []);
      for (const expr of other.id === id ? [] : exprs) {
        const copy = substitute(expr, (column) => (column.id === id ? columnRef(other) : undefined));
        if (known.some((one) => sameExpr(one, copy))) continue;
        known.push(copy);
        carried.push({ expr: copy });
      }
    }
  }
  return [...conditions, ...carried];
}

/** For each column that is said to equal another, all those that it equals, itself included. */
function equalColumns(exprs: readonly Expr[]): Map<number, Column[]> {
  const equals = new Map<number, Column[]>();
  for (const expr of exprs) {
    const [a, b] = expr.kind === "call" && expr.fn.name === "$equal" ? expr.args : [];
    if (a?.kind !== "column" || b?.kind !== "column" || !sameType(a.type, b.type)) continue;
    if (a.type.kind === "FLOAT64" || collationOf(a.type) || collationOf(b.type)) continue;
    const [left, right] = [equals.get(a.column.id) ?? [a.column], equals.get(b.column.id) ?? [b.column]];
    if (left === right || a.column.id === b.column.id) continue;
    const [group, joining] = left.length < right.length ? [right, left] : [left, right];
    group.push(...joining);
    for (const { id } of [a.column, b.column, ...joining]) equals.set(id, group);
  }
  return equals;
}

/** The one column that an expression depends on, if it depends on nothing else. */
export function onlyColumn(expr: Expr): Column | undefined {
  if (hasSubquery(expr) || isVolatile(expr)) return undefined;
  const [only, ...others] = freeColumns({ expr }).values();
  return others.length ? undefined : only;
}
