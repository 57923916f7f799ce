import { messageOf, UserError } from "../../domain/errors.ts";
import { ensureBubblewrap } from "../stack/programs.ts";
import { openBubblewrapJail } from "./bubblewrap/bubblewrap-jail.ts";
import { readHostSettings } from "./bubblewrap/host-settings.ts";
import type { Jail } from "./jail.ts";
import { withToolJail } from "./tool-jail.ts";

/** Returns a jail that is known to start. There is no unjailed mode to fall back on. */
export async function openJail(
  progress: (line: string) => void,
  env = process.env,
  signal?: AbortSignal,
): Promise<Jail> {
  const kind = env.ASSAY_JAIL || "auto";
  if (!["auto", "bubblewrap", "docker"].includes(kind)) {
    throw new UserError(`ASSAY_JAIL is ${JSON.stringify(kind)}. Set it to auto, bubblewrap or docker.`);
  }
  const settings = readHostSettings(env);

  async function bubblewrap(): Promise<Jail> {
    if (process.platform !== "linux") throw new UserError(`Bubblewrap needs Linux, and this is ${process.platform}.`);
    return openBubblewrapJail(await ensureBubblewrap(progress, signal), settings, { ...process.env, ...env });
  }
  async function docker(): Promise<Jail> {
    const { openDockerJail } = await import("./docker/docker-jail.ts");
    return openDockerJail(settings, env, progress, signal);
  }

  const either = () =>
    bubblewrap().catch((first) =>
      docker().catch((second) => {
        throw new UserError(
          `No jail can start. Put one of these right.\nbubblewrap: ${messageOf(first)}\nDocker: ${messageOf(second)}`,
        );
      }),
    );

  const open = kind === "auto" ? either : kind === "docker" ? docker : bubblewrap;
  // After an interruption, report that and not the failure that it caused.
  return withToolJail(await open().finally(() => signal?.throwIfAborted()));
}
