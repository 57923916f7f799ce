import type { Command } from "commander";
import { withHookOptions } from "./options.ts";

export function addHookCommands(program: Command, exitWith: (code: number) => void): void {
  const hook = program.command("hook").description("review each push before it leaves, with git's pre-push hook");

  withHookOptions(hook.command("install"))
    .description("add the hook to a repository, or change its flags")
    .argument("[path]", "the repository", ".")
    .action(async (path, _, command) => (await import("./install.ts")).install(path, command));

  hook
    .command("uninstall")
    .description("remove the hook and all that it remembers")
    .argument("[path]", "the repository", ".")
    .action(async (path) => (await import("./install.ts")).uninstall(path));

  hook
    .command("status")
    .description("say whether pushes are reviewed, and list the dismissals (exit 0: they are, 1: they are not)")
    .argument("[path]", "the repository", ".")
    .action(async (path) => exitWith(await (await import("./install.ts")).status(path)));

  hook
    .command("dismiss")
    .description("stop a false finding from blocking pushes from this clone")
    .argument("<finding>", "its id, such as F1")
    .argument("[reason...]")
    .option("--undo", "take the dismissal back")
    .action(async (id, reason, { undo }) => (await import("./dismiss.ts")).dismiss(id, reason.join(" "), undo));

  withHookOptions(hook.command("run"))
    .description("what the hook runs: review the refs that git lists on standard input")
    .argument("<remote>", "the remote's name or address")
    .argument("[url]")
    .action(async (remote, _, options) =>
      exitWith(await (await import("./review-push.ts")).reviewPush(remote, options)),
    );
}
