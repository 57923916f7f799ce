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
ALTER TABLE "repositories" ADD COLUMN "versions" jsonb DEFAULT '{}'::jsonb NOT NULL;