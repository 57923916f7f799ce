import { expect, test } from "@jest/globals";
import { gitProxyVariables, proxyFor } from "../../infra/config/outbound-proxy.ts";

const PROXY = "http://proxy.invalid:3128/";

test.each([
  ["https://git.corp.invalid", "", true],
  ["https://git.corp.invalid", "*", false],
  ["https://git.corp.invalid", "other.invalid, CORP.invalid", false],
  ["https://git.corp.invalid", ".corp.invalid", false],
  ["https://git.corp.invalid.", "*.corp.invalid", false],
  ["https://git.notcorp.invalid", "corp.invalid", true],
  ["https://git.corp.invalid", "git.corp.invalid:443", false],
  ["https://git.corp.invalid:8443", "git.corp.invalid:443", true],
  ["https://192.0.2.7", "192.0.2.0/24", false],
  ["https://192.0.2.7", "192.0.2.70,192.0.2.128/25,192.0.2.0/99,192.0.2.0/,2001:db8::/32", true],
  ["https://[2001:db8::7]", "2001:db8::/32", false],
  ["https://[2001:db8::7]:8443", "[2001:db8::7]:8443", false],
  ["https://localhost:3000", "", false],
  ["https://127.0.0.2", "", false],
  ["https://[::1]", "", false],
])("%s with NO_PROXY=%s goes through the proxy: %s, for git too", (address, NO_PROXY, isProxied) => {
  const env = { HTTPS_PROXY: PROXY, NO_PROXY };
  expect(proxyFor(new URL(address), env)?.href).toBe(isProxied ? PROXY : undefined);
  expect(gitProxyVariables(address, env)).toMatchObject(
    isProxied ? { https_proxy: PROXY, no_proxy: "" } : { no_proxy: "*" },
  );
});

test("each scheme has its own variable, in either case, with or without http://", () => {
  const env = { http_proxy: "proxy.invalid:3128" };
  expect(proxyFor(new URL("http://git.invalid"), env)?.href).toBe(PROXY);
  expect(proxyFor(new URL("https://git.invalid"), env)).toBeNull();
  for (const address of ["https://git.invalid", "git@git.invalid:shop.git", "/srv/shop.git"])
    expect(gitProxyVariables(address, env)).toEqual({});
});

test("a proxy that is no address is named, without its password", () => {
  const read = () => proxyFor(new URL("https://git.invalid"), { HTTPS_PROXY: "http://me:secret@proxy:port" });
  expect(read).toThrow("HTTPS_PROXY is not an address. Give it as http://HOST:PORT.");
});
