import { expect, test } from "@jest/globals";
import { keeperEnvironment, readIdleSeconds } from "../../cli/local/keeper/settings.ts";

test.each([
  [{}, 300],
  [{ ASSAY_KEEP_WARM_SECONDS: "" }, 300],
  [{ ASSAY_KEEP_WARM_SECONDS: " 20\r" }, 20],
  [{ ASSAY_KEEP_WARM_SECONDS: "0" }, 0],
  [{ ASSAY_KEEP_WARM_SECONDS: "20", CI: "true" }, 0],
  [{ ASSAY_LOG_LEVEL: "debug" }, 0],
])("with %j, a keeper waits %i seconds", (env, seconds) => {
  expect(readIdleSeconds(env)).toBe(seconds);
});

test.each(["5m", "-1", "1.5", "86401"])("an idle time of %s is refused", (text) => {
  expect(() => readIdleSeconds({ ASSAY_KEEP_WARM_SECONDS: text })).toThrow(/from 0 \(off\) to 86400/);
});

test("a keeper starts with no variable that may hold a secret", () => {
  const secrets = { OPENAI_API_KEY: "a", GITHUB_TOKEN: "b", NODE_AUTH_TOKEN: "c", HTTPS_PROXY: "http://d:e@proxy" };
  const kept = { ASSAY_HOME: "/data", NODE_EXTRA_CA_CERTS: "/ca.pem" };
  expect(keeperEnvironment({ ...secrets, ...kept })).toEqual(kept);
});

test("a keeper is given whole paths, since it starts in another folder", () => {
  expect(keeperEnvironment({ NODE_EXTRA_CA_CERTS: "ca.pem" }).NODE_EXTRA_CA_CERTS).toBe(`${process.cwd()}/ca.pem`);
});
