import { UserError } from "../../../domain/errors.ts";

export interface Addresses {
  web: string;
  rest: string;
  graphql: string;
}

/** From the address that people type: github.com, a ghe.com tenant or an Enterprise Server. */
export function addressesOf(url: string): Addresses {
  const parsed = URL.canParse(url) ? new URL(url) : null;
  if (!parsed || !/^https?:$/.test(parsed.protocol)) {
    throw new UserError("GitHub's address must be an http or https URL, such as https://github.com.");
  }
  const cloud = /^(?:www\.|api\.)?(github\.com|[\w-]+\.ghe\.com)$/.exec(parsed.host)?.[1];
  if (cloud) return { web: `https://${cloud}`, rest: `https://api.${cloud}`, graphql: `https://api.${cloud}/graphql` };
  return { web: parsed.origin, rest: `${parsed.origin}/api/v3`, graphql: `${parsed.origin}/api/graphql` };
}
