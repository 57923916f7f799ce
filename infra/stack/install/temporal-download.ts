import { mkdir, readdir, rename } from "node:fs/promises";
import { join } from "node:path";
import { packageRoot } from "../../system/files.ts";
import type { Installer } from "./installer.ts";

// The SDK downloads only as part of starting a server, and doing so fixes its process-wide runtime: hence a child.
const DOWNLOAD = `
require("@temporalio/testing").TestWorkflowEnvironment
  .createLocal({ server: { startupTimeout: "60s", executable: { type: "cached-download", downloadDir: process.argv[1], version: process.argv[2] } } })
  .then((environment) => environment.teardown())
  .catch((error) => { console.error(error.message.replaceAll("\\n", " ")); process.exit(1); });`;

/** Without a release, the SDK takes the one that suits it. */
export const temporalDownload = (release?: string): Installer => ({
  source: "with the Temporal SDK's download",
  async install({ folder, run }) {
    const bin = join(folder, "bin");
    await mkdir(bin);
    await run(
      process.execPath,
      ["--input-type=commonjs", "--eval", DOWNLOAD, bin, release ? `v${release}` : "default"],
      {
        cwd: packageRoot,
        env: { TEMPORAL_VERSION_CHECK_DISABLED: "1" },
      },
    );
    const [downloaded] = await readdir(bin);
    if (!downloaded) throw new Error("the download left no file");
    await rename(join(bin, downloaded), join(bin, "temporal"));
    return bin;
  },
});
