/** The planner's only need of the engine: the values of constants, and of functions at partitions' bounds. */
import { setLatest } from "../core/collections.ts";
import type { Row, Value } from "../core/values.ts";
import { type Column, type Expr, literal, outputOf } from "../plan/expression.ts";
import { foldedValue } from "../plan/host.ts";
import type { RunSettings } from "../plan/overload.ts";
import { type Query, SINGLE_ROW, select } from "../plan/relation.ts";
import { isConstant, type Mapper, mapExpr, operandsOf } from "../plan/walk.ts";
import type { ConstantPool } from "./constant-pool.ts";

export type RunQuery = (query: Query) => Promise<readonly Row[]>;

/** Functions at bounds are the same from query to query. Each entry holds a value for each bound met so far. */
const images = new Map<string, Map<Value, Value>>();
/** For a list of bounds, the images that are known to hold them all. */
const covered = new WeakMap<readonly Value[], WeakSet<object>>();
/** Statements that need an image which is being filled wait for that. */
const filling = new WeakMap<object, Promise<unknown>>();
/** In a pool each constant may need a trip of its own. */
const MOST_POOLED = 8;
const MOST_IMAGES = 256;
const MOST_BOUNDS = 100_000;

const keyOf = (expr: Expr): string =>
  expr.kind === "literal"
    ? `${expr.type.kind}${JSON.stringify(expr.value, (_, value) => (typeof value === "bigint" ? `${value}` : value))}`
    : `${expr.kind === "call" ? expr.fn.name : expr.kind}:${expr.type.kind}(${operandsOf(expr).map(keyOf)})`;

export class Evaluator {
  private readonly known = new Map<Expr, Value | undefined>();

  constructor(
    private readonly run: RunQuery,
    private readonly settings: RunSettings,
    private readonly pool?: ConstantPool,
  ) {}

  /** Evaluates them all in one trip. */
  async learn(constants: readonly Expr[]): Promise<void> {
    for (const expr of constants) if (expr.kind === "call") this.known.set(expr, this.folded(expr));
    const unknown = constants.filter((expr) => this.valueOf(expr) === undefined);
    if (!unknown.length) return;
    const { pool, run } = this;
    const { timeZone } = this.settings;
    const alone = async (): Promise<Row> => {
      const outputs = unknown.map((expr) => outputOf("constant", expr));
      return (await run(select(SINGLE_ROW, outputs)))[0] ?? [];
    };
    const row = await (pool && unknown.length <= MOST_POOLED
      ? Promise.all(unknown.map((expr) => pool.valueOf(expr, timeZone, run))).catch(alone)
      : alone());
    for (const [at, expr] of unknown.entries()) this.known.set(expr, row[at] ?? null);
  }

  /** Most filters count back from a date or from now, which needs no engine. */
  private folded(expr: Expr): Value | undefined {
    const known = this.valueOf(expr);
    if (known !== undefined || expr.kind !== "call") return known;
    const values = expr.args.map((arg) => this.folded(arg) ?? null);
    if (values.includes(null)) return undefined;
    if (expr.type.kind !== "INTERVAL" && expr.type.kind !== "INT64") return expr.fn.fold?.(values, this.settings);
    return foldedValue({ ...expr, args: expr.args.map(({ type }, at) => literal(type, values[at] ?? null)) });
  }

  valueOf(expr: Expr): Value | undefined {
    if (expr.kind === "literal") return expr.value;
    if (expr.kind === "array" && expr.elements.every((element) => element.kind === "literal")) {
      return expr.elements.map((element) => element.value);
    }
    return this.known.get(expr);
  }

  /** The expression's value for each of these values of its one column. */
  async at(expr: Expr, column: Column, inputs: readonly Value[]): Promise<Map<Value, Value>> {
    const output = outputOf("value", expr);
    const { relation } = select({ kind: "rows", columns: [column], rows: inputs.map((input) => [input]) }, [output]);
    const rows = await this.run({ relation, columns: [column, output.column] });
    return new Map(rows as [Value, Value][]);
  }

  /** Like `at`, for a monotonic function whose constants have been learnt. Where it fails, the value is NULL. */
  async imageOf(expr: Expr, column: Column, inputs: readonly Value[]): Promise<ReadonlyMap<Value, Value>> {
    const settle: Mapper = {
      expr: (part) => {
        if (isConstant(part)) return literal(part.type, this.valueOf(part) ?? null);
        const mapped = mapExpr(part, settle);
        return mapped.kind === "call" || mapped.kind === "cast" ? { ...mapped, safe: true } : mapped;
      },
      relation: (relation) => relation,
    };
    const settled = settle.expr(expr);
    const key = `${this.settings.timeZone} ${keyOf(settled)}`;
    const kept = images.get(key);
    const image = kept && kept.size < MOST_BOUNDS ? kept : new Map<Value, Value>();
    setLatest(images, key, image, MOST_IMAGES);
    const covering = covered.get(inputs) ?? new WeakSet<object>();
    if (covering.has(image)) return image;
    const fill = async (): Promise<void> => {
      const missing = inputs.filter((input) => !image.has(input));
      if (missing.length) for (const [input, value] of await this.at(settled, column, missing)) image.set(input, value);
    };
    const filled = filling.get(image)?.then(fill, fill) ?? fill();
    filling.set(image, filled);
    await filled;
    covered.set(inputs, covering.add(image));
    return image;
  }
}

/** The largest parts of an expression that are constant. */
export const constantsIn = (expr: Expr): Expr[] => (isConstant(expr) ? [expr] : operandsOf(expr).flatMap(constantsIn));
