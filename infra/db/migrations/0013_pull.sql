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
FROM "past" e JOIN "pulls" p ON p."id" = e."pull_id" JOIN "repositories" o ON o."id" = p."repository_id" ORDER BY e."at";
