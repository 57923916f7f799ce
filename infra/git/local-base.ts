import { UserError } from "../../domain/errors.ts";
import type { Branch, LocalRepository } from "./local-repository.ts";

const USUAL_NAMES = ["main", "master", "trunk", "develop"];
/** A branch that is further than this ahead of `main` is taken for a default branch that has left `main` behind. */
const MAX_FEATURE_COMMITS = 50;

interface LocalBase {
  ref: string;
  sha: string;
  /** Explains the choice, where it may surprise the person. */
  notes: string[];
  /** Set when it may be only a copy of the branch under review. */
  isDoubtful?: boolean;
}

type Head = Pick<Branch, "ref" | "sha">;

/** What a change is compared with: `given`, or else the default branch as its remote has it. */
export async function chooseBase(source: LocalRepository, head: Head, given: string | undefined): Promise<LocalBase> {
  const { branches } = source;
  if (given === undefined) {
    const { branch, ...guess } = await guessBase(source, head);
    const isFork = (other: Branch) => other.remote === "upstream" && other.name === branch.name;
    const base = { ...guess, ref: branch.ref, sha: branch.sha };
    return newerBase(source, head, base, branches.filter(isFork));
  }
  const base = { ref: given, sha: await source.getCommit(given, "--base"), notes: [] };
  const isLocal = branches.some(({ remote, name }) => remote === null && name === given);
  const copies = isLocal ? [remoteCopyOf(branches, given), findBranch(branches, "upstream", given)] : [];
  return newerBase(source, head, base, copies);
}

/** As `chooseBase` with none given, for a repository that may have no default branch. */
export function findDefaultBase(source: LocalRepository, head: Head): Promise<LocalBase | undefined> {
  return chooseBase(source, head, undefined).catch((error) =>
    error instanceof UserError ? undefined : Promise.reject(error),
  );
}

async function guessBase(source: LocalRepository, head: Head) {
  const { branches } = source;
  const fullName = await source.git(["rev-parse", "--symbolic-full-name", "--verify", "--quiet", head.ref], [1, 128]);
  const own = branches.find((branch) => branch.fullName === fullName);
  // A repository that was renamed from one to the other often keeps both.
  const names = own?.name === "master" ? ["master", ...USUAL_NAMES] : USUAL_NAMES;
  const [usual] = [
    ...names.flatMap((name) => remoteCopyOf(branches, name) ?? []),
    ...names.flatMap((name) => findBranch(branches, null, name) ?? []),
  ];
  const remote = own?.remote ?? upstreamOf(branches, own)?.remote;
  const pointer = findBranch(branches, "origin", "HEAD") ?? branches.find(isRemoteHead(remote ?? usual?.remote));
  const declared = branches.find((branch) => branch.fullName === pointer?.target);
  if (!declared) {
    const branch = usual ?? upstreamOf(branches, own);
    if (branch) return { branch, notes: [], isDoubtful: !usual };
    throw new UserError(`${source.folder} has no default branch that assay knows of. Name one with --base.`);
  }

  // A clone takes its remote's HEAD from whichever branch was checked out there.
  const isPlausible =
    own !== undefined &&
    ![declared.name, usual?.name].includes(own.name) &&
    !(await source.isAncestor(head.sha, declared.sha));
  if (USUAL_NAMES.includes(declared.name) || isPlausible) return { branch: declared, notes: [] };
  const ahead = usual ? Number(await source.git(["rev-list", "--count", `${usual.sha}..${declared.sha}`, "--"])) : 0;
  if (!usual || ahead > MAX_FEATURE_COMMITS) return { branch: declared, notes: [], isDoubtful: true };
  const note = `${pointer?.ref} leads to ${declared.ref}, which may be a feature branch, so the base is ${usual.ref}. Name another with --base.`;
  return { branch: usual, notes: [note] };
}

/** Against a stale copy of the base, what others have merged since would count as part of the change. */
async function newerBase(source: LocalRepository, head: Head, base: LocalBase, copies: (Branch | undefined)[]) {
  let newest = base;
  for (const copy of copies) {
    if (!copy || copy.sha === newest.sha) continue;
    const [from, to] = await Promise.all([newest, copy].map(({ sha }) => source.findMergeBase([sha, head.sha])));
    // A copy that holds the head would leave nothing to review.
    if (!from || !to || to === from || to === head.sha || !(await source.isAncestor(from, to))) continue;
    const note = `${base.ref} is behind ${copy.ref}, so the base is ${copy.ref}. To compare with ${base.ref} as it is, give --base ${base.sha.slice(0, 12)}.`;
    newest = { ...base, ref: copy.ref, sha: copy.sha, notes: [...base.notes, note] };
  }
  return newest;
}

const isRemoteHead = (remote: string | null | undefined) => (branch: Branch) =>
  branch.name === "HEAD" && branch.remote !== null && (!remote || branch.remote === remote);

function findBranch(branches: Branch[], remote: string | null, name: string): Branch | undefined {
  return branches.find((branch) => branch.remote === remote && branch.name === name);
}

function upstreamOf(branches: Branch[], local: Branch | undefined): Branch | undefined {
  return branches.find(({ fullName, remote }) => remote !== null && fullName === local?.upstream);
}

function remoteCopyOf(branches: Branch[], name: string): Branch | undefined {
  const upstream = upstreamOf(branches, findBranch(branches, null, name));
  if (upstream?.name === name) return upstream;
  const namesakes = branches.filter((branch) => branch.remote !== null && branch.name === name);
  return findBranch(namesakes, "origin", name) ?? upstream ?? namesakes[0];
}
