import { and, eq, isNull, sql } from "drizzle-orm";
import { refusalOf } from "../../domain/quota/refusal.ts";
import type { LimitNotice } from "../../domain/quota/types.ts";
import { listPossibleAdmins } from "../../infra/db/payers.ts";
import { type User, users } from "../../infra/db/schema/accounts.ts";
import { emails } from "../../infra/db/schema/emails.ts";
import { type Repository, repositories } from "../../infra/db/schema/repositories.ts";
import { getUser } from "../../infra/db/users.ts";
import { isAddress, sendMail } from "../../infra/mail/send-mail.ts";
import { permissionOn } from "../access/permissions.ts";
import type { Services } from "../services.ts";
import { readPolicy } from "./policy.ts";

const DOMAIN = "@assay.invalid>";

/** The payer, or where the company pays, the admins of the repository and of the instance. */
async function listRecipients(services: Services, { id, instancePays, payerId }: Repository): Promise<User[]> {
  const { db, config } = services;
  const payer = payerId ? [await getUser(db, payerId)] : [];
  const recipients: User[] = [];
  for (const user of instancePays ? await listPossibleAdmins(db, id, config.admins) : payer)
    if ((await permissionOn(services, id, user)) === "admin") recipients.push(user);
  return recipients;
}

/**
 * Stores the email for each recipient, which also lists it in the web UI. Returns its Message-ID, or null if there is none.
 * Where the company pays, each copy's Message-ID adds the recipient's id to that one.
 */
export async function recordLimitEmail(
  services: Services,
  { repositoryId, date, denial }: LimitNotice,
): Promise<string | null> {
  const { db, config } = services;
  const [repository] = await db.select().from(repositories).where(eq(repositories.id, repositoryId));
  const recipients = repository ? await listRecipients(services, repository) : [];
  if (!repository || recipients.length === 0) return null;
  const policy = await readPolicy(services, repositoryId);
  const stem = `<limit.${date}.${repositoryId}`;
  const reason = repository.instancePays
    ? `you are an admin of ${policy.name}, whose reviews use the company's model key`
    : `reviews of ${policy.name} use your model key`;
  const paragraphs = [
    refusalOf(denial, policy, Date.now()).message,
    "Automatic reviews wait, and run by themselves when the limit lifts.",
    `Settings: ${config.publicUrl}/${policy.name}/settings/agent-review`,
    `You get this email, at most once a day, because ${reason}.`,
  ];
  const copies = recipients.map(({ id: userId }) => ({
    messageId: `${stem}${repository.instancePays ? `.${userId}` : ""}${DOMAIN}`,
    repositoryId,
    userId,
    kind: "review_limit_reached" as const,
    subject: `[${policy.name}] Agent review reached its daily limit`,
    body: paragraphs.join("\n\n"),
  }));
  await db.insert(emails).values(copies).onConflictDoNothing();
  return stem + DOMAIN;
}

/** Mails each copy of a listed email once, if there is an SMTP server and its reader is still an admin. */
export async function sendEmail(services: Services, sharedId: string): Promise<void> {
  const { db, config } = services;
  if (!config.smtpUrl) return;
  const unsent = await db
    .select()
    .from(emails)
    .innerJoin(users, eq(users.id, emails.userId))
    .where(and(sql`starts_with(${emails.messageId}, ${sharedId.replace(DOMAIN, "")})`, isNull(emails.sentAt)));
  const errors: unknown[] = [];
  for (const { emails: email, users: reader } of unsent) {
    const { id, repositoryId, messageId, subject, body } = email;
    const to = [reader.email ?? "", reader.login].find(isAddress);
    if (!to || (repositoryId && (await permissionOn(services, repositoryId, reader)) !== "admin")) continue;
    // One address that is refused must not keep the others from their copies.
    await sendMail(config.smtpUrl, { from: config.mailFrom, to, messageId, subject, text: body }).then(
      () => db.update(emails).set({ sentAt: new Date() }).where(eq(emails.id, id)),
      (error) => errors.push(error),
    );
  }
  if (errors.length > 0) throw errors[0];
}
