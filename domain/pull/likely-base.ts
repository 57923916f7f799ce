const USUAL = ["main", "master", "trunk", "develop"];

/** `head` is the remote's HEAD. In a working folder that is just the branch checked out, and it may name none that exists. */
export function likelyBase(branches: string[], head: string | undefined): string {
  const candidates = head && USUAL.includes(head) ? [head, ...USUAL] : [...USUAL, head];
  return candidates.find((name) => name && branches.includes(name)) ?? "";
}
