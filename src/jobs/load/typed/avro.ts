import { setImmediate } from "node:timers/promises";
import { BigQueryError } from "../../../core/errors.ts";
import type { Field } from "../../../core/schema.ts";
import type { Value } from "../../../core/values.ts";
import { openContainer } from "../../files/avro/container.ts";
import { type AvroType, avroType } from "../../files/avro/types.ts";
import type { SourceFile } from "../../files/objects.ts";
import { Collector } from "../collector.ts";
import { dataError, type FileSet, type Format } from "../format.ts";
import { STRETCH_BYTES } from "../text/records.ts";
import { type AvroReading, avroReading } from "./avro-schema.ts";
import { conform, unionOf, withKnownTypes } from "./conform.ts";

/** The files that have one schema. */
interface Group extends AvroReading {
  readonly first: SourceFile;
  readonly type: AvroType;
  readonly collector: Collector;
}

export const AVRO: Format = {
  typed: true,
  describe: (file, set, known) =>
    withContainer(file, set, async ({ schema }) => {
      const { field } = await groupOf(schema, file, set, known);
      return { fields: withKnownTypes(field.fields ?? [], known), options: set.options };
    }),
  async read(set, fields) {
    const groups = new Map<string, Group>();
    for (const [number, file] of set.files.entries()) {
      await withContainer(file, set, async ({ schema, blocks }) => {
        const group = groups.get(schema) ?? (await groupOf(schema, file, set, fields));
        groups.set(schema, group);
        let row = 0;
        for await (const { count, data } of blocks()) {
          for (let [left, at, flushed] = [Number(count), 0, 0]; left > 0; left--) {
            const { value, offset } = group.type.decode(data, at);
            if (offset <= at) throw new Error("a block is cut short");
            group.collector.addRow(converted(group, value, ++row), number);
            at = offset;
            if (left > 1 && at - flushed < STRETCH_BYTES) continue;
            group.collector.flush(at - flushed);
            flushed = at;
            await setImmediate();
            set.workspace.env.signal?.throwIfAborted();
          }
        }
      });
    }
    const queries = [];
    for (const { collector, field, first } of groups.values())
      queries.push(conform(collector.query(), field.fields ?? [], fields, first));
    return { query: unionOf(queries, fields), badRecords: 0, errors: [] };
  },
};

async function groupOf(
  text: string,
  first: SourceFile,
  { options, workspace }: FileSet,
  wanted: readonly Field[],
): Promise<Group> {
  const type = await avroType(JSON.parse(text));
  const reading = avroReading(JSON.parse(text), options, wanted);
  return { ...reading, first, type, collector: new Collector(workspace, reading.field.fields ?? []) };
}

function converted({ convert }: Group, record: unknown, row: number): Value[] {
  try {
    return convert(record as never) as Value[];
  } catch (error) {
    throw error instanceof BigQueryError ? new BigQueryError(error.reason, `${error.message}; row: ${row}`) : error;
  }
}

/** Whatever is wrong with the file's content is reported with its name. */
async function withContainer<T>(
  file: SourceFile,
  { workspace }: FileSet,
  work: (container: Awaited<ReturnType<typeof openContainer>>) => Promise<T>,
): Promise<T> {
  const stream = await file.open(workspace.env.signal);
  try {
    return await work(await openContainer(stream[Symbol.asyncIterator]()));
  } catch (error) {
    if (!(error instanceof Error) || "syscall" in error) throw error;
    if (error instanceof BigQueryError) throw error.reason === "invalid" ? dataError(error.message, file) : error;
    throw dataError(`The Avro file cannot be read: ${error.message.slice(0, 200)}.`, file);
  } finally {
    stream.destroy();
  }
}
