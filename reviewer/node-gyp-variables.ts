import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";

/** Points node-gyp at the headers of the Node on this `PATH`, which it would otherwise download. */
export function nodeGypVariables(path: string): Record<string, string> {
  const node = path
    .split(":")
    .map((folder) => join(folder, "node"))
    .find(existsSync);
  const prefix = node && dirname(dirname(realpathSync(node)));
  if (!prefix || !existsSync(join(prefix, "include/node/node.h"))) return {};
  return { npm_package_config_node_gyp_nodedir: prefix, npm_config_nodedir: prefix };
}
