import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { Readable } from "node:stream";
import type Docker from "dockerode";
import { messageOf, UserError } from "../../../domain/errors.ts";
import type { ToolchainSettings } from "../toolchain-settings.ts";
import { archiveOfTexts } from "./archive.ts";
import { ignoreStatus } from "./engine.ts";

async function findImage(docker: Docker, name: string): Promise<string | undefined> {
  return (await docker.getImage(name).inspect().catch(ignoreStatus(400, 404)))?.Id;
}

export async function getNamedImage(docker: Docker, name: string): Promise<string> {
  const id = await findImage(docker, name);
  if (id) return id;
  throw new UserError(`ASSAY_JAIL_IMAGE is ${JSON.stringify(name)}, which Docker does not have. Pull or build it.`);
}

/** The jail sets its own home, and the others name folders that are read-only in it. */
const REPLACED_VARIABLES = ["PATH", "HOME", "USER", "CARGO_HOME", "GOPATH", "MAVEN_CONFIG"];

/** The image's `ENV`. Its `PATH` is every jail's already. */
export async function getImageSettings(docker: Docker, image: string): Promise<ToolchainSettings> {
  const { Config } = await docker.getImage(image).inspect();
  const entries = (Config?.Env ?? []).map((entry) => entry.split(/=(.*)/s, 2));
  return {
    path: [],
    variables: Object.fromEntries(entries.filter(([name = ""]) => !REPLACED_VARIABLES.includes(name))),
  };
}

async function build(docker: Docker, recipe: string, tag: string, abortSignal: AbortSignal): Promise<void> {
  const context = Readable.from(archiveOfTexts({ Dockerfile: recipe }));
  const stream = await docker.buildImage(context, { t: tag, forcerm: true, abortSignal });
  const lines = await new Promise<{ error?: string }[]>((resolve, reject) =>
    docker.modem.followProgress(stream, (error, all) => (error ? reject(error) : resolve(all))),
  );
  const failure = lines.find(({ error }) => error);
  if (failure) throw new Error(failure.error);
}

/** The tag comes from the file's text, so a new version of the file is built anew. */
export async function ensureBuiltImage(
  docker: Docker,
  file: string,
  progress: (line: string) => void,
  signal: AbortSignal,
): Promise<string> {
  const recipe = await readFile(file, "utf8");
  const tag = `assay-jail:${createHash("sha256").update(recipe).digest("hex").slice(0, 12)}`;
  const present = await findImage(docker, tag);
  if (present) return present;
  progress("Building the jail's image (first run only)…");
  try {
    await build(docker, recipe, tag, signal);
    return (await docker.getImage(tag).inspect()).Id;
  } catch (error) {
    signal.throwIfAborted();
    throw new UserError(
      `The jail's image could not be built (${messageOf(error).trim()}). Build ${file} yourself, and name the image in ASSAY_JAIL_IMAGE.`,
    );
  }
}
