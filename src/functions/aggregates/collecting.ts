/** The aggregates that gather their rows in order. */
import { arrayOf, BYTES, STRING, type Type, typeName } from "../../core/types.ts";
import type { AggregateContext, Sql } from "../../plan/overload.ts";
import { firstOfEqualSql, joinSql } from "../arrays/lists.ts";
import { ARRAY_OF_T, aggregate, type FunctionEntry, literalValue, T } from "../define.ts";
import { groupKey, isCollated } from "../operators/keys.ts";
import { literalSql } from "../sql.ts";
import { argumentType, constant, type Overload } from "./common.ts";

/** The engine's DISTINCT knows no collation, and shuffles the rows. */
const keepsFirsts = (call: AggregateContext): boolean =>
  Boolean(call.distinct) && (isCollated(argumentType(call)) || (call.ofElements && !call.orderBy));

/** The engine's order of these is BigQuery's. */
const PLAIN_KEYS = new Set(["INT64", "NUMERIC", "STRING", "DATE", "TIME", "DATETIME", "TIMESTAMP"]);

/** Over many groups, sorting each list afterwards takes less than half as long as an ordered aggregate does. */
function sortedAfterwards(value: Sql, call: AggregateContext, filter?: Sql): Sql | undefined {
  const { onlyKey, distinct, orderBy: [key] = [] } = call;
  if (!onlyKey || !key || distinct || !PLAIN_KEYS.has(key.expr.type.kind) || isCollated(key.expr.type))
    return undefined;
  const [values, keys] = [value, onlyKey].map((each) => call.aggregate("list", [each], { filter }));
  const order = `'${key.descending ? "DESC" : "ASC"}', 'NULLS ${key.nullsFirst ? "FIRST" : "LAST"}'`;
  return `list_select(${values}, list_grade_up(${keys}, ${order}))`;
}

/** The call's values as a list, after its DISTINCT, ORDER BY and LIMIT. It is NULL if there are none. */
export function collected(value: Sql, call: AggregateContext, skipNulls: boolean): Sql {
  const { limit } = call;
  const filter = limit === 0n ? "FALSE" : skipNulls ? `${value} IS NOT NULL` : undefined;
  // The usual way to pick each group's latest row, which needs no sort.
  if (limit === 1n) {
    const first = call.aggregate("first", [value], { filter, ordered: true, distinct: false });
    return `(CASE WHEN ${call.aggregate("count", ["*"], { filter, distinct: false })} > 0 THEN [${first}] END)`;
  }
  const inOrder = keepsFirsts(call);
  const rows =
    sortedAfterwards(value, call, filter) ??
    call.aggregate("list", [value], { filter, ordered: true, distinct: inOrder ? false : undefined });
  const list = inOrder ? firstOfEqualSql(rows, (each) => groupKey(each, argumentType(call))) : rows;
  return limit === undefined ? list : `list_slice(${list}, 1, ${limit})`;
}

const modifiers = ["DISTINCT", "HAVING", "ORDER BY", "LIMIT"] as const;

function stringAgg(type: Type): Overload {
  return {
    takes: [type, { ...constant(type), optional: true, default: type === STRING ? "," : Uint8Array.of(0x2c) }],
    returns: type,
    modifiers,
    collation: "keeps",
    refuses: (args) => (literalValue(args[1]) === null ? "Argument 2 to STRING_AGG must be non-NULL" : undefined),
    render: ([x], call) => {
      const delimiter = literalSql(literalValue(call.args[1]) ?? null, type);
      const native = type === STRING && call.limit === undefined && !keepsFirsts(call);
      const sorted = native && sortedAfterwards(x, call);
      if (sorted) return `list_aggr(${sorted}, 'string_agg', ${delimiter})`;
      if (native) return call.aggregate("string_agg", [x, delimiter], { ordered: true });
      return joinSql(collected(x, call, true), delimiter, type);
    },
  };
}

export const COLLECTING_AGGREGATES: readonly FunctionEntry[] = [
  aggregate("ARRAY_AGG", {
    takes: [T],
    returns: (args) => arrayOf(argumentType({ args })),
    modifiers: [...modifiers, "NULLS"],
    refuses: (args) => {
      const type = argumentType({ args });
      if (type.kind !== "ARRAY") return undefined;
      return `The argument to ARRAY_AGG must not be an array type but was ${typeName(type)}`;
    },
    render: ([x], call) => collected(x, call, call.nulls === "ignore"),
  }),
  aggregate("ARRAY_CONCAT_AGG", {
    takes: [ARRAY_OF_T],
    returns: ARRAY_OF_T,
    modifiers,
    over: "refused",
    render: ([x], call) => `flatten(${collected(x, call, true)})`,
  }),
  aggregate("STRING_AGG", stringAgg(STRING), stringAgg(BYTES)),
];
