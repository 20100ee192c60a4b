/** From a plan to the statement that Trino runs, and the steps that are left for DuckDB to do on its result. */
import { BigQueryError } from "../../core/errors.ts";
import type { Segment, Store } from "../../core/segment.ts";
import { type Column, type Expr, literal, outputOf } from "../../plan/expression.ts";
import type { Sql } from "../../plan/overload.ts";
import { type Query, type Relation, SINGLE_ROW, select } from "../../plan/relation.ts";
import { columnsOf, freeColumns, isConstant, type Mapper, mapExpr, mapRelation } from "../../plan/walk.ts";
import type { Engine, Run } from "../duckdb/engine.ts";
import { LONGEST_STATEMENT, TrinoRenderer } from "./renderer.ts";
import { Declined, decline } from "./sql.ts";

/** The segments of one store that one scan reads. */
export interface Read {
  readonly store: Store;
  readonly segments: readonly Segment[];
  readonly paths: readonly string[];
  /** What follows FROM to give just their rows. */
  readonly sql: Sql;
}

export interface Translation {
  /** Gives `columns`, and then each row's number if the rows are `ordered`. */
  readonly sql: string;
  readonly columns: readonly Column[];
  readonly ordered: boolean;
  readonly reads: readonly Read[];
  readonly used: ReadonlySet<string>;
  /** The whole query, given the statement's rows. */
  finish(rows: Relation): Query;
  /** What kept the last steps from Trino, if anything did. */
  readonly leftOver?: string;
}

export type Locate = (store: Store, segments: readonly Segment[]) => Read;

/** DuckDB evaluates the constants, so any function may appear in one. If one fails, they all stay as they are. */
export async function foldConstants(query: Query, engine: Engine, run: Run): Promise<Query> {
  const replacing = (replace: (constant: Expr) => Expr): Relation => {
    const map: Mapper = {
      expr: (expr) => (expr.kind !== "literal" && isConstant(expr) ? replace(expr) : mapExpr(expr, map)),
      relation: (relation) => mapRelation(relation, map),
    };
    return map.relation(query.relation);
  };
  const found = new Set<Expr>();
  replacing((constant) => found.add(constant) && constant);
  if (!found.size) return query;
  const constants = [...found];
  try {
    const outputs = constants.map((constant) => outputOf("constant", constant));
    const [values = []] = (await engine.query(select(SINGLE_ROW, outputs), run)).rows();
    const folded = new Map(constants.map((constant, at) => [constant, literal(constant.type, values[at] ?? null)]));
    return { ...query, relation: replacing((constant) => folded.get(constant) ?? constant) };
  } catch (error) {
    run.signal?.throwIfAborted();
    if (error instanceof BigQueryError) return query;
    throw error;
  }
}

type Step = Relation & { readonly kind: "compute" | "filter" | "sort" | "limit" };

const isStep = (node: Relation): node is Step => ["compute", "filter", "sort", "limit"].includes(node.kind);

const isReduced = (node: Relation): boolean =>
  node.kind === "aggregate" || node.kind === "limit" || (isStep(node) && isReduced(node.input));

/** Throws `Declined`. Steps that follow the last GROUP BY or LIMIT see few rows, so DuckDB may do those. */
export function translate(query: Query, run: Run, locate: Locate): Translation {
  const steps: Step[] = [];
  const finish = (rows: Relation): Query => ({
    relation: steps.reduceRight<Relation>((input, step) => ({ ...step, input }), rows),
    columns: query.columns,
  });
  let leftOver: string | undefined;
  for (let relation = query.relation; ;) {
    const wanted = new Set([
      ...query.columns.map(({ id }) => id),
      ...freeColumns({ relation: finish(SINGLE_ROW).relation }).keys(),
    ]);
    const columns = columnsOf(relation).filter(({ id }) => wanted.has(id));
    try {
      return { ...render({ relation, columns }, run, locate), columns, finish, leftOver };
    } catch (error) {
      if (!(error instanceof Declined) || !isStep(relation) || !isReduced(relation.input)) throw error;
      leftOver = error.message;
      steps.push(relation);
      relation = relation.input;
    }
  }
}

function render(query: Query, run: Run, locate: Locate): Pick<Translation, "sql" | "ordered" | "reads" | "used"> {
  const reads: Read[] = [];
  const renderer = new TrinoRenderer(run, (store, segments) => {
    const read = locate(store, segments);
    reads.push(read);
    return read.sql;
  });
  if (!query.columns.length) decline("A result that uses no column");
  const { sql, ordered } = renderer.numbered(query);
  if (sql.length > LONGEST_STATEMENT) decline("So long a statement");
  return { sql, ordered, reads, used: renderer.used };
}
