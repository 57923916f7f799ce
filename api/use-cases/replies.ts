import { z } from "zod";
import { replyToFinding } from "../../app/pulls/reply.ts";
import type { Services } from "../../app/services.ts";
import { type Caller, type NumberedRef, pullFor } from "../access.ts";
import { parse, requiredText, type WithBody } from "../input.ts";
import { commentView, showComment } from "../views/pulls.ts";

export const replyInput = z.object({ body: requiredText(20_000) });
export const replyView = commentView.extend({
  asks_agent: z.boolean().describe("Whether it mentions the agent, whose one reply will follow in the thread"),
});

export async function reply(services: Services, caller: Caller, input: NumberedRef & { id: string } & WithBody) {
  const target = await pullFor(services, caller, input, "reply");
  const said = { by: caller.user.login, text: parse(replyInput, input.body).body };
  const { comment, isQuestion } = await replyToFinding(services, target, input.id, said);
  return { ...showComment(comment), asks_agent: isQuestion };
}
