import { Remote } from "../git/remote.ts";
import { ForgeError } from "./errors.ts";
import type { Credentials } from "./types.ts";

/** A forge's address as people type it, without its API's path or a final slash. `fix` is the message for a bad one. */
export function siteUrlOf(url: string, apiPath: string, fix: string): string {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) throw new ForgeError("rejected", fix);
  const { origin, pathname } = new URL(url);
  return origin + pathname.replace(new RegExp(`(${apiPath})?/*$`), "");
}

/** `fix` is the message for a token that is missing, or could not be sent in a header. */
export function tokenOf(credentials: Credentials, fix: string): string {
  const token = "token" in credentials ? credentials.token.trim() : "";
  if (/^[!-~]+$/.test(token)) return token;
  throw new ForgeError("credentials", fix);
}

/** The git remote of a repository's web address. */
export function remoteWithToken(repositoryUrl: string, username: string, token: string): Remote {
  const address = new URL(`${repositoryUrl}.git`);
  address.username = username;
  address.password = encodeURIComponent(token);
  return new Remote(address.href);
}
