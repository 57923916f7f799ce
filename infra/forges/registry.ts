import { gitea } from "./gitea/adapter.ts";
import { github } from "./github/adapter.ts";
import { gitlab } from "./gitlab/adapter.ts";
import type { ForgeAdapter } from "./types.ts";

/** Every hosted forge. A key is the `forge` that the API takes and the database stores, so it never changes. */
export const FORGES: Record<string, ForgeAdapter> = { github, gitlab, gitea };

export function getAdapter(forge: string): ForgeAdapter {
  const adapter = FORGES[forge];
  if (!adapter) throw new Error(`This version of Assay has no forge named ${forge}`);
  return adapter;
}

/** A pull request's page on its forge. Plain git has none. */
export function pullOnForge({ forge, url }: { forge: string; url: string }, number: number) {
  const adapter = FORGES[forge];
  return adapter && /^https?:\/\//.test(url)
    ? { title: adapter.title, url: `${url}/${adapter.pullsPath}/${number}` }
    : null;
}
