import type { Analysis } from "../analyzers/read-analysis.ts";
import type { Answer } from "../findings/types.ts";
import { shorten } from "../markdown/characters.ts";
import { KEY_VARIABLES, PROVIDER_NAMES, type Provider } from "../providers.ts";
import type { Failure, Part } from "./run.ts";
import type { Judgement } from "./verification.ts";

/** What a jail that ran to its end came back with. */
export type JailOutcome =
  | { answer: Answer }
  | { analysis: Analysis }
  | { judgements: Judgement[] }
  | { fix: ProposedFix }
  | { reply: string }
  | { failure: Failure };

export type Outcomes = Map<Part, JailOutcome>;

export interface ProposedFix {
  /** The ids of the comments that the agent says it addressed. */
  addressed?: string[];
  /** Base64, since a patch need not be UTF-8. Empty when nothing changed. */
  patch: string;
  summary: string;
}

export interface ProviderTrouble {
  provider: Provider;
  /** Null when there was no connection or no answer. */
  status: number | null;
  message: string;
}

/** `payer` is null when the key came from the environment. */
export function providerFailure({ provider, status, message }: ProviderTrouble, payer: string | null): Failure {
  const name = PROVIDER_NAMES[provider];
  const said = `(${status === null ? "" : `HTTP ${status}: `}${shorten(message, 300).replace(/\.$/, "")})`;
  const failure = (title: string, fix: string) => ({ title, message: `${title} ${said}. ${fix}` });
  if (status === null)
    return failure(`${name} could not be reached`, "Check its address and the network, then try again.");
  if (status === 401 || status === 403) {
    const fix = payer === null ? `Check ${KEY_VARIABLES[provider]}.` : `${payer} must save a working model key.`;
    return failure(`${name} rejected the key`, fix);
  }
  if (status === 402) return failure(`${name} asks for payment`, "Add credit to the key's account.");
  if (status === 404)
    return failure(`${name} does not know the model`, "Check the model's name and the provider's address.");
  if (status === 429) return failure(`${name}'s rate limit was reached`, "Try again later, or check the key's quota.");
  if (status >= 400 && status < 500)
    return failure(`${name} refused the request`, "Check the model and the key's account.");
  return failure(`${name} is failing`, "Try again later.");
}
