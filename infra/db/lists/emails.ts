import { and, desc, eq } from "drizzle-orm";
import type { Db } from "../database.ts";
import { emails } from "../schema/emails.ts";
import { before, type PageRequest, pageOf } from "./page.ts";

export function pageOfEmails(db: Db, userId: string, page: PageRequest<number>) {
  const wanted = and(eq(emails.userId, userId), before(emails.id, page));
  return pageOf(db.select().from(emails).where(wanted).orderBy(desc(emails.id)), page, (email) => email.id);
}
