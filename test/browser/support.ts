import { afterAll, afterEach, beforeAll, expect } from "@jest/globals";
import { flawsOf, startBrowser } from "../support/browser.ts";
import { PROXY_SECRET } from "../support/service.ts";

/** One browser for the file. A test fails at its end for any flaw of a page that it inspected. */
export function useBrowser() {
  let browser: Awaited<ReturnType<typeof startBrowser>>;
  const flaws: string[] = [];
  beforeAll(async () => {
    browser = await startBrowser();
  });
  afterEach(() => expect([...flaws.splice(0), ...browser.faults.splice(0)]).toEqual([]));
  afterAll(() => browser?.close());
  return {
    stranger: (url: string, standIn?: string) => browser.open(url, { standIn }),
    person: (url: string, login: string, options = {}) =>
      browser.open(url, {
        extraHTTPHeaders: { "x-assay-proxy-secret": PROXY_SECRET, "x-forwarded-email": login },
        ...options,
      }),
    inspect: async (page, name: string) => flaws.push(...(await flawsOf(page, name))),
  };
}

export async function sees(within, text: string | RegExp) {
  const found = within.getByText(text).filter({ visible: true }).first();
  await found.waitFor().catch(async () => {
    throw new Error(`${text} never showed. The page says:\n${await found.page().locator("main").innerText()}`);
  });
}

export const unfold = (page, label: string) =>
  page.locator("summary").getByText(label, { exact: true }).first().click();
export const field = (page, label: string) => page.getByLabel(label, { exact: true }).filter({ visible: true });

async function leaveBy(within, role: string, name: string) {
  const page = within.page?.() ?? within;
  await Promise.all([page.waitForEvent("load"), within.getByRole(role, { name, exact: true }).first().click()]);
}
export const press = (page, name: string) => leaveBy(page, "button", name);
export const follow = (page, name: string) => leaveBy(page, "link", name);

export async function fill(page, values: Record<string, string>) {
  for (const [label, value] of Object.entries(values)) await field(page, label).fill(value);
}
