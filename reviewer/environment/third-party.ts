import { basename, dirname, resolve } from "node:path";
import { parseObject } from "../../domain/json.ts";
import { findContent } from "./files.ts";

const NODE_PACKAGE = /^.*\/node_modules\/(@[^/]+\/)?[^/]+(?=\/)/;

function nameAndVersion(manifest: string): string | undefined {
  const fields = parseObject(String(findContent(manifest)));
  return fields ? JSON.stringify([fields.name, fields.version]) : undefined;
}

/** The files that a Python distribution installed, unless it was built from a folder or a file. */
function downloadedFiles(record: string): string[] {
  const info = dirname(record);
  const origin = parseObject(String(findContent(`${info}/direct_url.json`)));
  if (String(origin?.url).startsWith("file:")) return [];
  return String(findContent(record))
    .split("\n")
    .map((row) => resolve(info, "..", row.split(",")[0] ?? ""));
}

/** Leaves out of `installed` the files whose package says that it comes from elsewhere. */
export function withoutThirdParties(installed: string[], tracked: Set<string>): string[] {
  const own = new Set([...tracked].filter((path) => basename(path) === "package.json").map(nameAndVersion));
  const folders = new Set(installed.flatMap((path) => NODE_PACKAGE.exec(path)?.[0] ?? []));
  const foreign = new Set(
    [...folders].filter((folder) => {
      const name = nameAndVersion(`${folder}/package.json`);
      return name !== undefined && !own.has(name);
    }),
  );
  const downloaded = new Set(installed.filter((path) => path.endsWith(".dist-info/RECORD")).flatMap(downloadedFiles));
  return installed.filter((path) => !downloaded.has(path) && !foreign.has(NODE_PACKAGE.exec(path)?.[0] ?? ""));
}
