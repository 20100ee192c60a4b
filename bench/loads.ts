/**
 * Load jobs over HTTP, beside DuckDB copying the same file into a table: npm run bench:loads [-- --only REGEX]
 * `--disk` puts both on disk. `--memory --scale 86` gives the server's peak memory instead.
 */
import { mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { SHAPES, type Shape } from "./load-shapes.ts";
import { rawDuckDb } from "./targets/duckdb.ts";
import { PROJECT, runJob } from "./targets/rest.ts";
import { type Server, SHIKIRI, spawnServer } from "./targets/server.ts";
import { figure, printHeader, printRow, timed } from "./timing.ts";

const { values: flags } = parseArgs({
  options: {
    only: { type: "string", default: "" },
    scale: { type: "string", default: "1" },
    runs: { type: "string", default: "3" },
    memory: { type: "boolean" },
    disk: { type: "boolean" },
  },
});

const FORMATS: Record<string, string> = {
  csv: "CSV",
  json: "NEWLINE_DELIMITED_JSON",
  parquet: "PARQUET",
  avro: "AVRO",
};
const LAYOUTS = {
  Plain: "",
  Partitioned: "PARTITION BY DATE(ts)",
  Clustered: "PARTITION BY DATE(ts) CLUSTER BY user_id",
};

const buckets = mkdtempSync(join(tmpdir(), "shikiri-bench-"));
mkdirSync(join(buckets, "b"));
const duckdb = await rawDuckDb();
await duckdb.query(`ATTACH '${flags.disk ? join(buckets, "raw.duckdb") : ":memory:"}' AS raw`);
let copies = 0;

async function withServer<T>(work: (server: Server) => Promise<T>): Promise<T> {
  const command = flags.memory || flags.disk ? SHIKIRI.disk : SHIKIRI.memory;
  const server = await spawnServer("Shikiri", `${command} --gcs-dir ${buckets}`);
  try {
    await server.createDataset("d");
    return await work(server);
  } finally {
    await server.stop();
  }
}

class Sample {
  readonly path: string;
  readonly uri: string;
  readonly format: string;
  private readonly rows: number;
  private readonly select: string;

  constructor(
    private readonly shape: Shape,
    extension: string,
  ) {
    this.path = join(buckets, "b", `sample.${extension}`);
    this.uri = `gs://b/sample.${extension}`;
    this.format = extension.replace(".gz", "");
    this.rows = Math.round(shape.rows * Number(flags.scale));
    const columns = shape.columns.map(([name, , sql]) => `${sql} AS ${name}`);
    this.select = `SELECT ${columns} FROM range(${this.rows}) AS numbers(n)`;
  }

  /** DuckDB has no Avro, so that is exported by Shikiri. */
  async write(): Promise<void> {
    const { shape, path, uri } = this;
    if (this.format === "avro") {
      const source = new Sample(shape, "parquet");
      await source.write();
      const options = `uri = '${uri.replace(".", "*.")}', format = 'AVRO', overwrite = true`;
      await withServer(async (server) => {
        await source.load(server, "", false);
        const { ms } = await timed(() => server.query(`EXPORT DATA OPTIONS (${options}) AS SELECT * FROM d.t`));
        console.error(`Exporting ${shape.name} as Avro: ${figure(ms)} ms, ${figure(server.memory("VmHWM"))} MiB`);
      });
      return renameSync(path.replace(/\.avro$/, "000000000000.avro"), path);
    }
    await duckdb.query(`COPY (${this.select}) TO '${path}'`);
    if (!shape.rewrite) return;
    const lines = readFileSync(path, "utf8").trimEnd().split("\n");
    writeFileSync(path, lines.map((line, n) => `${JSON.stringify(shape.rewrite?.(JSON.parse(line), n))}\n`).join(""));
  }

  /** Earlier tables are kept, as the server keeps them for time travel, so both have to ask for new memory. */
  async copy(table: string): Promise<number> {
    const { options, ts = "TIMESTAMP" } = this.shape.duckdb ?? {};
    await duckdb.query(`CREATE TABLE ${table} AS SELECT * REPLACE (NULL::${ts} AS ts) FROM (${this.select}) LIMIT 0`);
    const given = [`FORMAT ${this.format}`, this.format === "csv" && "HEADER true", options].filter(Boolean);
    return (await timed(() => duckdb.query(`COPY ${table} FROM '${this.path}' (${given})`))).ms;
  }

  async load(server: Server, layout: string, upload: boolean): Promise<number> {
    const { shape, format } = this;
    await server.query("DROP TABLE IF EXISTS d.t");
    await server.query(`CREATE TABLE d.t (${shape.columns.map(([name, type]) => `${name} ${type}`)}) ${layout}`);
    const load = {
      ...{ destinationTable: { projectId: PROJECT, datasetId: "d", tableId: "t" }, sourceFormat: FORMATS[format] },
      ...{ useAvroLogicalTypes: true, sourceUris: upload ? undefined : [this.uri] },
      ...(format === "csv" && { skipLeadingRows: 1 }),
      ...shape.options,
    };
    const { ms } = await timed(() => runJob(server.url, { load }, upload ? this.path : undefined));
    const [[count] = []] = await server.query("SELECT COUNT(*) FROM d.t");
    if (Number(count) !== this.rows) throw new Error(`${count} rows of ${this.rows} were loaded`);
    return ms;
  }
}

/** The ways take turns, and the best run counts, since the server compresses earlier loads in the background. */
async function times(sample: Sample): Promise<string[]> {
  const rounds = await withServer(async (server) => {
    const measured: number[][] = [];
    for (let run = 0; run < Number(flags.runs); run++) {
      const round = [sample.format === "avro" ? Number.NaN : await sample.copy(`raw.t${copies++}`)];
      for (const upload of [false, true])
        for (const layout of [LAYOUTS.Plain, LAYOUTS.Partitioned])
          round.push(await sample.load(server, layout, upload));
      measured.push(round);
    }
    return measured;
  });
  const [raw = 0, ...ours] = (rounds[0] ?? []).map((_, at) => Math.min(...rounds.map((round) => round[at] as number)));
  return [raw ? figure(raw) : "", ...ours.map((ms) => figure(ms) + (raw ? ` (${(ms / raw).toFixed(1)}x)` : ""))];
}

async function peaks(sample: Sample): Promise<string[]> {
  const cells: string[] = [];
  for (const layout of Object.values(LAYOUTS)) {
    await withServer(async (server) => {
      const ms = await sample.load(server, layout, true);
      cells.push(`${figure(server.memory("VmHWM"))} MiB, ${figure(ms / 1000)} s`);
    });
  }
  return cells;
}

const ways = ["DuckDB", "gs://", "gs://, partitioned", "Upload", "Upload, partitioned"];
printHeader(["File", "MB", ...(flags.memory ? Object.keys(LAYOUTS) : ways)]);
try {
  for (const shape of SHAPES) {
    for (const extension of shape.files) {
      const [label, sample] = [`${shape.name}, ${extension}`, new Sample(shape, extension)];
      if (!new RegExp(flags.only).test(label)) continue;
      await sample.write();
      printRow([label, figure(statSync(sample.path).size / 1e6), ...(await (flags.memory ? peaks : times)(sample))]);
      rmSync(sample.path);
    }
  }
} finally {
  rmSync(buckets, { recursive: true });
}
