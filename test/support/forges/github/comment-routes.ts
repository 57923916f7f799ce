import { actorOf, found, unprocessable } from "./hub.ts";
import { checkLength } from "./repo.ts";
import type { Call, Routes } from "./rest.ts";

const R = "/repos/{owner}/{repo}";
const REVIEWS = `${R}/pulls/{pull_number}/reviews`;
const [READ, WRITE] = ["pull_requests=read", "pull_requests=write"];

const listed =
  (inline: boolean) =>
  ({ repo, pull, query: { since = "" }, page }: Call) => {
    const ofKind = repo.published().filter((comment) => Boolean(comment.path) === inline);
    const wanted = ofKind.filter((comment) => (!pull || comment.pull === pull) && comment.updated_at >= since);
    return page(wanted).map((comment) => repo.commentView(comment));
  };

const commentOf = ({ repo, path }: Call) => found(repo.comments.find(({ id }) => `${id}` === path.comment_id));
const reviewOf = ({ repo, path }: Call) => found(repo.reviews.find(({ id }) => `${id}` === path.review_id));

function removeComment(call: Call) {
  call.repo.comments.splice(call.repo.comments.indexOf(commentOf(call)), 1);
}

function editComment(call: Call) {
  checkLength(call.body.body);
  return call.repo.commentView(Object.assign(commentOf(call), call.body, { updated_at: new Date().toISOString() }));
}

function createReview(call: Call) {
  const { hub, repo, pull } = call;
  const by = actorOf(call.token);
  const { commit_id = pull.headSha, body = "", comments = [], event } = call.body;
  if (repo.reviews.some((review) => review.pull === pull && review.by === by && review.state === "PENDING")) {
    throw unprocessable("User can only have one pending review per pull request");
  }
  if (!repo.bare.hasCommit(commit_id)) throw unprocessable("The commitOID is not part of the pull request");
  checkLength(body);
  const files = repo.bare.hunks(`refs/heads/${pull.base}`, commit_id);
  for (const comment of comments) checkComment(comment, files.get(comment.path));
  const review = { id: hub.nextId(), pull, by, body, commit_id, state: event ? "COMMENTED" : "PENDING" };
  repo.reviews.push(review);
  for (const { body, ...place } of comments) repo.addComment(pull, by, body, { ...place, review });
  return call.repo.reviewView(review);
}

function checkComment({ body, line, side = "RIGHT", start_line, start_side = side }, hunks) {
  checkLength(body);
  if (!hunks) throw unprocessable("Path could not be resolved");
  if (start_line >= line) throw unprocessable("The start line must precede the end line");
  const has = (hunk, number, on) => hunk.some((row) => row[on === "LEFT" ? "old" : "new"] === number);
  const fits = (hunk) => has(hunk, line, side) && (start_line === undefined || has(hunk, start_line, start_side));
  if (!hunks.some(fits)) throw unprocessable("Line could not be resolved");
}

function pendingOf(call: Call) {
  const review = reviewOf(call);
  if (review.state !== "PENDING") throw unprocessable("The review is not pending");
  return review;
}

function submitReview(call: Call) {
  checkLength(call.body.body);
  const review = pendingOf(call);
  call.repo.submit(Object.assign(review, { body: call.body.body ?? review.body }));
  return call.repo.reviewView(review);
}

function removeReview(call: Call) {
  const review = pendingOf(call);
  call.repo.reviews.splice(call.repo.reviews.indexOf(review), 1);
  call.repo.comments = call.repo.comments.filter((comment) => comment.review !== review);
  return call.repo.reviewView(review);
}

export const commentRoutes: Routes = {
  [`GET ${R}/issues/comments`]: [READ, listed(false)],
  [`GET ${R}/issues/{issue_number}`]: ["issues=read", ({ repo, path }) => repo.issueView(Number(path.issue_number))],
  [`GET ${R}/issues/{issue_number}/comments`]: [READ, listed(false)],
  [`POST ${R}/issues/{issue_number}/comments`]: [
    WRITE,
    ({ repo, pull, body, token }) => {
      if (body.body.trim() === "") throw unprocessable("Body cannot be blank");
      return repo.commentView(repo.addComment(pull, actorOf(token), body.body));
    },
  ],
  [`PATCH ${R}/issues/comments/{comment_id}`]: [WRITE, editComment],
  [`DELETE ${R}/issues/comments/{comment_id}`]: [WRITE, removeComment],
  [`GET ${R}/pulls/comments`]: [READ, listed(true)],
  [`GET ${R}/pulls/comments/{comment_id}`]: [READ, (call) => call.repo.commentView(commentOf(call))],
  [`PATCH ${R}/pulls/comments/{comment_id}`]: [WRITE, editComment],
  [`DELETE ${R}/pulls/comments/{comment_id}`]: [WRITE, removeComment],
  [`GET ${R}/pulls/{pull_number}/comments`]: [READ, listed(true)],
  [`POST ${R}/pulls/{pull_number}/comments`]: [
    WRITE,
    ({ repo, pull, body, token }) => repo.commentView(repo.addReply(pull, body.in_reply_to, actorOf(token), body.body)),
  ],
  [`GET ${REVIEWS}`]: [
    READ,
    (call) =>
      call.page(call.repo.reviews.filter(({ pull }) => pull === call.pull)).map((one) => call.repo.reviewView(one)),
  ],
  [`POST ${REVIEWS}`]: [WRITE, createReview],
  [`POST ${REVIEWS}/{review_id}/events`]: [WRITE, submitReview],
  [`DELETE ${REVIEWS}/{review_id}`]: [WRITE, removeReview],
  [`GET ${REVIEWS}/{review_id}/comments`]: [
    READ,
    (call) => {
      const comments = call.repo.comments.filter(({ review }) => review === reviewOf(call));
      return call.page(comments).map((comment) => call.repo.commentView(comment));
    },
  ],
};
