import * as v from "valibot";
import { invalid } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { tableName } from "../../core/references.ts";
import type { Query } from "../../plan/relation.ts";
import { sourceOf } from "../copy/source.ts";
import { delimiterOf } from "../load/options.ts";
import type { JobOutcome } from "../registry/job.ts";
import type { JobContext } from "../registry/job-types.ts";
import {
  choice,
  flag,
  type JsonObject,
  read,
  refuseOptions,
  tableReference,
  tableRefOf,
  text,
} from "../resources/shapes.ts";
import { checkOutput, exportRows, type Output, objectOfUri } from "./export.ts";

const extractShape = v.object({
  sourceTable: tableReference,
  destinationUri: text,
  destinationUris: v.optional(v.array(v.string()), []),
  destinationFormat: choice("CSV", "NEWLINE_DELIMITED_JSON", "AVRO", "PARQUET"),
  compression: choice("NONE", "GZIP", "DEFLATE", "SNAPPY", "ZSTD"),
  fieldDelimiter: text,
  printHeader: v.optional(v.boolean(), true),
  useAvroLogicalTypes: flag,
});

export function extractJob(resource: JsonObject, { env }: JobContext): () => Promise<JobOutcome> {
  refuseOptions(resource, ["sourceModel", "nativeGeographyExportEnabled"]);
  const given = read(extractShape, resource);
  const uris = given.destinationUris.length || !given.destinationUri ? given.destinationUris : [given.destinationUri];
  if (!uris.length) throw invalid("Extract configuration must specify at least one destination URI");
  const objects = uris.map(objectOfUri);
  if (new Set(uris).size < uris.length) throw invalid("The destination URIs must differ from each other.");
  const output: Output = {
    format: given.destinationFormat ?? "CSV",
    compression: given.compression ?? "NONE",
    delimiter: delimiterOf(given.fieldDelimiter) ?? ",",
    header: given.printHeader,
    // A timestamp has its logical type in either case.
    logicalTypes: given.useAvroLogicalTypes || undefined,
  };
  const ref = tableRefOf(given.sourceTable, env.projectId);
  return async () => {
    const { query, fields, bytes } = sourceOf(env, ref);
    if (!fields.length) throw invalid(`Table ${tableName(ref)} does not have a schema.`);
    checkOutput(output, fields);
    if (bytes > LIMITS.extractFileBytes && !uris[0]?.includes("*")) {
      throw invalid(
        `Table ${uris[0]} too large to be exported to a single file. Specify a uri including a * to shard export.`,
      );
    }
    const nothing: Query = { ...query, relation: { kind: "limit", input: query.relation, limit: 0n } };
    for (const [at, object] of env.dryRun ? [] : objects.entries())
      await exportRows(env, at ? nothing : query, fields, output, object);
    return {
      statistics: { extract: { destinationUriFileCounts: uris.map(() => "1"), inputBytes: String(bytes) } },
      resolved: { destinationUri: uris[0], destinationUris: uris },
    };
  };
}
