import type { Toolchain } from "./types.ts";

/** The programs of each toolchain whose versions a jail reports. `cc` builds native code for the others. */
export const TOOLCHAIN_PROGRAMS: Record<Toolchain, string[]> = {
  node: ["node", "npm", "pnpm", "yarn", "corepack", "cc"],
  python: ["python3", "pip", "uv", "cc"],
  go: ["go", "cc"],
  rust: ["cargo", "rustc", "cc"],
  java: ["java", "javac", "mvn"],
};

/** A set-up gets its package manager from a registry where the jail has none. */
const NOT_NEEDED = ["pnpm", "yarn", "corepack", "uv"];

/** Keep a toolchain from fetching another version of itself, as a repository's files can ask it to. */
export const NO_DOWNLOADS = { GOTOOLCHAIN: "local", RUSTUP_AUTO_INSTALL: "0", UV_PYTHON_DOWNLOADS: "never" };

/** Among a jail's versions, the entry that is no program: the kind of jail, the architecture, and libc or the image. */
export const PLATFORM = "platform";

/** The versions to show to a person or a model. */
export function programVersions(versions: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(versions).filter(([name]) => name !== PLATFORM));
}

/** Says which of `programs` a jail with these versions lacks, and how to add them. Null if it has them all. */
export function explainMissingPrograms(programs: string[], versions: Record<string, string>): string | null {
  const missing = [...new Set(programs)].filter((program) => !Object.hasOwn(versions, program));
  if (missing.length === 0) return null;
  const them = missing.length === 1 ? "it" : "them";
  const fix = versions[PLATFORM]?.startsWith("docker")
    ? `Build an image that adds ${them} to docker/jail.Dockerfile, and name the image in ASSAY_JAIL_IMAGE.`
    : `Install ${them} on the machine that runs the review, on the PATH that Assay starts with.`;
  return `The jail has no working ${missing.join(" or ")}. ${fix}`;
}

/** The programs that a jail with these versions has, and those that it lacks. */
export function describeToolchains(versions: Record<string, string>): string {
  const found = Object.entries(programVersions(versions)).map((pair) => pair.join(" "));
  const all = Object.values(TOOLCHAIN_PROGRAMS).flat();
  const missing = explainMissingPrograms(
    all.filter((program) => !NOT_NEEDED.includes(program)),
    versions,
  );
  return [found.length > 0 && `${found.join(", ")}.`, missing].filter(Boolean).join(" ");
}
