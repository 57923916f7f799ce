import { expect, test } from "@jest/globals";
import { pullOnForge } from "../../infra/forges/registry.ts";

test.each([
  ["github", "https://github.example/acme/shop", "https://github.example/acme/shop/pull/7"],
  ["gitlab", "https://gitlab.example/acme/web/shop", "https://gitlab.example/acme/web/shop/-/merge_requests/7"],
  ["gitea", "http://gitea.example/acme/shop", "http://gitea.example/acme/shop/pulls/7"],
  ["gitea", "javascript:alert(1)//", undefined],
  ["git", "https://git.example/shop.git", undefined],
])("a pull request's page on %s at %s", (forge, url, expected) => {
  expect(pullOnForge({ forge, url }, 7)?.url).toBe(expected);
});
