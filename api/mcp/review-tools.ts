import { z } from "zod";
import { getFinding, listPullFindings } from "../use-cases/findings.ts";
import { listPulls, pullsQuery } from "../use-cases/pulls.ts";
import { listRepositories } from "../use-cases/repositories.ts";
import { fixInput, startFix, startReview } from "../use-cases/reviews.ts";
import { findingView } from "../views/pulls.ts";
import { inRepository, onPull, paging, READS, SPENDS, tool } from "./tool.ts";

export const reviewTools = [
  tool(
    "list_repositories",
    {
      title: "List repositories",
      description: "Lists the repositories that you can see, with your permission on each.",
      input: z.object(paging),
      annotations: READS,
    },
    (services, caller, query) => listRepositories(services, caller, { query }),
  ),
  tool(
    "list_pull_requests",
    {
      title: "List pull requests",
      description: "Lists a repository's pull requests, newest first. Find yours by its branch, in `head.ref`.",
      input: inRepository.extend({ state: pullsQuery.shape.state.default("open"), ...paging }),
      annotations: READS,
    },
    (services, caller, input) => listPulls(services, caller, { ...input, query: input }),
  ),
  tool(
    "list_findings",
    {
      title: "List findings",
      description:
        "Lists the review's findings on a pull request, with `agent_prompt`, a brief for fixing the open ones. Lines refer to `reviewed_sha`, which is null until a review has been posted. Blocking findings fail the check.",
      input: onPull.extend({ state: z.enum([...findingView.shape.state.options, "all"]).default("open") }),
      annotations: READS,
    },
    listPullFindings,
  ),
  tool(
    "get_finding",
    {
      title: "Read a finding",
      description: "Reads one finding, with its suggested replacement and `agent_prompt`, a brief for fixing it.",
      input: onPull.extend({ id: z.string().describe("Such as F1") }),
      annotations: READS,
    },
    getFinding,
  ),
  tool(
    "request_review",
    {
      title: "Ask for a review",
      description:
        "Starts a review of a pull request's head and returns its task at once; follow it with get_task. It spends the payer's model key and counts toward the daily limit. Takes a person's token and write access.",
      input: onPull,
      annotations: SPENDS,
    },
    startReview,
  ),
  tool(
    "start_fix",
    {
      title: "Start a fix",
      description:
        "Has Assay's own agent fix `findings` (by default, all open ones) or follow `instructions`, and push a commit or open a pull request. Returns the task at once. It spends the payer's model key; to fix findings yourself, use list_findings. Takes a person's token and write access.",
      input: onPull.extend(fixInput.shape),
      annotations: SPENDS,
    },
    (services, caller, input) => startFix(services, caller, { ...input, body: input }),
  ),
];
