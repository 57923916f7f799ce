import { type InheritableKey, SETTING_KEYS } from "../../../domain/inheritance/configuration.ts";
import { countRepositories } from "../../../domain/wording.ts";
import { changeRepositories } from "../../use-cases/many-repositories.ts";
import { summarizeRepositories } from "../../use-cases/settings-overview.ts";
import { confirmFirst } from "../forms/confirm.tsx";
import { done, type Fields, type PageRequest } from "../page.ts";
import { Card } from "./basics.tsx";
import { Field, FoldedForm, Submit } from "./form.tsx";
import { TERMS_LABEL } from "./settings-form.tsx";

const AS_IT_IS = { "": "Leave as it is" };

const INHERITED = new Map<string | undefined, readonly InheritableKey[]>([
  ["model", ["runtime", "command", "provider", "model", "effort", "prices"]],
  ["all", SETTING_KEYS],
]);

const CHOICES: Record<"enabled" | "payer" | "inherit", { label: string; options: Fields }> = {
  enabled: { label: "Their reviews", options: { ...AS_IT_IS, true: "Turn on", false: "Turn off" } },
  payer: { label: "Their payer", options: { ...AS_IT_IS, instance: "The company's key", personal: "My own key" } },
  inherit: {
    label: "Inherit from the instance",
    options: { ...AS_IT_IS, model: "The runtime and the model", all: "Every setting" },
  },
};

export function ChangeMany({ offersCompanyKey }: { offersCompanyKey: boolean }) {
  const { instance, ...ownKey } = CHOICES.payer.options;
  return (
    <Card title="Many repositories at once" id="many">
      <p class="muted">For repositories with settings of their own, which a change above does not reach.</p>
      <FoldedForm name="changeMany" label="Change many repositories">
        <Field name="repositories" label="Repositories" kind="area" hint="One owner/name a line. Empty for all." />
        <div class="grid">
          <Field name="enabled" {...CHOICES.enabled} />
          <Field name="payer" {...CHOICES.payer} {...(!offersCompanyKey && { options: ownKey })} />
          <Field name="inherit" {...CHOICES.inherit} />
        </div>
        <Field
          name="accept_terms"
          kind="checkbox"
          label={`${TERMS_LABEL}, where the company does not`}
          hint="You become the payer of each of those that this changes."
        />
        <Submit>Change them</Submit>
      </FoldedForm>
    </Card>
  );
}

export async function changeMany(request: PageRequest, fields: Fields) {
  const { services, caller } = request;
  const { total } = await summarizeRepositories(services, caller);
  const named = fields.repositories?.split(/[\s,]+/).filter(Boolean) ?? [];
  const change = {
    enabled: fields.enabled ? fields.enabled === "true" : undefined,
    payer: fields.payer || undefined,
    inherited: INHERITED.get(fields.inherit),
  };
  if (named.length === 0 && Object.values(change).some((value) => value !== undefined)) {
    const chosen = Object.entries(CHOICES).flatMap(([name, { label, options }]) =>
      fields[name] ? `${label}: ${options[fields[name]]}.` : [],
    );
    const consequences = `${chosen.join(" ")} This replaces what they have set for themselves. The audit log keeps it.`;
    confirmFirst(request, { title: `Change all ${countRepositories(total)}?`, consequences, confirm: "Change them" });
  }
  const body = {
    ...change,
    accept_terms: Boolean(fields.accept_terms),
    ...(named.length > 0 && { repositories: named }),
  };
  const { changed } = await changeRepositories(services, caller, { body });
  return done(`Changed ${countRepositories(changed.length)}.`);
}
