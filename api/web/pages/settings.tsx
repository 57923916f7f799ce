import { isUnpriced, picksItsModel } from "../../../domain/default-caps.ts";
import { PROVIDERS } from "../../../domain/providers.ts";
import { type Settings, settingsSchema } from "../../../domain/settings.ts";
import { pluralize } from "../../../domain/wording.ts";
import { deleteLearning } from "../../use-cases/learnings.ts";
import { getRepository } from "../../use-cases/repositories.ts";
import { getInstanceSettings, getSettings, saveInstanceSettings, saveSettings } from "../../use-cases/settings.ts";
import { goTo, type Page, type PageRequest } from "../page.ts";
import { Badge, Card, dollars, Heading, type Parent, whole } from "../parts/basics.tsx";
import { Button, Field, Form, Submit } from "../parts/form.tsx";
import { learningsCard } from "../parts/learnings.tsx";
import { SettingsFields, settingsIn } from "../parts/settings-fields.tsx";
import { settingsPath } from "../paths.ts";

type Stored = Awaited<ReturnType<typeof getSettings>>;

const valuesOf = (stored: Stored): Settings =>
  "agent" in stored ? { ...stored, agent: stored.agent.login } : settingsSchema.parse({});

/** What the form starts with. The set-up page passes its choice in the query, for reviews that are not yet on. */
function formValuesOf(stored: Stored, query: PageRequest["query"]): Settings {
  return { ...valuesOf(stored), ...(!stored.enabled && "environment" in query && { environment: "auto" }) };
}

function maxDailyCost(settings: Settings): string {
  const { runtime, daily_limit, tokens_per_review, usd_per_day, usd_per_review, unpriced_models } = settings;
  if (runtime === "static") return "Nothing: no model is called";
  const usd = Math.min(usd_per_day ?? Infinity, (usd_per_review ?? Infinity) * daily_limit);
  const tokens = `${whole(daily_limit * tokens_per_review)} tokens in ${pluralize(daily_limit, "run")}`;
  if (usd === Infinity) return `${tokens}, with no dollar cap`;
  const mayEscape = unpriced_models === "allow" && (picksItsModel(settings) || isUnpriced(settings, PROVIDERS));
  return mayEscape ? `${dollars(usd)}, or ${tokens} for a model with no price` : dollars(usd);
}

function SettingsStatus({ stored, isSaved, maxCost }: { stored: Stored; isSaved: boolean; maxCost: string }) {
  return (
    <>
      {isSaved && (
        <p class="notice good" role="status">
          Saved.
        </p>
      )}
      <dl class="card facts">
        <div>
          <dt>Reviews</dt>
          <dd>
            <Badge state={stored.enabled ? "on" : "off"} />
          </dd>
        </div>
        <div>
          <dt>Whose key pays</dt>
          <dd>{("uses_key_of" in stored && stored.uses_key_of?.login) || "Nobody's"}</dd>
        </div>
        <div>
          <dt>The most that a day can cost</dt>
          <dd>{maxCost}</dd>
        </div>
      </dl>
    </>
  );
}

type SettingsFormProps = { stored: Stored; values: Settings; mayEdit: boolean } & Parent;

function SettingsForm({ stored, values, mayEdit, children }: SettingsFormProps) {
  return (
    <Form name="save">
      <fieldset class="stack" disabled={!mayEdit}>
        <SettingsFields settings={values} />
        {mayEdit && (
          <Card title="Save">
            <Field
              name="enabled"
              label="Reviews after saving"
              options={{ true: "On", false: "Off" }}
              value={String(stored.enabled || !("agent" in stored))}
            />
            {children}
            <Field
              name="accept_terms"
              kind="checkbox"
              label="Every review and fix uses my model key, and I pay for them"
            />
            <Submit>Save settings</Submit>
          </Card>
        )}
      </fieldset>
    </Form>
  );
}

export const settingsPage: Page = {
  path: "/:owner/:repo/settings/agent-review",
  async view(request) {
    const { services, caller, ref, query } = request;
    const [repository, stored] = await Promise.all([
      getRepository(services, caller, ref),
      getSettings(services, caller, ref),
    ]);
    const mayEdit = repository.permission === "admin";
    const maxCost = stored.enabled ? maxDailyCost(valuesOf(stored)) : "Nothing while reviews are off";
    const body = (
      <div class="narrow stack">
        <Heading
          title="Agent review"
          under={
            mayEdit
              ? "Whoever saves these settings pays for the reviews."
              : "Only an admin of this repository can change these."
          }
        >
          {mayEdit && stored.enabled && <Button name="off" label="Turn reviews off" look="danger" />}
        </Heading>
        <SettingsStatus stored={stored} isSaved={"saved" in query} maxCost={maxCost} />
        <SettingsForm stored={stored} values={formValuesOf(stored, query)} mayEdit={mayEdit} />
        {mayEdit && (await learningsCard(request))}
      </div>
    );
    return { title: "Agent review settings", body, repository, tab: "Settings" };
  },
  actions: {
    forget: ({ services, caller, ref }, { id = "" }) => deleteLearning(services, caller, { ...ref, id }),
    off: ({ services, caller, ref }) => saveSettings(services, caller, { ...ref, body: { enabled: false } }),
    async save({ services, caller, ref }, fields) {
      await saveSettings(services, caller, { ...ref, body: settingsIn(fields) });
      return goTo(`${settingsPath(ref)}?saved`);
    },
  },
};

export const instancePage: Page = {
  path: "/settings",
  async view({ services, caller, query }) {
    const shown = await getInstanceSettings(services, caller);
    const warning = "warning" in shown && shown.warning;
    const stored = shown as Stored;
    const cap = "usd_per_day" in shown ? shown.usd_per_day : null;
    const maxCost = cap === null ? "No cap over all repositories" : dollars(cap);
    const body = (
      <div class="narrow stack">
        <Heading
          title="Instance settings"
          under="New repositories start with these. Dollars per day is one cap over all repositories together."
        />
        <SettingsStatus stored={stored} isSaved={"saved" in query} maxCost={maxCost} />
        {warning && (
          <p class="notice bad" role="alert">
            {warning}
          </p>
        )}
        <SettingsForm stored={stored} values={{ ...formValuesOf(stored, query), usd_per_day: cap }} mayEdit>
          <Field
            name="apply_to_existing"
            kind="checkbox"
            label="Also turn on each repository that was never configured"
          />
        </SettingsForm>
      </div>
    );
    return { title: "Instance settings", body };
  },
  actions: {
    async save({ services, caller }, fields) {
      await saveInstanceSettings(services, caller, {
        body: { ...settingsIn(fields), apply_to_existing: Boolean(fields.apply_to_existing) },
      });
      return goTo("/settings?saved");
    },
  },
};
