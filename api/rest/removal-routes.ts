import { removalInput, removeConnection, removeRepository } from "../use-cases/removal.ts";
import { addressInput, changeAddress } from "../use-cases/repository-address.ts";
import { repositoryView } from "../views/repositories.ts";
import { route } from "./route.ts";

const R = "/repos/{owner}/{repo}";

export const removalRoutes = [
  route("PATCH", R, changeAddress, {
    summary: "Correct a plain git repository's address",
    body: addressInput,
    response: repositoryView,
  }),
  route("DELETE", R, removeRepository, {
    summary: "Remove a repository for good, keeping its spend",
    body: removalInput,
  }),
  route("DELETE", "/connections/{id}", removeConnection, { summary: "Remove a connection that no repository uses" }),
];
