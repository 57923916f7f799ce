import * as fs from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { openJail } from "../../../infra/jail/open-jail.ts";
import { runJailed } from "../../support/jail-behaviour.ts";

const root = fs.mkdtempSync("/tmp/jail-tools-");
fs.chmodSync(root, 0o755);
afterAll(() => fs.rmSync(root, { recursive: true }));

test.each([
  ["open to all", 0o755, 0o755],
  ["under a private folder", 0o700, 0o755],
  ["private", 0o700, 0o700],
])("a tool that is %s runs, is read-only and is not copied for each run", async (_, parentMode, mode) => {
  const parent = fs.mkdtempSync(join(root, "parent-"));
  fs.chmodSync(parent, parentMode);
  fs.mkdirSync(join(parent, "tool/bin"), { recursive: true });
  fs.writeFileSync(join(parent, "tool/bin/hello"), '#!/bin/sh\nstat -c "%i %w" "$0"', { mode });
  const jail = await openJail(() => {}, { ASSAY_JAIL: "bubblewrap", TMPDIR: root });
  const run = () =>
    runJailed(jail, "/opt/tools/greeter/bin/hello && ! touch /opt/tools/greeter/new", {
      tools: { greeter: join(parent, "tool") },
    });
  const [first] = await Promise.all([run(), run()]);
  expect(first).toMatchObject({ code: 0, stdout: expect.stringMatching(/^\d+ /) });
  expect(first.printed.stderr).toContain("Read-only");
  const { stdout } = await run();
  expect(await run()).toMatchObject({ code: 0, stdout });
});
