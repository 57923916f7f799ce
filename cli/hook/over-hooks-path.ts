import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import type { LocalRepository } from "../../infra/git/local-repository.ts";
import { listIfPresent } from "../../infra/system/files.ts";
import { HOOK_FOLDER, hookFile, isOurs, keep, RUN_BOTH, SCRIPT_START, writeScript } from "./files.ts";

const INCLUDED = `${HOOK_FOLDER}/hooks.config`;
const USUAL_HOOKS = `applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg
  commit-msg post-commit pre-rebase post-checkout post-merge post-rewrite pre-auto-gc sendemail-validate pre-receive
  update post-receive post-update`.split(/\s+/);
/** Git is slower, or acts differently, when one of these merely exists. So each is forwarded only if it is in use. */
const RARE_HOOKS = `reference-transaction post-index-change push-to-checkout proc-receive p4-changelist
  p4-prepare-changelist p4-post-changelist p4-pre-submit`.split(/\s+/);

/** Finds the hook that git would run without Assay. It asks each time, since a hook manager may change the answer. */
const FIND_OTHER = `${SCRIPT_START}folder=$(git config --type=path --get-all core.hooksPath | grep -v '${HOOK_FOLDER}/hooks$' | tail -n 1)
other=\${folder:-$(git rev-parse --git-common-dir)/hooks}/\${0##*/}
`;
const FORWARD = `${FIND_OTHER}if [ -f "$other" ] && [ -x "$other" ]; then exec "$other" "$@"; fi\n`;

/** Where hooks run, and so where a relative `core.hooksPath` starts. */
export async function topFolder(source: LocalRepository): Promise<string> {
  return (await source.git(["rev-parse", "--show-toplevel"], [128])) || source.gitFolder;
}

/** The folder that `core.hooksPath` names, if it is set. */
export async function findHooksPath(source: LocalRepository): Promise<string | null> {
  const listing = await source.git(["config", "-z", "--show-scope", "--type=path", "--get-all", "core.hooksPath"], [1]);
  // Assay's own git commands turn hooks off, in the scope "command".
  const last = [...listing.matchAll(/([^\0]*)\0([^\0]*)\0/g)].findLast(([, scope]) => scope !== "command");
  return last ? resolve(await topFolder(source), last[2] ?? "") : null;
}

/**
 * For a hooks folder that is not this clone's to write to: one that is tracked, shared or generated. Git is led to a
 * folder of Assay's, whose scripts forward to it. The setting is in an included file at the end of the clone's
 * configuration, so it outlasts a hook manager that sets `core.hooksPath` again.
 */
export async function overrideHooksPath(source: LocalRepository, theirs: string): Promise<string[]> {
  const folder = hookFile(source, "hooks");
  mkdirSync(folder);
  for (const name of [...USUAL_HOOKS, ...RARE_HOOKS.filter((rare) => existsSync(join(theirs, rare)))])
    writeScript(join(folder, name), FORWARD);
  writeScript(join(folder, "pre-push"), FIND_OTHER + RUN_BOTH);

  // The full path serves every work tree. Once the clone has been moved, the relative one serves its main work tree.
  const isLinked = source.gitFolder !== source.commonFolder;
  const top = isLinked ? resolve(source.commonFolder, "..") : await topFolder(source);
  const pattern = source.commonFolder.replace(/[\\*?[]/g, "\\$&");
  const whileHere = ["", "/"].map((end) => `[includeIf ${quote(`gitdir:${pattern}${end}`)}]\n\tpath = here.config\n`);
  writeFileSync(hookFile(source, "here.config"), hooksPathSetting(folder));
  writeFileSync(join(source.commonFolder, INCLUDED), hooksPathSetting(relative(top, folder)) + whileHere.join(""));
  // "git config --add" would use an earlier [include] section, which a later [core] overrides.
  const config = join(source.commonFolder, "config");
  appendFileSync(config, `${readFileSync(config, "utf8").endsWith("\n") ? "" : "\n"}[include]\n\tpath = ${INCLUDED}\n`);
  return [`The hooks in ${theirs} still run, and nothing there was changed.`];
}

/** A program that asks git where hooks go writes to Assay's folder. Its files are kept. */
export async function restoreHooksPath(source: LocalRepository): Promise<string[]> {
  const NOT_SET = 5;
  await source.git(["config", "--local", "--unset-all", "include.path", `^${INCLUDED}$`], [NOT_SET]);
  const folder = hookFile(source, "hooks");
  const others = listIfPresent(folder).filter((name) => !isOurs(join(folder, name)));
  const notes = others.map((name) => keep(source, join(folder, name), `${name}.kept`));
  rmSync(folder, { recursive: true, force: true });
  return notes;
}

const quote = (text: string) => `"${text.replace(/["\\]/g, "\\$&")}"`;
const hooksPathSetting = (path: string) => `[core]\n\thooksPath = ${quote(path)}\n`;
