import { readdirSync } from "node:fs";
import { afterAll, expect, test } from "@jest/globals";
import { procFile, startAssay } from "../support/command.ts";
import { startProvider } from "../support/provider.ts";
import { repositories } from "../support/repository.ts";

const folders = repositories();
afterAll(folders.remove);

test("the demo goes from a reproduced finding to green, whatever the shell has set, and leaves nothing behind", async () => {
  const other = await startProvider({ script: () => ({ status: 500, message: "Not for the demo" }) });
  const { host, port } = new URL(other.url);
  const home = folders.folder();
  const { code, stdout, stderr } = await startAssay(["demo"], {
    ASSAY_HOME: home,
    ASSAY_PORT: port,
    ASSAY_MASTER_KEY: "not a key",
    DATABASE_URL: `postgres://${host}/other`,
    TEMPORAL_ADDRESS: host,
    OPENAI_API_KEY: "sk-made-up",
    ASSAY_UPSTREAM_OPENAI: other.url,
  }).ended.finally(other.close);

  expect({ code, stderr }).toMatchObject({ code: 0, stderr: expect.not.stringContaining("assay:") });
  expect(stdout).toMatch(
    /scripted.*🔴 Blocking.*\(reproduced\).*\(tested\).*│ expected 1800, got -18000.*✖ Agent review: 1 blocking.*Autofix.*Fixed in \w{7}\. Its proof now passes\..*✔ Agent review/s,
  );
  expect(other.requests).toEqual([]);
  expect(readdirSync(`${home}/slots/1`)).not.toContain("scratch");
  expect(readdirSync("/proc").filter((pid) => procFile(Number(pid), "cmdline").includes(home))).toEqual([]);
});
