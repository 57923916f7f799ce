import type { Command } from "commander";

export function addInitCommand(program: Command): void {
  program
    .command("init")
    .description("write a commented .assay.yaml with the repository's environment and checks")
    .argument("[path]", "the repository", ".")
    .option("--print", "print the file, and write nothing")
    .action(async (path, options) => (await import("./init.ts")).init(path, options));
}
