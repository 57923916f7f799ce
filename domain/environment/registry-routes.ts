import { isPublic, PUBLIC_REGISTRIES, percentDecoded, REGISTRY_KINDS, type Registry } from "./registries.ts";

/** An address that the gateway may request, and the credential to send with it. */
export interface Route {
  url: string;
  authorization?: string;
}

/** Where npm's registries, and Artifactory's, show the account and the tokens of whoever asks. */
const ACCOUNT_PATHS = /^\/*(-\/(?!package\/)|auth\/(?!-\/auth-\d[\w.+-]*\.tgz$))/i;

/** The starts of the addresses that an entry allows. A Python index keeps its files beside itself. */
function prefixesOf(registry: Registry): string[] {
  const { kind, url } = registry;
  if (kind && isPublic(registry)) return [url, ...PUBLIC_REGISTRIES[kind].companions];
  return [kind === undefined || kind === "pypi" ? url.replace(/\/\+?simple\/$/, "/") : url];
}

/** Whether a server might read the path as another, in a way that `URL` does not resolve. */
function hidesTraversal({ pathname }: URL): boolean {
  const path = percentDecoded(pathname);
  return /[%\\;\p{Cc}]|\/\.\.?\s*(\/|$)/u.test(path);
}

const addressOf = (url: URL) => url.origin + url.pathname + url.search;

/** The route to exactly this address, or null if it is not listed. The longest entry's credential goes with it. */
export function listedRoute(url: URL, list: Registry[]): Route | null {
  if (hidesTraversal(url) || !/^https?:$/.test(url.protocol)) return null;
  const address = addressOf(url);
  const [best] = list
    .flatMap((registry) => prefixesOf(registry).map((prefix) => ({ registry, prefix })))
    .filter(({ prefix }) => `${url.origin}${url.pathname}/`.startsWith(prefix))
    .sort(
      (a, b) =>
        b.prefix.length - a.prefix.length || Number(!a.registry.authorization) - Number(!b.registry.authorization),
    );
  if (!best) return null;
  const { registry, prefix } = best;
  const isOwn = new URL(registry.url).origin === url.origin;
  const isAccount = ACCOUNT_PATHS.test(percentDecoded(address.slice(prefix.length)));
  return {
    url: address,
    ...(registry.authorization && isOwn && !isAccount && { authorization: registry.authorization }),
  };
}

/**
 * Where to ask for what a tool requests, in order. Tools in the jail use the public registries' names, which lead to
 * the mirrors where there are any. So lock files need no rewriting, and caches are kept under the names that later jails use.
 */
export function routesFor(url: URL, list: Registry[]): Route[] {
  if (hidesTraversal(url)) return [];
  const address = addressOf(url);
  for (const kind of REGISTRY_KINDS) {
    const { url: home, aliases } = PUBLIC_REGISTRIES[kind];
    const name = [home, ...aliases].find((each) => address.startsWith(each));
    if (name === undefined) continue;
    const rest = address.slice(name.length);
    const ofKind = list.filter((registry) => registry.kind === kind);
    const scoped = ofKind.filter(({ scope }) => scope && percentDecoded(rest).startsWith(`${scope}/`));
    const servers = scoped.length > 0 ? scoped : ofKind.filter(({ scope }) => !scope);
    if (servers.length > 0) return servers.flatMap((server) => listedRoute(new URL(server.url + rest), list) ?? []);
  }
  const route = listedRoute(url, list);
  return route ? [route] : [];
}

/** The route to a file that a mirror's index names: a listed one, one on the mirror's server, or the public registry's. */
export function routeNamedBy(mirror: Registry, url: URL, list: Registry[]): Route | null {
  const server = { url: new URL("/", mirror.url).href, authorization: mirror.authorization };
  const companions = mirror.kind ? PUBLIC_REGISTRIES[mirror.kind].companions.map((each) => ({ url: each })) : [];
  return listedRoute(url, list) ?? listedRoute(url, [server, ...companions]);
}
