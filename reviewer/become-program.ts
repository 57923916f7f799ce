import { createRequire } from "node:module";
import { Writable } from "node:stream";
import { JAIL_PATHS } from "../domain/jail-protocol.ts";

/**
 * Starts one of Assay's programs in this process, which saves starting Node again. `command` is `exec node FILE WORD…`.
 * The program gets the folder, variables and output streams that a command would, and its exit is the jail's.
 */
export function becomeProgram(
  command: string,
  env: NodeJS.ProcessEnv,
  onOutput: (stream: "stdout" | "stderr", piece: Buffer) => void,
): void {
  const [, , file = "", ...args] = command.split(" ");
  process.chdir(JAIL_PATHS.clone);
  process.argv = [process.execPath, file, ...args];
  for (const name of Object.keys(process.env)) delete process.env[name];
  for (const [name, value] of Object.entries(env)) if (value !== undefined) process.env[name] = value;
  for (const stream of ["stdout", "stderr"] as const) {
    const value = new Writable({
      write(piece, _encoding, done) {
        onOutput(stream, piece);
        done();
      },
    });
    Object.defineProperty(process, stream, { value });
  }
  createRequire(file)(file);
}
