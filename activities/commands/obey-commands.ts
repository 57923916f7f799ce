import { forgeOf } from "../../app/pulls/forge-of.ts";
import type { Services } from "../../app/services.ts";
import { allows } from "../../domain/access.ts";
import { Problem } from "../../domain/errors.ts";
import { plainText } from "../../domain/markdown/text.ts";
import { listCommandsIn, updateCommand } from "../../infra/db/commands.ts";
import { getPullTarget } from "../../infra/db/pulls.ts";
import { executeCommand } from "./execute-command.ts";
import { ASKED } from "./run-commands.ts";

export function createObeyCommands(services: Services) {
  const { db } = services;

  /** Carries out commands in the order written. It stops at one that asks for a run, until the workflow has answered. */
  return async function obeyCommands(pullId: string): Promise<void> {
    for (const row of await listCommandsIn(db, (await getPullTarget(db, pullId)).pull, "new")) {
      const target = await getPullTarget(db, pullId);
      // A command may have waited, and its writer may have lost access since it was read.
      const permission = await (await forgeOf(services, target.repository)).permissionOf(row.by);
      if (!allows(permission, "write")) {
        await updateCommand(db, row.id, { command: null, state: "done" });
        continue;
      }
      const reply = await executeCommand(services, target, {
        ...row,
        byAdmin: row.byAdmin && permission === "admin",
      }).catch((error) => {
        if (error instanceof Problem) return plainText(error.message);
        throw error;
      });
      if (reply === ASKED) return;
      await updateCommand(db, row.id, { reply, state: reply === null ? "done" : "answered" });
    }
  };
}
