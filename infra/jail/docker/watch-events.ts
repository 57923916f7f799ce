import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import type Docker from "dockerode";

/** Follows a container that has yet to start. `exit` is its status, or undefined if the engine went away. */
export async function watchEvents(docker: Docker, id: string, onOutOfMemory: () => void) {
  // The engine answers before it subscribes, and `since` has it replay what happened in between.
  const events = (await docker.getEvents({
    since: 1,
    filters: { container: [id], event: ["oom", "die"] },
  })) as Readable;
  const exit = new Promise<number | undefined>((resolve) => {
    events.on("close", () => resolve(undefined));
    createInterface({ input: events })
      .on("error", () => resolve(undefined))
      .on("line", (line) => {
        if (/"Action":"oom"/.test(line)) onOutOfMemory();
        else resolve(Number(/"exitCode":"(\d+)"/.exec(line)?.[1] ?? 1));
      });
  });
  return { exit, close: () => void events.destroy() };
}
