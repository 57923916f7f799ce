import { LRUCache } from "lru-cache";
import { z } from "zod";
import {
  CRATE_FILES,
  isPublic,
  PYPI_FILES,
  percentDecoded,
  type Registry,
} from "../../domain/environment/registries.ts";
import { listedRoute, routeNamedBy } from "../../domain/environment/registry-routes.ts";
import { type Answer, type Download, type Downloader, isMissing } from "./downloader.ts";
import { notListed, originOf, Refusal } from "./refusals.ts";

const MAX_PATH_LENGTH = 200;
const MAX_INDEX_BYTES = 32 * 1024 * 1024;
/** The links on a page may be signed, and expire. */
const PAGE_LIFETIME_MS = 60_000;
const cargoConfigSchema = z.object({ dl: z.url() });

/** A page of an index. One that the mirror lacks is empty. */
interface Page {
  text: string;
  url: URL;
}

/** Cargo's folder for a crate in an index. */
function cratePrefix(name: string): string {
  if (name.length <= 2) return String(name.length);
  return name.length === 3 ? `3/${name[0]}` : `${name.slice(0, 2)}/${name.slice(2, 4)}`;
}

/** Fills in the `dl` of a Cargo index's config.json. */
function crateAddress(template: string, [crate = "", version = "", checksum = ""]: string[]): string {
  const prefix = cratePrefix(crate);
  const values = { crate, version, prefix, lowerprefix: prefix.toLowerCase(), "sha256-checksum": checksum };
  const full = template.includes("{") ? template : `${template.replace(/\/$/, "")}/{crate}/{version}/download`;
  return Object.entries(values).reduce((text, [name, value]) => text.replaceAll(`{${name}}`, value), full);
}

/** The normalised name of the project that a wheel or a source archive belongs to. */
function pythonProjectOf(file: string): string {
  const name = file.endsWith(".whl") ? file.replace(/-.*/, "") : file.replace(/^(.+)-\d.*$/, "$1");
  return name.toLowerCase().replace(/[^a-z0-9]+/g, "-");
}

/** PyPI and crates.io keep their files apart from their indexes, and each mirror lays them out in its own way. */
export class MirrorFiles {
  /** What Cargo is told in place of a mirror's own config.json, which may ask it for a token. */
  static readonly CARGO_CONFIG = JSON.stringify({ dl: `${CRATE_FILES}{crate}/{version}/{sha256-checksum}` });

  readonly #list: Registry[];
  readonly #downloader: Downloader;
  readonly #count: (piece: Buffer) => Buffer;
  readonly #pages = new LRUCache<string, Page, { mirror: Registry; accept: string }>({
    max: 1000,
    maxSize: 2 * MAX_INDEX_BYTES,
    sizeCalculation: ({ text }) => text.length + 1,
    ttl: PAGE_LIFETIME_MS,
    ignoreFetchAbort: true,
    fetchMethod: (url, _stale, { context }) => this.#read(context.mirror, url, context.accept),
  });

  /** `count` books each piece of an index that is read. */
  constructor(list: Registry[], downloader: Downloader, count: (piece: Buffer) => Buffer) {
    this.#list = list;
    this.#downloader = downloader;
    this.#count = count;
  }

  hasMirror(kind: "pypi" | "cargo"): boolean {
    return this.#list.some((registry) => registry.kind === kind && !isPublic(registry));
  }

  /** The first mirror's copy of a public file. Null for any other address, and where PyPI itself is listed too. */
  async findCopy(url: URL, download: Download): Promise<Answer | null> {
    const kind = url.href.startsWith(PYPI_FILES) ? "pypi" : url.href.startsWith(CRATE_FILES) ? "cargo" : null;
    if (!kind || !this.hasMirror(kind) || (kind === "pypi" && listedRoute(url, this.#list))) return null;
    const mirrors = this.#list.filter((registry) => registry.kind === kind);
    for (const mirror of mirrors) {
      const copy = await (kind === "pypi" ? this.#findPythonFile(mirror, url) : this.#findCrate(mirror, url));
      if (!copy) continue;
      const route = routeNamedBy(mirror, copy, this.#list);
      if (!route) throw notListed(copy, `, which ${originOf(mirror.url)} names,`);
      const answer = await this.#downloader.first([route], download);
      if (!isMissing(answer)) return answer;
      await answer.body.dump();
    }
    const origins = new Set(mirrors.map((mirror) => originOf(mirror.url)));
    throw new Refusal(
      `No mirror has a copy of ${url.pathname.slice(0, MAX_PATH_LENGTH)}.`,
      `Check ${[...origins].join(" and ")}.`,
    );
  }

  async #findPythonFile(mirror: Registry, url: URL): Promise<URL | undefined> {
    const nameOf = ({ pathname }: URL) => percentDecoded(pathname.replace(/.*\//, ""));
    const [, file = "", suffix = ""] = /^(.*?)(\.metadata)?$/s.exec(nameOf(url)) ?? [];
    const page = await this.#getPage(mirror, `${pythonProjectOf(file)}/`, "text/html");
    const links = [...page.text.matchAll(/href=["']([^"'#]+)/g)].map(([, link = ""]) => link.replaceAll("&amp;", "&"));
    const found = links
      .flatMap((link) => (URL.canParse(link, page.url.href) ? new URL(link, page.url) : []))
      .find((link) => nameOf(link) === file);
    if (found) found.pathname += suffix;
    return found;
  }

  async #findCrate(mirror: Registry, url: URL): Promise<URL | undefined> {
    const parts = /^([\w-]+)\/(\d[\w.+-]*)\/(\w+)$/.exec(percentDecoded(url.href.slice(CRATE_FILES.length)));
    if (!parts) return undefined;
    const { text } = await this.#getPage(mirror, "config.json", "application/json");
    try {
      return new URL(crateAddress(cargoConfigSchema.parse(JSON.parse(text)).dl, parts.slice(1)));
    } catch {
      throw new Refusal(
        `${originOf(mirror.url)} has no usable config.json.`,
        "A mirror for Cargo must be a sparse index.",
      );
    }
  }

  #getPage(mirror: Registry, path: string, accept: string): Promise<Page> {
    return this.#pages.forceFetch(mirror.url + path, { context: { mirror, accept } });
  }

  /** Several requests may wait for one page, so none of them can abort it. */
  async #read({ authorization }: Registry, url: string, accept: string): Promise<Page> {
    const answer = await this.#downloader.first([{ url, authorization }], { method: "GET", headers: { accept } });
    const [origin, status] = [originOf(url), answer.statusCode];
    if (status !== 200) {
      await answer.body.dump();
      if (isMissing(answer)) return { text: "", url: answer.url };
      const isRetryable = status === 408 || status === 429 || status >= 500;
      throw new Refusal(
        `The index at ${origin} answered with ${status}.`,
        `Check ${origin}.`,
        isRetryable ? status : 403,
      );
    }
    const pieces: Buffer[] = [];
    let bytes = 0;
    for await (const piece of answer.body) {
      pieces.push(this.#count(piece));
      bytes += piece.length;
      if (bytes > MAX_INDEX_BYTES)
        throw new Refusal(`A page of the index at ${origin} is too large.`, `Check ${origin}.`);
    }
    return { text: Buffer.concat(pieces).toString(), url: answer.url };
  }
}
