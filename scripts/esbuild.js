import { root } from "./root.js";

/** Serves bundled CommonJS packages that require Node's own modules. */
export const REQUIRE_BANNER = {
  js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
};

export async function esbuild(options) {
  const { build } = await import("esbuild");
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    bundle: true,
    platform: "node",
    format: "esm",
    target: "node20",
    write: false,
    metafile: true,
    logLevel: "silent",
    ...options,
  });
  return { files: outputFiles.map(({ path, text }) => ({ path, text })), inputs: Object.keys(metafile.inputs) };
}
