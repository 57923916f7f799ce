import { shorten } from "../markdown/characters.ts";
import { keyHolder } from "../payer.ts";
import { KEY_VARIABLES, PROVIDER_NAMES, type Provider, UPSTREAM_VARIABLES } from "../providers.ts";
import type { Failure } from "../run.ts";
import type { ProviderError } from "../spend/answer.ts";
import type { Endpoint } from "../spend/routes.ts";
import { WORKSPACE_VARIABLE } from "./address.ts";
import { OVER_QUOTA } from "./failure-kind.ts";

export interface FailedRequest extends ProviderError {
  provider: Provider;
  endpoint: Endpoint;
}

/** Gemini and xAI answer a wrong key with 400. */
const INVALID_KEY = /(in)?valid API key|incorrect API key|API key (is )?(not valid|invalid|expired)/i;
const WRONG_WORKSPACE = /anthropic-workspace-id|^workspace\b.*not found/i;
/** An empty account gets 400 from Anthropic, and 429 or an error inside a 200 from others. */
const NO_CREDIT = /credit balance is too low|insufficient (credits|funds|balance)/i;
/** A 403 that a working key gets too. */
const NO_MODEL_ACCESS = /not have access to (the )?model|not allowed to access model/i;
const UNKNOWN_MODEL = /not a valid model|(invalid|unknown) model|model\b.{0,100}(not found|does not exist)/i;
const NO_TOOLS = /not support (tool|function)|support tool use|tool choice requires|--jinja/i;
const FILTERED = /content.(filter|policy|management)|was flagged/i;
const NEEDS_RESPONSES = /\b(use|only( \w+){1,3}) (the )?['"`]?\/?(v1\/responses|responses api)/i;

export type CredentialRefusal = "key" | "workspace";

export function credentialRefusal({ status, message }: ProviderError): CredentialRefusal | null {
  if (status === 401 || status === 403 || (status === 400 && INVALID_KEY.test(message))) return "key";
  return (status === 400 || status === 404) && WRONG_WORKSPACE.test(message) ? "workspace" : null;
}

/** Whether a 404's text is about the model, and not about a path, which it may quote. */
export function isAboutModel(text: string): boolean {
  return /(?<!\/)\b(model|deployment)/i.test(text);
}

/** Names the cause of a provider's error, and its fix. `payer` is null when the key came from the environment. */
export function providerFailure(failed: FailedRequest, payer: string | null): Failure {
  const [title, fix] = causeAndFix(failed, payer);
  return { title, message: `${title} (${quoted(failed)}). ${fix}` };
}

/** For an error that is being waited out, which needs no fix. */
export function providerCause(failed: FailedRequest): string {
  const isBusy = failed.status === 429 || failed.status === 402;
  const state = failed.status === null ? "could not be reached" : isBusy ? "asks for a pause" : "is failing";
  return `${PROVIDER_NAMES[failed.provider]} ${state} (${quoted(failed)}).`;
}

function quoted({ status, message }: ProviderError): string {
  return `${status === null ? "" : `HTTP ${status}: `}${shorten(message, 300).replace(/\.$/, "")}`;
}

function causeAndFix(failed: FailedRequest, payer: string | null): [string, string] {
  const { provider, endpoint, status, message } = failed;
  const name = PROVIDER_NAMES[provider];
  const address = `the address (${UPSTREAM_VARIABLES[provider]})`;
  if (status === null) return [`${name} could not be reached`, `Check ${address} and the network, then try again.`];
  if (status < 500 && FILTERED.test(message))
    return [`${name}'s content filter refused the change`, "Choose another model, or have a person review this."];
  if (status === 403 && NO_MODEL_ACCESS.test(message))
    return ["The key may not use the model", "Choose another model, or allow this one in the key's account."];
  const refusal = credentialRefusal(failed);
  if (refusal === "key") {
    const fix =
      payer === null ? `Check ${KEY_VARIABLES[provider]}.` : `${keyHolder(payer)} must save a working model key.`;
    return [`${name} rejected the key`, fix];
  }
  if (refusal === "workspace") {
    const fix =
      payer === null ? `Set ${WORKSPACE_VARIABLE} to` : `${keyHolder(payer)} must save the model key again, with`;
    return [`${name} needs the key's workspace`, `${fix} the ID of a workspace that the key may use.`];
  }
  if (status === 402 || NO_CREDIT.test(message))
    return [`${name} asks for payment`, "Add credit to the key's account."];
  if (OVER_QUOTA.test(message))
    return [`${name}'s quota is used up`, "Check the credit and the limits of the key's account."];
  if (status === 429) return [`${name}'s rate limit was reached`, "Try again later, or check the key's quota."];
  if (provider === "openai" && endpoint === "chat" && NEEDS_RESPONSES.test(message))
    return ["The model needs the Responses API", "Set ASSAY_OPENAI_API=responses."];
  if (NO_TOOLS.test(message))
    return ["The model cannot call tools", "Choose one that can, or turn tool calling on in its server."];

  const otherApi = endpoint === "responses" ? " If the server has no Responses API, set ASSAY_OPENAI_API=chat." : "";
  if (status === 404 ? isAboutModel(message) : status === 400 && UNKNOWN_MODEL.test(message))
    return [`${name} does not know the model`, `Check the model's name and ${address}.${otherApi}`];
  if ([404, 405, 501].includes(status) || (status >= 300 && status < 400))
    return [`${name}'s API was not found at its address`, `Check ${address}, then the model's name.${otherApi}`];
  if (status >= 400 && status < 500)
    return [`${name} refused the request`, `Check the model and the key's account.${otherApi}`];
  return [`${name} is failing`, "Try again later."];
}
