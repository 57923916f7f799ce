import { Problem } from "../../../domain/errors.ts";
import { COMPANY } from "../../../domain/payer.ts";
import { PROVIDER_NAMES } from "../../../domain/providers.ts";
import { countRepositories, quotePaths } from "../../../domain/wording.ts";
import { authorizeInstance } from "../../access.ts";
import { deleteCompanyKey, listCompanyKeys, saveCompanyKey } from "../../use-cases/company-keys.ts";
import { changeRepositories } from "../../use-cases/many-repositories.ts";
import { saveInstanceSettings } from "../../use-cases/settings.ts";
import { describeInstanceSettings, summarizeRepositories } from "../../use-cases/settings-overview.ts";
import { confirmFirst } from "../forms/confirm.tsx";
import { done, type Fields, goTo, type Page, type PageRequest, type View } from "../page.ts";
import { Badge, Card, dollars, Heading, whole } from "../parts/basics.tsx";
import { ChangeMany, changeMany } from "../parts/change-many.tsx";
import { Button, Field } from "../parts/form.tsx";
import { keyIn, ModelKeys } from "../parts/model-keys.tsx";
import { MAIN, settingsIn } from "../parts/settings-fields.tsx";
import { SettingsForm } from "../parts/settings-form.tsx";
import { PayerWarning, payerName, SettingsFacts } from "../parts/settings-status.tsx";

const CAP_FIELD = { ...MAIN.usd_per_day, hint: "One cap over all repositories together. Empty for none." };

async function view({ services, caller, query }: PageRequest): Promise<View> {
  const { warning, ...settings } = await describeInstanceSettings(services, caller);
  const [keys, { total, off, payers }] = await Promise.all([
    listCompanyKeys(services, caller),
    summarizeRepositories(services, caller),
  ]);
  const { enabled, usd_per_day: cap } = settings.values;
  const facts = {
    "Reviews are on in": (
      <>
        <a href="/setup#repositories">{`${whole(total - off.length)} of ${countRepositories(total)}`}</a>
        <div class="muted">
          New ones start <Badge state={enabled ? "on" : "off"} />
        </div>
      </>
    ),
    "Whose key pays":
      payers.map(({ login, count }) => `${payerName(login)} (${whole(count)})`).join(", ") || "Nobody's",
    "The most that a day can cost": cap === null ? "No cap over all repositories" : dollars(cap),
  };
  const body = (
    <div class="narrow stack">
      <Heading title="Instance settings" under="Repositories inherit these, except where they set their own.">
        {enabled && <Button name="off" label="Turn reviews off" look="danger" />}
      </Heading>
      <PayerWarning warning={warning} />
      <SettingsFacts facts={facts} />
      <SettingsForm {...settings} mayEdit login={caller.user.login} query={query} main={{ usd_per_day: CAP_FIELD }}>
        {off.length > 0 && (
          <Field
            name="all"
            kind="checkbox"
            value={query.all}
            label={`Turn on every repository that is off (${whole(off.length)})`}
            hint="Repositories that are added later start on either way."
          />
        )}
      </SettingsForm>
      <Card title="The company's key" id="company-key">
        <p class="muted">It belongs to no person, and pays wherever an instance admin has chosen it.</p>
        <ModelKeys stored={keys.items} isCompany />
      </Card>
      {total > 0 && <ChangeMany offersCompanyKey={keys.items.length > 0} />}
    </div>
  );
  return { title: "Instance settings", body };
}

/** Those that were turned off by themselves do not follow the instance. Returns why they are still off, if they are. */
async function turnOnTheRest({ services, caller }: PageRequest, { payer, accept_terms }: Fields): Promise<string> {
  const { off } = await summarizeRepositories(services, caller);
  const body = { repositories: off, enabled: true, payer: payer ?? "personal", accept_terms: Boolean(accept_terms) };
  try {
    if (off.length > 0) await changeRepositories(services, caller, { body });
    return "";
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return ` Those with settings of their own are still off. ${error.message}`;
  }
}

async function describeState({ services, caller }: PageRequest): Promise<string> {
  const { total, off } = await summarizeRepositories(services, caller);
  return `Reviews are on in ${whole(total - off.length)} of ${countRepositories(total)}.`;
}

export const instancePage: Page = {
  path: "/settings",
  view,
  actions: {
    changeMany,
    async save(request, fields) {
      const body = { ...settingsIn(fields), apply_to_existing: Boolean(fields.all) };
      const { enabled, kept } = await saveInstanceSettings(request.services, request.caller, { body });
      const stillOff = enabled && fields.all ? await turnOnTheRest(request, fields) : "";
      const names = kept?.map(({ repository }) => repository);
      const unmoved = names
        ? ` These keep their earlier values, since another person's key pays or their own settings do not fit: ${quotePaths(names)}.`
        : "";
      return goTo("/settings", `Saved. ${await describeState(request)}${stillOff}${unmoved}`);
    },
    async off(request) {
      await saveInstanceSettings(request.services, request.caller, { body: { enabled: false } });
      return done(`Repositories that follow the instance are off. ${await describeState(request)}`);
    },
    async saveKey({ services, caller }, fields) {
      await saveCompanyKey(services, caller, keyIn(fields));
      return done("The company's key is saved. Choose it under Whose key pays.");
    },
    async removeKey(request, { provider = "" }) {
      const { services, caller } = request;
      authorizeInstance(services, caller, "manageCompanyKeys");
      const paid = (await summarizeRepositories(services, caller)).payers.find(({ login }) => login === COMPANY);
      if (paid) {
        const consequences = `The company pays for ${countRepositories(paid.count)}. Reviews that need this key stop until another is saved.`;
        const names: Fields = PROVIDER_NAMES;
        confirmFirst(request, {
          title: `Remove the company's key for ${names[provider] ?? provider}?`,
          consequences,
          confirm: "Remove it",
        });
      }
      await deleteCompanyKey(services, caller, { provider });
      return done("The key is removed.");
    },
  },
};
