import { z } from "zod";
import { loginSchema } from "../domain/access.ts";
import { UserError } from "../domain/errors.ts";
import { readConfig, variable } from "../infra/config/read-config.ts";
import { connectDatabase } from "../infra/db/database.ts";
import { databaseUrlOf, joinOrStart, publicUrlOfApi } from "./backends.ts";
import { interruption } from "./interruption.ts";
import { Progress } from "./progress.ts";
import { type Person, signInLink } from "./sign-in-link.ts";

export async function login(person: Person): Promise<void> {
  const { env } = process;
  if (!loginSchema.safeParse(person.login).success)
    throw new UserError("A login is a name or an email address, in ASCII and without spaces.");
  if (!z.email({ pattern: z.regexes.html5Email }).optional().safeParse(person.email).success)
    throw new UserError("--email must be an email address.");
  const config = readConfig(env);
  const wanted = { postgres: !variable(env, "DATABASE_URL"), temporal: false };
  const stack = await joinOrStart(config.home, wanted, new Progress().line, interruption());
  try {
    const { db, close } = await connectDatabase(databaseUrlOf(env, stack));
    try {
      process.stdout.write(`${await signInLink(db, await publicUrlOfApi(db, config, env), person)}\n`);
    } finally {
      await close();
    }
  } finally {
    await stack.stop();
  }
}
