// Builds the programs that run inside a jail. A review starts several, so each is made to start quickly.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { esbuild } from "./esbuild.js";
import { root } from "./root.js";

const LAUNCHER = "scripts/jail-launcher.cjs";

/** Leaves no `import` statement, so that the bundle can be a function's body. Only a script has a code cache. */
const requireBuiltins = {
  name: "require Node's modules",
  setup(build) {
    build.onResolve({ filter: /^[\w:/]+$/ }, ({ path, kind }) =>
      isBuiltin(path) && kind !== "require-call" ? { path, namespace: "builtin" } : undefined,
    );
    build.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({
      contents: `module.exports = require("${path}");`,
    }));
  },
};

/** The tables of text encodings are larger than any program, and seldom needed. */
const shareCodecs = {
  name: "share the codecs",
  setup(build) {
    build.onResolve({ filter: /./, namespace: "codecs" }, () => ({ external: true }));
    build.onResolve({ filter: /\/codecs\.cjs$/ }, () => ({ path: "codecs", namespace: "codecs" }));
    build.onLoad({ filter: /./, namespace: "codecs" }, () => ({
      contents: ["iconv", "chardet"]
        .map((name) => `export const ${name} = () => require("./codecs.cjs").${name}();`)
        .join("\n"),
    }));
  },
};

/** esbuild keeps all of a namespace that is imported by name, which for zod includes its messages in every language. */
const shakeZod = {
  name: "shake zod",
  setup(build) {
    build.onLoad({ filter: /\.(ts|mjs|js)$/ }, async ({ path }) => {
      const text = await readFile(path, "utf8");
      const contents = text.replace(
        /^import \{ (?:z as )?(z\d*) \} from ("zod(?:\/v4)?");/gm,
        "import * as $1 from $2;",
      );
      return contents === text ? undefined : { contents, loader: "default" };
    });
  },
};

/** The table of prices has no side effects, but does not say so. No program reads it. */
const shakePrices = {
  name: "shake the prices",
  setup(build) {
    build.onResolve({ filter: /^@pydantic\/genai-prices$/ }, ({ path }) => ({
      path: fileURLToPath(import.meta.resolve(path)),
      sideEffects: false,
    }));
  },
};

/** In a new process, as V8 refuses a cache that was made under other flags. */
async function codeCacheOf(code) {
  const run = promisify(execFile)(process.execPath, [join(root, LAUNCHER), "--make-code-cache"], {
    env: {},
    encoding: "buffer",
    maxBuffer: Infinity,
  });
  run.child.stdin.end(code);
  return (await run).stdout;
}

/** A program is three files: the launcher under the program's name, its code, and V8's bytecode for that. */
export async function forJail({ entry, output }) {
  const { files, inputs } = await esbuild({
    entryPoints: [entry],
    outfile: output,
    define: { "import.meta.url": "programUrl" },
    plugins: [requireBuiltins, shareCodecs, shakeZod, shakePrices],
  });
  const [{ path, text }] = files;
  const body = `(async function (require, programUrl) { "use strict";\n${text.replace(/^export \{\s*\};$/m, "")}})`;
  const code = `// ${createHash("sha256").update(body).digest("hex")}\n${body}\n`;
  return {
    files: [
      { path: `${path}.code`, text: code },
      { path: `${path}.cache`, text: await codeCacheOf(code) },
      { path, text: await readFile(join(root, LAUNCHER), "utf8") },
    ],
    inputs: [LAUNCHER, ...inputs.filter((input) => !input.includes(":"))],
  };
}

/** A file that the programs load when they need it. The jail has no node_modules. */
export const forJailLibrary = ({ entry, output }) => esbuild({ entryPoints: [entry], outfile: output, format: "cjs" });
