CREATE TABLE "access_grants" (
	"repository_id" uuid,
	"group" text,
	"permission" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "identities" (
	"issuer" text NOT NULL,
	"subject" text NOT NULL,
	"login" text NOT NULL,
	"user_id" uuid NOT NULL,
	CONSTRAINT "identities_issuer_subject_pk" PRIMARY KEY("issuer","subject"),
	CONSTRAINT "identities_userId_unique" UNIQUE("user_id")
);
--> statement-breakpoint
ALTER TABLE "users" ADD COLUMN "groups" jsonb DEFAULT '[]'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "users" ADD COLUMN "signed_in_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "users" ADD COLUMN "disabled_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "access_grants" ADD CONSTRAINT "access_grants_repository_id_repositories_id_fk" FOREIGN KEY ("repository_id") REFERENCES "public"."repositories"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "identities" ADD CONSTRAINT "identities_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE UNIQUE INDEX "access_grants_key" ON "access_grants" USING btree (coalesce("repository_id"::text, ''),coalesce("group", ''));--> statement-breakpoint
INSERT INTO "identities" ("issuer", "subject", "login", "user_id")
SELECT "site", "github_id", "login", "user_id" FROM "github_accounts";--> statement-breakpoint
-- Sign-ins were not recorded. A session gives the time, and these other traces show that there was one.
UPDATE "users" SET "signed_in_at" = coalesce(
	(SELECT max("expires_at") - interval '30 days' FROM "sessions" WHERE "user_id" = "users"."id"),
	"created_at"
) WHERE "kind" = 'person' AND ("is_admin" OR "email" IS NOT NULL OR "id" IN (
	SELECT "user_id" FROM "sessions" UNION SELECT "user_id" FROM "tokens"
	UNION SELECT "user_id" FROM "model_keys" UNION SELECT "user_id" FROM "github_accounts"
));
