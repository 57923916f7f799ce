import { appendFileSync, createReadStream, readFileSync } from "node:fs";
import { open, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { LAYER_PARTS, type LayerPart, type LayerSummary } from "../../domain/environment/layer.ts";
import type { LayerFrame } from "../../domain/jail-protocol.ts";
import { parseObject } from "../../domain/json.ts";

// A layer's folder on the host holds three plain files. The host stores the archives and hands them on unread.

const MAX_SUMMARY_BYTES = 16 * 1024 * 1024;

const archivePath = (layer: string, part: LayerPart) => join(layer, `${part}.tar`);
export const summaryPath = (layer: string) => join(layer, "record.json");

export const readSummary = (layer: string): LayerSummary => JSON.parse(readFileSync(summaryPath(layer), "utf8"));

/** A jail gets this stream and never the file's descriptor, which it could open again for writing. */
export const readArchive = (layer: string, part: LayerPart): Readable => createReadStream(archivePath(layer, part));

/** The most that a layer may take up in a jail. File systems differ in what a file costs. */
export const roomForLayer = (layer: string) => Math.ceil(readSummary(layer).bytes * 1.25) + 16 * 1024 * 1024;

/** Stores the layer that a set-up jail sends. */
export class LayerWriter {
  readonly #summary: Buffer[] = [];
  readonly #room: { archives: number; summary: number };

  constructor(
    private readonly layer: string,
    private readonly maxBytes: number,
  ) {
    this.#room = { archives: maxBytes, summary: MAX_SUMMARY_BYTES };
  }

  /** Returns false, and keeps nothing more, once the layer is too large. */
  write(kind: LayerFrame, piece: Buffer): boolean {
    this.#room[kind === "layer-summary" ? "summary" : "archives"] -= piece.length;
    if (this.#isTooLarge()) return false;
    if (kind === "layer-summary") this.#summary.push(piece);
    else appendFileSync(archivePath(this.layer, kind === "layer-repo" ? "repo" : "home"), piece, { mode: 0o600 });
    return true;
  }

  /** Writes the summary last, once the archives are safe from a power cut. Returns false if no whole layer came. */
  async finish(): Promise<boolean> {
    const { bytes, record } = parseObject(Buffer.concat(this.#summary).toString()) ?? {};
    if (this.#isTooLarge() || typeof bytes !== "number" || typeof record !== "object" || !record) return false;
    for (const part of LAYER_PARTS) {
      const archive = await open(archivePath(this.layer, part), "a", 0o600);
      await archive.sync().finally(() => archive.close());
    }
    const summary = { bytes: Math.min(Math.max(bytes, 0), this.maxBytes), record };
    await writeFile(summaryPath(this.layer), JSON.stringify(summary), { mode: 0o600, flush: true });
    return true;
  }

  #isTooLarge(): boolean {
    return this.#room.archives < 0 || this.#room.summary < 0;
  }
}
