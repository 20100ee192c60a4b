/** BigQuery's account of a call that fits no signature. */
import { cached } from "../../core/collections.ts";
import { type BigQueryError, invalidQuery } from "../../core/errors.ts";
import { typeName } from "../../core/types.ts";
import type { FunctionEntry } from "../../functions/define.ts";
import type { Expr } from "../../plan/expression.ts";
import type { Parameter, Pattern, Signature } from "../../plan/overload.ts";
import { argumentTypeName, isUntyped, supertype } from "../types/coercion.ts";
import type { Arguments } from "./signatures.ts";

export interface Callee<S extends Signature = Signature> extends Pick<FunctionEntry, "name" | "operator"> {
  readonly kind: "scalar" | "aggregate" | "analytic";
  readonly overloads: readonly S[];
}

/** Why one signature does not fit. The words are only put together if no other does. */
export type Mismatch = () => string;

export const parametersOf = cached((signature: Signature): readonly Parameter[] =>
  signature.takes.map((taken) => ("pattern" in taken ? taken : { pattern: taken })),
);

export const takesWords = cached((overloads: readonly Signature[]): boolean =>
  overloads.some((overload) => parametersOf(overload).some(({ pattern }) => pattern.kind === "KEYWORD")),
);

export function patternName(pattern: Pattern): string {
  if (pattern.kind === "KEYWORD") return pattern.label;
  if (pattern.kind !== "GENERIC") return typeName(pattern);
  const name = pattern.variable ? { T: "T1", U: "T2" }[pattern.variable] : "ANY";
  return pattern.within ? `${pattern.within}<${name}>` : name;
}

function describeParameter({ pattern, name, namedOnly, optional, repeated }: Parameter): string {
  const text = `${name ? (namedOnly ? `${name} => ` : `[${name}=>]`) : ""}${patternName(pattern)}`;
  return repeated ? `[${text}, ...]` : optional ? `[${text}]` : text;
}

const COMPARISONS: Readonly<Record<string, string>> = {
  $equal: "Equality",
  $not_equal: "Inequality",
  $less: "Less than",
  $less_or_equal: "Less than",
  $greater: "Greater than",
  $greater_or_equal: "Greater than",
  $between: "BETWEEN",
  $in: "IN",
};

const distinctTypes = (args: readonly Expr[]): string => [...new Set(args.map(argumentTypeName))].join(", ");

/** Some operators have wording of their own. */
function operatorMismatch(name: string, args: readonly Expr[]): string | undefined {
  const [first, ...rest] = args;
  if (!first) return undefined;
  const compared = COMPARISONS[name] && supertype(args);
  if (compared) return `${COMPARISONS[name]} is not defined for arguments of type ${typeName(compared)}`;
  if (name === "$in") {
    const types = `${argumentTypeName(first)} and {${distinctTypes(rest)}}`;
    return `No matching signature for operator IN for argument types ${types}`;
  }
  const array = name === "$in_array" ? rest[0] : undefined;
  if (array && array.type.kind !== "ARRAY" && !isUntyped(array)) {
    return `Second argument of IN UNNEST must be an array but was ${typeName(array.type)}`;
  }
  if (name !== "$case" && name !== "$case_value") return undefined;
  const results = (name === "$case" ? args : rest).filter((_, at, arms) => at % 2 === 1 || at === arms.length - 1);
  if (supertype(results)) return undefined;
  const rule = "all THEN/ELSE arguments must be coercible to a common type";
  return `No matching signature for operator CASE; ${rule} but found: ${distinctTypes(results)}`;
}

export function noMatchingSignature(callee: Callee, args: Arguments, mismatches: readonly Mismatch[]): BigQueryError {
  const { name, operator, kind, overloads } = callee;
  const special = operator && operatorMismatch(name, args.positional);
  if (special) return invalidQuery(special, args.span);
  const types = [
    ...args.positional.map(argumentTypeName),
    ...(args.named ?? []).map((arg) => `${arg.name} => ${argumentTypeName(arg.expr)}`),
  ].join(", ");
  const given = types ? `\n  Argument types: ${types}` : " with no arguments";
  const subject = operator
    ? `operator ${operator.label} for argument types: ${types}`
    : `${kind === "scalar" ? "" : `${kind} `}function ${name}${given}`;
  const signatures = overloads.map((overload, at) => {
    const parameters = parametersOf(overload).map(describeParameter);
    const text = operator?.signature(parameters) ?? `${name}(${parameters.join(", ")})`;
    return `\n  Signature: ${text}\n    ${mismatches[at]?.()}`;
  });
  return invalidQuery(`No matching signature for ${subject}${signatures.join("")}`, args.span);
}
