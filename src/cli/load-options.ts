/** The options that say how files are read and what table they go to, and the load job's configuration from them. */
import { dataFileOf, FILE_ENDINGS, readingOptions } from "../core/file-formats.ts";
import { UsageError } from "./command.ts";
import { readInput } from "./input.ts";
import { mustBe, type Options } from "./options.ts";

export const LOAD_OPTIONS = {
  "source-format <format>": `${FILE_ENDINGS.join(", ")} (default: by the file's name)`,
  "schema <schema>": "name:type,name:type or a JSON file (default: the table's, or else detected)",
  "skip-rows <rows>": "Skip this many lines of CSV, and take columns by position (default: the first line names them)",
  "delimiter <character>": "What separates the fields of CSV",
  "max-bad-rows <rows>": "Skip up to this many bad rows, rather than fail",
  "ignore-unknown": "Drop values for which the table has no column",
  "set <name=value>": "A load option that an error names, such as dateFormat=DD/MM/YYYY; repeatable",
  "partition-by <column>": "For a new table: a DATE, DATETIME or TIMESTAMP column, or _PARTITIONTIME",
  "partition-unit <unit>": "hour, day (the default), month or year",
  "expire-after <duration>": "For a new table: when its partitions expire, such as 30d",
  "cluster-by <columns>": "For a new table: up to four, with commas between",
};

/**
 * REST's `configuration.load`, without its source, its destination and `autodetect`. If neither a file's name nor an
 * option tells the format, it holds only what was given, to be laid over each file's `readingOptions` later.
 */
export async function loadConfiguration(options: Options, fileName?: string): Promise<Record<string, unknown>> {
  const ending = options.choice("source-format", FILE_ENDINGS);
  const file = dataFileOf(ending ? `.${ending}` : (fileName ?? ""));
  if (!file && fileName !== undefined) {
    throw new UsageError(`The name ${fileName} does not tell the format. Give --source-format.`);
  }
  const [skipped, delimiter] = [options.integer("skip-rows", 0), options.text("delimiter")];
  if (file && file.sourceFormat !== "CSV" && (skipped !== undefined || delimiter)) {
    throw new UsageError("--skip-rows and --delimiter are for CSV.");
  }
  const schema = options.text("schema");
  return {
    ...(file && readingOptions(file)),
    ...(skipped !== undefined && { skipLeadingRows: skipped, sourceColumnMatch: "POSITION" }),
    ...(delimiter && { fieldDelimiter: delimiter }),
    maxBadRecords: options.integer("max-bad-rows", 0),
    ignoreUnknownValues: options.flag("ignore-unknown") || undefined,
    timePartitioning: partitioningOf(options),
    clustering: options.flag("cluster-by") ? { fields: options.list("cluster-by") } : undefined,
    schema: schema && { fields: await fieldsOf(schema) },
    ...Object.fromEntries(options.texts("set").map(settingOf)),
  };
}

/** The server ignores a name that it does not know, as BigQuery does, so a misspelt one has to be refused here. */
const SETTABLE = {
  texts: [
    "encoding",
    "fieldDelimiter",
    "quote",
    "nullMarker",
    "skipLeadingRows",
    "maxBadRecords",
    "sourceColumnMatch",
    "columnNameCharacterMap",
    "timeZone",
    "dateFormat",
    "timeFormat",
    "datetimeFormat",
    "timestampFormat",
  ],
  flags: [
    "allowQuotedNewlines",
    "allowJaggedRows",
    "ignoreUnknownValues",
    "preserveAsciiControlCharacters",
    "useAvroLogicalTypes",
  ],
  lists: ["nullMarkers", "schemaUpdateOptions", "decimalTargetTypes"],
};

function settingOf(setting: string): [string, unknown] {
  const [, name = "", value = ""] = /^(\w+)=(.*)$/s.exec(setting) ?? [];
  if (SETTABLE.texts.includes(name)) return [name, value];
  if (SETTABLE.lists.includes(name)) return [name, value.split(",")];
  if (!SETTABLE.flags.includes(name))
    throw mustBe("--set", `name=value for one of ${Object.values(SETTABLE).flat().sort().join(", ")}`, setting);
  if (value !== "true" && value !== "false") throw mustBe(name, "true or false", value);
  return [name, value === "true"];
}

function partitioningOf(options: Options): object | undefined {
  const column = options.text("partition-by");
  const unit = options.choice("partition-unit", ["hour", "day", "month", "year"]);
  const expirationMs = options.duration("expire-after");
  if (!column && (unit || expirationMs !== undefined)) {
    throw new UsageError("--partition-unit and --expire-after need --partition-by.");
  }
  const field = column?.toUpperCase() === "_PARTITIONTIME" ? undefined : column;
  return column ? { type: (unit ?? "day").toUpperCase(), field, expirationMs } : undefined;
}

async function fieldsOf(schema: string): Promise<unknown> {
  if (!/\.json$/i.test(schema)) {
    return schema.split(",").map((column) => {
      const [, name, type = "STRING"] = /^\s*([^:\s][^:]*?)\s*(?::\s*(\w+)\s*)?$/.exec(column) ?? [];
      if (!name) throw mustBe("--schema", "name:type,name:type or a .json file", schema);
      return { name, type };
    });
  }
  const text = await readInput(schema);
  try {
    const json = JSON.parse(text);
    const fields = Array.isArray(json) ? json : json?.fields;
    if (Array.isArray(fields)) return fields;
  } catch {
    // Reported below.
  }
  throw new Error(`${schema} is not a JSON list of fields.`);
}
