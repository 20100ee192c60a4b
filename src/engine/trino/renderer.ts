/** Trino's dialect, as its differences from DuckDB's. What is not on the allow-list throws `Declined`. */
import { defined } from "../../core/errors.ts";
import type { Type } from "../../core/types.ts";
import { newVariable } from "../../functions/sql.ts";
import type { AggregateCall, Call, Expr, SortKey } from "../../plan/expression.ts";
import type { AggregateContext, RunSettings, Sql } from "../../plan/overload.ts";
import type { Join, Query, Relation, Unnest, WindowOutput } from "../../plan/relation.ts";
import { freeColumns } from "../../plan/walk.ts";
import { Block } from "../duckdb/render/block.ts";
import { writtenOut } from "../duckdb/render/expression.ts";
import { flattens } from "../duckdb/render/join.ts";
import { isListWork } from "../duckdb/render/list-work.ts";
import { valuesBlock } from "../duckdb/render/relation.ts";
import { type Provisions, Renderer } from "../duckdb/render/renderer.ts";
import { renderExpr } from "./expression.ts";
import { AGGREGATE_RULES, CONSTRUCTS } from "./rules/index.ts";
import { literalInteger, type Operands, type Rule, type Rules } from "./rules/rule.ts";
import { renderScan } from "./scan.ts";
import { cast, checkKey, decline, lambda, literalSql } from "./sql.ts";
import { itemsSql } from "./subquery.ts";

/** Trino's default limit on a statement, in characters. */
export const LONGEST_STATEMENT = 1_000_000;

const DESCRIPTIONS: Readonly<Record<string, string>> = {
  recursive: "WITH RECURSIVE",
  sample: "TABLESAMPLE",
  native: "An external table",
};

export class TrinoRenderer extends Renderer {
  /** The entries of the allow-list that were needed. */
  readonly used = new Set<string>();

  constructor(run: RunSettings, stored: Provisions["stored"]) {
    const local = (): never => decline("Work in this process");
    super(run, { stored, host: local, table: local, held: local });
  }

  allow(construct: string): void {
    if (!CONSTRUCTS.has(construct)) decline(DESCRIPTIONS[construct] ?? construct);
    this.used.add(construct);
  }

  rule<Context>(rules: Rules<Context>, { fn, args }: Call | AggregateCall): { rule: Rule<Context>; label: string } {
    const kinds = args.map(({ type }) => type.kind);
    const key = [[fn.name, ...new Set(kinds)].join(" "), fn.name].find((candidate) => Object.hasOwn(rules, candidate));
    const label = fn.name.replace(/^\$(.*)/, (_, words: string) => words.replaceAll("_", " ").toUpperCase());
    if (!key) decline(`${label}(${kinds.join(", ")})`);
    this.used.add(key);
    return { rule: defined(rules[key]), label };
  }

  override expr(expr: Expr): Sql {
    const sql = renderExpr(expr, this);
    return sql.length > LONGEST_STATEMENT ? decline("So long an expression") : sql;
  }

  override relation(node: Relation): Block {
    this.allow(constructOf(node));
    for (const type of keyTypes(node)) checkKey(type);
    switch (node.kind) {
      case "scan":
        return renderScan(node, this);
      case "rows": {
        const rows = node.rows.map((row) => node.columns.map(({ type }, at) => literalSql(row[at] ?? null, type)));
        return valuesBlock(node.columns, rows, this);
      }
      case "limit": {
        const block = this.relation(node.input).readyFor([]);
        block.limit = `${node.offset ? ` OFFSET ${node.offset}` : ""} LIMIT ${node.limit}`;
        return block;
      }
      case "filter": {
        // Trino takes a correlated UNNEST under an aggregate, but not with a filter between them.
        const { input } = node;
        if (!this.nested || input.kind !== "unnest" || input.offset || !isListWork(node)) break;
        const array = itemsSql(node, newVariable(), this);
        this.alias(input.element, this.newName());
        return this.unnestSql(new Block(), array, input, "inner");
      }
      case "aggregate":
        if (node.groupingSets) this.allow("GROUPING SETS");
        break;
      case "window":
        for (const call of node.calls) this.checkWindow(call);
    }
    return super.relation(node);
  }

  private checkWindow({ call, frame, orderBy }: WindowOutput): void {
    if (call.distinct || call.filter || /_AGG$/.test(call.fn.name)) decline(`This form of ${call.fn.name} with OVER`);
    if (!frame) return;
    this.allow(`${frame.unit} frame`);
    const offsets = [frame.start.offset, frame.end.offset].filter((offset) => offset !== undefined);
    const measured = frame.unit === "ROWS" || orderBy[0]?.expr.type.kind === "INT64";
    if (offsets.some((offset) => !measured || literalInteger(offset, 0, 2 ** 31 - 1) === undefined)) {
      decline("A window frame that is not measured in whole numbers");
    }
    // Trino subtracts the rows that leave a frame, and a large one takes the small ones' digits with it.
    const slides = frame.start.kind !== "preceding" || frame.start.offset !== undefined;
    if (slides && call.args[0]?.type.kind === "FLOAT64" && /^(SUM|AVG|STDDEV|VAR)/.test(call.fn.name)) {
      decline(`${call.fn.name} of floats over a sliding frame`);
    }
  }

  protected override isTyped(): boolean {
    return false;
  }

  override cast(value: Sql, type: Type): Sql {
    return cast(value, type);
  }

  override orderTerms(value: Sql, type: Type, { descending, nullsFirst }: Omit<SortKey, "expr">): Sql {
    const direction = `${descending ? "DESC" : "ASC"} NULLS ${nullsFirst ? "FIRST" : "LAST"}`;
    // Adding zero makes the two zeros one, which Trino would sort apart.
    if (type.kind === "FLOAT64") return `NOT is_nan(${value}) ${direction}, ${value} + 0e0 ${direction}`;
    return `${value} ${direction}`;
  }

  override widened(integer: Sql): Sql {
    return integer;
  }

  override unnest(input: Block, node: Unnest, type: Join["type"]): Block {
    return this.unnestSql(input, this.expr(node.array), node, type);
  }

  private unnestSql(input: Block, array: Sql, { element, offset }: Unnest, type: Join["type"]): Block {
    const [list, position] = [this.newName(), this.newName()];
    // Trino spreads a struct over columns, so each is put in a struct of one field.
    const items = element.type.kind === "STRUCT" ? `transform(${array}, ${lambda((item) => `ROW(${item})`)})` : array;
    const item = (of: Sql): Sql =>
      `UNNEST(${of}) WITH ORDINALITY AS ${this.newName()}_(${this.name(element)}, ${position})`;
    const joined = type === "left" ? `LEFT JOIN ${item(list)} ON TRUE` : `CROSS JOIN ${item(list)}`;
    const alone = type === "inner" && input.asItem() === new Block().asItem();
    const block = new Block(alone ? item(items) : `${input.adding([[list, items]]).asItem()} ${joined}`);
    if (!input.from || input.order.length) block.order = [...input.order, position];
    return offset ? block.adding([[this.name(offset), `${position} - 1`]]) : block;
  }

  override aggregate(args: Operands, call: AggregateContext): Sql {
    if (call.distinct) for (const { type } of call.args) checkKey(type);
    const { rule, label } = this.rule(AGGREGATE_RULES, call);
    return rule(args, call) ?? decline(`This form of ${label}`);
  }

  override ignoringNulls(name: string, args: Sql): Sql {
    return `${name}(${args}) IGNORE NULLS`;
  }

  /** Trino evaluates equal aggregates once, so they are written out. */
  override bindAll(bindings: readonly (readonly [Sql, Sql])[], body: Sql): Sql {
    return writtenOut(bindings, body);
  }

  /** Columns `f0`, `f1` and so on. Files have no order, so if the rows have one, a last column numbers them. */
  numbered({ relation, columns }: Query): { sql: string; ordered: boolean } {
    const block = this.relation(relation).readyFor([]);
    const values = columns.map((column) => cast(block.valueOf(this.name(column)), column.type));
    const ordered = block.order.length > 0;
    if (ordered) values.push(`row_number() OVER (ORDER BY ${block.order.join(", ")})`);
    return { sql: block.select(values.map((value, at) => `${value} AS f${at}`)), ordered };
  }
}

function constructOf(node: Relation): string {
  if (node.kind === "setOperation") return `${node.operator} ${node.distinct ? "DISTINCT" : "ALL"}`;
  if (node.kind !== "join") return node.kind;
  const name = `${node.type.toUpperCase()} JOIN`;
  if (freeColumns({ relation: node.right }).size === 0) return name;
  return flattens(node) ? `${name} UNNEST` : `A correlated ${name}`;
}

function keyTypes(node: Relation): Type[] {
  if (node.kind === "aggregate") return node.keys.map(({ expr }) => expr.type);
  if (node.kind === "window") return node.calls.flatMap(({ partitionBy }) => partitionBy.map(({ type }) => type));
  return node.kind === "setOperation" && node.distinct ? node.columns.map(({ type }) => type) : [];
}
