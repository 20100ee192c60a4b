// Bundles the product. Node starts a CommonJS bundle fastest, so `dist` is marked as such.

import { execFile, execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { buildConsole } from "./build-console.mjs";

mkdirSync("dist", { recursive: true });
writeFileSync("dist/package.json", '{ "type": "commonjs" }\n');

/** The server is a bundle of its own, so that a client command does not even read it. */
const ENTRIES = {
  server: "src/api/server.ts",
  index: "src/index.ts",
  cli: "src/cli/main.ts",
  worker: "src/functions/javascript/worker.ts",
  protos: "src/api/grpc/definitions/index.ts",
};

/** Turns an import of another bundle's entry into an import of that bundle. */
const linkBundles = {
  name: "link-bundles",
  setup({ onResolve }) {
    onResolve({ filter: /\/(server|index)\.ts$/ }, ({ kind, path, resolveDir }) => {
      const name = Object.keys(ENTRIES).find((name) => resolve(ENTRIES[name]) === resolve(resolveDir, path));
      return name && kind !== "entry-point" ? { path: `./${name}.js`, external: true } : undefined;
    });
  },
};

const bundle = (name, options) =>
  build({
    entryPoints: { [name]: ENTRIES[name] },
    outdir: "dist",
    bundle: true,
    platform: "node",
    target: "node26",
    format: "cjs",
    // Libraries that are loaded on first use stay outside, so that starting up does not even read them.
    packages: "external",
    alias: {
      valibot: "./node_modules/valibot/dist/index.mjs",
      "get-east-asian-width": "./node_modules/get-east-asian-width/index.js",
    },
    define: { "import.meta.dirname": "__dirname" },
    plugins: [linkBundles],
    logLevel: "warning",
    ...options,
  });

/** The library's entry names no type from another file, so its own declarations are all that users need. */
async function declareTypes() {
  const alone = ["--ignoreConfig", "--noResolve", "--noCheck", "--isolatedDeclarations"];
  const output = ["--declaration", "--emitDeclarationOnly", "--outDir", "dist"];
  await promisify(execFile)(process.execPath, ["node_modules/typescript/bin/tsc", ENTRIES.index, ...alone, ...output]);
  if (/^import /m.test(readFileSync("dist/index.d.ts", "utf8")))
    throw new Error(`${ENTRIES.index} must declare its types in full.`);
}

await Promise.all([
  buildConsole(),
  bundle("index"),
  declareTypes(),
  bundle("protos", { packages: "bundle", minifyWhitespace: true }),
  bundle("worker", {
    entryPoints: { "javascript-worker": ENTRIES.worker },
    outExtension: { ".js": ".cjs" },
    supported: { "dynamic-import": false },
  }),
  bundle("server", {
    entryPoints: { "server.bundle": ENTRIES.server },
    banner: { js: "(function (module, require, __filename, __dirname) {" },
    footer: { js: "})" },
    minifyWhitespace: true,
    lineLimit: 200,
    supported: { "dynamic-import": false },
  }),
  // A real import() would start Node's loader of ES modules, which takes longer than most commands do.
  bundle("cli", { banner: { js: "#!/usr/bin/env node" }, supported: { "dynamic-import": false } }),
]);

copyFileSync("scripts/server-loader.cjs", "dist/server.js");
rmSync("dist/server.bytecode", { force: true });
execFileSync(process.execPath, ["scripts/save-bytecode.cjs"], { stdio: "inherit" });
