import { PROVIDER_NAMES, PROVIDERS, type Provider, UPSTREAM_VARIABLES } from "../providers.ts";
import type { UpstreamAddress } from "./address.ts";

interface Issuer {
  name: string;
  /** A pattern that only this issuer's keys match. A bare `sk-` would not do: many gateways use it. */
  key: RegExp;
  /** The issuer's own hosts. */
  host?: RegExp;
}

const PROVIDER_ISSUERS: Record<Provider, Issuer> = {
  anthropic: { name: PROVIDER_NAMES.anthropic, key: /^sk-ant-/, host: /(^|\.)anthropic\.com$/ },
  openai: {
    name: PROVIDER_NAMES.openai,
    key: /^sk-((proj|svcacct|admin|None)-|\w{20}T3BlbkFJ)/,
    host: /(^|\.)openai\.com$/,
  },
  openrouter: { name: PROVIDER_NAMES.openrouter, key: /^sk-or-/, host: /(^|\.)openrouter\.ai$/ },
};

const ISSUERS: Issuer[] = [
  ...Object.values(PROVIDER_ISSUERS),
  { name: "Google", key: /^AIza/, host: /(^|\.)googleapis\.com$/ },
  { name: "Groq", key: /^gsk_/, host: /(^|\.)groq\.com$/ },
  { name: "xAI", key: /^xai-/, host: /(^|\.)x\.ai$/ },
  { name: "GitHub", key: /^(gh[pousr]|github_pat)_/ },
  { name: "GitLab", key: /^glpat-/ },
  { name: "Assay", key: /^assay_/ },
];

/**
 * Why a key must not be sent to a provider's address, if it plainly belongs to someone else. An address that we do not
 * know is a gateway. It may get any key except another provider's, and that too if its path names that provider.
 */
export function misplacedKey(provider: Provider, { url, key }: UpstreamAddress): string | null {
  const issuer = key && ISSUERS.find((each) => each.key.test(key));
  if (!issuer) return null;
  const { hostname, pathname } = new URL(url);
  const recipient = ISSUERS.find(({ host }) => host?.test(hostname));
  const own = PROVIDERS.find((name) => PROVIDER_ISSUERS[name] === issuer);
  const fits = recipient ? recipient === issuer : !own || own === provider || pathname.split("/").includes(own);
  if (fits) return null;
  const fix =
    own && own !== provider
      ? `Use it with the provider ${issuer.name}.`
      : `Use another key, or correct the address (${UPSTREAM_VARIABLES[provider]}).`;
  return `This key is from ${issuer.name}, so it is not sent to ${recipient?.name ?? PROVIDER_NAMES[provider]}. ${fix}`;
}
