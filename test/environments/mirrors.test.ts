import { afterAll, expect, test } from "@jest/globals";
import { strToU8, zipSync } from "fflate";
import { openGateway } from "../../infra/gateway/gateway.ts";
import { readRegistries } from "../../infra/gateway/read-registries.ts";
import { runJailed } from "../support/jail-behaviour.ts";
import { digest, startRegistry, tarball } from "../support/registry.ts";
import { JAIL_KINDS, openToolchainJail } from "../support/toolchain-jails.ts";

const zip = (files) =>
  Buffer.from(zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, strToU8(text)]))));
const pom = (content) => `<project><modelVersion>4.0.0</modelVersion>${content}<packaging>pom</packaging></project>`;

const PARENT = "<groupId>acme</groupId><artifactId>rate</artifactId><version>1</version>";
const WHEEL = "acme_rate-1.0-py3-none-any.whl";
const crate = await tarball("rate-1.0.0", {
  "Cargo.toml": '[package]\nname = "rate"\nversion = "1.0.0"\n',
  "src/lib.rs": "",
});

// Plain HTTP on loopback, with a password.
const mirror = await startRegistry({}, { isPrivate: true });
Object.assign(mirror.files, {
  "/pypi/simple/acme-rate/": `<!DOCTYPE html><a href="/pypi/files/${WHEEL}">${WHEEL}</a>`,
  [`/pypi/files/${WHEEL}`]: zip({
    "acme_rate-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: acme-rate\nVersion: 1.0\n",
    "acme_rate-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "acme_rate-1.0.dist-info/RECORD": "",
  }),
  "/go/acme.test/rate/@v/v1.0.0.info": '{"Version":"v1.0.0"}',
  "/go/acme.test/rate/@v/v1.0.0.mod": "module acme.test/rate\n",
  "/go/acme.test/rate/@v/v1.0.0.zip": zip({ "acme.test/rate@v1.0.0/go.mod": "module acme.test/rate\n" }),
  "/cargo/index/config.json": JSON.stringify({ dl: `${mirror.url}/cargo/crates`, "auth-required": true }),
  "/cargo/index/ra/te/rate": JSON.stringify({
    name: "rate",
    vers: "1.0.0",
    deps: [],
    features: {},
    cksum: digest("sha256", crate),
  }),
  "/cargo/crates/rate/1.0.0/download": crate,
  "/maven/acme/rate/1/rate-1.pom": pom(PARENT),
  "/maven/acme/rate/1/rate-1.pom.sha1": digest("sha1", pom(PARENT)),
});
afterAll(mirror.close);

const FILES = {
  "Cargo.toml": '[package]\nname = "shop"\nedition = "2021"\n[dependencies]\nrate = "1"\n',
  "src/lib.rs": "",
  "pom.xml": pom(`<parent>${PARENT}</parent><artifactId>shop</artifactId>`),
};

const COMMAND = `set -e; exec 2>&1
  python3 -m pip download --disable-pip-version-check acme-rate; rm ${WHEEL}
  python3 -m pip download --disable-pip-version-check https://files.pythonhosted.org/packages/ab/cd/${WHEEL}
  GOSUMDB=off go mod download acme.test/rate@v1.0.0
  cargo fetch
  mvn --batch-mode validate
  curl -fsS --noproxy '*' ${mirror.url}/go/acme.test/rate/@v/v1.0.0.mod
  unset JAVA_TOOL_OPTIONS; cargo fetch --offline; mvn --offline --quiet validate
  env`;

test.each(JAIL_KINDS)("in %s, pip, Go, Cargo, Maven and curl download from a private mirror", async (kind) => {
  const at = mirror.withLogin;
  const ASSAY_REGISTRIES = `pypi=${at}/pypi/simple go=${at}/go cargo=${at}/cargo/index maven=${at}/maven`;
  const gateway = await openGateway(readRegistries({ ASSAY_REGISTRIES }));
  const { code, printed } = await runJailed(await openToolchainJail(kind), COMMAND, {
    ...gateway.spec,
    files: FILES,
    environment: { toolchains: ["python", "go", "rust", "java"], variables: {}, path: [] },
    limits: { seconds: 300 },
  }).finally(gateway.close);
  expect({ code, refused: gateway.refused(), printed }).toMatchObject({ code: 0, refused: "" });
  expect(printed.stdout).not.toContain("made-up");
  const asked = mirror.requests.splice(0).map(({ url }) => url);
  expect(asked.filter((url) => /\.(whl|zip|pom)$|download$/.test(url))).toHaveLength(5);
});
