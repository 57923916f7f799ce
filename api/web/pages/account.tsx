import { getAccount, listEmails, listModelKeys } from "../../use-cases/account.ts";
import {
  createAgent,
  createAgentToken,
  createToken,
  deleteAgent,
  listAgents,
  listOwnAgentsTokens,
  listTokens,
  revokeAgentToken,
  revokeToken,
} from "../../use-cases/tokens.ts";
import { done, type Fields, type Page, type PageRequest, showOnce, type View, withoutEmptyFields } from "../page.ts";
import { Card, Entry, Heading, Rows, Time } from "../parts/basics.tsx";
import { Button, Field, FoldedForm, Submit } from "../parts/form.tsx";
import { keyActions, ModelKeys } from "../parts/model-keys.tsx";
import { withQuery } from "../paths.ts";

const SCOPES = { write: "Read and write", read: "Read", admin: "Admin" };
const ALL = { query: { limit: 1000 } };

/** `agent` is empty for the caller's own. */
function Tokens({ tokens, agent }: { tokens: Awaited<ReturnType<typeof listTokens>>["items"]; agent: string }) {
  return (
    <>
      <Rows items={tokens} empty="No tokens. Make one below.">
        {({ id, name, scopes, parent_id, created_at }) => (
          <>
            <Entry title={name}>
              {scopes.join(", ")} · <Time at={created_at} />
              {parent_id &&
                ` · ends with ${tokens.find((token) => token.id === parent_id)?.name ?? "the token that made it"}`}
            </Entry>
            <Button name="revoke" about={{ id, agent }} label="Revoke" look="danger" />
          </>
        )}
      </Rows>
      <FoldedForm name="token" about={{ agent }} label={agent ? `New token for ${agent}` : "New token"}>
        <div class="grid">
          <Field name="name" label="Token name" required />
          <Field name="scope" apiName="scopes" label="Scope" options={SCOPES} />
        </div>
        <Submit>Create token</Submit>
      </FoldedForm>
    </>
  );
}

function DeleteAgent({ login }: { login: string }) {
  return (
    <FoldedForm name="deleteAgent" about={{ login }} label={`Delete ${login}`}>
      <p>Its tokens, access and shares end, and anyone can then take its login.</p>
      <Submit look="danger">Delete for good</Submit>
    </FoldedForm>
  );
}

async function view({ services, caller, query }: PageRequest): Promise<View> {
  const [account, keys, tokens, { items: allAgents }, mail] = await Promise.all([
    getAccount(services, caller),
    listModelKeys(services, caller),
    listTokens(services, caller, ALL),
    listAgents(services, caller, ALL),
    listEmails(services, caller, { query: { limit: 20, cursor: query.mail } }),
  ]);
  const agents = allAgents.filter(({ created_by }) => created_by?.login === account.login);
  const othersAgents = allAgents.filter((agent) => agent.created_by && !agents.includes(agent));
  const agentTokens = await listOwnAgentsTokens(services, caller);
  const body = (
    <div class="narrow stack">
      <Heading title="Account" under={`${account.login}${account.is_admin ? " · instance admin" : ""}`}>
        <form method="post" action="/logout">
          <button type="submit">Sign out</button>
        </form>
      </Heading>
      <Card title="Model keys">
        <ModelKeys stored={keys} />
      </Card>
      <Card title="Tokens">
        <p class="muted">
          A token lets a program call the API as you, or a coding agent use MCP at{" "}
          <code>{services.config.publicUrl}/mcp</code>.
        </p>
        <Tokens tokens={tokens.items} agent="" />
      </Card>
      <Card title="Agents">
        <p class="muted">An agent is an account for a program. Give it access under a repository's People.</p>
        {agents.map(({ login }) => (
          <div class="card" id={`agent-${login}`}>
            <h3>{login}</h3>
            <Tokens tokens={agentTokens.filter((token) => token.login === login)} agent={login} />
            <DeleteAgent login={login} />
          </div>
        ))}
        <FoldedForm name="agent" label="New agent">
          <div class="grid">
            <Field name="login" label="Login" required />
            <Field name="name" label="Display name" />
          </div>
          <Submit>Create agent</Submit>
        </FoldedForm>
      </Card>
      {othersAgents.length > 0 && (
        <Card title="Other people's agents">
          <Rows items={othersAgents}>
            {({ login, created_by }) => (
              <>
                <Entry title={login}>Created by {created_by?.login}</Entry>
                <DeleteAgent login={login} />
              </>
            )}
          </Rows>
        </Card>
      )}
      <Card title="Mail">
        <Rows items={mail.items} empty="Nothing yet. Assay writes to you when a limit that you pay for is reached.">
          {({ subject, body, created_at, sent_at }) => (
            <Entry title={subject}>
              <Time at={created_at} /> · {sent_at ? "sent" : "not sent"}
              <pre>{body}</pre>
            </Entry>
          )}
        </Rows>
        {mail.next && <a href={withQuery("/account", { mail: mail.next })}>Older mail</a>}
      </Card>
    </div>
  );
  return { title: "Account", body };
}

function showToken({ login, token }: { login: string; token: string }) {
  return showOnce(
    <>
      <p>Copy this token for {login} now. It is not shown again.</p>
      <pre>{token}</pre>
    </>,
  );
}

function createTokenFrom({ services, caller }: PageRequest, { agent, name, scope }: Fields) {
  const body = { name, scopes: [scope] };
  return agent ? createAgentToken(services, caller, { login: agent, body }) : createToken(services, caller, { body });
}

export const accountPage: Page = {
  path: "/account",
  view,
  actions: {
    ...keyActions,
    token: (request, fields) => createTokenFrom(request, fields).then(showToken),
    agent: ({ services, caller }, fields) =>
      createAgent(services, caller, { body: withoutEmptyFields(fields) }).then(showToken),
    async deleteAgent({ services, caller }, { login = "" }) {
      await deleteAgent(services, caller, { login });
      return done(`The agent ${login} is deleted.`);
    },
    async revoke({ services, caller }, { id = "", agent }) {
      await (agent ? revokeAgentToken(services, caller, { login: agent, id }) : revokeToken(services, caller, { id }));
      return done("The token is revoked.");
    },
  },
};
