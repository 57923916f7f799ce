import * as fs from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { openBubblewrapJail } from "../../infra/jail/bubblewrap/bubblewrap-jail.ts";
import { readHostSettings } from "../../infra/jail/bubblewrap/host-settings.ts";
import { ensureBubblewrap } from "../../infra/stack/programs.ts";
import { describeLayers, layerProject } from "../support/layer-behaviour.ts";
import { repositories } from "../support/repository.ts";
import { openToolchainJail } from "../support/toolchain-jails.ts";

const repos = repositories();
const scratch = fs.mkdtempSync("/tmp/jail-test-");
fs.chmodSync(scratch, 0o755);
afterAll(() => {
  repos.remove();
  fs.rmSync(scratch, { recursive: true });
});

async function open({ overlays = true, TMPDIR = scratch } = {}) {
  const program = await ensureBubblewrap(() => {});
  const wrapper = join(scratch, "bwrap.sh");
  const script = `#!/bin/bash\n[[ "$*" == *--overlay* ]] && exit 1\nexec ${program} "$@"`;
  if (!overlays) fs.writeFileSync(wrapper, script, { mode: 0o755 });
  return openBubblewrapJail(overlays ? program : wrapper, readHostSettings({ TMPDIR }));
}

describeLayers("in an overlay under a cached checkout", open, { cachesCheckout: true });
describeLayers("where bubblewrap has no overlays", () => open({ overlays: false }));
describeLayers("in Docker", () => openToolchainJail("docker"));

test("jails share one unpacked copy of a layer, which follows the layer when that is made again or removed", async () => {
  const TMPDIR = join(scratch, "copies");
  fs.mkdirSync(TMPDIR);
  fs.chmodSync(TMPDIR, 0o755);
  const jail = await open({ TMPDIR });
  const { run, setUp } = layerProject(() => jail, repos);
  const layer = await setUp("echo first > ~/version");
  const look = async () => (await run("cat ~/version", { layer })).stdout;

  expect(await Promise.all([look(), look()])).toEqual(["first\n", "first\n"]);
  expect(fs.readdirSync(TMPDIR)).toHaveLength(1);
  const second = await setUp("echo second > ~/version");
  fs.rmSync(layer, { recursive: true });
  fs.renameSync(second, layer);
  expect([await look(), fs.readdirSync(TMPDIR).length]).toEqual(["second\n", 1]);
  fs.rmSync(layer, { recursive: true });
  await jail.removeOrphans();
  expect(fs.readdirSync(TMPDIR)).toEqual([]);
});
