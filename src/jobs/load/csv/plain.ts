/** The lines of a CSV file that the engine reads as `CsvRows` would. */
import type { Field } from "../../../core/schema.ts";
import { csvReader, type Spelling } from "../../../engine/duckdb/files/readers.ts";
import { skipJson } from "../json/skip.ts";
import type { ReadOptions } from "../options.ts";
import type { Plain } from "../text/read.ts";
import { inTurn, type Skip, skipPattern } from "../text/records.ts";
import { likeliestSpelling, literally } from "../text/values.ts";
import type { Dialect } from "./cells.ts";

/** None of these occurs in a number, a date or base64. */
const PLAIN_DELIMITERS = ",;|\t^~\x01\x1f";
const PLAIN_QUOTES = ['"', "'", ""];

/** `layout` gives the position of each cell's field. */
export function plainCsv(
  layout: readonly (number | undefined)[],
  fields: readonly Field[],
  sample: readonly (readonly string[])[],
  dialect: Dialect & { readonly newline: string },
  options: ReadOptions,
): Plain | undefined {
  const { nullMarkers } = options;
  const isPlainMarker = (marker: string): boolean => /^[\w\\/.#<>()?*-]*$/.test(marker);
  if (!PLAIN_DELIMITERS.includes(dialect.delimiter) || !PLAIN_QUOTES.includes(dialect.quote)) return undefined;
  if (!nullMarkers.every(isPlainMarker)) return undefined;
  if (fields.some(({ mode }, at) => mode === "REQUIRED" && !layout.includes(at))) return undefined;

  const [delimiter, quote] = [literally(dialect.delimiter), literally(dialect.quote)];
  const marker = `(?:${[...new Set(nullMarkers)].map(literally).join("|")})`;
  const isNull = `${marker}(?=[${delimiter}\\r\\n])`;
  const inQuotes = (pattern: string): string => (quote ? `|${quote}${pattern}${quote}` : "");
  const text = (most?: number): string => {
    const [count, quotedText] = [
      most ? `{0,${most}}` : "*",
      `[^${quote}\\0${options.allowQuotedNewlines ? "" : "\\r\\n"}]`,
    ];
    const doubled = most ? "" : `(?:${quote}${quote}${quotedText}*)*`;
    return `[^${delimiter}${quote}\\r\\n\\0]${count}${inQuotes(quotedText + count + doubled)}`;
  };
  const cellPattern = (field: Field | undefined, spelling: Spelling | undefined): string => {
    if (!field) return `(?:${text()})`;
    const isText = field.type === "STRING";
    // No spelling is empty, so only other markers must be told from values.
    const unless = (nothing: string): string => (isText || nullMarkers.some(Boolean) ? `(?!${nothing})` : "");
    const { pattern = "(?!)", hasCommas } = spelling ?? {};
    const bare = hasCommas && dialect.delimiter === "," ? "(?!)" : pattern;
    const typed = bare + inQuotes(unless(marker + quote) + pattern);
    const value = `${unless(isNull)}(?:${isText ? text(field.maxLength) : typed})`;
    return field.mode === "REQUIRED" ? value : `(?:${value}|${isNull})`;
  };

  const cells = layout.map((index, at) => {
    const field = index === undefined ? undefined : fields[index];
    const spelling =
      field &&
      likeliestSpelling(
        field,
        sample.flatMap((row) => row[at] ?? []),
        options,
      );
    const isRead = spelling || !field || field.type === "STRING";
    const mayHoldJson = spelling !== undefined && field?.type === "JSON" && dialect.quote === '"';
    return { field: isRead ? index : undefined, spelling, mayHoldJson, pattern: cellPattern(field, spelling) };
  });

  // The engine drops a byte order mark at the start of its file, wherever that line was in ours.
  const steps: (string | Skip)[] = [String.raw`(?![\r\n]|\xef\xbb\xbf)`];
  cells.forEach(({ pattern, mayHoldJson }, at) => {
    const end = at < cells.length - 1 ? delimiter : literally(dialect.newline);
    steps.push(...(mayHoldJson ? [skipJsonCell(skipPattern(pattern)), end] : [pattern + end]));
  });
  return { skip: inTurn(steps), reader: csvReader({ ...dialect, nullMarkers, cells }, fields) };
}

/** An object or an array in quotes, or else what `other` takes. */
function skipJsonCell(other: Skip): Skip {
  const json = skipJson('""');
  return (bytes, text, at) => {
    if (text[at] !== '"' || (text[at + 1] !== "{" && text[at + 1] !== "[")) return other(bytes, text, at);
    const end = json(bytes, text, at + 1);
    return text[end] === '"' ? end + 1 : -1;
  };
}
