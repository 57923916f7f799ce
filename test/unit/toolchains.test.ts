import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { explainMissingPrograms, PLATFORM } from "../../domain/environment/toolchains.ts";
import { openHost } from "../../infra/jail/host-toolchains/host.ts";
import { withToolchainSettings } from "../../infra/jail/toolchain-settings.ts";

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
