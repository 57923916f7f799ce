import type { z } from "zod";
import type { RevokedWithAccess } from "../../../app/access/change-access.ts";
import { PERMISSIONS, type Permission } from "../../../domain/access.ts";
import { pluralize } from "../../../domain/wording.ts";
import { authorizeRepository } from "../../access.ts";
import { listRepositoryGrants, previewGrant, setRepositoryGrant } from "../../use-cases/access-grants.ts";
import {
  listCollaborators,
  previewCollaborator,
  removeCollaborator,
  setCollaborator,
} from "../../use-cases/collaborators.ts";
import { getRepository } from "../../use-cases/repositories.ts";
import type { collaboratorView } from "../../views/people.ts";
import { confirmFirst } from "../forms/confirm.tsx";
import { done, type Fields, goTo, type Page, type PageRequest, type View } from "../page.ts";
import { AccessGrants, grantIn, grantSaved, PERMISSION_LABELS } from "../parts/access-grants.tsx";
import { Badge, Card, Entry, Heading, Rows } from "../parts/basics.tsx";
import { Button, Field, Form, Submit } from "../parts/form.tsx";
import { withQuery } from "../paths.ts";

const REASONS = {
  disabled: "the account is disabled",
  instance_admin: "an instance admin keeps full control",
  grant: "everyone, or a group of theirs, has more",
  creator: "its creator has lost access",
};

function Collaborator({ entry, mayRemove }: { entry: z.infer<typeof collaboratorView>; mayRemove: boolean }) {
  const { login, kind, permission, in_force, because, pending, from_forge } = entry;
  return (
    <>
      <Entry title={login}>
        {pending ? "Nobody has signed in with this login" : kind}
        {from_forge && " · as on the forge"}
        {because && ` · given ${permission}, but ${REASONS[because]}`}
      </Entry>
      {pending && <Badge state="warning">pending</Badge>}
      <Badge state={in_force ?? "no access"} />
      {mayRemove && !from_forge && <Button name="remove" about={{ login }} label="Remove" look="danger" />}
    </>
  );
}

async function view({ services, caller, ref, query }: PageRequest): Promise<View> {
  const repository = await getRepository(services, caller, ref);
  const people = await listCollaborators(services, caller, { ...ref, query });
  const grants = await listRepositoryGrants(services, caller, ref);
  const isAdmin = repository.permission === "admin";
  const grantable = { ...PERMISSION_LABELS, none: "None: not what the instance gives" };
  const body = (
    <div class="narrow stack">
      <Heading title="People" under="Instance admins have access as well." />
      <Card title="Collaborators" id="collaborators">
        <Rows items={people.items} empty="Nobody has been added. An admin adds people by their login.">
          {(entry) => <Collaborator entry={entry} mayRemove={isAdmin} />}
        </Rows>
        {isAdmin && (
          <p class="hint">
            Removing someone also ends the shares that they hold or gave here, their approvals of later fixes, and their
            agents' access.
          </p>
        )}
        {people.next && <a href={withQuery("", { cursor: people.next })}>More people</a>}
      </Card>
      {isAdmin && (
        <Card title="Add someone, or change their access" id="add">
          <Form name="add">
            <div class="grid">
              <Field name="login" label="Login" required />
              <Field name="kind" label="Kind" options={{ person: "Person", agent: "Agent" }} />
              <Field name="permission" label="Access" options={PERMISSION_LABELS} />
            </div>
            <Submit>Give access</Submit>
          </Form>
        </Card>
      )}
      <AccessGrants title="Everyone and groups" grants={grants.items} options={isAdmin ? grantable : null}>
        A person has the most that their own entry, or any of these, gives them.
      </AccessGrants>
    </div>
  );
  return { title: "People", body, repository, tab: "People" };
}

function confirmOwnLoss(request: PageRequest, held: Permission | null): void {
  if (held === "admin") return;
  confirmFirst(request, {
    title: held ? `Lower your own access to ${held}?` : "Remove your own access?",
    consequences: `${held ? "You can then no longer change settings or people here" : "You will no longer see this repository"}. Only another admin can undo this.`,
  });
}

/** Asks before the caller or the payer loses admin access. */
async function confirmLoss(request: PageRequest, login: string, permission: Permission | null) {
  const { services, caller, ref } = request;
  const after = await previewCollaborator(services, caller, { ...ref, login, permission });
  if (after.isCaller) confirmOwnLoss(request, after.held);
  if (after.losesPayer)
    confirmFirst(request, {
      title: `Stop the reviews that ${login} pays for?`,
      consequences: "Only an admin's model key is used. Reviews here stop until an admin chooses another payer.",
    });
  return after;
}

function endedWith(login: string, ended: RevokedWithAccess | undefined): string {
  if (!ended) return "";
  const parts = [
    ended.shares > 0 && pluralize(ended.shares, "share"),
    ended.approvals > 0 && `${pluralize(ended.approvals, "approval")} of later fixes`,
    ...ended.agents.map((agent) => `the access that their agent ${agent} had`),
  ].filter(Boolean);
  return ` Ended with ${login}'s access: ${parts.join("; ")}.`;
}

const shutOut = ({ ref }: PageRequest) => goTo("/", `You no longer have access to ${ref.owner}/${ref.repo}.`);

async function grant(request: PageRequest, fields: Fields) {
  const { services, caller, ref } = request;
  await authorizeRepository(services, caller, ref, "manageCollaborators");
  const body = grantIn(fields);
  const held = await previewGrant(services, caller, { ...ref, body });
  confirmOwnLoss(request, held);
  await setRepositoryGrant(services, caller, { ...ref, body });
  return held ? done(grantSaved(body)) : shutOut(request);
}

export const collaboratorsPage: Page = {
  path: "/:owner/:repo/settings/collaborators",
  view,
  actions: {
    async add(request, { login: typed = "", permission, kind }) {
      const { services, caller, ref } = request;
      const known = PERMISSIONS.find((each) => each === permission);
      if (known) await confirmLoss(request, typed.trim(), known);
      const input = { ...ref, login: typed.trim(), body: { permission, kind } };
      const { login, in_force, pending, ended } = await setCollaborator(services, caller, input);
      if (pending)
        return done(`Nobody has signed in as ${login} yet, so check the spelling. Whoever does gets this access.`);
      const state = in_force === permission ? "has" : `was given ${permission}, but has`;
      return done(`${login} ${state} ${in_force ?? "no"} access.${endedWith(login, ended)}`);
    },
    async remove(request, { login = "" }) {
      const { held, isCaller } = await confirmLoss(request, login, null);
      const ended = await removeCollaborator(request.services, request.caller, { ...request.ref, login });
      if (isCaller && !held) return shutOut(request);
      const left = held
        ? `, and still has ${held} access as an instance admin, one of everyone or through a group`
        : "";
      return done(`${login} is removed${left}.${endedWith(login, ended)}`);
    },
    grant,
    ungrant: grant,
  },
};
