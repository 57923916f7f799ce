import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Command, CommanderError } from "commander";
import { messageOf, UserError } from "../domain/errors.ts";
import { packageRoot } from "../infra/system/files.ts";
import { addHookCommands } from "./hook/commands.ts";
import { addInitCommand } from "./init/commands.ts";
import { Interrupted } from "./interruption.ts";
import { withAuditOptions, withDoctorOptions, withReviewOptions } from "./local/options.ts";
import { addMcpCommand } from "./mcp/commands.ts";

const { version, description } = JSON.parse(readFileSync(join(packageRoot, "package.json"), "utf8"));
const program = new Command("assay").description(description).version(version).exitOverride().enablePositionalOptions();
let exitCode = 0;

// Each command is loaded when it is run, which keeps the others' packages off its start-up.
withReviewOptions(program.command("review"))
  .description("review a local repository's change (exit 0: nothing blocking, 1: blocking findings, 2: no review)")
  .argument("[paths...]", 'a folder of the repository, or files to narrow the review to; folders narrow it after "--"')
  .action(async (paths, options) => {
    const afterDashes = args.includes("--") ? args.length - 1 - args.indexOf("--") : 0;
    exitCode = await (await import("./review.ts")).review(paths, afterDashes, options);
  });

addHookCommands(program, (code) => {
  exitCode = code;
});
addMcpCommand(program);
addInitCommand(program);

withAuditOptions(program.command("audit"))
  .description("ask several models about a whole codebase, part by part (exit 0: a report, 2: none)")
  .argument("[path]", "the repository", ".")
  .action(async (path, options) => {
    exitCode = await (await import("./audit.ts")).audit(path, options);
  });

program
  .command("demo")
  .description("show a finding, its autofix and the re-review on a sample change, with a scripted model")
  .action(async () => (await import("./demo/demo.ts")).demo());

const ROLES = [
  ["serve", "run the API and a worker, with embedded PostgreSQL and Temporal unless their addresses are set"],
  ["api", "run the API alone"],
  ["worker", "run a worker alone"],
] as const;
for (const [role, summary] of ROLES) {
  program
    .command(role)
    .description(summary)
    .action(async () => (await import("./serve.ts")).serve(role));
}

program
  .command("login")
  .description("print a one-time sign-in link, creating the person if needed")
  .argument("<login>")
  .option("--admin", "make them an instance admin")
  .option("--email <address>", "where their mail goes")
  .action(async (login, options) => (await import("./login.ts")).login({ login, ...options }));

program
  .command("backup")
  .description("write the whole home, running or stopped, to one archive")
  .argument("<file>")
  .action(async (file) => (await import("./backup.ts")).backupCommand(file));

program
  .command("restore")
  .description("fill a home that holds no data from such an archive")
  .argument("<file>")
  .action(async (file) => (await import("./backup.ts")).restoreCommand(file));

program
  .command("rotate-key")
  .description("seal the stored secrets under a new master key (stop Assay first)")
  .action(async () => (await import("./rotate-key.ts")).rotateKey());

program
  .command("temporal")
  .description("run the temporal command against the embedded Temporal of a running assay serve")
  .argument("[arguments...]")
  .allowUnknownOption()
  .passThroughOptions()
  .action(async (args) => {
    exitCode = await (await import("./temporal.ts")).temporal(args);
  });

withDoctorOptions(program.command("doctor"))
  .description("check each prerequisite and name the fix")
  .action(async (options) => {
    exitCode = await (await import("./doctor.ts")).doctor(options);
  });

function exitCodeOf(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  process.stderr.write(`assay: ${error instanceof UserError ? "" : "unexpected fault: "}${messageOf(error)}\n`);
  return error instanceof Interrupted ? error.exitCode : 2;
}

// Node's own exit code for a crash is 1, which would read as "blocking findings".
process.on("uncaughtException", (error) => process.exit(exitCodeOf(error)));
// A reader that leaves early, such as `head`, is no fault.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

// Commander's own default command would turn a mistyped one into "too many arguments".
const args = process.argv.length > 2 ? process.argv.slice(2) : ["serve"];
await program.parseAsync(args, { from: "user" }).catch((error) => {
  exitCode = exitCodeOf(error);
});
await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write("", done))));
process.exit(exitCode);
