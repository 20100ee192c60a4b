/** Gathers what is read from a set of files into something that the engine can scan, in bounded memory. */

import { appendFileSync } from "node:fs";
import type { Field } from "../../core/schema.ts";
import { KIB } from "../../core/sizes.ts";
import type { Value } from "../../core/values.ts";
import {
  fileColumns,
  LONGEST_PLAIN_LINE,
  type Part,
  partsQuery,
  type Reader,
} from "../../engine/duckdb/files/readers.ts";
import { rowEncoder, spoolReader } from "../../engine/duckdb/files/spool.ts";
import type { Column } from "../../plan/expression.ts";
import type { Query } from "../../plan/relation.ts";
import type { Workspace } from "../files/workspace.ts";

/** Files of fewer bytes than this stay in memory. */
export const SMALL_BYTES = 48 * KIB;
const MOST_CELLS = 1_000_000;

export class Collector {
  private readonly columns: readonly Column[];
  private readonly parts: Part[] = [];
  private rows: Value[][] = [];
  private plain: Buffer[] = [];
  private spool?: { readonly path: string; readonly encode: (row: Value) => string };
  private longestLine = LONGEST_PLAIN_LINE;
  private bytesRead = 0;

  constructor(
    private readonly workspace: Workspace,
    private readonly fields: readonly Field[],
  ) {
    this.columns = fileColumns(fields);
  }

  /** Short lines for a wide table take far more memory than their bytes suggest. It is then time to flush. */
  get isFull(): boolean {
    return this.rows.length * this.columns.length > MOST_CELLS;
  }

  /** Takes over the row, which has a value for each field. */
  addRow(row: Value[], file: number): void {
    row.push(BigInt(file));
    this.rows.push(row);
  }

  /** Whole lines that the reader takes as they stand. The last file's lines must have been flushed. */
  addPlain(lines: Buffer, reader: Reader, file: number): void {
    if (this.parts.at(-1)?.file !== file) this.parts.push({ path: this.workspace.newPath(), reader, file });
    this.plain.push(lines);
  }

  /** Called after each stretch of input, with its size. So little is written faster without another thread. */
  flush(bytes: number): void {
    const [part, plain] = [this.parts.at(-1), this.plain];
    this.plain = [];
    this.bytesRead += bytes;
    if (part && plain.length) appendFileSync(part.path, plain.length > 1 ? Buffer.concat(plain) : (plain[0] as Buffer));
    if (this.bytesRead > SMALL_BYTES || this.isFull) this.spill();
  }

  query(): Query {
    const { columns, parts } = this;
    if (!parts.length && !this.spool) return { relation: { kind: "rows", columns, rows: this.rows }, columns };
    this.spill();
    const types = columns.map(({ type }) => type);
    const spooled = this.spool ? [{ path: this.spool.path, reader: spoolReader(types, this.longestLine) }] : [];
    return partsQuery([...parts, ...spooled], this.fields);
  }

  private spill(): void {
    if (!this.rows.length) return;
    this.spool ??= { path: this.workspace.newPath(), encode: rowEncoder(this.columns.map(({ type }) => type)) };
    const lines = this.rows.map(this.spool.encode);
    this.rows = [];
    // A UTF-16 unit takes up to three bytes.
    for (const { length } of lines) this.longestLine = Math.max(this.longestLine, length * 3 + 1);
    appendFileSync(this.spool.path, `${lines.join("\n")}\n`);
  }
}
