/** Engine SQL over lists, shared by the array functions and by the aggregates that collect their rows. */
import type { Type } from "../../core/types.ts";
import type { Sql } from "../../plan/overload.ts";
import { groupKey, isCollated } from "../operators/keys.ts";
import { bind, fieldSql, lambda, structSql } from "../sql.ts";

export const mapSql = (list: Sql, map: (element: Sql, position: Sql) => Sql): Sql =>
  `list_transform(${list}, ${lambda(map)})`;

export const keepSql = (list: Sql, test: (element: Sql, position: Sql) => Sql): Sql =>
  `list_filter(${list}, ${lambda(test)})`;

/**
 * Joins the non-NULL elements of a list of STRING or BYTES. The engine joins only text, and only by a constant, so
 * bytes go through hex, and each element is given the delimiter as a prefix.
 */
export function joinSql(list: Sql, delimiter: Sql, element: Type): Sql {
  const asText = (value: Sql): Sql => (element.kind === "BYTES" ? `hex(${value})` : value);
  const text = bind(list, (all) => {
    const joined = `list_aggr(${mapSql(all, (value) => asText(`${delimiter} || ${value}`))}, 'string_agg', '')`;
    return `CASE WHEN ${all} IS NOT NULL THEN substr(coalesce(${joined}, ''), length(${asText(delimiter)}) + 1) END`;
  });
  return element.kind === "BYTES" ? `unhex(${text})` : text;
}

const groupKeys = (list: Sql, element: Type): Sql => mapSql(list, (value) => groupKey(value, element));

/** In BigQuery's ascending order: NULL, NaN, then the rest. */
export function sortSql(list: Sql, element: Type): Sql {
  if (isCollated(element)) {
    return bind(list, (all) => `list_select(${all}, list_grade_up(${groupKeys(all, element)}, 'ASC', 'NULLS FIRST'))`);
  }
  if (element.kind !== "FLOAT64") return `list_sort(${list}, 'ASC', 'NULLS FIRST')`;
  const negated = (numbers: Sql): Sql => mapSql(numbers, (number) => `-${number}`);
  return negated(`list_sort(${negated(list)}, 'DESC', 'NULLS FIRST')`);
}

/** Searching such a list for each of its elements is quicker than sorting it. */
const SHORT_LIST = 64;

const searchedSql = (all: Sql, keys: Sql): Sql =>
  keepSql(all, (_, at) => `list_position(${keys}, ${keys}[${at}]) = ${at}`);

/** Each value once, in any order. A NULL may be left out. */
export const distinctSql = (list: Sql): Sql =>
  bind(
    list,
    (all) => `CASE WHEN len(${all}) <= ${SHORT_LIST} THEN ${searchedSql(all, all)} ELSE list_distinct(${all}) END`,
  );

/** Keeps, in their order, the first of each set of elements with equal keys. */
export const firstOfEqualSql = (list: Sql, key: (element: Sql) => Sql): Sql =>
  bind(list, (all) => {
    const searched = bind(
      mapSql(all, (value) => key(value)),
      (keys) => searchedSql(all, keys),
    );
    const placed = mapSql(all, (value, at) => structSql([key(value), at]));
    const firsts = bind(`list_sort(${placed})`, (sorted) =>
      keepSql(
        sorted,
        (entry, at) => `${at} = 1 OR ${fieldSql(entry, 0)} IS DISTINCT FROM ${fieldSql(`${sorted}[${at} - 1]`, 0)}`,
      ),
    );
    const picked = `list_select(${all}, list_sort(${mapSql(firsts, (entry) => fieldSql(entry, 1))}))`;
    return `CASE WHEN len(${all}) <= ${SHORT_LIST} THEN ${searched} ELSE ${picked} END`;
  });
