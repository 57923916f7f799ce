import type { Context } from "koa";

/** An open page sends this when it asks for itself again, with the version that it shows. */
const REFRESH_HEADER = "X-Assay-Refresh";

/** Empty unless the request is such a refresh. */
export const shownVersion = (ctx: Context) => (ctx.method === "GET" && ctx.state.isPage ? ctx.get(REFRESH_HEADER) : "");
