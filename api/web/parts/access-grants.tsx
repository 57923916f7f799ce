import type { z } from "zod";
import { invalid } from "../../../domain/errors.ts";
import type { grantView } from "../../views/people.ts";
import type { Fields } from "../page.ts";
import { Badge, Card, Entry, type Parent, Rows } from "./basics.tsx";
import { Button, Field, FoldedForm, Submit } from "./form.tsx";

export const PERMISSION_LABELS = {
  read: "Read: sees reviews",
  write: "Write: asks, fixes and dismisses",
  admin: "Admin: also settings and people",
};

const EVERYONE = "Everyone who can sign in";

interface GrantsProps extends Parent {
  title: string;
  grants: z.infer<typeof grantView>[];
  /** The permissions that the caller may give. With none, the card only shows. */
  options: Fields | null;
}

/** The access of everyone and of groups, with the forms `grant` and `ungrant`. */
export function AccessGrants({ title, grants, options, children }: GrantsProps) {
  return (
    <Card title={title} id="grants">
      <p class="muted">{children}</p>
      <Rows items={grants} empty="Nothing is given to everyone, or to a group.">
        {({ group, permission, inherited }) => (
          <>
            <Entry title={group ?? EVERYONE}>
              {[group !== null && "Group", inherited && "Set for the whole instance"].filter(Boolean).join(" · ")}
            </Entry>
            <Badge state={permission} />
            {options && !inherited && (
              <Button
                name="ungrant"
                about={group === null ? { to: "everyone" } : { to: "group", group }}
                label="Remove"
                look="danger"
              />
            )}
          </>
        )}
      </Rows>
      {options && (
        <FoldedForm name="grant" label="Give access to everyone, or a group">
          <div class="grid">
            <Field name="to" label="Who" options={{ group: "A group", everyone: EVERYONE }} />
            <Field name="group" label="Group" hint="Exactly as your sign-in provider sends it." />
            <Field name="permission" label="Their access" options={options} />
          </div>
          <p class="hint">
            Everyone means every person, including a guest with a sign-in link and whoever signs in with GitHub. It
            never means an agent.
          </p>
          <Submit>Save access</Submit>
        </FoldedForm>
      )}
    </Card>
  );
}

/** Either form's fields, as the API takes them. Call it after the access check. */
export function grantIn({ to, group = "", permission }: Fields) {
  if (to === "everyone" && group.trim() !== "")
    throw invalid("group", "`group` must be empty to give everyone access. Clear it, or choose a group under `to`.");
  return { group: to === "everyone" ? null : group, permission: permission ?? null };
}

export const grantSaved = ({ group, permission }: ReturnType<typeof grantIn>) =>
  `${permission ? "Saved" : "Removed"} the access for ${group?.trim() ?? "everyone"}.`;
