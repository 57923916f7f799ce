/** "1 file", "1,200 files". */
export function pluralize(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

export const capitalize = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export const countRepositories = (count: number) => pluralize(count, "repository").replace(/ys$/, "ies");

/** A whole commit id, in SHA-1 or SHA-256. */
export const FULL_SHA = /^(?:[\da-f]{40}|[\da-f]{64})$/;

export function shortSha(sha: string): string {
  return sha.slice(0, 7);
}

/** Leaves out the blocks that are absent. */
export function paragraphs(...blocks: (string | false | null | undefined)[]): string {
  return blocks.filter(Boolean).join("\n\n");
}

/** A heading and the blocks under it. Empty if all of them are absent. */
export function section(heading: string, ...blocks: Parameters<typeof paragraphs>): string {
  return blocks.some(Boolean) ? paragraphs(heading, ...blocks) : "";
}

/** The first few paths in quotes, and how many more there are. */
export function quotePaths(paths: string[], max = 10): string {
  const names = paths.slice(0, max).map((path) => JSON.stringify(path));
  return `${names.join(", ")}${paths.length > max ? ` and ${pluralize(paths.length - max, "other")}` : ""}`;
}

/** "812 bytes", "11.4 MiB". */
export function formatBytes(bytes: number): string {
  if (bytes < 1024) return pluralize(bytes, "byte");
  const [amount, unit] = bytes < 1024 ** 2 ? [bytes / 1024, "KiB"] : [bytes / 1024 ** 2, "MiB"];
  return `${amount.toLocaleString("en-US", { maximumFractionDigits: 1 })} ${unit}`;
}

/** What stands in place of a secret. */
export const REDACTED = "[redacted]";
