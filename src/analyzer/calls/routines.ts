/** Calls of users' functions. One in SQL is written out with its arguments in place. */

import { cached } from "../../core/collections.ts";
import { type BigQueryError, defined, invalidQuery, type Span } from "../../core/errors.ts";
import { sameName } from "../../core/names.ts";
import { routineName } from "../../core/references.ts";
import type { Routine, RoutineArgument, RoutineSpec } from "../../core/routine.ts";
import { INT64, typeName } from "../../core/types.ts";
import { ANY } from "../../functions/define.ts";
import { FAMILIES } from "../../functions/index.ts";
import { javascriptAggregate, javascriptCall } from "../../functions/javascript/index.ts";
import { isCollated } from "../../functions/operators/keys.ts";
import { columnRef, type Expr, type Output, outputOf } from "../../plan/expression.ts";
import { isConstant } from "../../plan/walk.ts";
import type * as ast from "../../syntax/ast/index.ts";
import { parseExpression } from "../../syntax/parse.ts";
import type { AnalysisContext } from "../context.ts";
import { resolveExpr } from "../expressions/expression.ts";
import { inline, placeExpr } from "../inline.ts";
import type { Scope } from "../scope.ts";
import { didYouMean } from "../suggestions.ts";
import { datasetOfPath } from "../tables/references.ts";
import { coerceForAssignment, convert } from "../types/coercion.ts";
import { aggregationOf, resolveAggregate, rowScope } from "./aggregates.ts";
import { resolveNamed } from "./arguments.ts";
import { refuseModifiers } from "./call.ts";
import { noteWrittenCall } from "./same-value.ts";
import { type Arguments, matchSignature } from "./signatures.ts";

export function findRoutine(
  path: readonly string[],
  { context, budget }: Scope,
  persistent: boolean,
): Routine | undefined {
  const { catalog, tempDataset } = context;
  const routineId = defined(path.at(-1));
  if (path.length === 1) {
    if (tempDataset) budget.temporaryRoutines ??= catalog.routines(tempDataset);
    const temporary = tempDataset && budget.temporaryRoutines?.find(({ ref }) => sameName(ref.routineId, routineId));
    if (temporary || !persistent) return temporary;
  }
  const dataset = datasetOfPath(path.slice(0, -1), context);
  return dataset && catalog.routine({ ...dataset, routineId });
}

export function functionNotFound(path: readonly string[], { span }: ast.Call): BigQueryError {
  const name = path.join(".");
  const known = Object.values(FAMILIES).flatMap((family) => family.map((entry) => entry.name.toLowerCase()));
  return invalidQuery(
    `Function not found: ${name}${didYouMean(
      name,
      known.filter((other) => !other.startsWith("$")),
    )}`,
    span,
  );
}

export const routineLabel = ({ ref }: RoutineSpec, { tempDataset }: AnalysisContext): string =>
  tempDataset?.datasetId === ref.datasetId ? ref.routineId : routineName(ref);

/** The arguments in the order of the parameters, each of its declared type. */
export function matchArguments(
  name: string,
  parameters: readonly RoutineArgument[],
  args: Arguments,
  context: AnalysisContext,
): Expr[] {
  for (const [at, { type, span }] of args.positional.entries()) {
    if (!isCollated(type)) continue;
    const problem = `Collation is not allowed on argument ${parameters[at]?.name ?? at + 1}`;
    throw invalidQuery(`${problem}. Use COLLATE(arg, '') to remove collation`, args.span ?? span);
  }
  // An array written out takes the declared type, which signature matching alone would not give it.
  const positional = args.positional.map((arg, at) => {
    const type = parameters[at]?.type;
    return (type && coerceForAssignment(arg, type, context)) ?? arg;
  });
  const takes = parameters.map((parameter) => ({ name: parameter.name, pattern: parameter.type ?? ANY }));
  const matched = matchSignature(
    { kind: "scalar", name, overloads: [{ takes, returns: INT64 }] },
    { ...args, positional },
    context,
  );
  return matched.args.map((arg, at) => settled(convert(arg, parameters[at]?.type ?? arg.type, context)));
}

/** An argument or a result has a type for good, even if it is a literal. */
function settled(expr: Expr): Expr {
  if (expr.kind === "struct") return { ...expr, fields: expr.fields.map(settled) };
  return expr.kind === "literal"
    ? { kind: "literal", type: expr.type, value: expr.value, span: expr.span, origin: "cast" }
    : expr;
}

/** Whether using the argument many times costs and means the same as using it once. */
const isSubstitutable = (arg: Expr): boolean => arg.kind === "literal" || arg.kind === "column";

function noteUse(routine: Routine, { usage }: AnalysisContext): void {
  if (!usage.routines.includes(routine)) usage.routines.push(routine);
}

/** Resolves a routine's body, in which the parameters stand for these expressions. */
export function inlineRoutine<Result>(
  routine: Routine,
  values: ReadonlyMap<string, Expr>,
  span: Span,
  outer: Scope,
  resolve: (scope: Scope) => Result,
): Result {
  noteUse(routine, outer.context);
  const label = `function '${routineLabel(routine, outer.context)}'`;
  return inline({ ref: routine.ref, label, text: routine.body, span }, outer, (scope) =>
    resolve(withParameters(scope, values)),
  );
}

export const withParameters = (scope: Scope, values: ReadonlyMap<string, Expr>): Scope => ({
  ...scope,
  nested: true,
  local: ({ name }) => values.get(name.toLowerCase()),
});

/** The body's value as the declared type, if there is one. */
export function resolveBody({ returnType }: RoutineSpec, body: ast.Expression, scope: Scope): Expr {
  const expr = resolveExpr(body, scope);
  if (isCollated(expr.type))
    throw invalidQuery("Collation in return type of user-defined function body is not allowed", body.span);
  const result = returnType ? coerceForAssignment(expr, returnType, scope.context) : expr;
  if (result) return settled(result);
  const declared = typeName(defined(returnType));
  throw invalidQuery(
    `Function declared to return ${declared} but the function body produces incompatible type ${typeName(expr.type)}`,
    body.span,
  );
}

const bodyOf = cached((routine: RoutineSpec): ast.Expression => parseExpression(routine.body));

export function callRoutine(routine: Routine, node: ast.Call, scope: Scope, safe: boolean): Expr {
  const { context } = scope;
  const { span } = node;
  const name = routineLabel(routine, context);
  if (routine.kind === "PROCEDURE") throw invalidQuery(`Procedure ${name} cannot be used as a function`, span);
  if (routine.kind === "TABLE_VALUED_FUNCTION")
    throw invalidQuery(`Table-valued function is not expected here: ${name}`, span);
  if (safe) throw invalidQuery(`SAFE with function ${name} is not supported`, span);
  noteUse(routine, context);
  if (routine.language === "JAVASCRIPT" && routine.kind === "AGGREGATE_FUNCTION") {
    return resolveAggregate({ kind: "aggregate", name, overloads: [javascriptAggregate(routine)] }, node, scope);
  }
  const aggregation = routine.kind === "AGGREGATE_FUNCTION" ? aggregationOf(scope, name, node) : undefined;
  refuseModifiers(name, node);
  const argumentScope = aggregation ? rowScope(scope) : scope;
  const positional = node.args.map((arg) => resolveExpr(arg, argumentScope));
  const args = matchArguments(
    name,
    routine.arguments,
    { positional, named: resolveNamed(node, argumentScope), span },
    context,
  );
  if (routine.language === "JAVASCRIPT") return { ...javascriptCall(routine, args), span };
  const bindings: Output[] = [];
  const values = new Map<string, Expr>();
  for (const [at, parameter] of routine.arguments.entries()) {
    const arg = defined(args[at]);
    if (parameter.notAggregate && !isConstant(arg))
      throw invalidQuery(`Argument ${at + 1} to ${name} must be constant`, arg.span);
    const binding = isSubstitutable(arg) ? undefined : outputOf(parameter.name, arg);
    if (binding && aggregation && !parameter.notAggregate) aggregation.inputs.push(binding);
    else if (binding && !aggregation) bindings.push(binding);
    values.set(parameter.name.toLowerCase(), binding && !parameter.notAggregate ? columnRef(binding.column) : arg);
  }
  const resolved = inlineRoutine(routine, values, span, scope, (inner) =>
    resolveBody(routine, bodyOf(routine), { ...inner, aggregation }),
  );
  const body = placeExpr(resolved, span, scope);
  const inlined: Expr = bindings.length ? { kind: "let", bindings, body, type: body.type, span } : { ...body };
  if (!aggregation) noteWrittenCall(inlined, routine, args);
  return inlined;
}
