import { statSync } from "node:fs";
import type { Toolchain } from "../../../domain/environment/types.ts";
import { orElse } from "../../system/files.ts";
import { FINDERS, type Installation } from "./finders.ts";
import { type Host, openHost } from "./host.ts";

/** A switch of versions, such as `pyenv global`, changes no file of the toolchain, so it is asked again after this. */
const ASK_AGAIN_MS = 30_000;

/** Every jail has it, among the system's programs. */
const C_COMPILER = "/usr/bin/cc";

export interface HostToolchain {
  parts: Installation[];
  /** Changes when the toolchain is moved, upgraded or added to. */
  stamp: string;
}

function stampOf(parts: Installation[]): string {
  const paths = parts.flatMap(({ files = [], programs = {}, watched = [] }) => [
    ...files,
    ...Object.values(programs),
    ...watched,
  ]);
  paths.push(C_COMPILER);
  // Not the time of the last change of status, which a new hard link alters.
  const describe = (path: string) => {
    const { ino, size, mtimeMs, birthtimeMs } = statSync(path);
    return `${path} ${ino} ${size} ${mtimeMs} ${birthtimeMs}`;
  };
  return paths.map((path) => orElse(() => describe(path), path)).join("\n");
}

/** The host's toolchains. Once one is found, getting it again takes a look at a few files. */
export class HostToolchains {
  readonly #host: Host;
  readonly #found = new Map<Toolchain, { at: number; toolchain: Promise<HostToolchain> }>();

  constructor(env: NodeJS.ProcessEnv) {
    this.#host = openHost(env);
  }

  get(names: Toolchain[]): Promise<HostToolchain[]> {
    // Python's folder comes last on `PATH`, since conda puts all kinds of programs there.
    const ordered = [...new Set(names)].sort((a, b) => +(a === "python") - +(b === "python") || a.localeCompare(b));
    return Promise.all(ordered.map((name) => this.#getOne(name)));
  }

  async #getOne(name: Toolchain): Promise<HostToolchain> {
    const known = this.#found.get(name);
    if (known && Date.now() - known.at < ASK_AGAIN_MS) {
      const toolchain = await known.toolchain;
      if (toolchain.stamp === stampOf(toolchain.parts)) return toolchain;
    }
    const toolchain = FINDERS[name](this.#host).then((parts) => ({ parts, stamp: stampOf(parts) }));
    this.#found.set(name, { at: Date.now(), toolchain });
    return toolchain;
  }
}
