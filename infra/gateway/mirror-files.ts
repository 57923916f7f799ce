import getRawBody from "raw-body";
import { z } from "zod";
import {
  CRATE_FILES,
  isPublic,
  PYPI_FILES,
  percentDecoded,
  type Registry,
} from "../../domain/environment/registries.ts";
import { listedRoute, type Route, routeNamedBy } from "../../domain/environment/registry-routes.ts";
import type { Downloader } from "./downloader.ts";
import { notListed, Refusal, shownAddress } from "./refusals.ts";

const MAX_INDEX_BYTES = 32 * 1024 * 1024;
const cargoConfigSchema = z.object({ dl: z.url() });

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
  #crateTemplate: string | undefined;

  constructor(list: Registry[], downloader: Downloader) {
    this.#list = list;
    this.#downloader = downloader;
  }

  mirrorOf(kind: "pypi" | "cargo"): Registry | undefined {
    const first = this.#list.find((registry) => registry.kind === kind);
    return first && !isPublic(first) ? first : undefined;
  }

  /** The route to a mirror's copy of a public file. Null for any other address, and where PyPI itself is listed too. */
  async routeFor(url: URL, signal: AbortSignal): Promise<Route | null> {
    const kind = url.href.startsWith(PYPI_FILES) ? "pypi" : url.href.startsWith(CRATE_FILES) ? "cargo" : null;
    const mirror = kind && this.mirrorOf(kind);
    if (!mirror || (kind === "pypi" && listedRoute(url, this.#list))) return null;
    const copy = await (kind === "pypi"
      ? this.#findPythonFile(mirror, url, signal)
      : this.#findCrate(mirror, url, signal));
    if (!copy) throw new Refusal(`The mirror has no copy of ${shownAddress(url)}.`, `Check ${mirror.url}`);
    const route = routeNamedBy(mirror, copy, this.#list);
    if (!route) throw notListed(copy, `, which ${mirror.url} names,`);
    return route;
  }

  async #findPythonFile(mirror: Registry, url: URL, signal: AbortSignal): Promise<URL | undefined> {
    const nameOf = ({ pathname }: URL) => percentDecoded(pathname.replace(/.*\//, ""));
    const [, file = "", suffix = ""] = /^(.*?)(\.metadata)?$/s.exec(nameOf(url)) ?? [];
    const page = await this.#read(mirror, `${pythonProjectOf(file)}/`, "text/html", signal);
    const links = [...page.text.matchAll(/href=["']([^"'#]+)/g)].map(([, link = ""]) => link.replaceAll("&amp;", "&"));
    const found = links
      .flatMap((link) => (URL.canParse(link, page.url.href) ? new URL(link, page.url) : []))
      .find((link) => nameOf(link) === file);
    if (found) found.pathname += suffix;
    return found;
  }

  async #findCrate(mirror: Registry, url: URL, signal: AbortSignal): Promise<URL | undefined> {
    const parts = /^([\w-]+)\/(\d[\w.+-]*)\/(\w+)$/.exec(percentDecoded(url.href.slice(CRATE_FILES.length)));
    if (!parts) return undefined;
    if (this.#crateTemplate === undefined) {
      const { text } = await this.#read(mirror, "config.json", "application/json", signal);
      try {
        this.#crateTemplate = cargoConfigSchema.parse(JSON.parse(text)).dl;
      } catch {
        throw new Refusal(`${mirror.url} has no usable config.json.`, "A mirror for Cargo must be a sparse index.");
      }
    }
    return new URL(crateAddress(this.#crateTemplate, parts.slice(1)));
  }

  async #read({ url, authorization }: Registry, path: string, accept: string, signal: AbortSignal) {
    const route = { url: url + path, authorization };
    const answer = await this.#downloader.first([route], { method: "GET", headers: { accept }, signal });
    const text = await getRawBody(answer.body, { limit: MAX_INDEX_BYTES, encoding: "utf8" });
    return { text, url: answer.url };
  }
}
