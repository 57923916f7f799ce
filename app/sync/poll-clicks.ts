import { and, eq, gte, sql } from "drizzle-orm";
import { commands } from "../../infra/db/schema/hosted.ts";
import { comments } from "../../infra/db/schema/postings.ts";
import { findings, pulls } from "../../infra/db/schema/pulls.ts";
import type { ForgeContext } from "../connections.ts";
import type { Services } from "../services.ts";
import { type IncomingCommand, isNameOfAgent, queueCommands } from "./queue-commands.ts";

/** A delivered request is dated by our clock, and a listed one by the forge's. */
const CLOCK_SLACK_MS = 60_000;

/** The requests for our review whose deliveries were lost, each with its pull request's number. */
export async function listLostReviewRequests(
  { db }: Services,
  context: ForgeContext,
  since: Date,
): Promise<{ number: number; incoming: IncomingCommand }[]> {
  const lost: { number: number; incoming: IncomingCommand }[] = [];
  for (const request of (await context.forge.polling?.listReviewRequestsSince(since)) ?? []) {
    const { id, number, sender: actor, reviewers, createdAt: writtenAt } = request;
    if (!reviewers.some((login) => isNameOfAgent(context, login))) continue;
    // A delivery does not hold the request's id, so any review command since then counts as this request.
    const isAskedSince = and(
      eq(commands.repositoryId, context.repository.id),
      eq(commands.pullNumber, number),
      sql`${commands.command} ->> 'name' = 'review'`,
      gte(commands.writtenAt, new Date(writtenAt.getTime() - CLOCK_SLACK_MS)),
    );
    if ((await db.$count(commands, isAskedSince)) > 0) continue;
    const command = { name: "review", full: false } as const;
    lost.push({ number, incoming: { key: `request-${id}`, writtenAt, isClick: true, actor, command } });
  }
  return lost;
}

/** Polls a forge that sends no webhook for a resolved thread. Only the threads of open, non-blocking findings count. */
export async function queueResolvedThreads(services: Services, context: ForgeContext, number: number): Promise<void> {
  const { polling } = context.forge;
  if (!polling) return;
  const dismissable = await services.db
    .select({ threadId: comments.threadId })
    .from(pulls)
    .innerJoin(findings, eq(findings.pullId, pulls.id))
    .innerJoin(comments, eq(comments.id, findings.commentId))
    .where(
      and(
        eq(pulls.repositoryId, context.repository.id),
        eq(pulls.number, number),
        eq(findings.state, "open"),
        sql`${findings.content} ->> 'severity' <> 'blocking'`,
      ),
    );
  if (dismissable.length === 0) return;
  const incoming = (await polling.listResolutions(number))
    .filter(({ threadId }) => dismissable.some((thread) => thread.threadId === threadId))
    .map(({ id, threadId, by }): IncomingCommand => {
      const command = { name: "thread resolved" } as const;
      return { key: `resolution-${id}`, writtenAt: new Date(), isClick: true, actor: by, threadId, command };
    });
  await queueCommands(services, context, number, incoming);
}
