CREATE TABLE "model_keys" (
	"user_id" uuid NOT NULL,
	"provider" text NOT NULL,
	"sealed_key" text NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "model_keys_user_id_provider_pk" PRIMARY KEY("user_id","provider")
);
--> statement-breakpoint
CREATE TABLE "users" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"login" text NOT NULL,
	"kind" text NOT NULL,
	"name" text,
	"email" text,
	"is_admin" boolean DEFAULT false NOT NULL,
	"creator_id" uuid,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "asks" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"pull_id" uuid NOT NULL,
	"by" text NOT NULL,
	"wish" jsonb NOT NULL,
	"answer" jsonb,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "audits" (
	"run_id" uuid PRIMARY KEY NOT NULL,
	"plan" jsonb NOT NULL,
	"report" jsonb
);
--> statement-breakpoint
CREATE TABLE "connections" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"forge" text NOT NULL,
	"url" text NOT NULL,
	"login" text NOT NULL,
	"sealed_credentials" text NOT NULL,
	"sealed_webhook_secret" text NOT NULL,
	"sealed_oauth" text,
	"creator_id" uuid NOT NULL,
	"listed_at" timestamp (3) with time zone,
	"catch_up_due_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "deliveries" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"connection_id" uuid NOT NULL,
	"key" text NOT NULL,
	"events" jsonb NOT NULL,
	"due_at" timestamp (3) with time zone DEFAULT now(),
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "deliveries_connectionId_key_unique" UNIQUE("connection_id","key")
);
--> statement-breakpoint
CREATE TABLE "github_accounts" (
	"site" text NOT NULL,
	"github_id" text NOT NULL,
	"login" text NOT NULL,
	"user_id" uuid NOT NULL,
	CONSTRAINT "github_accounts_site_github_id_pk" PRIMARY KEY("site","github_id"),
	CONSTRAINT "github_accounts_userId_unique" UNIQUE("user_id")
);
--> statement-breakpoint
CREATE TABLE "installation" (
	"id" integer PRIMARY KEY DEFAULT 1 NOT NULL,
	"key_check" text NOT NULL,
	"public_url" text
);
--> statement-breakpoint
CREATE TABLE "sessions" (
	"hash" text PRIMARY KEY NOT NULL,
	"user_id" uuid NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "sign_in_links" (
	"hash" text PRIMARY KEY NOT NULL,
	"user_id" uuid NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "tokens" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"position" bigserial NOT NULL,
	"user_id" uuid NOT NULL,
	"name" text NOT NULL,
	"scopes" jsonb NOT NULL,
	"hash" text NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "tokens_hash_unique" UNIQUE("hash")
);
--> statement-breakpoint
CREATE TABLE "emails" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"message_id" text NOT NULL,
	"user_id" uuid NOT NULL,
	"kind" text NOT NULL,
	"subject" text NOT NULL,
	"body" text NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"sent_at" timestamp (3) with time zone,
	CONSTRAINT "emails_messageId_unique" UNIQUE("message_id")
);
--> statement-breakpoint
CREATE TABLE "folded_runs" (
	"kind" text NOT NULL,
	"state" text NOT NULL,
	"bound" double precision NOT NULL,
	"runs" bigint NOT NULL,
	"requests" numeric NOT NULL,
	"tokens" numeric NOT NULL,
	"usd" numeric NOT NULL,
	"seconds" numeric NOT NULL,
	CONSTRAINT "folded_runs_kind_state_bound_pk" PRIMARY KEY("kind","state","bound")
);
--> statement-breakpoint
CREATE TABLE "access_checks" (
	"user_id" uuid NOT NULL,
	"repository_id" uuid NOT NULL,
	"checked_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "access_checks_user_id_repository_id_pk" PRIMARY KEY("user_id","repository_id")
);
--> statement-breakpoint
CREATE TABLE "commands" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"repository_id" uuid NOT NULL,
	"pull_number" integer NOT NULL,
	"key" text NOT NULL,
	"by" text NOT NULL,
	"command" jsonb,
	"by_admin" boolean DEFAULT false NOT NULL,
	"is_click" boolean DEFAULT false NOT NULL,
	"thread_id" text,
	"written_at" timestamp (3) with time zone NOT NULL,
	"state" text NOT NULL,
	"reply" text,
	CONSTRAINT "commands_repositoryId_pullNumber_key_unique" UNIQUE("repository_id","pull_number","key")
);
--> statement-breakpoint
CREATE TABLE "learnings" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"position" bigserial NOT NULL,
	"repository_id" uuid NOT NULL,
	"pull_id" uuid NOT NULL,
	"finding_number" integer NOT NULL,
	"path" text NOT NULL,
	"text" text NOT NULL,
	"by" text NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "learnings_pullId_findingNumber_unique" UNIQUE("pull_id","finding_number")
);
--> statement-breakpoint
CREATE TABLE "checks" (
	"pull_id" uuid NOT NULL,
	"sha" text NOT NULL,
	"check" jsonb NOT NULL,
	"verdict_run_id" uuid,
	"override" jsonb,
	"published" jsonb,
	CONSTRAINT "checks_pull_id_sha_pk" PRIMARY KEY("pull_id","sha")
);
--> statement-breakpoint
CREATE TABLE "comments" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"position" bigserial NOT NULL,
	"pull_id" uuid NOT NULL,
	"review_id" uuid,
	"in_reply_to" uuid,
	"agent" text NOT NULL,
	"commit_sha" text NOT NULL,
	"path" text NOT NULL,
	"line" integer NOT NULL,
	"start_line" integer,
	"side" text NOT NULL,
	"body" text NOT NULL,
	"resolved" boolean DEFAULT false NOT NULL,
	"thread_id" text,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "reviews" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"position" bigserial NOT NULL,
	"pull_id" uuid NOT NULL,
	"run_id" uuid NOT NULL,
	"agent" text NOT NULL,
	"commit_sha" text NOT NULL,
	"body" text NOT NULL,
	"pending_id" text,
	"forge_id" text,
	"refusal" text,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "reviews_runId_unique" UNIQUE("run_id")
);
--> statement-breakpoint
CREATE TABLE "summaries" (
	"pull_id" uuid PRIMARY KEY NOT NULL,
	"body" text NOT NULL,
	"published_body" text,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"updated_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "findings" (
	"pull_id" uuid NOT NULL,
	"number" integer NOT NULL,
	"state" text DEFAULT 'open' NOT NULL,
	"content" jsonb NOT NULL,
	"comment_id" uuid,
	"dismissed_by" text,
	"dismissal_reason" text,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "findings_pull_id_number_pk" PRIMARY KEY("pull_id","number")
);
--> statement-breakpoint
CREATE TABLE "pull_files" (
	"pull_id" uuid NOT NULL,
	"repository_id" uuid NOT NULL,
	"path" text NOT NULL,
	CONSTRAINT "pull_files_pull_id_path_pk" PRIMARY KEY("pull_id","path")
);
--> statement-breakpoint
CREATE TABLE "pulls" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"repository_id" uuid NOT NULL,
	"number" integer NOT NULL,
	"title" text NOT NULL,
	"body" text DEFAULT '' NOT NULL,
	"state" text DEFAULT 'open' NOT NULL,
	"draft" boolean DEFAULT false NOT NULL,
	"author" text NOT NULL,
	"author_is_agent" boolean DEFAULT false NOT NULL,
	"author_writes" boolean,
	"paused" boolean DEFAULT false NOT NULL,
	"unpublished" boolean DEFAULT false NOT NULL,
	"is_own" boolean DEFAULT false NOT NULL,
	"is_fork" boolean DEFAULT false NOT NULL,
	"head_ref" text NOT NULL,
	"head_sha" text NOT NULL,
	"base_ref" text NOT NULL,
	"base_sha" text NOT NULL,
	"merge_base" text,
	"observed_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"revision" integer DEFAULT 1 NOT NULL,
	"base_revision" integer DEFAULT 1 NOT NULL,
	"unseen" boolean DEFAULT false NOT NULL,
	"fixes_approved_by" text,
	"has_judged_text" boolean DEFAULT false NOT NULL,
	"complete_run_id" uuid,
	"reviewed_sha" text,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "pulls_repositoryId_number_unique" UNIQUE("repository_id","number")
);
--> statement-breakpoint
CREATE TABLE "refusals" (
	"cause" text PRIMARY KEY NOT NULL,
	"count" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "collaborators" (
	"repository_id" uuid NOT NULL,
	"user_id" uuid NOT NULL,
	"permission" text NOT NULL,
	CONSTRAINT "collaborators_repository_id_user_id_pk" PRIMARY KEY("repository_id","user_id")
);
--> statement-breakpoint
CREATE TABLE "instance_settings" (
	"id" integer PRIMARY KEY DEFAULT 1 NOT NULL,
	"enabled" boolean DEFAULT false NOT NULL,
	"settings" jsonb,
	"payer_id" uuid,
	"announced" text,
	"usd_per_day" double precision
);
--> statement-breakpoint
CREATE TABLE "repositories" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"owner" text NOT NULL,
	"name" text NOT NULL,
	"slug" text NOT NULL,
	"forge" text NOT NULL,
	"url" text NOT NULL,
	"sealed_url" text,
	"connection_id" uuid,
	"forge_id" text,
	"installation_id" text,
	"removed_at" timestamp (3) with time zone,
	"caught_up_at" timestamp (3) with time zone,
	"catch_up_due_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"enabled" boolean DEFAULT false NOT NULL,
	"settings" jsonb,
	"payer_id" uuid,
	"announced" text,
	"problem" text,
	"last_pull_number" integer DEFAULT 0 NOT NULL,
	"last_task_number" integer DEFAULT 0 NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "repositories_slug_unique" UNIQUE("slug")
);
--> statement-breakpoint
CREATE TABLE "shares" (
	"task_id" uuid NOT NULL,
	"user_id" uuid NOT NULL,
	"level" integer NOT NULL,
	"granted_by" text NOT NULL,
	CONSTRAINT "shares_task_id_user_id_pk" PRIMARY KEY("task_id","user_id")
);
--> statement-breakpoint
CREATE TABLE "task_comments" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"position" bigserial NOT NULL,
	"task_id" uuid NOT NULL,
	"author" text NOT NULL,
	"path" text NOT NULL,
	"start_index" integer NOT NULL,
	"end_index" integer NOT NULL,
	"anchor_content" text NOT NULL,
	"body" text NOT NULL,
	"status" text DEFAULT 'draft' NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"updated_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "bookings" (
	"grant_id" text NOT NULL,
	"sequence" integer NOT NULL,
	"tokens" bigint NOT NULL,
	"usd" double precision,
	"settled" boolean DEFAULT false NOT NULL,
	CONSTRAINT "bookings_grant_id_sequence_pk" PRIMARY KEY("grant_id","sequence")
);
--> statement-breakpoint
CREATE TABLE "grants" (
	"id" text PRIMARY KEY NOT NULL,
	"run_id" text NOT NULL,
	"closed" boolean DEFAULT false NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "outcomes" (
	"run_id" uuid NOT NULL,
	"part" text NOT NULL,
	"outcome" jsonb NOT NULL,
	CONSTRAINT "outcomes_run_id_part_pk" PRIMARY KEY("run_id","part")
);
--> statement-breakpoint
CREATE TABLE "run_data" (
	"run_id" uuid PRIMARY KEY NOT NULL,
	"snapshot" jsonb,
	"result" jsonb
);
--> statement-breakpoint
CREATE TABLE "runs" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"task_id" uuid NOT NULL,
	"number" integer NOT NULL,
	"reason" text NOT NULL,
	"state" text DEFAULT 'queued' NOT NULL,
	"workflow_id" text NOT NULL,
	"config" jsonb NOT NULL,
	"requested_by" text,
	"revision" integer NOT NULL,
	"head_sha" text NOT NULL,
	"base_sha" text NOT NULL,
	"fix" jsonb,
	"question" jsonb,
	"decision" jsonb,
	"commit_sha" text,
	"summary" text,
	"failure" jsonb,
	"usage" jsonb,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"finished_at" timestamp (3) with time zone,
	"pruned_at" timestamp (3) with time zone,
	"is_folded" boolean DEFAULT false NOT NULL,
	CONSTRAINT "runs_taskId_number_unique" UNIQUE("task_id","number")
);
--> statement-breakpoint
CREATE TABLE "tasks" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"repository_id" uuid NOT NULL,
	"number" integer NOT NULL,
	"kind" text NOT NULL,
	"pull_id" uuid,
	"fix_pull_number" integer,
	"created_by" text,
	"state" text DEFAULT 'queued' NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "tasks_repositoryId_number_unique" UNIQUE("repository_id","number"),
	CONSTRAINT "only_audits_lack_a_pull" CHECK ((kind = 'audit') = (pull_id is null))
);
--> statement-breakpoint
CREATE TABLE "transcript" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"run_id" uuid NOT NULL,
	"stream" text NOT NULL,
	"text" text NOT NULL
);
--> statement-breakpoint
ALTER TABLE "model_keys" ADD CONSTRAINT "model_keys_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "asks" ADD CONSTRAINT "asks_pull_id_pulls_id_fk" FOREIGN KEY ("pull_id") REFERENCES "public"."pulls"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "audits" ADD CONSTRAINT "audits_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "connections" ADD CONSTRAINT "connections_creator_id_users_id_fk" FOREIGN KEY ("creator_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "deliveries" ADD CONSTRAINT "deliveries_connection_id_connections_id_fk" FOREIGN KEY ("connection_id") REFERENCES "public"."connections"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "github_accounts" ADD CONSTRAINT "github_accounts_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "sessions" ADD CONSTRAINT "sessions_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "sign_in_links" ADD CONSTRAINT "sign_in_links_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "tokens" ADD CONSTRAINT "tokens_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "emails" ADD CONSTRAINT "emails_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "access_checks" ADD CONSTRAINT "access_checks_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "access_checks" ADD CONSTRAINT "access_checks_repository_id_repositories_id_fk" FOREIGN KEY ("repository_id") REFERENCES "public"."repositories"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "commands" ADD CONSTRAINT "commands_repository_id_repositories_id_fk" FOREIGN KEY ("repository_id") REFERENCES "public"."repositories"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "learnings" ADD CONSTRAINT "learnings_repository_id_repositories_id_fk" FOREIGN KEY ("repository_id") REFERENCES "public"."repositories"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "learnings" ADD CONSTRAINT "learnings_pull_id_pulls_id_fk" FOREIGN KEY ("pull_id") REFERENCES "public"."pulls"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "checks" ADD CONSTRAINT "checks_pull_id_pulls_id_fk" FOREIGN KEY ("pull_id") REFERENCES "public"."pulls"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "comments" ADD CONSTRAINT "comments_pull_id_pulls_id_fk" FOREIGN KEY ("pull_id") REFERENCES "public"."pulls"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "comments" ADD CONSTRAINT "comments_review_id_reviews_id_fk" FOREIGN KEY ("review_id") REFERENCES "public"."reviews"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "reviews" ADD CONSTRAINT "reviews_pull_id_pulls_id_fk" FOREIGN KEY ("pull_id") REFERENCES "public"."pulls"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "reviews" ADD CONSTRAINT "reviews_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "summaries" ADD CONSTRAINT "summaries_pull_id_pulls_id_fk" FOREIGN KEY ("pull_id") REFERENCES "public"."pulls"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "findings" ADD CONSTRAINT "findings_pull_id_pulls_id_fk" FOREIGN KEY ("pull_id") REFERENCES "public"."pulls"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "pull_files" ADD CONSTRAINT "pull_files_pull_id_pulls_id_fk" FOREIGN KEY ("pull_id") REFERENCES "public"."pulls"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "pull_files" ADD CONSTRAINT "pull_files_repository_id_repositories_id_fk" FOREIGN KEY ("repository_id") REFERENCES "public"."repositories"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "pulls" ADD CONSTRAINT "pulls_repository_id_repositories_id_fk" FOREIGN KEY ("repository_id") REFERENCES "public"."repositories"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "collaborators" ADD CONSTRAINT "collaborators_repository_id_repositories_id_fk" FOREIGN KEY ("repository_id") REFERENCES "public"."repositories"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "collaborators" ADD CONSTRAINT "collaborators_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "instance_settings" ADD CONSTRAINT "instance_settings_payer_id_users_id_fk" FOREIGN KEY ("payer_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "repositories" ADD CONSTRAINT "repositories_connection_id_connections_id_fk" FOREIGN KEY ("connection_id") REFERENCES "public"."connections"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "repositories" ADD CONSTRAINT "repositories_payer_id_users_id_fk" FOREIGN KEY ("payer_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "shares" ADD CONSTRAINT "shares_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "public"."tasks"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "shares" ADD CONSTRAINT "shares_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "task_comments" ADD CONSTRAINT "task_comments_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "public"."tasks"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "bookings" ADD CONSTRAINT "bookings_grant_id_grants_id_fk" FOREIGN KEY ("grant_id") REFERENCES "public"."grants"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "outcomes" ADD CONSTRAINT "outcomes_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "run_data" ADD CONSTRAINT "run_data_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "runs" ADD CONSTRAINT "runs_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "public"."tasks"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "tasks" ADD CONSTRAINT "tasks_repository_id_repositories_id_fk" FOREIGN KEY ("repository_id") REFERENCES "public"."repositories"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "tasks" ADD CONSTRAINT "tasks_pull_id_pulls_id_fk" FOREIGN KEY ("pull_id") REFERENCES "public"."pulls"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "transcript" ADD CONSTRAINT "transcript_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE UNIQUE INDEX "users_login" ON "users" USING btree (lower("login"));--> statement-breakpoint
CREATE INDEX "asks_pull_id_index" ON "asks" USING btree ("pull_id");--> statement-breakpoint
CREATE INDEX "deliveries_connection_id_created_at_index" ON "deliveries" USING btree ("connection_id","created_at");--> statement-breakpoint
CREATE INDEX "deliveries_due_at_index" ON "deliveries" USING btree ("due_at") WHERE due_at is not null;--> statement-breakpoint
CREATE INDEX "tokens_user_id_position_index" ON "tokens" USING btree ("user_id","position");--> statement-breakpoint
CREATE INDEX "emails_user_id_id_index" ON "emails" USING btree ("user_id","id");--> statement-breakpoint
CREATE INDEX "learnings_repository_id_position_index" ON "learnings" USING btree ("repository_id","position");--> statement-breakpoint
CREATE INDEX "checks_sha_index" ON "checks" USING btree ("sha");--> statement-breakpoint
CREATE INDEX "comments_pull_id_position_index" ON "comments" USING btree ("pull_id","position");--> statement-breakpoint
CREATE INDEX "reviews_pull_id_position_index" ON "reviews" USING btree ("pull_id","position");--> statement-breakpoint
CREATE INDEX "pull_files_repository_id_path_index" ON "pull_files" USING btree ("repository_id","path");--> statement-breakpoint
CREATE INDEX "pulls_repository_id_state_number_index" ON "pulls" USING btree ("repository_id","state","number");--> statement-breakpoint
CREATE INDEX "pulls_author_index" ON "pulls" USING btree ("author");--> statement-breakpoint
CREATE INDEX "pulls_unseen_index" ON "pulls" USING btree ("unseen");--> statement-breakpoint
CREATE INDEX "collaborators_user_id_index" ON "collaborators" USING btree ("user_id");--> statement-breakpoint
CREATE UNIQUE INDEX "repositories_full_name" ON "repositories" USING btree (lower("owner"),lower("name")) WHERE removed_at is null;--> statement-breakpoint
CREATE UNIQUE INDEX "repositories_connection_id_forge_id_index" ON "repositories" USING btree ("connection_id","forge_id");--> statement-breakpoint
CREATE INDEX "shares_user_id_index" ON "shares" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "task_comments_task_id_position_index" ON "task_comments" USING btree ("task_id","position");--> statement-breakpoint
CREATE INDEX "grants_run_id_index" ON "grants" USING btree ("run_id");--> statement-breakpoint
CREATE INDEX "runs_state_index" ON "runs" USING btree ("state");--> statement-breakpoint
CREATE INDEX "runs_created_at_index" ON "runs" USING btree ("created_at");--> statement-breakpoint
CREATE INDEX "runs_pruned_at_finished_at_index" ON "runs" USING btree ("pruned_at","finished_at");--> statement-breakpoint
CREATE INDEX "unfolded_runs" ON "runs" USING btree ("finished_at") WHERE not is_folded;--> statement-breakpoint
CREATE INDEX "tasks_pull_id_index" ON "tasks" USING btree ("pull_id");--> statement-breakpoint
CREATE INDEX "tasks_repository_id_state_number_index" ON "tasks" USING btree ("repository_id","state","number");--> statement-breakpoint
CREATE INDEX "tasks_repository_id_kind_number_index" ON "tasks" USING btree ("repository_id","kind","number");--> statement-breakpoint
CREATE INDEX "fixes_by_age" ON "tasks" USING btree ("created_at","id") WHERE kind = 'fix';--> statement-breakpoint
CREATE INDEX "fixes_by_creator" ON "tasks" USING btree ("created_by","created_at","id") WHERE kind = 'fix';--> statement-breakpoint
CREATE INDEX "waiting_tasks" ON "tasks" USING btree ("created_at","id") WHERE state = 'waiting';--> statement-breakpoint
CREATE INDEX "transcript_run_id_id_index" ON "transcript" USING btree ("run_id","id");