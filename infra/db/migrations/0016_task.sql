ALTER TABLE "task_comments" ADD COLUMN "start_line" integer;--> statement-breakpoint
ALTER TABLE "task_comments" ADD COLUMN "end_line" integer;