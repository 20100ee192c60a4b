/** Paged rows of a table or of a query's result, and saving them all. */
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { CSV, cellText, type FileFormat, isNumber, JSON_ARRAY } from "../data/cells.ts";
import { get } from "../data/http.ts";
import { useAction, useLoad } from "../data/loading.ts";
import type { Cell, Field, RowPage } from "../data/resources.ts";
import { formatCount } from "./format.ts";
import { Await, Button, Failure, Pager } from "./parts.tsx";

const PAGE_CELLS = 5000;
const PAGE_ROWS = 100;
const SAVED_AT_A_TIME = 20_000;
/** A longer value is cut in the grid, but not in a saved file. */
const SHOWN_CHARACTERS = 1000;

const STANDARD_TYPES: Readonly<Record<string, string>> = {
  INTEGER: "INT64",
  FLOAT: "FLOAT64",
  BOOLEAN: "BOOL",
  RECORD: "STRUCT",
};

export const typeName = ({ type }: Field): string => STANDARD_TYPES[type] ?? type;

interface Source {
  /** That of `tabledata.list` or `jobs.getQueryResults`. */
  readonly path: string;
  readonly fields: readonly Field[];
  /** Of a saved file. */
  readonly name: string;
}

const readPage = (path: string, start: number, count: number, signal?: AbortSignal): Promise<RowPage> =>
  get(`${path}?startIndex=${start}&maxResults=${count}&formatOptions.timestampOutputFormat=ISO8601_STRING`, signal);

async function save({ path, fields, name }: Source, format: FileFormat): Promise<void> {
  const parts: BlobPart[] = [format.head(fields)];
  for (let start = 0, more = true; more;) {
    const { rows = [], totalRows } = await readPage(path, start, SAVED_AT_A_TIME);
    const text = rows.map((row) => format.row(row, fields)).join(format.between);
    parts.push(new Blob([start && rows.length ? format.between : "", text]));
    start += rows.length;
    more = rows.length > 0 && start < Number(totalRows);
  }
  const href = URL.createObjectURL(new Blob([...parts, format.tail]));
  Object.assign(document.createElement("a"), { href, download: `${name}.${format.extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function Value({ cell, field }: { cell: Cell; field: Field }): VNode {
  const whole = cellText(cell, field);
  const text = whole && whole.length > SHOWN_CHARACTERS ? `${whole.slice(0, SHOWN_CHARACTERS)}…` : whole;
  return (
    <td class={isNumber(field) ? "number" : undefined} title={text && text.length > 40 ? text : undefined}>
      {text ?? <i class="null">null</i>}
    </td>
  );
}

const Grid = ({ fields, page, start }: { fields: readonly Field[]; page: RowPage; start: number }): VNode => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, also by keyboard
  <section class="grid" key={start} tabIndex={0} aria-label="Rows">
    <table>
      <thead>
        <tr>
          <td class="ordinal" />
          {fields.map((field) => (
            <th key={field.name} scope="col" class={isNumber(field) ? "number" : undefined}>
              {field.name} <small>{field.mode === "REPEATED" ? `${typeName(field)}[]` : typeName(field)}</small>
            </th>
          ))}
          <td class="rest" />
        </tr>
      </thead>
      <tbody>
        {page.rows?.map(({ f }, index) => (
          <tr key={index}>
            <td class="ordinal">{formatCount(start + index + 1)}</td>
            {fields.map((field, at) => (
              <Value key={field.name} cell={f[at]?.v ?? null} field={field} />
            ))}
            <td class="rest" />
          </tr>
        ))}
      </tbody>
    </table>
    {!page.rows?.length && <p class="hint">No rows.</p>}
  </section>
);

export function Rows({ children, ...source }: Source & { children: ComponentChildren }): VNode {
  const { path, fields } = source;
  // The server ends a page of large rows early, so the way back has to be remembered.
  const [starts, setStarts] = useState([0]);
  const wanted = starts.at(-1) ?? 0;
  const size = Math.min(PAGE_ROWS, Math.ceil(PAGE_CELLS / fields.length));
  const loaded = useLoad(
    async (signal) => ({ start: wanted, ...(await readPage(path, wanted, size, signal)) }),
    [wanted],
  );
  const saving = useAction();
  const { start = 0, rows = [], totalRows } = loaded.value ?? {};
  return (
    <div class="rows">
      <div class="bar">
        <p class="grow">{children}</p>
        {[CSV, JSON_ARRAY].map((format) => (
          <Button key={format.extension} disabled={saving.busy} onClick={() => saving.run(() => save(source, format))}>
            Save {format.extension.toUpperCase()}
          </Button>
        ))}
        {rows.length > 0 && (
          <Pager
            start={start}
            shown={rows.length}
            total={Number(totalRows)}
            onPrevious={() => start === wanted && setStarts(starts.slice(0, -1))}
            onNext={() => start === wanted && setStarts([...starts, start + rows.length])}
          />
        )}
      </div>
      <Failure error={saving.error} />
      <Await loaded={loaded}>{(page) => <Grid fields={fields} page={page} start={start} />}</Await>
    </div>
  );
}
