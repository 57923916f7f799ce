export type * from "../../domain/forge-events.ts";
export type { ForgeAccount as Actor } from "../../domain/forge-events.ts";
export * from "./errors.ts";
export type * from "./types.ts";
