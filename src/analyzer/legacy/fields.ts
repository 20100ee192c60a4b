/** What a legacy query can name: the leaves of its input, by their dotted paths. */

import { cached } from "../../core/collections.ts";
import { invalidQuery, type Span } from "../../core/errors.ts";
import { sameName } from "../../core/names.ts";
import { BOOL } from "../../core/types.ts";
import { builtinCall } from "../../functions/index.ts";
import { columnRef, type Expr, outputOf } from "../../plan/expression.ts";
import { arrayOfRows, compute, filter, type Relation } from "../../plan/relation.ts";
import type { FieldName } from "../../syntax/legacy/ast.ts";
import { fieldsOf, makeStruct, type NamedExpr } from "../names.ts";
import { closestName } from "../suggestions.ts";
import { type Chain, chainOf, chainTo, type Level, levelsIn, newLevel, unroll } from "./nesting.ts";

/** A record or array that a field was found in, as one value. */
interface Whole {
  readonly name: string;
  readonly value: Expr;
  leaves: number;
}

export interface Field {
  readonly name: string;
  readonly expr: Expr;
  /** What may stand before the name: the table's alias, or its dataset and id. */
  readonly qualifiers?: readonly string[];
  /** A pseudo column, which `*` leaves out. */
  readonly hidden?: boolean;
  readonly wholes?: readonly Whole[];
}

export interface Source {
  readonly relation: Relation;
  readonly fields: readonly Field[];
  /** For messages. */
  readonly table?: string;
  /** The outputs of a join keep their qualifiers. */
  readonly joined?: boolean;
}

/** The leaves of a value of any type. */
export function leavesOf(name: string, value: Expr, parent?: Level, outer: readonly Whole[] = []): Field[] {
  const { kind } = value.type;
  if (kind !== "ARRAY" && kind !== "STRUCT") return [{ name, expr: value, wholes: outer }];
  const whole: Whole = { name, value, leaves: 0 };
  const level = kind === "ARRAY" ? newLevel(name, value, parent) : undefined;
  const leaves = level
    ? leavesOf(name, columnRef(level.element), level, [...outer, whole])
    : fieldsOf(value).flatMap((child) => leavesOf(`${name}.${child.name}`, child.expr, parent, [...outer, whole]));
  whole.leaves = leaves.length;
  return leaves;
}

const spellingsOf = ({ name, qualifiers = [] }: Field): string[] => [
  name,
  ...qualifiers.map((table) => `${table}.${name}`),
];

const isUnder = (name: string, path: string): boolean =>
  name[path.length] === "." && sameName(name.slice(0, path.length), path);

/** The fields under each key that they have. */
export function groupFields(
  fields: readonly Field[],
  keysOf: (field: Field) => readonly string[],
): Map<string, Field[]> {
  const groups = new Map<string, Field[]>();
  for (const field of fields) {
    for (const key of keysOf(field)) groups.getOrInsert(key, []).push(field);
  }
  return groups;
}

const indexOf = cached(
  (fields: readonly Field[]): ReadonlyMap<string, Field[]> =>
    groupFields(fields, (field) => spellingsOf(field).map((key) => key.toLowerCase())),
);

export const fieldsNamed = (fields: readonly Field[], name: string): readonly Field[] =>
  indexOf(fields).get(name.toLowerCase()) ?? [];

/** The leaves of a record or of a table. */
export const fieldsUnder = ({ fields }: Source, path: string): Field[] =>
  fields.filter((field) => !field.hidden && spellingsOf(field).some((spelling) => isUnder(spelling, path)));

export function findField(source: Source, { name, span }: FieldName): Field {
  const [field, other] = fieldsNamed(source.fields, name);
  if (other)
    throw invalidQuery(
      `Ambiguous field name '${name}' in JOIN. Please use the table qualifier before field name.`,
      span,
    );
  if (field) return field;
  if (fieldsUnder(source, name).length) throw invalidQuery(`Field '${name}' is a RECORD, not a leaf field.`, span);
  throw fieldNotFound(source, name, span);
}

export function fieldNotFound({ table, joined, fields }: Source, name: string, span: Span): Error {
  const place = joined ? " on either side of the JOIN" : table ? ` in table '${table}'` : "";
  const near = closestName(
    name,
    fields.map((field) => field.name),
  );
  return invalidQuery(`Field '${name}' not found${place}${near ? `; did you mean '${near}'?` : "."}`, span);
}

/** The repeated levels from the record down to a leaf or to a node above leaves. */
export function chainAt(source: Source, node: FieldName): Chain {
  const [leaf] = fieldsNamed(source.fields, node.name).length ? [] : fieldsUnder(source, node.name);
  if (!leaf) return chainOf([findField(source, node).expr]);
  const path = spellingsOf(leaf).find((spelling) => isUnder(spelling, node.name)) ?? leaf.name;
  const length = leaf.name.length - (path.length - node.name.length);
  return chainOf([leaf.expr]).filter(({ name }) => name.length <= length);
}

/** A repeated field holds no NULLs. */
function arrayOver(chain: Chain, value: Expr): Expr {
  const { relation, bind } = unroll(chain, "inner");
  const output = outputOf("element", bind(value));
  const keys = chain.map(({ offset }) => ({ expr: bind(columnRef(offset)), descending: false, nullsFirst: true }));
  const present = builtinCall("$not", BOOL, builtinCall("$is_null", BOOL, columnRef(output.column)));
  const sorted: Relation = { kind: "sort", input: filter(compute(relation, [output]), present), keys };
  return arrayOfRows({ relation: sorted, columns: [output.column] });
}

/** The value that the fields came from, if they are all of it and nothing has been done to them. */
function untouchedWhole(path: string, fields: readonly Field[]): Expr | undefined {
  const whole = fields[0]?.wholes?.find(({ name }) => name === path);
  if (whole?.leaves !== fields.length || !fields.every(({ wholes }) => wholes?.includes(whole))) return undefined;
  const inside = fields.flatMap(({ expr }) => levelsIn(expr));
  const changed = (level: Level | undefined): boolean =>
    level !== undefined &&
    level.name.length >= path.length &&
    (level.flat || level.guards.length > 0 || changed(level.parent));
  return inside.some(changed) ? undefined : whole.value;
}

/** Builds records and arrays from the fields whose names begin with `prefix`, inside the levels that are `open`. */
export function nest(fields: readonly Field[], prefix = "", open: Chain = []): Required<NamedExpr>[] {
  const groups = groupFields(fields, ({ name }) => name.slice(prefix.length).split(".", 1));
  return [...groups].map(([name, group]) => ({ name, expr: nestedValue(prefix + name, group, open) }));
}

export function nestedValue(path: string, fields: readonly Field[], open: Chain): Expr {
  const whole = untouchedWhole(path, fields);
  if (whole) return whole;
  const chains = fields.map(({ expr }) => chainOf([expr]).slice(open.length));
  const leaf = fields.find(({ name }) => name === path);
  if (leaf && fields.length > 1) throw invalidQuery(`The name '${path}' is given to both a field and a record.`);
  if (leaf) return chains[0]?.length ? arrayOver(chains[0], leaf.expr) : leaf.expr;
  const level = chains[0]?.[0];
  if (!level || !sameName(level.name, path) || chains.some(([first]) => first !== level)) {
    return makeStruct(nest(fields, `${path}.`, open));
  }
  return arrayOver([level], makeStruct(nest(fields, `${path}.`, chainTo(level))));
}
