import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { chromium, type Page } from "playwright-core";

const INSTALL = "apt-get update && apt-get install -y --no-install-recommends chromium fonts-liberation";
const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];
const DESKTOP = { width: 1280, height: 900 };
const PHONE = { width: 375, height: 800 };

function findChromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return folders.map((folder) => join(folder, "chromium")).find(existsSync);
}

function ensureChromium(): string {
  // Suites start side by side, and neither a second install nor a browser that is half unpacked would work.
  if (process.getuid?.() === 0)
    spawnSync("flock", [tmpdir(), "sh", "-c", `command -v chromium || { ${INSTALL}; }`], {
      stdio: ["ignore", "ignore", "inherit"],
      env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" },
    });
  const found = findChromium();
  if (!found) throw new Error(`There is no chromium on PATH. Run: sudo sh -c '${INSTALL}'`);
  return found;
}

export async function startBrowser() {
  const browser = await chromium.launch({ executablePath: ensureChromium(), args: FLAGS });
  /** Script errors, breaches of the content security policy, dialogs, and requests that leave the service. */
  const faults: string[] = [];
  /** `standIn` is the address of a forge's stand-in that the page may visit. */
  async function open(baseURL: string, { standIn = baseURL, ...options } = {}) {
    const context = await browser.newContext({ baseURL, viewport: DESKTOP, ...options });
    context.setDefaultTimeout(90_000);
    const page = await context.newPage();
    page.on("pageerror", (error) => faults.push(String(error)));
    page.on("dialog", (dialog) => faults.push(`Dialog: ${dialog.message()}`));
    page.on("console", (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
    page.on("request", (request) => {
      if (![baseURL, standIn].includes(new URL(request.url()).origin)) faults.push(`Request: ${request.url()}`);
    });
    return page;
  }
  return { open, faults, close: () => browser.close() };
}

/** What is wrong with the page in light, in dark and on a phone. Set ASSAY_TEST_SCREENSHOTS to a folder to keep pictures. */
export async function flawsOf(page: Page, name: string): Promise<string[]> {
  const flaws: string[] = [];
  await page.waitForLoadState();
  await page.evaluate(readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8"));
  for (const [look, colorScheme, viewport] of [
    ["phone", "light", PHONE],
    ["dark", "dark", DESKTOP],
    ["light", "light", DESKTOP],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(viewport);
    if (await page.evaluate("document.documentElement.scrollWidth > innerWidth"))
      flaws.push(`${look}: scrolls sideways`);
    const violations =
      look === "phone" ? [] : await page.evaluate("axe.run({ preload: false }).then((result) => result.violations)");
    for (const { id, nodes } of violations) flaws.push(`${look}: ${id} at ${nodes[0].html} ${nodes[0].failureSummary}`);
    const folder = process.env.ASSAY_TEST_SCREENSHOTS;
    if (folder) await page.screenshot({ path: join(folder, `${name}-${look}.png`), fullPage: true, caret: "initial" });
  }
  return flaws.map((flaw) => `${name}, ${flaw}`);
}
