import { columnRef, type Expr, newColumn } from "../../../plan/expression.ts";
import type { Sql } from "../../../plan/overload.ts";
import { arrayOfRows, filter, type Join, type Relation, type Unnest } from "../../../plan/relation.ts";
import { freeColumns, hasSubquery, ownColumns, substitute } from "../../../plan/walk.ts";
import { Block } from "./block.ts";
import { renderCondition } from "./guards.ts";
import { computeOnto, needsColumn } from "./relation.ts";
import type { Renderer } from "./renderer.ts";

/** Whether a lateral join is only an UNNEST of each left row's array. */
export const flattens = ({ type, right, condition }: Join): boolean =>
  (type === "inner" || (type === "left" && !condition)) && isFlattening(right, type);

/** A LEFT JOIN with a condition on an array's elements, as one without a condition on those that meet it. */
function withMatchingElements(join: Join): Join | undefined {
  const { type, right, condition } = join;
  const unnest = right.kind === "compute" ? right.input : right;
  if (type !== "left" || !condition || unnest.kind !== "unnest" || unnest.offset) return undefined;
  if (needsColumn(condition) || needsColumn(unnest.array) || !isFlattening(right, type) || !isLateral(right))
    return undefined;
  const element = newColumn("element", unnest.element.type);
  const values = new Map<number, Expr>([[unnest.element.id, columnRef(element)]]);
  const ofElement = (expr: Expr): Expr => substitute(expr, ({ id }) => values.get(id));
  for (const { column, expr } of right.kind === "compute" ? right.outputs : []) values.set(column.id, ofElement(expr));
  const array = arrayOfRows({ relation: filter({ ...unnest, element }, ofElement(condition)), columns: [element] });
  const matching = { ...unnest, array };
  return { ...join, condition: undefined, right: right.kind === "compute" ? { ...right, input: matching } : matching };
}

const isLateral = (relation: Relation): boolean => freeColumns({ relation }).size > 0;

export function renderJoin(given: Join, renderer: Renderer): Block {
  const join = withMatchingElements(given) ?? given;
  const { type, left, right, condition } = join;
  const leftBlock = renderer.relation(left);
  const lateral = isLateral(right);
  // Users expect the pairs of two arrays' elements in order, which the engine's cross join does not keep.
  const pairs =
    (renderer.nested || renderer.streams) && !condition && isFlattening(left, "inner") && isPlainArray(right);
  if ((lateral || pairs) && flattens(join)) {
    const block = flattenOnto(leftBlock, right, type, renderer);
    return condition ? block.filtered(renderer.expr(condition)) : block;
  }
  // The engine takes no subquery in the condition of a lateral join.
  if (lateral && (type === "inner" || type === "left") && condition && hasSubquery(condition)) {
    const matching = renderer.inNested(() => renderer.relation(filter(right, condition)));
    return new Block(`${leftBlock.asItem()} ${type.toUpperCase()} JOIN ${matching.asItem()} ON TRUE`);
  }
  const rightBlock = lateral ? renderer.inNested(() => renderer.relation(right)) : renderer.relation(right);
  const rightItem = rightBlock.asItem();
  // A bare join on the right would bind to the wrong side.
  const item =
    rightItem === rightBlock.from && rightItem.includes(" JOIN ") ? `(SELECT * FROM ${rightItem})` : rightItem;
  const on = condition ? renderCondition(condition, renderer) : "TRUE";
  const joined = type === "inner" && !condition ? `CROSS JOIN ${item}` : `${type.toUpperCase()} JOIN ${item} ON ${on}`;
  return new Block(`${leftBlock.asItem()} ${joined}`);
}

const keepsNull = (expr: Expr, unnest: Unnest): boolean =>
  expr.kind === "field"
    ? keepsNull(expr.base, unnest)
    : expr.kind === "column" && ownColumns(unnest).some(({ id }) => id === expr.column.id);

/** Elements that are the same however often they are produced. */
const isPlainArray = (relation: Relation): boolean =>
  relation.kind === "compute"
    ? !relation.outputs.some(({ expr }) => needsColumn(expr)) && isPlainArray(relation.input)
    : relation.kind === "unnest" && !needsColumn(relation.array);

/** An UNNEST, perhaps under steps that can just as well follow the join. */
function isFlattening(relation: Relation, type: Join["type"]): boolean {
  if (relation.kind === "unnest") return true;
  if (relation.kind === "filter") return type === "inner" && isFlattening(relation.input, type);
  if (relation.kind !== "compute") return false;
  const { input, outputs } = relation;
  if (type === "inner") return isFlattening(input, type);
  return input.kind === "unnest" && outputs.every(({ expr }) => keepsNull(expr, input));
}

function flattenOnto(block: Block, relation: Relation, type: Join["type"], renderer: Renderer): Block {
  if (relation.kind === "compute")
    return computeOnto(flattenOnto(block, relation.input, type, renderer), relation.outputs, renderer);
  if (relation.kind !== "filter") return renderer.unnest(block, relation as Unnest, type);
  return flattenOnto(block, relation.input, type, renderer).filtered(renderer.expr(relation.condition));
}

/** UNNEST in the select list keeps the elements' order, and is much faster than a lateral join. */
export function unnestOnto(
  input: Block,
  { array, element, offset }: Unnest,
  type: Join["type"],
  renderer: Renderer,
): Block {
  // A subquery is run as a join, which loses the order unless there is a column to restore it by.
  const ordered = renderer.nested && (!input.from || input.order.length > 0);
  const position = offset ? renderer.name(offset) : ordered ? renderer.newName() : undefined;
  let [block, list] = [input, renderer.expr(array)];
  if (array.kind !== "column" && (position || type === "left" || needsColumn(array))) {
    const name = renderer.newName();
    [block, list] = [block.adding([[name, list]]), name];
  }
  const unnest = (items: Sql): Sql =>
    `unnest(${type === "left" ? `CASE WHEN len(${list}) > 0 THEN ${items} ELSE [NULL] END` : items})`;
  const columns: [string, Sql][] = [[renderer.name(element), unnest(list)]];
  if (position) columns.push([position, unnest(`range(len(${list}))`)]);
  const unnested = (block.windowed ? block.sealed() : block).adding(columns).sealed();
  if (position && ordered) unnested.order = [...unnested.order, position];
  return unnested;
}
