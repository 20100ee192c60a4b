import { resolve } from "node:path";
import type { RunningServer, ServerOptions } from "../../api/server.ts";
import { DEFAULT_PROJECT } from "../client.ts";
import { type Command, UsageError } from "../command.ts";
import { steadyHeapGrowth } from "../heap-growth.ts";
import type { Options } from "../options.ts";

const DEFAULT_PORT = 9050;
const DEFAULT_GRPC_PORT = 9060;
export const DEFAULT_DATA_DIR = ".shikiri";
const LAST_PORT = 65535;

export const command: Command = {
  summary: "Start the warehouse",
  options: {
    "port <port>": `Port for REST; 0 takes a free one (default: ${DEFAULT_PORT})`,
    "grpc-port <port>": `Port for the Storage API (default: ${DEFAULT_GRPC_PORT}, or a free one if --port is given)`,
    "host <address>": "Address to listen on (default: 127.0.0.1)",
    "data-dir <folder>": `Where data is kept (default: ${DEFAULT_DATA_DIR})`,
    memory: "Keep nothing on disk",
    "segments <folder>": "Keep rows as Parquet files in this shared folder",
    "init <folder>": "Fill an empty server from the SQL and data files in this folder",
    "project <id>": `The project that --init fills (default: ${DEFAULT_PROJECT})`,
    "now <time>": "Start with the clock standing at this time",
    "trino <url>": "Run large queries on this Trino coordinator; needs --segments",
    "trino-threshold <size>": "The least that such a query reads, or 0 (default: 10GiB)",
    "gcs-dir <folder>": "Its subfolders stand for Cloud Storage buckets",
    "gcs-url <url>": "A Cloud Storage server to use instead (default: $STORAGE_EMULATOR_HOST)",
    "streaming-buffer <duration>": "How long streamed rows stay in the buffer (default: 90m)",
    "rate-limits": "Enforce BigQuery's per-second limits too",
    "memory-limit <size>": "The most memory for queries, such as 4GB",
    "block-rows <rows>": "Rows in a block of a clustered table (default: 8192)",
    "token <token>": "Require this bearer token (default: $SHIKIRI_TOKEN)",
    "no-auth": "Allow a --host other than loopback without a token",
    "allow-host <name>": "A further host name that clients use; repeatable",
    quiet: "Do not log jobs",
  },
  examples: ["shikiri serve", "shikiri serve --memory --port 0 --init test/seed"],
  run: (_, options) => serve(serverOptions(options)),
};

function serverOptions(options: Options): ServerOptions {
  const [dataDir, gcsDir] = [options.text("data-dir"), options.text("gcs-dir")];
  const init = options.text("init");
  if (!init && options.flag("project"))
    throw new UsageError("--project is for --init. Any project id works without it.");
  if (gcsDir && options.text("gcs-url")) throw new UsageError("--gcs-dir and --gcs-url contradict each other.");
  if (options.flag("memory") && dataDir) throw new UsageError("--memory and --data-dir contradict each other.");
  const port = options.integer("port", 0, LAST_PORT);
  return {
    port: port ?? DEFAULT_PORT,
    grpcPort: options.integer("grpc-port", 0, LAST_PORT) ?? (port === undefined ? DEFAULT_GRPC_PORT : 0),
    host: options.text("host"),
    dataDir: options.flag("memory") ? undefined : resolve(dataDir ?? DEFAULT_DATA_DIR),
    segmentsDir: options.text("segments"),
    ...trinoOptions(options),
    init:
      init === undefined ? undefined : { folder: resolve(init), projectId: options.text("project") ?? DEFAULT_PROJECT },
    now: options.text("now"),
    gcsDir: gcsDir && resolve(gcsDir),
    gcsUrl: options.text("gcs-url") ?? process.env.STORAGE_EMULATOR_HOST,
    streamingBufferMs: options.duration("streaming-buffer"),
    rateLimits: options.flag("rate-limits"),
    memoryLimit: options.size("memory-limit"),
    blockRows: options.integer("block-rows", 1, 1_000_000_000),
    token: options.text("token") ?? (process.env.SHIKIRI_TOKEN || undefined),
    noAuth: options.flag("no-auth"),
    allowedHosts: options.texts("allow-host"),
    log: options.flag("quiet") ? undefined : logSoon,
  };
}

function trinoOptions(options: Options): ServerOptions {
  const [trinoUrl, threshold] = [options.text("trino"), options.text("trino-threshold")];
  if (trinoUrl === undefined && threshold) throw new UsageError("--trino-threshold needs --trino.");
  if (trinoUrl !== undefined && !(/^https?:\/\/[^/@?#]+\/?$/.test(trinoUrl) && URL.canParse(trinoUrl))) {
    throw new UsageError("--trino must be a URL of just a host and a port, such as http://10.0.0.5:8080.");
  }
  return { trinoUrl, trinoThreshold: threshold === "0" ? 0 : options.size("trino-threshold") };
}

async function serve(options: ServerOptions): Promise<void> {
  const { startServer } = await import("../../api/server.ts");
  const server = await startServer(options).catch((error: NodeJS.ErrnoException & { port?: number }) => {
    if (error.code !== "EADDRINUSE") throw error;
    const option = error.port === options.grpcPort ? "--grpc-port" : "--port";
    throw new Error(`Port ${error.port} is in use. Choose another with ${option}.`);
  });
  steadyHeapGrowth();
  // A second signal finds no listener, and ends the process at once.
  const stop = (): void => {
    process.off("SIGTERM", stop).off("SIGINT", stop);
    void server.close();
  };
  process.on("SIGTERM", stop).on("SIGINT", stop);
  // Whoever reads the log may go away, as `head` does.
  process.stdout.on("error", () => {});
  process.stdout.write(greeting(server, options));
}

let unlogged = "";

/** Writing to a terminal or a pipe blocks, so lines are gathered and written when no client is waiting for them. */
function logSoon(line: string): void {
  if (!unlogged) {
    setTimeout(() => {
      process.stdout.write(unlogged);
      unlogged = "";
    }, 20);
  }
  unlogged += `${line}\n`;
}

const greeting = (
  { url, grpcAddress }: RunningServer,
  { dataDir, token }: ServerOptions,
): string => `Shikiri is listening on ${url}
${dataDir ? `Data is kept in ${dataDir}` : "Data is kept in memory only"}. Any project id works.
${token ? "Clients must send the token as their access token: see docs/api.md.\n" : ""}
  Browser ${url}
  Shell   shikiri query --url ${url} "SELECT 1"
  bq      shikiri bq --url ${url} ls
  Node    new BigQuery({ projectId: "demo", apiEndpoint: "${url}", authClient: new PassThroughClient() })
  Python  bigquery.Client("demo", AnonymousCredentials(), client_options={"api_endpoint": "${url}"})
  gRPC    ${grpcAddress} serves the Storage API, without TLS

`;
