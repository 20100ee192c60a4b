/** Subqueries over one array, which list functions evaluate without a join, lazily and in order. */
import { isCollated } from "../../../functions/operators/keys.ts";
import { bind, castSql, failIf, fieldSql, lambda, quote, structSql } from "../../../functions/sql.ts";
import type { AggregateCall, Column, Expr, Subquery } from "../../../plan/expression.ts";
import type { Sql } from "../../../plan/overload.ts";
import type { Aggregate, Relation } from "../../../plan/relation.ts";
import { hasSubquery, isVolatile } from "../../../plan/walk.ts";
import { tooManyScalarRows } from "../errors.ts";
import { type CallSite, renderCall } from "./aggregate.ts";
import { bindAll } from "./expression.ts";
import type { Renderer } from "./renderer.ts";

const isPlain = (expr: Expr): boolean => !hasSubquery(expr) && !isVolatile(expr);

/** Each is made of engine aggregates that take one value from each row. */
const FOLDS = /^(?:\$count_star|COUNT|COUNTIF|SUM|AVG|MIN|MAX|ANY_VALUE|LOGICAL_AND|LOGICAL_OR|STRING_AGG)$/;

const isFold = ({ fn, args, type, distinct, orderBy, limit, filter }: AggregateCall): boolean =>
  FOLDS.test(fn.name) &&
  !(distinct || orderBy?.length || limit !== undefined || filter || isCollated(type) || type.kind === "BYTES") &&
  args.every(isPlain);

/** Filters and projections of one array, and if `folds`, plain aggregates of all its elements. */
export function isListWork(relation: Relation, folds = false): boolean {
  switch (relation.kind) {
    case "unnest":
      return !hasSubquery(relation.array);
    case "filter":
      return isPlain(relation.condition) && isListWork(relation.input, folds);
    case "compute":
      return relation.outputs.every(({ expr }) => isPlain(expr)) && isListWork(relation.input, folds);
    case "limit":
      return relation.limit + (relation.offset ?? 0n) < 2 ** 31 && isListWork(relation.input, folds);
    case "aggregate": {
      const { keys, groupingSets, aggregates, input } = relation;
      const isOneRow = !keys.length && !groupingSets && aggregates.length > 0;
      return folds && isOneRow && aggregates.every(({ call }) => isFold(call)) && isListWork(input);
    }
    default:
      return false;
  }
}

export const isOverList = ({ mode, query }: Subquery): boolean => mode !== "in" && isListWork(query.relation, true);

interface ListStage {
  readonly list: Sql;
  /** Evaluates a body with the columns of one of the list's items in scope. */
  within(item: Sql, body: Sql): Sql;
}

function listStage(relation: Relation, renderer: Renderer): ListStage {
  if (relation.kind === "unnest") {
    const { array, element, offset } = relation;
    const [list, name] = [renderer.expr(array), renderer.name(element)];
    if (!offset) return { list, within: (item, body) => bindAll([[name, item]], body) };
    return {
      list: `list_transform(${list}, ${lambda((item, position) => structSql([item, `${position} - 1`]))})`,
      within: (item, body) =>
        bindAll(
          [name, renderer.name(offset)].map((field, at) => [field, fieldSql(item, at)]),
          body,
        ),
    };
  }
  const { list, within } = listStage((relation as Relation & { input: Relation }).input, renderer);
  if (relation.kind === "aggregate") return foldStage(relation, { list, within }, renderer);
  if (relation.kind === "filter") {
    return {
      list: `list_filter(${list}, ${lambda((item) => within(item, renderer.expr(relation.condition)))})`,
      within,
    };
  }
  if (relation.kind === "limit") {
    const skipped = relation.offset ?? 0n;
    return { list: `list_slice(${list}, ${skipped + 1n}, ${skipped + relation.limit})`, within };
  }
  const outputs = relation.kind === "compute" ? relation.outputs : [];
  const bindings = outputs.map(({ column, expr }) => [renderer.name(column), renderer.expr(expr)] as const);
  return { list, within: (item, body) => within(item, bindAll(bindings, body)) };
}

/** A list of one item, which has the aggregates. */
function foldStage({ aggregates }: Aggregate, { list, within }: ListStage, renderer: Renderer): ListStage {
  const results = (items: Sql): Sql[] => {
    const site: CallSite = {
      ofElements: true,
      fold(name, [value, ...constants]) {
        if (value === "*") return `len(${items})`;
        const values = `list_transform(${items}, ${lambda((item) => within(item, value as Sql))})`;
        return `list_aggr(${[values, quote(name), ...constants].join(", ")})`;
      },
    };
    const operands = { render: (expr: Expr): Sql => renderer.expr(expr) };
    return aggregates.map(({ call }) => castSql(renderCall(call, operands, renderer, site), call.type));
  };
  return {
    list: `[${bind(`coalesce(${list}, [])`, (items) => structSql(results(items)))}]`,
    within: (item, body) =>
      bindAll(
        aggregates.map(({ column }, at) => [renderer.name(column), fieldSql(item, at)]),
        body,
      ),
  };
}

export function renderOverList({ mode, query, type }: Subquery, renderer: Renderer): Sql {
  const { list, within } = listStage(query.relation, renderer);
  if (mode === "exists") return `coalesce(len(${list}) > 0, FALSE)`;
  const values = `list_transform(${list}, ${lambda((item) => within(item, renderer.name(query.columns[0] as Column)))})`;
  if (mode === "array") return `coalesce(${values}, ${castSql("[]", type)})`;
  return bind(values, (found) => failIf(`len(${found}) > 1`, tooManyScalarRows, `${found}[1]`));
}
