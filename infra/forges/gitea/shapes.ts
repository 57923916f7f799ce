import { z } from "zod";
import type { ForgeAccount } from "../../../domain/forge-events.ts";

export const Id = z.int().transform(String);
export const Time = z.iso.datetime({ offset: true }).transform((time) => new Date(time).toISOString());

/** The API marks no account as a bot, but built-in ones, such as that of Actions, have negative ids. */
export const User = z
  .object({ id: z.int(), login: z.string() })
  .transform(({ id, login }): ForgeAccount => ({ login, isBot: id < 0 }));

export const Comment = z.object({ id: Id, user: User, body: z.string(), created_at: Time, updated_at: Time });
