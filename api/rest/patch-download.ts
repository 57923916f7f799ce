import type { Context } from "koa";
import { z } from "zod";
import type { Services } from "../../app/services.ts";
import type { Authenticator } from "../http/authenticator.ts";
import { downloadPatch } from "../use-cases/patches.ts";
import { numeral } from "./route.ts";

export const PATCH_TYPE = "text/x-diff";

export const PATCH_DOWNLOAD = {
  path: "/repos/{owner}/{repo}/tasks/{number}/runs/{run}/patch",
  params: z.object({ owner: z.string(), repo: z.string(), number: numeral, run: numeral }),
  summary: "Download a fix run's whole patch, for `git apply`",
};

export function patchDownload(services: Services, auth: Authenticator) {
  return async (ctx: Context): Promise<void> => {
    const caller = await auth.authenticate(ctx);
    const { name, bytes, content } = await downloadPatch(services, caller, PATCH_DOWNLOAD.params.parse(ctx.params));
    ctx.attachment(name);
    ctx.set("Content-Type", PATCH_TYPE);
    ctx.body = content;
    ctx.length = bytes;
  };
}
