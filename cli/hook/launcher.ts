import { delimiter, resolve } from "node:path";
import type { Command } from "commander";
import { shellQuote } from "../../domain/environment/shell-quote.ts";
import { UserError } from "../../domain/errors.ts";
import { KEY_VARIABLES } from "../../domain/providers.ts";
import { pathFolders } from "../../infra/system/files.ts";
import { PROGRAM, SCRIPT_START } from "./files.ts";

/** Shorter values are placeholders for a local server, such as "none". */
const MIN_KEY_LENGTH = 12;

/** The flags that were typed, in a form that means the same from any folder. */
export function typedFlags(command: Command): string[] {
  const flags = command.options.flatMap((option) => {
    const name = option.attributeName();
    const value = command.getOptionValue(name);
    if (command.getOptionValueSource(name) !== "cli") return [];
    if (!option.required) return value === !option.negate ? `${option.long}` : [];
    return `${option.long}=${name === "prices" ? resolve(value) : value === Number.POSITIVE_INFINITY ? "none" : value}`;
  });
  for (const variable of Object.values(KEY_VARIABLES)) {
    const key = process.env[variable]?.trim() ?? "";
    if (key.length >= MIN_KEY_LENGTH && flags.some((flag) => flag.includes(key)))
      throw new UserError(`A flag holds the value of ${variable}, and flags are saved in the hook. Leave the key out.`);
  }
  return flags;
}

/** The script that starts this copy of Assay. It brings today's PATH along, since a graphical git client has a short one. */
export function launcherScript(flags: string[]): string {
  const path = pathFolders().filter((folder) => !folder.includes("node_modules"));
  return `${SCRIPT_START}PATH=\${PATH:+$PATH:}${shellQuote([...new Set(path)].join(delimiter))}
export PATH
assay=${shellQuote(PROGRAM)}
node=${shellQuote(process.execPath)}
[ -x "$node" ] || node=$(command -v node) || node=${shellQuote(process.execPath)}
for file in "$assay" "$node"; do
  [ -f "$file" ] && continue
  printf 'assay: %s is gone, so the push was not reviewed. Run "assay hook install" again, or turn the hook off by deleting %s. To push anyway: git push --no-verify\\n' "$file" "$0" >&2
  exit 2
done
exec "$node" "$assay" ${["hook", "run", ...flags].map(shellQuote).join(" ")} -- "$@" >&2
`;
}
