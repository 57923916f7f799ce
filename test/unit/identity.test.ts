import { describe, expect, test } from "@jest/globals";
import { loginSchema } from "../../domain/access.ts";
import { confirmsAddresses, identityOf, loginChoices, refusalOf } from "../../domain/identity.ts";
import { readConfig } from "../../infra/config/read-config.ts";

const GOOGLE = "https://accounts.google.com";
const email = "ann@example.com";
const identity = (idToken = {}, userinfo = {}) =>
  identityOf({ iss: "https://id.example.com/", sub: "7", ...idToken }, userinfo, "groups");

test.each([
  ["verified", { email: "Ann@Example.com", email_verified: true }, {}, email],
  ["verified in a string", { email, email_verified: "true" }, {}, email],
  ["verified only in userinfo", {}, { email, email_verified: true }, email],
  ["vouched for by Entra", { email, xms_edov: true }, { email }, email],
  ["of Google Workspace", { iss: GOOGLE, email, email_verified: true, hd: "example.com" }, {}, email],
  ["of Gmail", { iss: GOOGLE, email: "ann@gmail.com", email_verified: true }, {}, "ann@gmail.com"],
  ["of a personal Google account at work", { iss: GOOGLE, email, email_verified: true }, {}, null],
  ["with no word on it", { email }, { email }, null],
  ["not verified, in a string", { email, email_verified: "false" }, {}, null],
  ["beside the word on another", { email_verified: true }, { email }, null],
  ["only in the name", { preferred_username: email, email_verified: true }, {}, null],
  ["that lower-cases to another's", { email: "\u212Aim@example.com", email_verified: true }, {}, null],
  ["with two domains", { email: "ann@evil.test@example.com", email_verified: true }, {}, null],
])("an address %s", (_, idToken, userinfo, expected) => {
  expect(identity(idToken, userinfo).email).toBe(expected);
});

test("groups come from both places, also one alone as a string, and the issuer loses its final slash", () => {
  expect(identity({ groups: "ops" }, { groups: ["dev", "ops", 3, null] })).toMatchObject({
    issuer: "https://id.example.com",
    groups: ["dev", "ops"],
  });
});

test.each([
  [email, ["dev"], null],
  [email, ["Dev"], "none of the groups"],
  ["ann@sub.example.com", ["dev"], "Addresses at sub.example.com"],
  ["ann@badexample.com", ["dev"], "Addresses at badexample.com"],
  [null, ["dev"], "no verified email"],
])("%s in %j must meet both limits", (address, groups, reason) => {
  const who = { ...identity(), email: address, groups };
  expect(refusalOf(who, { domains: ["example.com"], groups: ["dev"] })).toEqual(
    reason && expect.stringContaining(reason),
  );
  expect(refusalOf(who, { domains: [], groups: [] })).toBeNull();
});

test.each([
  ["ceo@example.com", "ceo[sso]"],
  ["alice[github]", "alicegithub[sso]"],
  ["é-.ann", "ann[sso]"],
  ["山田", "person[sso]"],
])("the name %s, which nobody vouches for, gives the login %s", (preferred_username, login) => {
  expect(loginChoices(identity({ preferred_username }), "oidc").next().value).toEqual({ login, isVouched: false });
  expect(loginSchema.safeParse(login).success).toBe(true);
});

test("GitHub does not vouch for a name that only looks like the login", () => {
  const first = (login: string) => loginChoices({ ...identity(), login }, "github").next().value;
  expect(first("ann")).toEqual({ login: "ann[github]", isVouched: true });
  expect(first("-ann")).toEqual({ login: "ann[github]", isVouched: false });
});

test.each([
  ["https://git.example.com/", "login/oauth/keys", false],
  ["https://example.com/gitlab", "/oauth/discovery/keys", false],
  ["https://gitlab.com", "/oauth/discovery/keys", true],
  ["https://example.okta.com", "/oauth2/v1/keys", true],
])("whether %s, with its keys at %s, is believed about addresses: %s", (issuer, keys, expected) => {
  expect(confirmsAddresses({ issuer, jwks_uri: issuer + keys })).toBe(expected);
});

describe("the variables", () => {
  const client = { ASSAY_OIDC_CLIENT_ID: "assay", ASSAY_OIDC_CLIENT_SECRET: "made-up" };
  const read = (issuer: string, more = {}) => readConfig({ ...client, ASSAY_OIDC_ISSUER: issuer, ...more }).oidc;

  test.each([
    [GOOGLE, {}, "Anyone can get an account at accounts.google.com"],
    ["https://gitlab.com", { ASSAY_OIDC_GROUPS: " , " }, "Anyone can get an account"],
    ["https://login.microsoftonline.com/common/v2.0", {}, "Anyone can get an account"],
    ["http://id.example.com", {}, "https address"],
    ["https://id.example.com/.well-known/openid-configuration", {}, "https address"],
    ["https://id.example.com", { ASSAY_OIDC_CLIENT_SECRET: "" }, "needs all of"],
    ["https://id.example.com", { ASSAY_OIDC_DOMAINS: "@example.com" }, '"@example.com" is not one'],
    ["https://id.example.com", { ASSAY_OIDC_TRUST_EMAIL: "no" }, "must be true or false"],
  ])("%s with %j is refused", (issuer, more, reason) => {
    expect(() => read(issuer, more)).toThrow(reason);
  });

  test("a company's own provider needs no limit, and a public one takes a limit or an explicit star", () => {
    expect(read("https://id.example.com")).toMatchObject({ domains: [], groups: [], trustsEmail: null });
    expect(read("https://id.example.com", { ASSAY_OIDC_TRUST_EMAIL: "false" }).trustsEmail).toBe(false);
    expect(read(GOOGLE, { ASSAY_OIDC_DOMAINS: "Example.com, b.test" }).domains).toEqual(["example.com", "b.test"]);
    expect(read(GOOGLE, { ASSAY_OIDC_DOMAINS: "*" }).domains).toEqual([]);
  });
});
