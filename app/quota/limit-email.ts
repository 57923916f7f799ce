import { eq } from "drizzle-orm";
import { refusalOf } from "../../domain/quota/refusal.ts";
import type { LimitNotice } from "../../domain/quota/types.ts";
import { users } from "../../infra/db/schema/accounts.ts";
import { emails } from "../../infra/db/schema/emails.ts";
import { repositories } from "../../infra/db/schema/repositories.ts";
import { getUser } from "../../infra/db/users.ts";
import { isAddress, sendMail } from "../../infra/mail/send-mail.ts";
import { permissionOn } from "../access/permissions.ts";
import type { Services } from "../services.ts";
import { readPolicy } from "./policy.ts";

/** Stores the email, which also lists it in the web UI. Returns its Message-ID, or null if nobody pays. */
export async function recordLimitEmail(
  services: Services,
  { repositoryId, date, denial }: LimitNotice,
): Promise<string | null> {
  const { db, config } = services;
  const [repository] = await db.select().from(repositories).where(eq(repositories.id, repositoryId));
  if (!repository?.payerId) return null;
  if ((await permissionOn(services, repositoryId, await getUser(db, repository.payerId))) !== "admin") return null;
  const policy = await readPolicy(services, repositoryId);
  const messageId = `<limit.${date}.${repositoryId}@assay.invalid>`;
  const paragraphs = [
    refusalOf(denial, policy, Date.now()).message,
    "Automatic reviews wait, and run by themselves when the limit lifts.",
    `Settings: ${config.publicUrl}/${policy.name}/settings/agent-review`,
    `You get this email, at most once a day, because reviews of ${policy.name} use your model key.`,
  ];
  await db
    .insert(emails)
    .values({
      messageId,
      repositoryId,
      userId: repository.payerId,
      kind: "review_limit_reached",
      subject: `[${policy.name}] Agent review reached its daily limit`,
      body: paragraphs.join("\n\n"),
    })
    .onConflictDoNothing();
  return messageId;
}

/** Mails a listed email once, if there is an SMTP server and its reader is still an admin. */
export async function sendEmail(services: Services, messageId: string): Promise<void> {
  const { db, config } = services;
  const byId = eq(emails.messageId, messageId);
  const [row] = await db.select().from(emails).innerJoin(users, eq(users.id, emails.userId)).where(byId);
  if (!row || row.emails.sentAt || !config.smtpUrl) return;
  const { repositoryId } = row.emails;
  if (repositoryId && (await permissionOn(services, repositoryId, row.users)) !== "admin") return;
  const to = [row.users.email ?? "", row.users.login].find(isAddress);
  if (!to) return;
  const { subject, body } = row.emails;
  await sendMail(config.smtpUrl, { from: config.mailFrom, to, messageId, subject, text: body });
  await db.update(emails).set({ sentAt: new Date() }).where(byId);
}
