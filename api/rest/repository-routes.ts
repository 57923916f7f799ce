import { z } from "zod";
import { namedPage, numberedPage } from "../input.ts";
import { deleteLearning, learningView, listLearnings } from "../use-cases/learnings.ts";
import { addRepository, getRepository, listRepositories, repositoryInput, sync } from "../use-cases/repositories.ts";
import { getUsage, usageQuery } from "../use-cases/usage.ts";
import { listView } from "../views/common.ts";
import { repositoryView, usageView } from "../views/repositories.ts";
import { route } from "./route.ts";

const R = "/repos/{owner}/{repo}";

export const repositoryRoutes = [
  route("GET", "/repos", listRepositories, {
    summary: "List the caller's repositories",
    query: namedPage,
    response: listView(repositoryView),
  }),
  route("POST", "/repos", addRepository, {
    summary: "Add a repository",
    body: repositoryInput,
    response: repositoryView,
    status: 201,
  }),
  route("GET", R, getRepository, { summary: "Read a repository", response: repositoryView }),
  route("POST", `${R}/sync`, sync, {
    summary: "Fetch from the remote now",
    response: z.object({ synced: z.boolean() }),
  }),
  route("GET", `${R}/learnings`, listLearnings, {
    summary: "List the dismissal reasons that later reviews are given",
    query: numberedPage,
    response: listView(learningView),
  }),
  route("DELETE", `${R}/learnings/{id}`, deleteLearning, { summary: "Forget a learning" }),
  route("GET", `${R}/usage`, getUsage, { summary: "Read spend by day", query: usageQuery, response: usageView }),
];
