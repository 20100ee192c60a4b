/**
 * Reads CSV and JSON Lines. A quick check, built from the schema, recognises the lines on which the engine's reader
 * agrees with BigQuery's; those are passed on as bytes. Every other line is read, or refused, in TypeScript.
 */
import { setImmediate } from "node:timers/promises";
import { sum } from "../../../core/collections.ts";
import { BigQueryError } from "../../../core/errors.ts";
import type { Field } from "../../../core/schema.ts";
import type { Value } from "../../../core/values.ts";
import { LONGEST_PLAIN_LINE, type Reader } from "../../../engine/duckdb/files/readers.ts";
import type { SourceFile } from "../../files/objects.ts";
import { Collector, SMALL_BYTES } from "../collector.ts";
import { DATA_ERROR, dataError, type FileSet, type Reading } from "../format.ts";
import { type Cut, NOT_UTF8, type Place, type Skip, type Stretch, stretchesOf } from "./records.ts";

/** What is wrong with a record. It is no `Error`, which would cost a stack trace for each. */
export class Fault {
  constructor(
    readonly problem: string,
    /** Follows the place in the message. */
    readonly detail = "",
  ) {}
}

export interface Plain {
  /** Passes over one record with its line break. */
  readonly skip: Skip;
  readonly reader: Reader;
}

/** Reads the records of one file, in order. */
export interface RecordReader {
  /** How many records precede the data. The last of them is given to `header`. */
  readonly leading: number;
  header?(record: string): void;
  /** Given the first records of the data, and the line break of the very first. */
  plain(sample: readonly string[], newline: string): Plain | undefined;
  /** Undefined for a blank line. It throws a `Fault`. */
  row(record: string): Value[] | undefined;
}

export interface TextFormat {
  readonly cut: Cut;
  open(file: SourceFile): RecordReader;
  message(fault: Fault, place: Place): string;
  summary(rows: number, errors: number): string;
}

const ERRORS_LISTED = 5;
const SAMPLE_RECORDS = 200;

export async function readText(set: FileSet, fields: readonly Field[], format: TextFormat): Promise<Reading> {
  const reading = new TextReading(set, format, new Collector(set.workspace, fields));
  for (const [number, file] of set.files.entries()) await reading.readFile(file, number);
  return { query: reading.collector.query(), badRecords: reading.badRecords, errors: reading.errors };
}

/** For a file whose data starts where the stretch has been read to. */
export function plainOf(records: RecordReader, stretch: Stretch): (Plain & { readonly newline: string }) | undefined {
  const newline = stretch.text[(stretch.endOfRecord() ?? 0) - 2] === "\r" ? "\r\n" : "\n";
  const sample = stretch.peek(SAMPLE_RECORDS).filter(({ length }) => length < LONGEST_PLAIN_LINE);
  const plain = records.plain(sample, newline);
  return plain && { ...plain, newline };
}

class TextReading {
  readonly errors: BigQueryError[] = [];
  badRecords = 0;
  private rows = 0;
  private readonly isLarge: boolean;

  constructor(
    private readonly set: FileSet,
    private readonly format: TextFormat,
    readonly collector: Collector,
  ) {
    this.isLarge = sum(set.files, ({ size }) => size) > SMALL_BYTES;
  }

  async readFile(file: SourceFile, number: number): Promise<void> {
    const records = this.format.open(file);
    let leading = records.leading;
    let plain: Plain | null | undefined;
    for await (const stretch of stretchesOf(file, this.set, this.format.cut)) {
      const { bytes, text } = stretch;
      for (let end = stretch.endOfRecord(); end; end = stretch.endOfRecord()) {
        if (leading === 0 && plain === undefined && (this.isLarge || text.length > SMALL_BYTES))
          plain = plainOf(records, stretch) ?? null;
        const start = stretch.at;
        if (plain) this.rows += stretch.pass(plain.skip);
        if (plain && stretch.at > start) {
          this.collector.addPlain(bytes.subarray(start, stretch.at), plain.reader, number);
          continue;
        }
        const record = stretch.record(start, end);
        if (leading === 0) this.readRecord(records, record, stretch, file, number);
        else if (--leading === 0) records.header?.(record ?? "");
        stretch.at = end;
        if (!this.collector.isFull) continue;
        this.collector.flush(0);
        await setImmediate();
        this.set.workspace.env.signal?.throwIfAborted();
      }
      this.collector.flush(stretch.at);
    }
  }

  private readRecord(
    records: RecordReader,
    record: string | undefined,
    stretch: Stretch,
    file: SourceFile,
    number: number,
  ): void {
    try {
      if (record === undefined) throw new Fault(NOT_UTF8);
      const row = records.row(record);
      if (!row) return;
      this.rows++;
      this.collector.addRow(row, number);
    } catch (fault) {
      if (!(fault instanceof Fault)) throw fault;
      this.rows++;
      this.refuse(() => dataError(this.format.message(fault, stretch.place()), file));
    }
  }

  private refuse(error: () => BigQueryError): void {
    if (this.errors.length < ERRORS_LISTED) this.errors.push(error());
    if (++this.badRecords <= this.set.options.maxBadRecords) return;
    // Most clients show only the summary, so it ends with the record that was one too many.
    const { message, details } = error();
    const counts = this.format.summary(this.rows, this.badRecords);
    const summary = `${DATA_ERROR}${counts} ${message.slice(DATA_ERROR.length)}`;
    throw new BigQueryError("invalid", summary, { location: details.location, causes: this.errors });
  }
}
