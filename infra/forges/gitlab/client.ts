import {
  Branches,
  Commits,
  MergeRequestDiscussions,
  MergeRequestNotes,
  MergeRequests,
  ProjectHooks,
  ProjectMembers,
  Projects,
  Users,
} from "@gitbeaker/core";
import { requesterFn } from "./requester.ts";
import { read, type User, user } from "./shapes.ts";

/** GitLab's largest page. Gitbeaker reads on to the last one. */
export const ALL_PAGES = { perPage: 100 };

export type Client = ReturnType<typeof createClient>;

export interface Project {
  client: Client;
  id: string;
}

export function createClient(url: string, token: string) {
  // The requester times each request. Gitbeaker's timeout would span all the pages of a list.
  const options = { host: url, token, requesterFn, queryTimeout: null, rateLimits: {} };
  const users = new Users(options);
  let account: User | undefined;
  return {
    url,
    token,
    users,
    branches: new Branches(options),
    commits: new Commits(options),
    discussions: new MergeRequestDiscussions(options),
    hooks: new ProjectHooks(options),
    members: new ProjectMembers(options),
    mergeRequests: new MergeRequests(options),
    notes: new MergeRequestNotes(options),
    projects: new Projects(options),
    async ownId(): Promise<string> {
      account ??= await read(user, users.showCurrentUser());
      return account.id;
    },
  };
}
