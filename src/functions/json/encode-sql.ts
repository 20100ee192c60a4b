/** The engine's part in encoding SQL values as JSON: the types and values for which its text is BigQuery's. */
import { STRING, type Type } from "../../core/types.ts";
import { compareOrdered } from "../../core/values.ts";
import type { HostFunction, ScalarContext, Sql } from "../../plan/overload.ts";
import { renderCast } from "../casts/index.ts";
import { hostCall, type Overload } from "../partly-native.ts";
import { bind, fieldSql, newVariable, quote } from "../sql.ts";

/** `stored` is TO_JSON's encoding, and `text` that of TO_JSON_STRING. */
export type Encoding = "stored" | "text";

/** Marks a row that is left to TypeScript. So does a control character, which the engine escapes in upper case. */
const UNSURE = "'\\u00'";

export function arraySql(elements: readonly (Sql | undefined)[]): Sql | undefined {
  if (elements.includes(undefined)) return undefined;
  return `concat('[', ${elements.join(", ',', ") || "''"}, ']')`;
}

export function objectSql(
  members: readonly (readonly [string, Sql | undefined])[],
  encoding: Encoding,
): Sql | undefined {
  if (members.some(([, value]) => value === undefined)) return undefined;
  const listed =
    encoding === "text" ? members : [...new Map(members.toReversed())].sort(([a], [b]) => compareOrdered(a, b));
  const parts = listed.map(([key, value], at) => `${quote(`${at ? "," : ""}${JSON.stringify(key)}:`)}, ${value}`);
  return `concat('{', ${[...parts, "'}'"].join(", ")})`;
}

function valueSql(value: Sql, type: Type, encoding: Encoding, call: ScalarContext): Sql | undefined {
  const text = (): Sql => renderCast(value, type, STRING, {}, { ...call, timeZone: "UTC" });
  switch (type.kind) {
    case "JSON":
      return value;
    case "BOOL":
      return text();
    case "STRING":
      return `CAST(to_json(${value}) AS VARCHAR)`;
    case "INT64":
      return encoding === "stored"
        ? text()
        : `CASE WHEN ${value} BETWEEN -${2 ** 53} AND ${2 ** 53} THEN ${text()} ELSE '"' || ${text()} || '"' END`;
    case "FLOAT64":
      // With so few digits the shortest spelling is the one of both encodings.
      return bind(
        `CAST(${value} AS VARCHAR)`,
        (digits) => `CASE WHEN strlen(${digits}) > 16 OR contains(${digits}, 'e') OR NOT isfinite(${value})
          OR ${digits} = '-0.0' THEN ${UNSURE} WHEN ends_with(${digits}, '.0') THEN ${digits}[:-3] ELSE ${digits} END`,
      );
    case "NUMERIC":
      return bind(text(), (digits) =>
        encoding === "stored"
          ? `CASE WHEN strlen(${digits}) > 15 OR contains(${digits}, '0.000') THEN ${UNSURE} ELSE ${digits} END`
          : `CASE WHEN contains(${digits}, '.') OR ${value} NOT BETWEEN -${2 ** 53} AND ${2 ** 53}
            THEN '"' || ${digits} || '"' ELSE ${digits} END`,
      );
    case "DATE":
    case "TIME":
      return `'"' || ${text()} || '"'`;
    case "DATETIME":
    case "TIMESTAMP":
      return `'"' || replace(replace(${text()}, ' ', 'T'), '+00', 'Z') || '"'`;
    case "ARRAY": {
      const element = newVariable();
      const each = encodedSql(element, type.element, encoding, call);
      const joined = `list_aggr(list_transform(${value}, lambda ${element}: ${each}), 'string_agg', ',')`;
      return each && `CASE WHEN ${value} IS NOT NULL THEN concat('[', ${joined}, ']') END`;
    }
    case "STRUCT": {
      const members = type.fields.map(
        (field, at) => [field.name ?? "", encodedSql(fieldSql(value, at), field.type, encoding, call)] as const,
      );
      const object = objectSql(members, encoding);
      return object && `CASE WHEN ${value} IS NOT NULL THEN ${object} END`;
    }
    default:
      return undefined;
  }
}

/** Undefined for a type that only TypeScript encodes. */
function encodedSql(value: Sql, type: Type, encoding: Encoding, call: ScalarContext): Sql | undefined {
  const sql = valueSql(value, type, encoding, call);
  return sql && `coalesce(${sql}, 'null')`;
}

/** An overload that the engine serves wherever `native` gives SQL and that SQL is sure of its answer. */
export const encoder = (
  overload: Overload & HostFunction,
  native: (encode: (at: number, encoding: Encoding) => Sql | undefined, call: ScalarContext) => Sql | undefined,
): Overload => ({
  ...overload,
  render(args, call) {
    if (call.args.every(({ kind }) => kind === "literal")) return undefined;
    const sql = native(
      (at, encoding) => encodedSql(args[at] as Sql, call.args[at]?.type as Type, encoding, call),
      call,
    );
    if (!sql) return undefined;
    return bind(
      sql,
      (text) => `CASE WHEN contains(${text}, ${UNSURE}) THEN ${hostCall(overload, args, call)} ELSE ${text} END`,
    );
  },
});
