import Router from "@koa/router";
import type { Services } from "../../app/services.ts";
import type { Authenticator } from "../http/authenticator.ts";
import { readJson } from "../http/read-body.ts";
import { openApiDocument } from "./openapi.ts";
import { PATCH_DOWNLOAD, patchDownload } from "./patch-download.ts";
import { ROUTES } from "./registry.ts";
import { API_PREFIX } from "./route.ts";
import { TRANSCRIPT_STREAM, transcriptStream } from "./transcript-stream.ts";

/** An empty filter, as in `?status=&kind=fix`, filters nothing. */
const withoutEmpty = (query: object) => Object.fromEntries(Object.entries(query).filter(([, value]) => value !== ""));

const patternOf = ({ path }: { path: string }) => path.replace(/\{(\w+)\}/g, ":$1");

export function restRouter(services: Services, auth: Authenticator): Router {
  const router = new Router({ prefix: API_PREFIX });
  const document = JSON.stringify(openApiDocument(ROUTES, services.config.publicUrl));
  router.get("/openapi.json", (ctx) => {
    ctx.type = "json";
    ctx.body = document;
  });
  router.get(patternOf(TRANSCRIPT_STREAM), transcriptStream(services, auth));
  router.get(patternOf(PATCH_DOWNLOAD), patchDownload(services, auth));
  for (const route of ROUTES) {
    router.register(patternOf(route), [route.method], async (ctx) => {
      const caller = await auth.authenticate(ctx);
      const body = route.method === "GET" ? undefined : await readJson(ctx);
      const input = { ...route.params.parse(ctx.params), query: withoutEmpty(ctx.query), body };
      const response = await route.run(services, caller, input);
      const download = ctx.query.format === "csv" ? route.csv?.(response) : undefined;
      if (download) ctx.attachment(download.name);
      ctx.body = download ? download.text : response;
      ctx.status = route.status;
    });
  }
  return router;
}
