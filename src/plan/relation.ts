/**
 * Relations. Columns flow upward: a node offers its input's columns as well as its own, unless it says otherwise, and
 * a `Query` picks those that matter. The planner removes the rest. Views and WITH clauses are written out at each
 * use, with columns of their own.
 */
import { defined, type Span } from "../core/errors.ts";
import type { TableRef } from "../core/references.ts";
import type { Segment } from "../core/segment.ts";
import type { Table } from "../core/table.ts";
import { arrayOf } from "../core/types.ts";
import type { Row, Value } from "../core/values.ts";
import type { AggregateCall, Column, Expr, Output, SortKey } from "./expression.ts";

/** A relation and the columns wanted of it, in order. A column may be wanted twice. */
export interface Query {
  readonly relation: Relation;
  readonly columns: readonly Column[];
}

export interface ScanPart {
  readonly table: Table;
  /** `_TABLE_SUFFIX`, in a wildcard table. */
  readonly suffix?: string;
  /** A decorator confines the part to one partition, and stands in for a required filter. */
  readonly partitionId?: string;
  /** Exactly what to read. The planner fills this in where it is absent. */
  readonly segments?: readonly Segment[];
}

export interface ScanColumn {
  readonly column: Column;
  /**
   * `stored` is the table's column of that name, or NULL in a shard that lacks it. `mark` and `store` are INT64s that
   * together find a row's segment; with `row` they identify the row.
   */
  readonly source: "stored" | "partitionTime" | "partitionDate" | "suffix" | "store" | "mark" | "row";
}

export interface Scan {
  readonly kind: "scan";
  /** As the query spelled it, for messages. */
  readonly name: string;
  readonly span?: Span;
  /** One table, or the shards of a wildcard table. */
  readonly parts: readonly ScanPart[];
  readonly columns: readonly ScanColumn[];
  /** A GoogleSQL wildcard table pays the minimum once; legacy SQL's pays it for each shard. */
  readonly wildcard?: "standard" | "legacy";
}

/** Rows that are already at hand. */
export interface Rows {
  readonly kind: "rows";
  readonly columns: readonly Column[];
  readonly rows: readonly Row[];
}

/** Rows that are made on demand, such as INFORMATION_SCHEMA's. The planner turns it into `Rows`. */
export interface Virtual {
  readonly kind: "virtual";
  readonly ref: TableRef;
  readonly columns: readonly Column[];
  /** `wanted` gives the only values of a column that the query's filters let through, if it can tell. */
  read(wanted: (columnName: string) => readonly Value[] | undefined): readonly Row[] | Promise<readonly Row[]>;
  /** `minimum` is a flat 10 MiB; `logical` the size of the columns read, as for a table. */
  readonly charge: "free" | "minimum" | "logical";
  /** An external table has this in place of `read` and `charge`. Rows that fail a condition may be left out. */
  open?(conditions: readonly Expr[], dryRun: boolean): Promise<OpenedFiles>;
}

export interface OpenedFiles {
  /** It defines the virtual relation's columns. */
  readonly relation: Relation;
  readonly bytes: number;
}

/** A FROM item that the engine layer wrote, such as a file reader. Its columns are these, by position. */
export interface Native {
  readonly kind: "native";
  readonly sql: string;
  readonly columns: readonly Column[];
}

export interface Values {
  readonly kind: "values";
  readonly columns: readonly Column[];
  readonly rows: readonly (readonly Expr[])[];
}

/** One row for each element. The array may use columns of an enclosing query or of a join's left side. */
export interface Unnest {
  readonly kind: "unnest";
  readonly array: Expr;
  readonly element: Column;
  readonly offset?: Column;
}

/** Adds columns. The expressions see the input's columns, not each other. */
export interface Compute {
  readonly kind: "compute";
  readonly input: Relation;
  readonly outputs: readonly Output[];
}

export interface Filter {
  readonly kind: "filter";
  readonly input: Relation;
  readonly condition: Expr;
}

/** Without a condition every pair matches. The right side of an inner or left join may use the left's columns. */
export interface Join {
  readonly kind: "join";
  readonly type: "inner" | "left" | "right" | "full";
  readonly left: Relation;
  readonly right: Relation;
  readonly condition?: Expr;
}

export interface AggregateOutput {
  readonly column: Column;
  readonly call: AggregateCall;
}

/** Offers only its keys, aggregates and groupings. DISTINCT is one with keys alone. */
export interface Aggregate {
  readonly kind: "aggregate";
  readonly input: Relation;
  readonly keys: readonly Output[];
  readonly aggregates: readonly AggregateOutput[];
  /** Indexes into `keys`; ROLLUP and CUBE are written out. */
  readonly groupingSets?: readonly (readonly number[])[];
  /** `GROUPING(key)`. */
  readonly groupings?: readonly { readonly column: Column; readonly key: number }[];
}

export interface FrameBound {
  readonly kind: "preceding" | "current" | "following";
  /** Absent for UNBOUNDED. An INT64 for ROWS; of the sort key's type for RANGE. */
  readonly offset?: Expr;
}

export interface WindowOutput extends AggregateOutput {
  readonly partitionBy: readonly Expr[];
  readonly orderBy: readonly SortKey[];
  /** Absent for the default frame. */
  readonly frame?: { readonly unit: "ROWS" | "RANGE"; readonly start: FrameBound; readonly end: FrameBound };
}

export interface Window {
  readonly kind: "window";
  readonly input: Relation;
  readonly calls: readonly WindowOutput[];
}

/** The order survives `compute`, `filter` and `limit`. */
export interface Sort {
  readonly kind: "sort";
  readonly input: Relation;
  readonly keys: readonly SortKey[];
}

export interface Limit {
  readonly kind: "limit";
  readonly input: Relation;
  readonly limit: bigint;
  readonly offset?: bigint;
}

/** Offers only its own columns. Each input has their number and their types. */
export interface SetOperation {
  readonly kind: "setOperation";
  readonly operator: "UNION" | "INTERSECT" | "EXCEPT";
  readonly distinct: boolean;
  readonly inputs: readonly Query[];
  readonly columns: readonly Column[];
}

/** `base UNION ALL step`, where the step reads the last round's rows through a `RecursiveRef` with this id. */
export interface Recursive {
  readonly kind: "recursive";
  readonly id: number;
  readonly base: Query;
  readonly step: Query;
  readonly distinct?: boolean;
  readonly columns: readonly Column[];
}

export interface RecursiveRef {
  readonly kind: "recursiveRef";
  readonly id: number;
  readonly columns: readonly Column[];
}

/** TABLESAMPLE. Over a scan it keeps, and bills, a share of the segments. */
export interface Sample {
  readonly kind: "sample";
  readonly input: Relation;
  readonly percent: number;
}

export type Relation =
  | Scan
  | Rows
  | Virtual
  | Native
  | Values
  | Unnest
  | Compute
  | Filter
  | Join
  | Aggregate
  | Window
  | Sort
  | Limit
  | SetOperation
  | Recursive
  | RecursiveRef
  | Sample;

/** What a SELECT without FROM reads. */
export const SINGLE_ROW: Rows = { kind: "rows", columns: [], rows: [[]] };

export const compute = (input: Relation, outputs: readonly Output[]): Relation =>
  outputs.length ? { kind: "compute", input, outputs } : input;

export const filter = (input: Relation, condition: Expr | undefined): Relation =>
  condition ? { kind: "filter", input, condition } : input;

/** The query that evaluates these outputs for each row of the input. */
export const select = (input: Relation, outputs: readonly Output[]): Query => ({
  relation: compute(input, outputs),
  columns: outputs.map(({ column }) => column),
});

/** `ARRAY(query)`. */
export const arrayOfRows = (query: Query): Expr => ({
  kind: "subquery",
  mode: "array",
  type: arrayOf(defined(query.columns[0]).type),
  query,
});
