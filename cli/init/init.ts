import { lstatSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { CONFIG_FILES } from "../../domain/config/file-names.ts";
import { messageOf, UserError } from "../../domain/errors.ts";
import { type StarterConfig, starterConfig } from "../../domain/init/starter-config.ts";
import { showControls } from "../../domain/markdown/characters.ts";
import { openCheckout, readCheckout } from "../../infra/git/checkout-files.ts";

const FILE = ".assay.yaml";

/** Writes a first `.assay.yaml`. It only reads the repository, and runs none of its code. */
export async function init(path: string, { print }: { print?: boolean }): Promise<void> {
  const checkout = await openCheckout(resolve(path));
  if (!print) refuseIfConfigured(checkout.folder);
  const config = starterConfig(await readCheckout(checkout));
  if (print) return void process.stdout.write(config.text);
  const file = join(checkout.folder, FILE);
  try {
    writeFileSync(file, config.text, { flag: "wx" });
  } catch (error) {
    throw new UserError(`${FILE} could not be written (${messageOf(error)}). "assay init --print" prints it instead.`);
  }
  process.stdout.write(`${accountOf(file, config).map(showControls).join("\n")}\n`);
}

function refuseIfConfigured(root: string): void {
  const name = CONFIG_FILES.find((each) => lstatSync(join(root, each), { throwIfNoEntry: false }));
  if (!name) return;
  throw new UserError(
    name.startsWith(".assay")
      ? `${name} already exists. Run "assay init --print", and copy what you need into it.`
      : `Assay reads ${name}, and would ignore it beside a ${FILE}. Run "assay init --print > ${FILE}", and move your settings there.`,
  );
}

function accountOf(file: string, { projects, checks, warnings }: StarterConfig): string[] {
  const list = (heading: string, rows: string[]) =>
    rows.length === 0 ? [] : ["", heading, ...rows.map((row) => `  ${row}`)];
  const written = checks.flatMap(({ name, command, flaw }) => (flaw ? [] : `${name}: ${command}`));
  const leftOut = checks.flatMap(({ command, flaw }) => (flaw ? `${command}, since ${flaw}` : []));
  return [
    `Wrote ${file}`,
    ...list("Projects", projects),
    ...list("Checks, which have not been run yet", written),
    ...list("Left out", leftOut),
    ...list("To do", warnings.length > 0 || written.length > 0 ? warnings : ["No check was found. Add your own."]),
    "",
    "Reviews read the file from the base branch. To try it before it is there:",
    "  assay review --local-rules --uncommitted",
  ];
}
