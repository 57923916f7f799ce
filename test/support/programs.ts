import { condaInstallers } from "../../infra/stack/install/conda.ts";
import { ensureProgram } from "../../infra/stack/install/ensure-program.ts";
import { findExecutables, pathFolders } from "../../infra/system/files.ts";

/**
 * The path of a program that only tests need, installed from conda-forge on first use.
 * Null only where it is missing and there is no conda client. An install that fails is an error.
 */
export async function ensureTestProgram(name: string, spec = name): Promise<string | null> {
  const installers = condaInstallers(spec);
  const find = async (cached: string[]) => findExecutables(name, [...pathFolders(), ...cached])[0];
  const program = {
    title: name,
    key: name,
    dropsRoot: false,
    find,
    installers: () => installers,
    fix: () => "Put it on PATH.",
  };
  try {
    return await ensureProgram(program, (line) => process.stderr.write(`${line}\n`));
  } catch (error) {
    if (installers.length === 0) return null;
    throw error;
  }
}
