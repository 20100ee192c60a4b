/** What every way of finding a statement's changes gives. */
import type { Segment } from "../../core/segment.ts";
import type { Query } from "../../plan/relation.ts";

/** The columns of a query of changes that precede a row's new values. */
export const LEADING = ["store", "mark", "number", "action"];

/** What is done to the rows with one mark. New rows have none, and come as one entry whose `rows` is 0. */
export interface Touch {
  readonly store: number;
  readonly mark: number;
  /** Each counted once, however often it is listed. */
  readonly rows: number;
  readonly updates: number;
  readonly deletes: number;
  readonly inserts: number;
}

export interface ChangeList {
  touches(): Promise<Touch[]>;
  /** The rows that replace the touched segments. In those that are touched `partly`, some rows stay as they are. */
  rewritten(partly: readonly Segment[], touched: readonly Segment[]): Promise<Query>;
  discard?(): void;
}

export function touchOf(counts: readonly unknown[]): Touch {
  const [store = 0, mark = 0, rows = 0, updates = 0, deletes = 0, inserts = 0] = counts.map(Number);
  return { store, mark, rows, updates, deletes, inserts };
}
