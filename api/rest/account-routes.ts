import { namedPage, numberedPage } from "../input.ts";
import { deleteModelKey, getAccount, listEmails, saveModelKey } from "../use-cases/account.ts";
import { modelKeyInput } from "../use-cases/stored-keys.ts";
import {
  agentInput,
  createAgent,
  createAgentToken,
  createToken,
  deleteAgent,
  listAgents,
  listAgentTokens,
  listTokens,
  revokeAgentToken,
  revokeToken,
  tokenInput,
} from "../use-cases/tokens.ts";
import { agentView, emailView, modelKeyView, newTokenView, tokenView, userView } from "../views/accounts.ts";
import { listView } from "../views/common.ts";
import { route } from "./route.ts";

const minting = { body: tokenInput, response: newTokenView, status: 201 } as const;
const listing = { query: numberedPage, response: listView(tokenView) };

export const accountRoutes = [
  route("GET", "/user", getAccount, { summary: "Read the caller's account", response: userView }),
  route("GET", "/user/tokens", listTokens, { summary: "List the caller's tokens", ...listing }),
  route("POST", "/user/tokens", createToken, { summary: "Mint a token", ...minting }),
  route("DELETE", "/user/tokens/{id}", revokeToken, { summary: "Revoke a token, and the tokens that it made" }),
  route("PUT", "/user/model-keys/{provider}", saveModelKey, {
    summary: "Store a model key (browser session only)",
    body: modelKeyInput,
    response: modelKeyView,
  }),
  route("DELETE", "/user/model-keys/{provider}", deleteModelKey, {
    summary: "Remove a model key (browser session only)",
  }),
  route("GET", "/agents", listAgents, {
    summary: "List the caller's agents, or for an instance admin everyone's",
    query: namedPage,
    response: listView(agentView),
  }),
  route("POST", "/agents", createAgent, {
    summary: "Create an agent account and its first token",
    ...minting,
    body: agentInput,
  }),
  route("DELETE", "/agents/{login}", deleteAgent, { summary: "Delete an agent, with its tokens, access and shares" }),
  route("GET", "/agents/{login}/tokens", listAgentTokens, { summary: "List an agent's tokens", ...listing }),
  route("POST", "/agents/{login}/tokens", createAgentToken, { summary: "Mint a token for an agent", ...minting }),
  route("DELETE", "/agents/{login}/tokens/{id}", revokeAgentToken, { summary: "Revoke an agent's token" }),
  route("GET", "/emails", listEmails, {
    summary: "List the mail sent to the caller",
    query: numberedPage,
    response: listView(emailView),
  }),
];
