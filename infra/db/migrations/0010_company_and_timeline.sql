CREATE TABLE "events" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"actor" text,
	"action" text NOT NULL,
	"target" text NOT NULL,
	"before" jsonb,
	"after" jsonb,
	"pull_id" uuid
);
--> statement-breakpoint
ALTER TABLE "events" ADD CONSTRAINT "events_pull_id_pulls_id_fk" FOREIGN KEY ("pull_id") REFERENCES "public"."pulls"("id") ON DELETE set null ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "events_pull_id_id_index" ON "events" USING btree ("pull_id","id");--> statement-breakpoint
CREATE INDEX "events_action_id_index" ON "events" USING btree ("action","id");--> statement-breakpoint
CREATE INDEX "audits_by_creator" ON "tasks" USING btree ("created_by","created_at","id") WHERE kind = 'audit';--> statement-breakpoint
CREATE TABLE "form_submissions" (
	"key" text PRIMARY KEY NOT NULL,
	"user_id" uuid NOT NULL,
	"content" text NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
ALTER TABLE "form_submissions" ADD CONSTRAINT "form_submissions_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "form_submissions_user_id_created_at_index" ON "form_submissions" USING btree ("user_id","created_at");--> statement-breakpoint
ALTER TABLE "reviews" ADD COLUMN "verdict" jsonb;--> statement-breakpoint
ALTER TABLE "findings" ADD COLUMN "later_dismissals" jsonb DEFAULT '[]'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "findings" ADD COLUMN "fixed_in" text;--> statement-breakpoint
ALTER TABLE "pulls" ADD COLUMN "merged" boolean DEFAULT false NOT NULL;--> statement-breakpoint
UPDATE "reviews" SET "verdict" = jsonb_build_object('title', "title", 'conclusion', CASE
	WHEN "title" ~ '^(No findings|0 blocking, \d+ not blocking findings)$' THEN 'success'
	WHEN "title" ~ '^[1-9]\d* blocking|pre-merge checks? failed' THEN 'failure' END)
FROM (SELECT "id" AS "review_id", replace(substring("body" FROM '^\*\*([^\n]*)\*\*'), '\', '') AS "title" FROM "reviews") AS "headlines"
WHERE "id" = "review_id" AND "title" IS NOT NULL;--> statement-breakpoint
WITH "fixes" AS (
	SELECT DISTINCT ON (f."pull_id", f."number") f."pull_id", f."number", r."commit_sha", r."created_at"
	FROM "findings" f JOIN "reviews" r ON r."pull_id" = f."pull_id" AND r."body" ~ ('\nFixed: (F\d+, )*F' || f."number" || '[,.]')
	WHERE f."state" = 'fixed' ORDER BY f."pull_id", f."number", r."position" DESC
), "marked" AS (
	UPDATE "findings" f SET "fixed_in" = x."commit_sha" FROM "fixes" x WHERE f."pull_id" = x."pull_id" AND f."number" = x."number"
), "past" ("pull_id", "at", "actor", "action", "before", "after") AS (
	SELECT "pull_id", "created_at", NULL, 'finding.fixed', '{"state": "open"}'::jsonb,
		jsonb_build_object('state', 'fixed', 'finding', 'F' || "number", 'commit', "commit_sha")
	FROM "fixes"
	UNION ALL
	SELECT f."pull_id", coalesce(
			(SELECT max(c."created_at") FROM "comments" c WHERE c."pull_id" = f."pull_id" AND c."in_reply_to" = f."comment_id" AND c."body" LIKE 'Dismissed by %'),
			(SELECT l."created_at" FROM "learnings" l WHERE l."pull_id" = f."pull_id" AND l."finding_number" = f."number"),
			f."created_at"),
		f."dismissed_by", 'finding.dismissed', '{"state": "open"}'::jsonb,
		jsonb_build_object('state', 'dismissed', 'finding', 'F' || f."number", 'reason', f."dismissal_reason")
	FROM "findings" f WHERE f."state" = 'dismissed'
	UNION ALL
	SELECT "pull_id", ("override" ->> 'at')::timestamptz, "override" ->> 'by', 'check.overridden', NULL,
		jsonb_build_object('commit', "sha", 'reason', "override" ->> 'reason')
	FROM "checks" WHERE "override" IS NOT NULL
	UNION ALL
	SELECT t."pull_id", coalesce(r."finished_at" - interval '1 millisecond', now()), r."decision" ->> 'by',
		CASE WHEN (r."decision" ->> 'approved')::boolean THEN 'patch.approved' ELSE 'patch.rejected' END, NULL,
		jsonb_build_object('task', t."number", 'run', r."number", 'scope', r."decision" -> 'scope', 'feedback', r."decision" -> 'feedback')
	FROM "runs" r JOIN "tasks" t ON t."id" = r."task_id" WHERE r."decision" ->> 'by' IS NOT NULL AND r."decision" -> 'standing' IS NULL
)
INSERT INTO "events" ("pull_id", "at", "actor", "action", "before", "after", "target")
SELECT e.*, o."owner" || '/' || o."name" || '#' || p."number"
FROM "past" e JOIN "pulls" p ON p."id" = e."pull_id" JOIN "repositories" o ON o."id" = p."repository_id" ORDER BY e."at";--> statement-breakpoint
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
));--> statement-breakpoint
CREATE TABLE "company_keys" (
	"provider" text PRIMARY KEY NOT NULL,
	"sealed_key" text NOT NULL,
	"workspace_id" text,
	"refusal" text,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
ALTER TABLE "instance_settings" ADD COLUMN "instance_pays" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "instance_settings" ADD COLUMN "own_settings" jsonb;--> statement-breakpoint
ALTER TABLE "instance_settings" ADD COLUMN "versions" jsonb DEFAULT '{}'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "repositories" ADD COLUMN "instance_pays" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "repositories" ADD COLUMN "own_settings" jsonb;--> statement-breakpoint
ALTER TABLE "repositories" ADD COLUMN "versions" jsonb DEFAULT '{}'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "task_comments" ADD COLUMN "start_line" integer;--> statement-breakpoint
ALTER TABLE "task_comments" ADD COLUMN "end_line" integer;--> statement-breakpoint
CREATE TABLE "removed_repositories" (
	"id" uuid PRIMARY KEY NOT NULL,
	"slug" text NOT NULL,
	"connection_id" uuid,
	"forge_id" text,
	"unreleased" jsonb DEFAULT '[]'::jsonb NOT NULL,
	"removed_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"settled_at" timestamp (3) with time zone,
	CONSTRAINT "removed_repositories_slug_unique" UNIQUE("slug")
);
--> statement-breakpoint
CREATE TABLE "removed_usage" (
	"repository" text NOT NULL,
	"author" text NOT NULL,
	"model" text NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL,
	"finished_at" timestamp (3) with time zone,
	"runs" integer NOT NULL,
	"unpriced_runs" integer NOT NULL,
	"requests" bigint NOT NULL,
	"tokens" bigint NOT NULL,
	"usd" numeric NOT NULL,
	"fixed" integer NOT NULL,
	"dismissed" integer NOT NULL,
	"ignored" integer NOT NULL,
	"open" integer NOT NULL,
	"reproduced" integer NOT NULL,
	"seconds_to_review" double precision
);
--> statement-breakpoint
ALTER TABLE "grants" ADD COLUMN "model" text;--> statement-breakpoint
ALTER TABLE "removed_repositories" ADD CONSTRAINT "removed_repositories_connection_id_connections_id_fk" FOREIGN KEY ("connection_id") REFERENCES "public"."connections"("id") ON DELETE set null ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "removed_usage_created_at_index" ON "removed_usage" USING btree ("created_at");--> statement-breakpoint
CREATE INDEX "comments_review_id_index" ON "comments" USING btree ("review_id");--> statement-breakpoint
CREATE INDEX "grants_with_a_model" ON "grants" USING btree ("run_id") WHERE model is not null;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "due_at" timestamp (3) with time zone;--> statement-breakpoint
DROP TABLE "github_accounts" CASCADE;--> statement-breakpoint
ALTER TABLE "identities" ADD COLUMN "confirmed_at" timestamp (3) with time zone DEFAULT now() NOT NULL;
