import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { JAIL_PATHS } from "../../../domain/jail-protocol.ts";
import { handOver } from "./hand-over.ts";
import { type Launch, startBubblewrap } from "./start-bubblewrap.ts";
import { withWorkspace } from "./workspace.ts";

/** Some file systems take the mount, but cannot record that a folder was replaced. */
const TRIAL = `cd ${JAIL_PATHS.clone} && git --version && rm -r folder && mkdir folder && test ! -e folder/inner`;

/** Whether this bubblewrap, kernel and file system can lay one clone over another. */
export function canOverlay(launch: Launch, workspaces: string): Promise<boolean> {
  return withWorkspace(workspaces, async (workspace) => {
    const lower = join(workspace, "lower");
    await mkdir(join(lower, "folder", "inner"), { recursive: true });
    await Promise.all([handOver(lower), handOver(join(workspace, "writable"))]);
    const jail = await startBubblewrap(workspace, { ...launch, lower }, TRIAL);
    jail.stdout.resume();
    return (await jail.ended).code === 0;
  }).catch(() => false);
}
