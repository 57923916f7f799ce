import { expect, test } from "@jest/globals";
import { pullAddress, removeTokens } from "../../../cli/pull/address.ts";

const PUBLIC = { GITHUB_TOKEN: "hub", GITLAB_TOKEN: "lab", GITEA_TOKEN: "tea" };

function read(url: string, env = {}): string {
  const { site, repository, number, token } = pullAddress(url, { ...PUBLIC, ...env });
  return [site, repository.owner, repository.name, number, token].join(" ");
}

test.each([
  "https://github.com/acme/shop.js/pull/12",
  "https://github.com/acme/shop.js/pull/12/",
  "https://github.com/acme/shop.js/pull/12/files?w=1#diff-0a1bR4",
  "https://github.com/acme/shop.js/pull/12.diff",
  "http://www.GitHub.com//acme/shop.js/pull/12#issuecomment-5",
  " github.com/acme/shop.js/pull/12\r\n",
])("reads %j", (url) => {
  expect(read(url)).toBe("https://github.com acme shop.js 12 hub");
});

test.each([
  ["https://github.com/pull/pull/pull/3", { GH_TOKEN: " gh\n" }, "https://github.com pull pull 3 gh"],
  ["https://ghe.test/a/b/pull/3", { GH_HOST: "ghe.test", GH_ENTERPRISE_TOKEN: "ghe" }, "https://ghe.test a b 3 ghe"],
  [
    "https://github.com/a/b/pull/3",
    { GH_HOST: "github.com", GH_ENTERPRISE_TOKEN: "ghe" },
    "https://github.com a b 3 hub",
  ],
  ["https://ghe.test/a/b/pull/3", { GITHUB_SERVER_URL: "https://ghe.test" }, "https://ghe.test a b 3 hub"],
  ["https://gitlab.com/a/b/pull/4/c/-/merge_requests/3/diffs", {}, "https://gitlab.com a/b/pull/4 c 3 lab"],
  ["https://x.test/lab/a/b/c/-/merge_requests/3", { GITLAB_HOST: "x.test/lab/" }, "https://x.test/lab a/b c 3 lab"],
  ["http://x.test:81/a/b/-/merge_requests/3", { CI_SERVER_URL: "http://x.test:81" }, "http://x.test:81 a b 3 lab"],
  ["https://x.test/git/a/b/pulls/3/files", { GITEA_SERVER_URL: "https://x.test/git" }, "https://x.test/git a b 3 tea"],
  [
    "http://x.test/a/b/pulls/3",
    { GITEA_ACTIONS: "true", GITHUB_SERVER_URL: "http://x.test" },
    "http://x.test a b 3 tea",
  ],
])("finds the site and the token for %s in %j", (url, env, expected) => {
  expect(read(url, env)).toBe(expected);
});

test.each([
  ["https://strange.test/a/b/pull/3", {}],
  ["https://github.com.strange.test/a/b/pull/3", {}],
  ["https://github.com@strange.test/a/b/pull/3", {}],
  ["https://github.com:8443/a/b/pull/3", {}],
  ["https://github.com/a/b/pull/3", { GITHUB_SERVER_URL: "https://ghe.test" }],
  ["https://ghe.test/a/b/pull/3", { GH_HOST: "ghe.test" }],
  ["https://strange.test/a/b/-/merge_requests/3", {}],
  ["https://gitlab.com/a/b/-/merge_requests/3", { CI_SERVER_URL: "https://x.test" }],
  ["https://strange.test/a/b/pulls/3", {}],
  ["https://github.com/a/b/pulls/3", { GITHUB_SERVER_URL: "https://github.com" }],
  ["https://x.test/gitx/a/b/pulls/3", { GITEA_SERVER_URL: "https://x.test/git" }],
])("has no token for %s in %j", (url, env) => {
  expect(() => read(url, env)).toThrow(/^No token is set for .* [Ss]et \w+/);
});

test.each([
  ["https://github.com/a/b/pull/3", { GITHUB_TOKEN: "" }, "Set GH_TOKEN or GITHUB_TOKEN"],
  ["https://github.com/a/b/pull/3", { GITHUB_TOKEN: "Bearer hub" }, "GITHUB_TOKEN holds a space"],
  ["https://x.test/git/a/b/pulls/3", {}, "GITEA_SERVER_URL=https://x.test/git and its token in GITEA_TOKEN"],
  ["https://x.test/git/a/b/pulls/3", { GITEA_SERVER_URL: "x.test" }, "that GITEA_SERVER_URL is that of Gitea's home"],
  ...["", "12", "https://github.com/a/b/issues/3", "https://github.com/a/b/pull/0", "ssh://github.com/a/b/pull/3"].map(
    (url): [string, object, string] => [url, {}, "--pr takes the address"],
  ),
])("names the fix for %j in %j", (url, env, fix) => {
  expect(() => read(url, env)).toThrow(fix);
});

test("every forge's token is removed, not only the one in use", () => {
  const env = { ...PUBLIC, GH_TOKEN: "a", GH_ENTERPRISE_TOKEN: "b", GH_HOST: "ghe.test" };
  removeTokens(env);
  expect(env).toEqual({ GH_HOST: "ghe.test" });
});
