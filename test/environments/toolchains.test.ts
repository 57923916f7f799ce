import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { explainMissingPrograms, PLATFORM } from "../../domain/environment/toolchains.ts";
import { TOOLCHAINS } from "../../domain/environment/types.ts";
import { findExecutables } from "../../infra/system/files.ts";
import { SYSTEM_PATH } from "../../infra/system/processes.ts";
import { runJailed } from "../support/jail-behaviour.ts";
import { TestRepository } from "../support/repository.ts";
import { JAIL_KINDS, openToolchainJail } from "../support/toolchain-jails.ts";

const run = (jail, toolchains, command, more = {}) =>
  runJailed(jail, `exec 2>&1; set -e\n${command}`, {
    environment: { toolchains, variables: {}, path: [] },
    onModelConnection: undefined,
    limits: { seconds: 300 },
    ...more,
  });

const ADDON = {
  "package.json": '{"name": "addon", "version": "1.0.0"}',
  "binding.gyp": '{"targets": [{"target_name": "addon", "sources": ["addon.c"]}]}',
  "addon.c": `#include <node_api.h>
    NAPI_MODULE_INIT() { napi_value answer; napi_create_int32(env, 42, &answer); return answer; }`,
};

describe.each(JAIL_KINDS)("This machine's toolchains in %s", (kind) => {
  let jail: Awaited<ReturnType<typeof openToolchainJail>>;
  beforeAll(async () => {
    jail = await openToolchainJail(kind);
  });

  test("all work, and report their versions", async () => {
    const versions = await jail.toolchainVersions([...TOOLCHAINS]);
    for (const program of ["node", "npm", "python3", "pip", "go", "cargo", "rustc", "java", "javac", "mvn", "cc"]) {
      expect([program, versions[program]]).toEqual([program, expect.stringMatching(/^\d+(\.\d+)*/)]);
    }
    expect(versions[PLATFORM]).toMatch(kind === "docker" ? /^docker sha256:/ : `bubblewrap ${process.arch} `);
  });

  test("get their variables", async () => {
    const { stdout } = await run(jail, ["java", "go"], 'test -x "$JAVA_HOME/bin/javac"; go env GOTOOLCHAIN');
    expect(stdout).toBe("local\n");
  });

  test("build a native module for Node with no network", async () => {
    const command = "npm rebuild --silent; node -p 'require(\"./build/Release/addon.node\")'";
    const { stdout } = await run(jail, ["node"], command, { files: ADDON });
    expect(stdout.trim().split("\n").at(-1)).toBe("42");
  });
});

describe("Toolchains that version managers keep in a private home folder", () => {
  const home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "assay-toolchain-home-")));
  const workspaces = fs.mkdtempSync(join(tmpdir(), "assay-toolchain-jails-"));
  const files = new TestRepository(home);
  const script = (text) => ({ executable: `#!/bin/sh\n${text}\n` });
  /** Answers only in `/`, as a shim in a repository's folder could be told to run anything. */
  const shim = (answer) => script(`[ "$(pwd)" = / ] && printf '${answer}\\n'`);
  const [node, python, rust] = ["nvm/v1", "pyenv/versions/1", "rustup/toolchains/1"];
  const SECRETS = [
    ...[".npmrc", `${node}/etc/npmrc`, `${node}/lib/node_modules/npm/npmrc`, `${node}/lib/node_modules/own/index.js`],
    ...[`${python}/pip.conf`, `${python}/.condarc`, ".cargo/credentials.toml", "rustup/settings.toml"],
    ...[".config/go/env", "go/go.env", ".local/bin/deploy", ".m2/settings.xml", "etc/maven/settings.xml"],
    ...["etc/java/net.properties", "jdk/conf/management/jmxremote.password", "etc/java/unlinked"],
  ];
  const open = (...folders) =>
    openToolchainJail("bubblewrap", {
      PATH: [...folders.map((folder) => join(home, folder)), SYSTEM_PATH].join(":"),
      JAVA_HOME: "",
      TMPDIR: workspaces,
    });
  const openAll = () => open("shims", `${node}/bin`, ".cargo/bin", "maven/bin", ".local/bin");

  beforeAll(() => {
    fs.chmodSync(workspaces, 0o755);
    files.write({
      ...Object.fromEntries(SECRETS.map((path) => [path, "hunter2\n"])),
      [`${node}/bin/npm`]: { link: "../lib/node_modules/npm/bin/npm-cli.js" },
      [`${node}/lib/node_modules/npm/bin/npm-cli.js`]: { executable: '#!/usr/bin/env node\nconsole.log("1.0.1")' },
      [`${node}/lib/node_modules/npm/package.json`]: '{"name": "npm"}',
      "shims/python3": shim(`${home}/${python}\\n${home}/${python}/bin/python3\\n${home}/${python}/lib`),
      [`${python}/bin/python3`]: script("echo Python 1.0.2"),
      [`${python}/lib/os.py`]: "",
      "shims/go": shim(`${home}/go`),
      "go/bin/go": script("echo go version go1.0.3 linux/amd64"),
      ".cargo/bin/rustc": shim(`${home}/${rust}`),
      [`${rust}/bin/cargo`]: script("echo cargo 1.0.4"),
      "shims/java": script(`echo "    java.home = ${home}/jdk" >&2`),
      "jdk/bin/java": script(`cat ${home}/jdk/conf/version >&2`),
      "jdk/conf/version": { link: `${home}/etc/java/version` },
      "jdk/conf/net.properties": { link: `${home}/etc/java/net.properties` },
      "etc/java/version": 'openjdk version "25" 2025-09-16',
      "maven/bin/mvn": script(`cat ${home}/maven/bin/m2.conf`),
      "maven/bin/m2.conf": { link: `${home}/etc/maven/m2.conf` },
      "maven/conf": { link: `${home}/etc/maven` },
      "etc/maven/m2.conf": "Apache Maven 1.0.5",
      ".local/bin/uv": { executable: fs.readFileSync(findExecutables("true")[0]) },
      "repository/node_modules/.bin/rustc": script(`touch ${home}/ran`),
    });
    fs.copyFileSync(process.execPath, join(home, node, "bin/node"));
  });
  afterAll(() => {
    for (const folder of [home, workspaces]) fs.rmSync(folder, { recursive: true });
  });

  test("work in the jail, where no credential beside them can be read", async () => {
    const jail = await openAll();
    expect(await jail.toolchainVersions([...TOOLCHAINS])).toMatchObject({
      ...{ node: process.versions.node, npm: "1.0.1", python3: "1.0.2", go: "1.0.3", cargo: "1.0.4" },
      ...{ java: "25", mvn: "1.0.5", uv: expect.any(String) },
    });
    const search = `node -p process.execPath; grep -RIls hunter2 ${home} || true; touch ${home}/go/new || true`;
    const { stdout } = await run(jail, [...TOOLCHAINS], search);
    expect(stdout.split("\n")).toEqual([`${home}/${node}/bin/node`, expect.stringContaining("Read-only"), ""]);
  });

  test("are shown only to a jail that asks for them", async () => {
    expect((await run(await openAll(), ["go"], `ls -A ${home}`)).stdout).toBe("go\n");
  });

  test("are not copied again for each jail, but an upgrade is noticed at once", async () => {
    const jail = await openAll();
    const inode = async () => (await run(jail, ["rust"], `stat -c '%i %z' ${home}/${rust}/bin`)).stdout;
    expect(await inode()).toBe(await inode());
    expect((await jail.toolchainVersions(["rust"])).cargo).toBe("1.0.4");
    files.write({ [`${rust}/bin/cargo`]: script("echo cargo 2.0.0") });
    expect((await jail.toolchainVersions(["rust"])).cargo).toBe("2.0.0");
  });

  test("are never asked through a repository's own programs, and a missing one is explained", async () => {
    const versions = await (await open("repository/node_modules/.bin")).toolchainVersions(["rust"]);
    expect(fs.existsSync(join(home, "ran"))).toBe(false);
    expect(explainMissingPrograms(["cargo", "cc"], versions)).toMatch(/^The jail has no working cargo\. Install it /);
  });
});
