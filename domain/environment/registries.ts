import { UserError } from "../errors.ts";

export const REGISTRY_KINDS = ["npm", "pypi", "go", "cargo", "maven"] as const;
export type RegistryKind = (typeof REGISTRY_KINDS)[number];

/** One entry of the instance's list of what a set-up may download. */
export interface Registry {
  /** Without credentials, and with a final slash. */
  url: string;
  /** Set where it answers for a public registry: it is that registry, or a mirror of it. */
  kind?: RegistryKind;
  /** For npm: the only scope that it answers for, such as `@acme`. */
  scope?: string;
  /** The `Authorization` header that the gateway adds. */
  authorization?: string;
}

export interface Registries {
  /** Those of one kind are asked in this order, until one has the file. */
  list: Registry[];
  /** Settings of the host's package managers that a set-up needs too. They hold no credential. */
  variables: Record<string, string>;
}

interface PublicRegistry {
  url: string;
  /** Other names for it, which lock files hold. */
  aliases: string[];
  /** Where it keeps its files, and what its tools need besides. */
  companions: string[];
}

export const PYPI_FILES = "https://files.pythonhosted.org/packages/";
export const CRATE_FILES = "https://static.crates.io/crates/";
export const GO_CHECKSUMS = "https://sum.golang.org/";

export const PUBLIC_REGISTRIES: Record<RegistryKind, PublicRegistry> = {
  npm: {
    url: "https://registry.npmjs.org/",
    aliases: ["https://registry.yarnpkg.com/", "http://registry.npmjs.org/"],
    companions: ["https://repo.yarnpkg.com/"],
  },
  pypi: { url: "https://pypi.org/simple/", aliases: ["https://pypi.python.org/simple/"], companions: [PYPI_FILES] },
  go: {
    url: "https://proxy.golang.org/",
    aliases: [],
    companions: [GO_CHECKSUMS, "https://storage.googleapis.com/proxy-golang-org-prod/"],
  },
  cargo: { url: "https://index.crates.io/", aliases: [], companions: [CRATE_FILES] },
  maven: { url: "https://repo.maven.apache.org/maven2/", aliases: ["https://repo1.maven.org/maven2/"], companions: [] },
};

export const isPublic = ({ kind, url }: Registry) => kind !== undefined && url === PUBLIC_REGISTRIES[kind].url;

/** Not Google's storage, where anyone may keep a mirror. */
const PUBLIC_HOSTS = Object.values(PUBLIC_REGISTRIES)
  .flatMap(({ url, aliases, companions }) => [url, ...aliases, ...companions].map((each) => new URL(each).hostname))
  .filter((host) => host !== "storage.googleapis.com");

export const isOnPublicHost = ({ url }: Registry) => PUBLIC_HOSTS.includes(new URL(url).hostname);

/** A part of a mirror's path that is this long may be a token, wherever it is printed. */
const MIN_TOKEN_LENGTH = 12;

/** Some mirrors take a token in their path. This hides the path, or any start of it, after the mirror's host. */
export function withoutMirrorPaths(text: string, list: Registry[]): string {
  const replacements = list
    .filter((registry) => !isOnPublicHost(registry))
    .flatMap(({ url }) => {
      const { host, pathname } = new URL(url);
      const parts = pathname.split("/").filter(Boolean);
      return [
        ...parts.map((_, last) => ({ from: [host, ...parts.slice(0, last + 1)].join("/"), to: `${host}/…` })),
        ...parts.filter((part) => part.length >= MIN_TOKEN_LENGTH).map((from) => ({ from, to: "…" })),
      ];
    });
  return replacements
    .sort((a, b) => b.from.length - a.from.length)
    .reduce((rest, { from, to }) => rest.replaceAll(from, to).replaceAll(percentDecoded(from), to), text);
}

export const isLoopback = ({ hostname }: URL) => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

export const basicAuthorization = (user: string, password: string) =>
  `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;

/** Null unless it is an http or https address. `user:password@` in it becomes Basic, and `:token@` a bearer token. */
export function registryAt(address: string, kind?: RegistryKind): Registry | null {
  const text = address.trim().replace(/^sparse\+/, "");
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) return null;
  const { origin, pathname, username, password } = new URL(text);
  const given = origin + pathname.replace(/\/*$/, "/");
  const known = kind && PUBLIC_REGISTRIES[kind];
  const registry = { url: known?.aliases.includes(given) ? known.url : given, ...(kind && { kind }) };
  if (username === "" && password === "") return registry;
  const [user, secret] = [percentDecoded(username), percentDecoded(password)];
  return { ...registry, authorization: user === "" ? `Bearer ${secret}` : basicAuthorization(user, secret) };
}

/** Unlike `decodeURIComponent`, it leaves what is malformed as it is. */
export function percentDecoded(text: string): string {
  return text.replace(/(%[0-9a-f]{2})+/gi, (bytes) => Buffer.from(bytes.replaceAll("%", ""), "hex").toString());
}

/** What `ASSAY_REGISTRIES` says: the entries that it gives, and the kinds that it leaves to the host's own settings. */
export function parseRegistryList(text: string | undefined): { given: Registry[]; fromHost: RegistryKind[] } {
  const words = (text?.trim() || "default").split(/[\s,]+/).filter(Boolean);
  const given: Registry[] = [];
  const named = new Set<string>();
  for (const [index, word] of words.entries()) {
    const [, name, scope, address = word] = /^(\w+)(?::(@[\w.~-]+))?=(.*)$/.exec(word) ?? [];
    const kind = REGISTRY_KINDS.find((each) => each === name);
    const registry = /[?#*]/.test(address) ? null : registryAt(address, kind);
    if (["default", "none", ...REGISTRY_KINDS].includes(word)) named.add(word);
    else if (registry && name === kind && (!scope || kind === "npm"))
      given.push({ ...registry, ...(scope && { scope }) });
    else {
      // The entry is not quoted, since it may hold a password.
      throw new UserError(
        `Entry ${index + 1} of ASSAY_REGISTRIES is not understood. Give default, none, a kind (${REGISTRY_KINDS.join(", ")}), ` +
          "a mirror such as npm=https://npm.example.com/, or the start of other addresses, such as https://example.com/files/.",
      );
    }
  }
  const isReplaced = (kind: RegistryKind) => given.some((each) => each.kind === kind && !each.scope);
  const fromHost = REGISTRY_KINDS.filter((kind) => (named.has("default") || named.has(kind)) && !isReplaced(kind));
  return { given, fromHost };
}
