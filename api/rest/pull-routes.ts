import { numberedPage } from "../input.ts";
import { reply, replyInput, replyView } from "../use-cases/findings.ts";
import {
  changePull,
  createPull,
  getPull,
  listCheckRuns,
  listComments,
  listPulls,
  listReviews,
  newPullInput,
  pullEditInput,
  pullsQuery,
} from "../use-cases/pulls.ts";
import {
  changeFinding,
  findingInput,
  fixInput,
  getAgentReview,
  override,
  overrideInput,
  reviewInput,
  startFix,
  startReview,
} from "../use-cases/reviews.ts";
import { listTimeline, timelineQuery, timelineView } from "../use-cases/timeline.ts";
import { listView } from "../views/common.ts";
import { agentReviewView, checkView, commentView, findingView, pullView, reviewView } from "../views/pulls.ts";
import { taskView } from "../views/tasks.ts";
import { route } from "./route.ts";

const PULLS = "/repos/{owner}/{repo}/pulls";
const PULL = `${PULLS}/{number}` as const;

export const pullRoutes = [
  route("GET", PULLS, listPulls, { summary: "List pull requests", query: pullsQuery, response: listView(pullView) }),
  route("POST", PULLS, createPull, {
    summary: "Open a pull request",
    body: newPullInput,
    response: pullView,
    status: 201,
  }),
  route("GET", PULL, getPull, { summary: "Read a pull request", response: pullView }),
  route("PATCH", PULL, changePull, {
    summary: "Edit, close or reopen a pull request",
    body: pullEditInput,
    response: pullView,
  }),
  route("GET", `${PULL}/agent-review`, getAgentReview, {
    summary: "Read the review task and its findings",
    response: agentReviewView,
  }),
  route("POST", `${PULL}/agent-review`, startReview, {
    summary: "Ask for a review",
    body: reviewInput,
    response: taskView,
    status: 202,
  }),
  route("GET", `${PULL}/timeline`, listTimeline, {
    summary: "List who did what, and why, oldest first",
    query: timelineQuery,
    response: listView(timelineView),
  }),
  route("GET", `${PULL}/reviews`, listReviews, {
    summary: "List posted reviews",
    query: numberedPage,
    response: listView(reviewView),
  }),
  route("GET", `${PULL}/comments`, listComments, {
    summary: "List inline comments",
    query: numberedPage,
    response: listView(commentView),
  }),
  route("PATCH", `${PULL}/findings/{id}`, changeFinding, {
    summary: "Dismiss or reopen a finding",
    body: findingInput,
    response: findingView,
  }),
  route("POST", `${PULL}/findings/{id}/replies`, reply, {
    summary: "Reply to a finding (plain git). A mention of the agent gets one answer.",
    body: replyInput,
    response: replyView,
    status: 201,
  }),
  route("POST", `${PULL}/override`, override, {
    summary: "Pass the check on the current head",
    body: overrideInput,
    response: checkView,
  }),
  route("POST", `${PULL}/fixes`, startFix, {
    summary: "Start a fix",
    body: fixInput,
    response: taskView,
    status: 202,
  }),
  route("GET", "/repos/{owner}/{repo}/commits/{sha}/check-runs", listCheckRuns, {
    summary: "Read a commit's check",
    response: listView(checkView),
  }),
];
