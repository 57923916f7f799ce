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
CREATE INDEX "events_action_id_index" ON "events" USING btree ("action","id");