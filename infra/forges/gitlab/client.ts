import { Gitlab } from "@gitbeaker/core";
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
  const api = new Gitlab(options);
  let account: User | undefined;
  return {
    ...api,
    url,
    token,
    async ownId(): Promise<string> {
      account ??= await read(user, api.Users.showCurrentUser());
      return account.id;
    },
  };
}
