import { COMPANY } from "../../../domain/payer.ts";
import { deleteLearning } from "../../use-cases/learnings.ts";
import { saveSettings } from "../../use-cases/settings.ts";
import { describeSettings } from "../../use-cases/settings-overview.ts";
import { done, goTo, type Page, type PageRequest, type View } from "../page.ts";
import { Heading } from "../parts/basics.tsx";
import { Button } from "../parts/form.tsx";
import { learningsCard } from "../parts/learnings.tsx";
import { settingsIn } from "../parts/settings-fields.tsx";
import { SettingsForm } from "../parts/settings-form.tsx";
import { maxDailyCost, PayerWarning, payerName, ReviewsBadge, SettingsFacts } from "../parts/settings-status.tsx";
import { settingsPath } from "../paths.ts";

async function view(request: PageRequest): Promise<View> {
  const { services, caller, ref, query } = request;
  const { repository, instanceCap, warning, ...settings } = await describeSettings(services, caller, ref);
  const { values, payer, inheritance } = settings;
  const { enabled } = values;
  const mayEdit = repository.permission === "admin";
  const whoPays =
    payer === COMPANY
      ? "The company's key pays, whichever admin saves these settings."
      : "Whoever saves these settings pays for the reviews.";
  const facts = {
    Reviews: (
      <>
        <ReviewsBadge enabled={enabled} warning={warning} />
        {inheritance?.inherited.includes("enabled") && <span class="muted"> with the instance</span>}
      </>
    ),
    "Whose key pays": enabled && payer ? payerName(payer) : "Nobody's",
    "The most that a day can cost": enabled ? maxDailyCost(values, instanceCap) : "Nothing while reviews are off",
  };
  const body = (
    <div class="narrow stack">
      <Heading title="Agent review" under={mayEdit ? whoPays : "Only an admin of this repository can change these."}>
        {mayEdit && enabled && <Button name="off" label="Turn reviews off" look="danger" />}
      </Heading>
      <PayerWarning warning={warning} />
      <SettingsFacts facts={facts} />
      <SettingsForm {...settings} mayEdit={mayEdit} login={caller.user.login} query={query} />
      {mayEdit && (await learningsCard(request))}
    </div>
  );
  return { title: "Agent review settings", body, repository, tab: "Settings" };
}

export const settingsPage: Page = {
  path: "/:owner/:repo/settings/agent-review",
  view,
  actions: {
    forget: ({ services, caller, ref }, { id = "" }) => deleteLearning(services, caller, { ...ref, id }),
    async off({ services, caller, ref }) {
      await saveSettings(services, caller, { ...ref, body: { enabled: false } });
      return done("Reviews are off.");
    },
    async save({ services, caller, ref }, fields) {
      const { enabled } = await saveSettings(services, caller, { ...ref, body: settingsIn(fields) });
      return goTo(settingsPath(ref), `Saved. Reviews are ${enabled ? "on" : "off"}.`);
    },
  },
};
