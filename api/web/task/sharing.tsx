import { type listShares, revokeShare, shareTask } from "../../use-cases/shares.ts";
import type { Fields, Page } from "../page.ts";
import { Badge, Card, Entry, Rows } from "../parts/basics.tsx";
import { Button, Field, Form } from "../parts/form.tsx";

const LEVELS: Fields = { 1: "Can read", 2: "Can comment", 3: "Can comment and share" };

export function Sharing({ shares }: { shares: Awaited<ReturnType<typeof listShares>>["items"] }) {
  return (
    <Card title="Sharing">
      <Rows items={shares}>
        {({ login, kind, level, granted_by, pending }) => (
          <>
            <Entry title={login}>
              {kind === "agent" && "Agent · "}
              {pending && "Nobody has signed in with this login · "}
              {LEVELS[level]} · shared by {granted_by.login}
            </Entry>
            {pending && <Badge state="warning">pending</Badge>}
            <Button name="revoke" about={{ login }} label="Revoke" look="danger" />
          </>
        )}
      </Rows>
      <Form name="share">
        <Field
          name="user_id"
          label="Login"
          hint="They see this task and nothing else. Share again to change a level."
          required
        />
        <Field name="kind" label="Kind" options={{ person: "Person", agent: "Agent" }} />
        <Field name="level" label="Level" options={LEVELS} />
        <button type="submit">Share</button>
      </Form>
    </Card>
  );
}

export const sharingActions: Page["actions"] = {
  share: ({ services, caller, ref }, { user_id, level, kind }) =>
    shareTask(services, caller, { ...ref, body: { user_id: user_id?.trim(), level: Number(level), kind } }),
  revoke: ({ services, caller, ref }, { login = "" }) => revokeShare(services, caller, { ...ref, login }),
};
