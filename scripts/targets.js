import { join } from "node:path";
import { esbuild, REQUIRE_BANNER } from "./esbuild.js";
import { forJail, forJailLibrary } from "./jail-programs.js";
import { root } from "./root.js";

/** Every review loads these, and as hundreds of small files they take longer to load than all else in it. */
const START_UP_PACKAGES =
  /^(drizzle-orm|zod|undici|yaml|@secretlint|commander|lru-cache|mdast-|micromark|unist-|p-limit)/;
const bundleStartUpPackages = {
  name: "start-up packages",
  setup(build) {
    build.onResolve({ filter: /^[^./]/ }, ({ path, importer, kind }) => {
      const isBundled =
        kind === "entry-point" || START_UP_PACKAGES.test(path) || (importer.includes("node_modules") && path !== "pg");
      return isBundled ? undefined : { external: true };
    });
  },
};

/** Packages stay in node_modules. */
const forHost = ({ entry, output }) =>
  esbuild({ entryPoints: [entry], outfile: output, packages: "external", banner: REQUIRE_BANNER });

/** Split, so that a dynamic import loads its packages only when it runs. */
async function command({ entry }) {
  const result = await esbuild({
    entryPoints: { cli: entry, keeper: "cli/local/keeper/main.ts" },
    outdir: "dist",
    chunkNames: "chunks/[name]-[hash]",
    splitting: true,
    plugins: [bundleStartUpPackages],
    banner: REQUIRE_BANNER,
  });
  const main = result.files.find(({ path }) => path === join(root, "dist/cli.js"));
  if (!main.text.startsWith("#!")) main.text = `#!/usr/bin/env node\n${main.text}`;
  return result;
}

async function workflows(target) {
  // Temporal's bundler does not say which files it read, so esbuild lists them.
  const { inputs } = await forHost(target);
  const { bundleWorkflowCode, DefaultLogger } = await import("@temporalio/worker");
  const logger = new DefaultLogger("ERROR");
  // On Node 24 the bundler reads a deprecated part of fs, which a user can do nothing about.
  process.noDeprecation ||= true;
  const { code } = await bundleWorkflowCode({ workflowsPath: join(root, target.entry), logger });
  return { files: [{ path: join(root, target.output), text: code }], inputs };
}

export const PRODUCT = {
  cli: { entry: "cli/main.ts", output: "dist/cli.js", bundle: command },
  workflows: { entry: "workflows/index.ts", output: "dist/workflows.js", bundle: workflows },
  highlighter: { entry: "api/web/highlighting/thread.ts", output: "dist/highlighter.js", bundle: forHost },
  entry: { entry: "reviewer/entry.ts", output: "dist/reviewer/entry.cjs", bundle: forJail },
  agent: { entry: "reviewer/agent/main.ts", output: "dist/reviewer/agent.cjs", bundle: forJail },
  toolServer: { entry: "reviewer/agent/tool-server.ts", output: "dist/reviewer/tool-server.cjs", bundle: forJail },
  relay: { entry: "reviewer/relay/main.ts", output: "dist/reviewer/relay.cjs", bundle: forJail },
  unpackLayer: { entry: "reviewer/layer/main.ts", output: "dist/reviewer/unpack-layer.cjs", bundle: forJail },
  runtimes: { entry: "reviewer/runtimes/main.ts", output: "dist/reviewer/runtimes.cjs", bundle: forJail },
  codecs: { entry: "domain/diff/codecs.cjs", output: "dist/reviewer/codecs.cjs", bundle: forJailLibrary },
  map: { entry: "reviewer/map/main.ts", output: "dist/reviewer/map.cjs", bundle: forJail },
  analyzers: {
    entry: "reviewer/analyzers/main.ts",
    output: "dist/reviewer/analyzers.cjs",
    bundle: forJail,
  },
};

/** Built only when named. */
export const TOOLS = {
  stack: { entry: "scripts/stack.js", output: "dist/.build/stack.js", bundle: forHost },
  docker: { entry: "test/support/docker-engine.ts", output: "dist/.build/docker.js", bundle: forHost },
  chaos: { entry: "test/chaos/main.ts", output: "dist/.build/chaos.js", bundle: forHost },
  bench: { entry: "test/bench/main.ts", output: "dist/.build/bench.js", bundle: forHost },
  callers: { entry: "test/callers/main.ts", output: "dist/.build/callers.js", bundle: forHost },
  eval: { entry: "test/eval/main.ts", output: "dist/.build/eval.js", bundle: forHost },
};
