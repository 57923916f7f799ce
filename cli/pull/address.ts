import { UserError } from "../../domain/errors.ts";
import type { RepositoryName } from "../../domain/links.ts";
import { CREDENTIAL } from "../../domain/upstream/address.ts";
import { FORGES } from "../../infra/forges/registry.ts";
import type { ForgeAdapter, TokenVariables } from "../../infra/forges/types.ts";

/** A pull request, and the token that is meant for its site. */
export interface PullAddress {
  adapter: ForgeAdapter;
  /** With no final slash. Its scheme is the token's, whatever the pasted address had. */
  site: string;
  repository: RepositoryName;
  number: number;
  token: string;
  /** The variable that held the token. */
  variable: string;
}

const EXAMPLES = Object.values(FORGES).map(({ pullsPath }) => `OWNER/NAME/${pullsPath}/7`);

/** Reads an address as people paste it. It sends nothing, and takes a token only for the site that it is bound to. */
export function pullAddress(text: string, env: NodeJS.ProcessEnv): PullAddress {
  const url = webAddress(text);
  const found = url && splitPath(url.pathname.replace(/\/+/g, "/"));
  if (!url || !found)
    throw new UserError(
      `--pr takes the address of a pull request's page: https://HOST/ and then ${EXAMPLES.join(" or ")}.`,
    );
  const { adapter, path, number } = found;
  const candidates = adapter.tokenVariables(env).map((variables) => {
    const site = webAddress(variables.site ?? "");
    const root = site?.pathname.replace(/\/*$/, "/") ?? "/";
    const isHere = site?.host === url.host && path.startsWith(root);
    return { ...variables, site, root, isHere, variable: variables.names.find((name) => env[name]?.trim()) };
  });
  const { site, root, variable } = candidates.find((each) => each.isHere && each.variable) ?? {};
  if (!site || !root || !variable) throw noToken(adapter, url, path, candidates);
  const token = env[variable]?.trim() ?? "";
  if (!CREDENTIAL.test(token))
    throw new UserError(`${variable} holds a space or a character that no token has. Set it again.`);
  const groups = path.slice(root.length).split("/");
  const name = groups.pop() ?? "";
  if (groups.length === 0 || (groups.length > 1 && !adapter.hasNestedGroups)) {
    const { siteVariable } = candidates.find((each) => each.variable === variable) ?? {};
    const fix = `Check the address, and that ${siteVariable} is that of ${adapter.title}'s home page.`;
    throw new UserError(`${url.host}${path} is not a repository of ${site.origin}${root}. ${fix}`);
  }
  const repository = { owner: groups.join("/"), name };
  return { adapter, site: site.origin + root.slice(0, -1), repository, number, token, variable };
}

/** So that no process that the review starts inherits a forge's token. */
export function removeTokens(env: NodeJS.ProcessEnv): void {
  const all = Object.values(FORGES).flatMap((adapter) => adapter.tokenVariables(env));
  for (const name of all.flatMap(({ names }) => names)) delete env[name];
}

function webAddress(text: string): URL | null {
  const whole = text.includes("://") ? text.trim() : `https://${text.trim()}`;
  const url = URL.canParse(whole) ? new URL(whole) : null;
  if (url?.host === "www.github.com") url.host = "github.com";
  return url && /^https?:$/.test(url.protocol) ? url : null;
}

function splitPath(pathname: string) {
  const matches = Object.values(FORGES).flatMap((adapter) => {
    const pattern = new RegExp(`^((?:/[\\w.~-]+){2,}?)/${adapter.pullsPath}/([1-9]\\d{0,8})(?:$|/|\\.(?:diff|patch)$)`);
    const [, path, number] = pattern.exec(pathname) ?? [];
    return path ? { adapter, path, number: Number(number) } : [];
  });
  // Nested groups may be named like another forge's route.
  return matches.find(({ adapter }) => adapter.hasNestedGroups) ?? matches[0];
}

type Candidate = Pick<TokenVariables, "names" | "siteVariable"> & { isHere: boolean; variable?: string };

function noToken(adapter: ForgeAdapter, url: URL, path: string, candidates: Candidate[]): UserError {
  const here = candidates.find(({ isHere }) => isHere);
  if (here) return new UserError(`No token is set for ${url.host}. Set ${here.names.join(" or ")} to one of yours.`);
  const home = adapter.hasNestedGroups ? url.origin : url.origin + path.split("/").slice(0, -2).join("/");
  const fixes = candidates.map(({ names, siteVariable }) => `${siteVariable}=${home} and its token in ${names[0]}`);
  return new UserError(
    `No token is set for ${url.host}, and none is sent to a site that it is not meant for. If that is your ${adapter.title}, set ${fixes.join(", or ")}.`,
  );
}
