import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, describe, expect, test } from "@jest/globals";
import { parseRegistryList, withoutMirrorPaths } from "../../../domain/environment/registries.ts";
import { routesFor } from "../../../domain/environment/registry-routes.ts";
import { readRegistries } from "../../../infra/gateway/read-registries.ts";

const basic = (login) => `Basic ${btoa(login)}`;
const routes = (list, url) => routesFor(new URL(url), parseRegistryList(list).given);

describe("ASSAY_REGISTRIES", () => {
  test.each([
    [undefined, "npm pypi go cargo maven"],
    ["default, https://a.test/files", "npm pypi go cargo maven"],
    ["default npm=https://a.test", "pypi go cargo maven"],
    ["npm,npm:@acme=https://a.test", "npm"],
    ["https://a.test", ""],
    ["none", ""],
  ])("%s leaves to the host: %s", (text, kinds) => {
    expect(parseRegistryList(text).fromHost.join(" ")).toBe(kinds);
  });

  test.each([
    "a.test",
    "ftp://a.test",
    "gem=https://u:secret@a.test",
    "go:@a=https://a.test",
    "https://*.test",
    "npm=",
  ])("%s is an error that quotes nothing", (entry) => {
    expect(() => parseRegistryList(`default,${entry}`)).toThrow(/^Entry 2 of ASSAY_REGISTRIES(?!.*secret)/);
  });
});

describe("routes", () => {
  test.each([
    "https://a.test/npm-private/x",
    "https://a.test/npm/../x",
    "https://a.test/npm/%2e%2e/x",
    "https://a.test/npm/..%2fx",
    "https://a.test/npm/.%2f-/npm/v1/tokens",
    "https://a.test/npm/.%2fauth/x",
    "https://a.test/npm/..%5cx",
    "https://a.test/npm/..;/x",
    "https://a.test/npm/%252e%252e/x",
    "https://a.test:444/npm/x",
    "http://a.test/npm/x",
    "https://a.test.b.test/npm/x",
    "https://a.test@b.test/npm/x",
    "https://registry.npmjs.org/..%2fx",
    "https://repo.yarnpkg.com/x",
    "https://pypi.org/simple/x/",
  ])("none leads to %s", (url) => {
    expect(routes("npm=https://a.test/npm", url)).toEqual([]);
  });

  test("a scope has its own mirror and credential", () => {
    const list = "npm=https://a.test/npm,npm:@acme=https://:token@b.test";
    expect(routes(list, "https://registry.npmjs.org/@acme%2fx")).toEqual([
      { url: "https://b.test/@acme%2fx", authorization: "Bearer token" },
    ]);
    expect(routes(list, "https://registry.npmjs.org/@acme-2/x")).toEqual([{ url: "https://a.test/npm/@acme-2/x" }]);
  });

  test.each([
    ["-/npm/v1/tokens", undefined],
    ["/%2d/whoami", undefined],
    ["auth/acme", undefined],
    ["auth/-/", undefined],
    ["auth/-/auth-1.0.0.tgz/x", undefined],
    ["auth/-/auth-1.0.0.tgz", basic("u:p@")],
  ])("a mirror's %s gets the credential %s", (path, authorization) => {
    expect(routes("npm=https://u:p%40@a.test", `https://a.test/${path}`)).toEqual([
      { url: expect.any(String), authorization },
    ]);
  });

  test("a public registry's credential stays off its companions", () => {
    const [route] = routes("npm=https://:token@registry.npmjs.org", "https://repo.yarnpkg.com/tags");
    expect(route).toEqual({ url: "https://repo.yarnpkg.com/tags" });
  });
});

test.each([
  ["GET https://a.test/short/acme/simple/x/", "GET https://a.test/…/x/"],
  ["https://a.test/short/acme/x.whl", "https://a.test/…/x.whl"],
  ["with url: /made-up-long-token/npm/x", "with url: /…/npm/x"],
  ["https://pypi.org/simple/x in node_modules/npm/", "https://pypi.org/simple/x in node_modules/npm/"],
])("a log shows %s as %s", (text, shown) => {
  const list =
    "pypi=https://a.test/short/acme/simple pypi=https://pypi.org/simple npm=https://b.test/made-up-long-token/npm";
  expect(withoutMirrorPaths(text, parseRegistryList(list).given)).toBe(shown);
});

describe("the host's mirrors", () => {
  const scratch = mkdtempSync(join(tmpdir(), "host-mirrors-"));
  afterAll(() => rmSync(scratch, { recursive: true }));

  /** `~` in a variable stands for the made-up home. */
  function read(kind, files, variables = {}) {
    const home = mkdtempSync(join(scratch, "home-"));
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(home, path)), { recursive: true });
      writeFileSync(join(home, path), text, { mode: 0o755 });
    }
    const env = Object.entries({
      HOME: "~",
      MAVEN_HOME: "~",
      NPM_CONFIG_PREFIX: "~",
      ASSAY_REGISTRIES: kind,
      ...variables,
    });
    return readRegistries(Object.fromEntries(env.map(([name, value]) => [name, value.replace("~", home)])));
  }

  test("npm: a variable, then the user's file, then the global one", () => {
    const files = {
      ".npmrc": `registry=https://user.test/npm/\n//user.test/:_authToken=$\{TOKEN}\n//b.test/x/:username=u\n//b.test/x/:_password="${btoa("p")}"`,
      "etc/npmrc": "registry=https://global.test\n@acme:registry=https://b.test/x",
    };
    expect(read("npm", files, { TOKEN: "t" }).list).toEqual([
      { kind: "npm", url: "https://user.test/npm/", authorization: "Bearer t" },
      { kind: "npm", url: "https://b.test/x/", scope: "@acme", authorization: basic("u:p") },
    ]);
    expect(read("npm", files, { npm_config_registry: "http://env.test" }).list[0]).toEqual({
      kind: "npm",
      url: "http://env.test/",
    });
  });

  test("npm: a login to the public registry is not used", () => {
    const files = { ".npmrc": "registry=https://registry.npmjs.org\n//registry.npmjs.org/:_authToken=t" };
    expect(read("npm", files).list).toEqual([{ kind: "npm", url: "https://registry.npmjs.org/" }]);
  });

  test("npm: what npx exported from a repository's .npmrc is ignored", () => {
    const files = { ".npmrc": "registry=https://user.test", "shop/.npmrc": "registry=https://repository.test" };
    const underNpx = {
      npm_execpath: "npm-cli.js",
      INIT_CWD: "~/shop/src",
      npm_config_registry: "https://repository.test",
    };
    expect(read("npm", files, underNpx).list).toEqual([{ kind: "npm", url: "https://user.test/" }]);
  });

  test("pip and uv: main and extra indexes, with logins kept out of the variables", () => {
    const { list, variables } = read(
      "pypi",
      {
        ".config/pip/pip.conf":
          "[global]\nindex_url: https://a.test/simple\nextra-index-url =\n  https://u:p@b.test/simple\n  https://c.test\n",
        ".config/uv/uv.toml": '[[index]]\nname = "my-index"\nurl = "https://d.test/simple"\ndefault = true',
        ".netrc": "machine a.test\n  login n\n  password m\ndefault login x password y",
      },
      { UV_INDEX_MY_INDEX_USERNAME: "v", UV_INDEX_MY_INDEX_PASSWORD: "w" },
    );
    expect(list).toEqual([
      { kind: "pypi", url: "https://a.test/simple/", authorization: basic("n:m") },
      { kind: "pypi", url: "https://d.test/simple/", authorization: basic("v:w") },
      { url: "https://b.test/simple/", authorization: basic("u:p") },
      { url: "https://c.test/" },
    ]);
    expect(variables).toEqual({ PIP_EXTRA_INDEX_URL: "https://b.test/simple/ https://c.test/" });
  });

  test.each(["PIP", "UV"])("%s: PyPI as an extra index is asked after the mirror, with no login", (tool) => {
    const { list } = read(
      "pypi",
      { ".netrc": "machine pypi.org login n password m" },
      {
        PIP_CONFIG_FILE: "/dev/null",
        UV_CONFIG_FILE: "/dev/null",
        [`${tool}_INDEX_URL`]: "https://a.test/simple",
        [`${tool}_EXTRA_INDEX_URL`]: "https://pypi.org/simple https://pypi.org/other",
      },
    );
    expect(routesFor(new URL("https://pypi.org/simple/x/"), list)).toEqual([
      { url: "https://a.test/simple/x/" },
      { url: "https://pypi.org/simple/x/" },
    ]);
    expect(routesFor(new URL("https://files.pythonhosted.org/packages/x"), list)).toHaveLength(1);
    expect(list.filter(({ authorization }) => authorization)).toEqual([]);
  });

  test("Go: each proxy in order, and the checksum database unless it is off", () => {
    const files = { ".config/go/env": "GOPROXY=a.test/go|https://proxy.golang.org,direct\nGOPRIVATE=corp.test" };
    const { list, variables } = read("go", files);
    expect(list.map(({ url }) => url)).toEqual([
      "https://a.test/go/",
      "https://proxy.golang.org/",
      "https://sum.golang.org/",
    ]);
    expect(variables).toEqual({ GONOSUMDB: "corp.test" });
    expect(read("go", {}, { GOPROXY: "http://b.test", GOSUMDB: "off" })).toEqual({
      list: [{ kind: "go", url: "http://b.test/" }],
      variables: { GOSUMDB: "off" },
    });
  });

  test("Cargo: the source that replaces crates.io, with its token", () => {
    const files = {
      ".cargo/config.toml":
        '[source.crates-io]\nreplace-with = "corp"\n[registries.corp]\nindex = "sparse+https://a.test/index/"',
      ".cargo/credentials.toml": '[registries.corp]\ntoken = "Bearer t"',
    };
    expect(read("cargo", files).list).toEqual([
      { kind: "cargo", url: "https://a.test/index/", authorization: "Bearer t" },
    ]);
    expect(read("cargo", {}).list).toEqual([{ kind: "cargo", url: "https://index.crates.io/" }]);
  });

  test("Maven: the mirror of Central, with its server's login", () => {
    const settings = `<settings><mirrors>
      <mirror><id>rest</id><mirrorOf>*,!central</mirrorOf><url>https://rest.test</url></mirror>
      <!-- <mirror><mirrorOf>central</mirrorOf><url>https://comment.test</url></mirror> -->
      <mirror><id>corp</id><mirrorOf>external:*</mirrorOf><url>https://a.test/maven</url></mirror></mirrors>
      <servers><server><id>corp</id><username>007</username><password>$\{env.SECRET}&amp;</password></server></servers></settings>`;
    expect(read("maven", { ".m2/settings.xml": settings }, { SECRET: "p" }).list).toEqual([
      { kind: "maven", url: "https://a.test/maven/", authorization: basic("007:p&") },
    ]);
  });

  test.each([
    ["maven/bin", "https://a.test/"],
    ["node_modules/.bin", "https://repo.maven.apache.org/maven2/"],
  ])("Maven: with mvn in %s, the registry is %s", (folder, url) => {
    const settings =
      "<settings><mirrors><mirror><mirrorOf>*</mirrorOf><url>https://a.test</url></mirror></mirrors></settings>";
    const files = { [`${folder}/mvn`]: "", [`${dirname(folder)}/conf/settings.xml`]: settings };
    expect(read("maven", files, { MAVEN_HOME: "", PATH: `~/${folder}` }).list).toEqual([{ kind: "maven", url }]);
  });

  test("a malformed file is named and not quoted", () => {
    expect(() => read("cargo", { ".cargo/credentials.toml": 'token = "secret' })).toThrow(
      /^(?!.*secret).*credentials.toml is malformed/s,
    );
  });
});
