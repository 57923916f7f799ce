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
CREATE INDEX "grants_with_a_model" ON "grants" USING btree ("run_id") WHERE model is not null;