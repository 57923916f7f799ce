import { deleteCompanyKey, listCompanyKeys, saveCompanyKey } from "../use-cases/company-keys.ts";
import {
  addedView,
  addRepositories,
  changedView,
  changeRepositories,
  manyRepositoriesInput,
} from "../use-cases/many-repositories.ts";
import { getInstanceSettings, getSettings, saveInstanceSettings, saveSettings } from "../use-cases/settings.ts";
import { instanceSettingsInput, manySettingsInput, settingsInput } from "../use-cases/settings-input.ts";
import { companyKeyInput } from "../use-cases/stored-keys.ts";
import { modelKeyView } from "../views/accounts.ts";
import { listView } from "../views/common.ts";
import { savedInstanceView, settingsView } from "../views/settings.ts";
import { route } from "./route.ts";

const SETTINGS = "/repos/{owner}/{repo}/settings";

export const settingsRoutes = [
  route("GET", SETTINGS, getSettings, { summary: "Read review settings", response: settingsView }),
  route("PUT", SETTINGS, saveSettings, {
    summary: "Replace review settings (with a token, only where the company pays)",
    body: settingsInput,
    response: settingsView,
  }),
  route("GET", "/instance/settings", getInstanceSettings, {
    summary: "Read the settings that repositories inherit, and the cap over all of them",
    response: settingsView,
  }),
  route("PUT", "/instance/settings", saveInstanceSettings, {
    summary: "Replace the inherited settings and the cap (with a token, only where the company pays)",
    body: instanceSettingsInput,
    response: savedInstanceView,
  }),
  route("GET", "/instance/model-keys", listCompanyKeys, {
    summary: "List the providers that the company has a key for",
    response: listView(modelKeyView),
  }),
  route("PUT", "/instance/model-keys/{provider}", saveCompanyKey, {
    summary: "Store the company's model key (browser session only)",
    body: companyKeyInput,
    response: modelKeyView,
  }),
  route("DELETE", "/instance/model-keys/{provider}", deleteCompanyKey, {
    summary: "Remove the company's model key (browser session only)",
  }),
  route("POST", "/instance/repositories", addRepositories, {
    summary: "Add many repositories",
    body: manyRepositoriesInput,
    response: addedView,
  }),
  route("PATCH", "/instance/repositories", changeRepositories, {
    summary: "Change some settings of many repositories",
    body: manySettingsInput,
    response: changedView,
  }),
];
