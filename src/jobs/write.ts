import { countRows, logicalBytes, type Segment } from "../core/segment.ts";
import type { TableDefinition } from "../core/table.ts";
import type { Run } from "../engine/duckdb/engine.ts";
import type { Change, TableChange } from "../storage/catalog/changes.ts";
import type { Staging } from "../storage/stage.ts";
import { runOf } from "./analysis.ts";
import type { Environment } from "./environment.ts";

export interface Write extends Omit<Staging, "table" | "alone">, Pick<TableChange, "clear" | "drop"> {
  /** The table as it is to be. It is committed with the rows, unless it is the existing one. */
  readonly definition: TableDefinition;
  readonly existing?: TableDefinition;
  /** As a function, it may record what was written. */
  readonly alsoCommit?: readonly Change[] | ((segments: readonly Segment[]) => readonly Change[]);
  /** Waited for when the rows are written. It may reject to prevent the commit. */
  readonly approve?: (segments: readonly Segment[]) => Promise<void>;
  /** Called when the rows are written, just before the commit. It may throw to prevent that. */
  readonly check?: (segments: readonly Segment[]) => void;
  readonly explain?: Run["explain"];
}

export interface Written {
  readonly rows: number;
  readonly bytes: number;
}

/** Every statement and job that stores rows ends here. */
export function writeRows(env: Environment, write: Write): Promise<Written> {
  const { definition, existing, clear, drop, alsoCommit = [], explain } = write;
  const { storage } = env.warehouse;
  return storage.pinned(async () => {
    const alone = !existing || clear === "table";
    const add = await storage.stager.stage({ ...write, table: definition, alone }, { ...runOf(env), explain });
    if (write.approve) await write.approve(add);
    env.signal?.throwIfAborted();
    write.check?.(add);
    const redefined = definition === existing ? undefined : definition;
    const change: Change = {
      kind: "table",
      ref: definition.ref,
      definition: redefined,
      expects: existing,
      clear,
      drop,
      add,
    };
    const others = typeof alsoCommit === "function" ? alsoCommit(add) : alsoCommit;
    env.catalog.commit(redefined || clear || add.length || drop?.length ? [change, ...others] : others);
    return { rows: countRows(add), bytes: logicalBytes(add, definition.columns) };
  });
}
