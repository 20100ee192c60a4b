/** UNION, INTERSECT and EXCEPT, by position or by name. */
import { cached } from "../../core/collections.ts";
import { defined, invalidQuery, type Span } from "../../core/errors.ts";
import { isGroupable, typeName } from "../../core/types.ts";
import { columnRef, newColumn } from "../../plan/expression.ts";
import type * as ast from "../../syntax/ast/index.ts";
import type { AnalyzedQuery } from "../context.ts";
import { untypedNull } from "../expressions/literals.ts";
import { type Scope, spend } from "../scope.ts";
import { argumentTypeName, supertype } from "../types/coercion.ts";
import { resolveQuery } from "./query.ts";
import { coerceQuery, reproject, typeWitnesses } from "./results.ts";
import { resolveSelect } from "./select.ts";

/** Where each input was written. */
type Places = readonly { readonly span: Span }[];

const labelOf = ({ operator, distinct }: ast.SetOperator): string => `${operator} ${distinct ? "DISTINCT" : "ALL"}`;

export const resolveInput = (node: ast.Select | ast.Query, scope: Scope): AnalyzedQuery =>
  node.kind === "select" ? resolveSelect(node, undefined, scope) : resolveQuery(node, scope);

export const resolveSetOperation = (node: ast.SetOperation, scope: Scope): AnalyzedQuery =>
  combine(
    node,
    node.inputs.map((input) => resolveInput(input, scope)),
    node.inputs,
    scope,
  );

export function combine(
  operator: ast.SetOperator,
  written: readonly AnalyzedQuery[],
  places: Places,
  scope: Scope,
): AnalyzedQuery {
  spend(scope);
  const label = labelOf(operator);
  const inputs = alignColumns(operator, written, places);
  const first = defined(inputs[0]);
  const witnesses = inputs.map(typeWitnesses);
  const columns = first.columns.map(({ name }, at) => {
    const candidates = witnesses.map((row) => defined(row[at]));
    const type = supertype(candidates);
    if (!type) {
      const types = candidates.map(argumentTypeName).join(", ");
      throw invalidQuery(`Column ${at + 1} in ${label} has incompatible types: ${types}`, places[1]?.span);
    }
    if ((operator.distinct || operator.operator !== "UNION") && !isGroupable(type)) {
      const problem = `has type that does not support set operation comparisons: ${typeName(type)}`;
      throw invalidQuery(`Column ${at + 1} in ${label} ${problem}`, places[1]?.span);
    }
    return newColumn(name, type);
  });
  const types = columns.map(({ type }) => type);
  const queries = inputs
    .map((input) => coerceQuery(input, types, scope.context))
    .map(({ relation, columns }) => ({ relation, columns }));
  return {
    relation: {
      kind: "setOperation",
      operator: operator.operator,
      distinct: operator.distinct,
      inputs: queries,
      columns,
    },
    columns,
    names: first.names,
    valueTable: first.valueTable,
  };
}

/** The inputs with their columns in corresponding order. */
export function alignColumns(
  operator: ast.SetOperator,
  inputs: readonly AnalyzedQuery[],
  places: Places,
): readonly AnalyzedQuery[] {
  const { byName } = operator;
  if (byName) {
    const names = matchedNames(byName, inputs, places);
    return inputs.map((input) => pick(input, names));
  }
  const expected = defined(inputs[0]).columns.length;
  const odd = inputs.findIndex(({ columns }) => columns.length !== expected);
  if (odd < 0) return inputs;
  const count = (n: number): string => `${n} column${n === 1 ? "" : "s"}`;
  const counts = `query 1 has ${count(expected)}, query ${odd + 1} has ${count(defined(inputs[odd]).columns.length)}`;
  throw invalidQuery(`Queries in ${labelOf(operator)} have mismatched column count; ${counts}`, places[odd]?.span);
}

type NameList = readonly (string | undefined)[];

const positionsIn = cached(
  (names: NameList): Map<string | undefined, number> =>
    new Map(names.map((other, at) => [other?.toLowerCase(), at] as const).reverse()),
);

/** Where the name first occurs, or -1. */
const positionOf = (names: NameList, name: string): number => positionsIn(names).get(name.toLowerCase()) ?? -1;

const has = (names: NameList, name: string): boolean => positionOf(names, name) >= 0;
const isRepeat = (name: string, at: number, names: NameList): boolean => positionOf(names, name) < at;

function pick(input: AnalyzedQuery, names: readonly string[]): AnalyzedQuery {
  const places = names.map((name) => positionOf(input.names, name));
  const exprs = places.map((at) => {
    const column = input.columns[at];
    return column ? columnRef(column) : untypedNull();
  });
  const literals = places.map((at) => (at < 0 ? untypedNull() : input.literals?.[at]));
  return { ...reproject({ ...input, names }, exprs), literals };
}

function matchedNames(
  { keyword, mode, columns, span }: ast.ColumnMatching,
  inputs: readonly AnalyzedQuery[],
  places: Places,
): string[] {
  const listed = columns?.map(({ name }) => name);
  const lists = inputs.map(({ names, valueTable }, at) => {
    const refuse = (problem: string): never => {
      throw invalidQuery(`${problem} in set operations when ${keyword} is used: query ${at + 1}`, places[at]?.span);
    };
    if (valueTable) refuse("Value tables are not allowed");
    if (!listed && names.includes(undefined)) refuse("Anonymous columns are not allowed");
    const relevant = names.filter((name): name is string => name !== undefined && (!listed || has(listed, name)));
    const duplicate = relevant.find(isRepeat);
    if (duplicate) refuse(`Duplicate columns (${duplicate}) are not allowed`);
    return relevant;
  });
  const first = defined(lists[0]);
  const everywhere = (name: string): boolean => lists.every((list) => has(list, name));
  if (mode === "STRICT") {
    const wanted = listed ?? first;
    const odd = inputs.findIndex(
      ({ names }) => names.length !== wanted.length || !wanted.every((name) => has(names, name)),
    );
    if (odd >= 0) {
      const { names } = defined(inputs[odd]);
      const found = `expected [${wanted.join(", ")}] but query ${odd + 1} has [${names.join(", ")}]`;
      throw invalidQuery(
        `${keyword} requires all input queries to have identical column names; ${found}`,
        places[odd]?.span,
      );
    }
  }
  if (listed) {
    for (const [at, id] of defined(columns).entries()) {
      if (isRepeat(id.name, at, listed))
        throw invalidQuery(`Duplicate column name ${id.name} in the list of ${keyword}`, id.span);
      const present =
        mode === "FULL"
          ? lists.some((list) => has(list, id.name))
          : mode === "LEFT"
            ? has(first, id.name)
            : everywhere(id.name);
      if (!present)
        throw invalidQuery(
          `The identifier ${id.name} from the list of ${keyword} does not appear in the input queries`,
          id.span,
        );
    }
    return listed;
  }
  if (mode === "FULL") return lists.flat().filter((name, at, all) => !isRepeat(name, at, all));
  const common = mode === "LEFT" ? first : first.filter(everywhere);
  if (lists.every((list) => common.some((name) => has(list, name)))) return common;
  throw invalidQuery(`Queries of the set operation using ${keyword} do not have any columns in common`, span);
}
