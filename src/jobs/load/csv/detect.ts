/** Autodetection for CSV: the delimiter, the header, and the columns. */
import { type Field, type FieldKind, findField } from "../../../core/schema.ts";
import type { SourceFile } from "../../files/objects.ts";
import { columnName } from "../column-names.ts";
import { type Description, dataError, type FileSet } from "../format.ts";
import { allAre, detectField, detectType, SAMPLE_ROWS } from "../text/detect-type.ts";
import { firstRecords } from "../text/records.ts";
import { cellsIfAny, csvCut, type Dialect, delimiterAdvice, USUAL_DELIMITERS } from "./cells.ts";
import { fieldOfHeading } from "./rows.ts";

type Rows = readonly (readonly string[])[];

interface Sample {
  readonly dialect: Dialect;
  /** One for each record; a blank line has no cells. */
  readonly rows: Rows;
  /** The commonest number of cells, and the share of the records that have it. */
  readonly width: number;
  readonly agreement: number;
}

const PREFIXES: Partial<Record<FieldKind, string>> = { FLOAT64: "double" };
const TITLE_ROWS_SOUGHT = 10;

export async function detectCsv(file: SourceFile, set: FileSet, known: readonly Field[]): Promise<Description> {
  const { options } = set;
  const stated = options.skipLeadingRows;
  const skipped = Math.max((stated ?? 0) - 1, 0);
  const { dialect, rows: all, width } = await likeliestSample(file, set, skipped);
  const blank =
    stated === undefined
      ? Math.max(
          all.findIndex((row) => row.length > 0),
          0,
        )
      : 0;
  const rows = all.slice(blank);
  const [first = []] = rows;
  const named = first.map((heading) => fieldOfHeading(heading, known, options));
  const isNamed = named.length > 0 && named.every(Boolean);
  const hasHeader = stated !== 0 && (isNamed || options.sourceColumnMatch === "NAME" || startsWithHeader(rows, set));
  if (stated !== 0 && !isNamed) refuseTitles(file, rows, width, skipped + blank, set);

  const data = hasHeader || stated ? rows.slice(1) : rows;
  const skipLeadingRows = stated ?? (hasHeader ? blank + 1 : 0);
  const byName = hasHeader && options.sourceColumnMatch !== "POSITION";
  const fields: Field[] = [];
  const count = hasHeader ? first.length : options.allowJaggedRows ? Math.max(...data.map((row) => row.length)) : width;
  for (let at = 0; at < count; at++) {
    const heading = hasHeader ? columnName((first[at] as string).trim(), options, true) : "";
    const field = detectField(heading, textsOf(data, at, set), byName ? named[at] : known[at], set);
    const name = field.name || `${PREFIXES[field.type] ?? field.type.toLowerCase()}_field_${at}`;
    fields.push({ ...field, name: findField(fields, name) ? `${name}_${at}` : name });
  }
  // Further files may have their columns in another order, which only a header of distinct names can tell.
  const isMatched = byName && first.every((heading, at) => fieldOfHeading(heading, fields, options) === fields[at]);
  const sourceColumnMatch = options.sourceColumnMatch ?? (isMatched ? "NAME" : "POSITION");
  return {
    fields,
    options: {
      ...options,
      fieldDelimiter: dialect.delimiter,
      skipLeadingRows,
      allowQuotedNewlines: true,
      sourceColumnMatch,
    },
  };
}

async function likeliestSample(file: SourceFile, set: FileSet, skip: number): Promise<Sample> {
  const { fieldDelimiter, quote } = set.options;
  const samples: Sample[] = [];
  for (const delimiter of fieldDelimiter ? [fieldDelimiter] : USUAL_DELIMITERS) {
    const dialect = { delimiter, quote };
    const records = await firstRecords(file, set, csvCut(dialect, true), skip, SAMPLE_ROWS);
    if (records[0]?.includes("\0") && !set.options.preserveAsciiControlCharacters) {
      throw dataError("Bad character (ASCII 0) encountered in line 1. If the file is UTF-16, set encoding.", file);
    }
    const rows = records.map((record) => (record.trim() ? cellsIfAny(record, dialect) : []));
    const [commonest = []] = [
      ...Map.groupBy(
        rows.filter((row) => row.length),
        (row) => row.length,
      ).values(),
    ].sort((a, b) => b.length - a.length);
    const agreement = commonest.length / records.filter((record) => record.trim()).length;
    samples.push({ dialect, rows, width: commonest[0]?.length ?? 0, agreement });
  }
  const splitting = samples.filter(({ width, agreement }) => width > 1 && agreement >= 0.5);
  const best = splitting.sort((a, b) => b.agreement - a.agreement || b.width - a.width)[0] ?? (samples[0] as Sample);
  // BigQuery does not detect semicolons, and would load each line as one string.
  if (!fieldDelimiter && best.dialect.delimiter === ";") throw dataError(delimiterAdvice(";"), file);
  return best;
}

const textsOf = (rows: Rows, at: number, { options }: FileSet): string[] =>
  rows.flatMap((row) => row[at] ?? []).filter((text) => text.trim() && !options.nullMarkers.includes(text));

/** A header has only text, and some of it stands above values of another type. */
function startsWithHeader([first = [], ...rest]: Rows, set: FileSet): boolean {
  const isText = (heading: string): boolean => ["STRING", "BOOL"].includes(detectType([heading], set));
  const standsOut = (heading: string, at: number): boolean => {
    const type = detectType(textsOf(rest, at, set), set);
    return heading.trim() !== "" && !allAre({ name: "", type, mode: "NULLABLE" }, [heading], set);
  };
  return first.every(isText) && first.some(standsOut);
}

/** Lines above the header would turn it into data, and every column into text. */
function refuseTitles(file: SourceFile, rows: Rows, width: number, before: number, set: FileSet): void {
  const isFull = (row: readonly string[]): boolean => row.length === width && row.filter(Boolean).length * 2 > width;
  const at = rows.slice(0, TITLE_ROWS_SOUGHT).findIndex(isFull);
  if (at < 1) return;
  const isTooShort = rows[0]?.length !== width && rows[0]?.length === 1 && !set.options.allowJaggedRows;
  if (!isTooShort && !startsWithHeader(rows.slice(at), set)) return;
  const line = before + at + 1;
  throw dataError(
    `The lines before line ${line} look like a title. If line ${line} is the header, set skipLeadingRows to ${line}.`,
    file,
  );
}
