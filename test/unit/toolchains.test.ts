import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { describeToolchains, explainMissingPrograms, PLATFORM } from "../../domain/environment/toolchains.ts";
import { FINDERS, findSystemMasks } from "../../infra/jail/host-toolchains/finders.ts";
import { openHost } from "../../infra/jail/host-toolchains/host.ts";
import { withToolchainSettings } from "../../infra/jail/toolchain-settings.ts";

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "assay-prefixes-")));
afterAll(() => rmSync(scratch, { recursive: true }));

function makePrefix(paths) {
  const prefix = mkdtempSync(join(scratch, "local-"));
  for (const path of paths) {
    mkdirSync(dirname(join(prefix, path)), { recursive: true });
    writeFileSync(join(prefix, path), "");
  }
  return prefix;
}

test("the settings of toolchains among the system's folders are found without asking a program", () => {
  const settings = [
    "share/maven/conf/settings.xml",
    "lib/node_modules/npm/npmrc",
    "lib/go-1.22/go.env",
    "lib/jvm/17/conf/net.properties",
  ];
  const prefix = makePrefix(settings);
  expect(findSystemMasks([prefix]).map(([path]) => relative(prefix, path))).toEqual(expect.arrayContaining(settings));
});

test.each([
  [
    "python",
    ["", "bin/python3", "lib/python3.12"],
    ["bin/python3", "bin/pip3", "lib/python3.12", "lib/libpython3.so", "include/python3.12"],
  ],
  ["rust", [""], ["bin/cargo", "bin/rustc", "lib/rustlib", "lib/librustc_driver-1.so"]],
])("of a prefix that %s shares with other programs, only its own files are shown", async (name, answers, own) => {
  const prefix = makePrefix([...own, "bin/deploy", "bin/python-deploy", "lib/private/key", "include/private.h"]);
  const ask = async () => ({ stdout: answers.map((path) => join(prefix, path)).join("\n") });
  const [{ files }] = await FINDERS[name]({ env: {}, find: () => [], ask });
  expect(new Set(files.filter(existsSync).map((path) => relative(prefix, path)))).toEqual(new Set(own));
});

test("a missing program's fix depends on the jail", () => {
  const explain = (platform) => explainMissingPrograms(["go", "cc"], { cc: "12", [PLATFORM]: platform });
  expect(explain("docker sha256:1")).toMatch(/no working go\. .*ASSAY_JAIL_IMAGE/);
  expect(explain("bubblewrap x64")).toMatch(/no working go\. .*PATH/);
  expect(explainMissingPrograms(["go"], { go: "1.26" })).toBeNull();
});

test("no folder of the repository that Assay runs in is searched for a toolchain", () => {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "assay-work-tree-")));
  mkdirSync(join(root, ".git"));
  const PATH = [`${root}/.venv/bin`, "/srv/node_modules/.bin", "bin", "", "/usr/bin"].join(":");
  const { env } = openHost({ PATH }, join(root, "src"));
  rmSync(root, { recursive: true });
  expect(env.PATH).toBe("/usr/bin");
});

test("an image's variables give way to the gateway's and the recipes', and cannot turn downloads on", () => {
  const spec = {
    environment: { toolchains: [], path: ["/repo/bin"], variables: { GOFLAGS: "recipe" } },
    gateway: { access: { variables: { HTTPS_PROXY: "gateway" } } },
  };
  const variables = { GOFLAGS: "image", HTTPS_PROXY: "image", GOTOOLCHAIN: "auto", JAVA_HOME: "/jdk" };
  const { environment } = withToolchainSettings(spec, { path: ["/jdk/bin"], variables });
  expect(environment.path).toEqual(["/repo/bin", "/jdk/bin"]);
  expect(environment.variables).toMatchObject({ GOFLAGS: "recipe", GOTOOLCHAIN: "local", JAVA_HOME: "/jdk" });
  expect(environment.variables).not.toHaveProperty("HTTPS_PROXY");
});

test("nobody is told to install a package manager that a set-up fetches", () => {
  expect(describeToolchains({ node: "20.20.2" })).toMatch(/no working npm or cc or python3 or pip or go or /);
});
