import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { git } from "../../infra/git/git.ts";

const SUBTOTAL = `export function subtotal(items) {
  return items.reduce((sum, item) => sum + item.cents * item.quantity, 0);
}
`;

export const WRONG_LINE = "  return cents - cents * percent;";
export const RIGHT_LINE = "  return cents - Math.round((cents * percent) / 100);";

const BASE = {
  "REVIEW.md": "Money is counted in whole cents. A wrong total is always blocking.\n",
  "package.json": '{ "type": "module" }\n',
  "src/cart.js": SUBTOTAL,
  "src/coupons.js": "export const coupons = { WELCOME: { percent: 10 } };\n",
};

const CHANGE = {
  "src/cart.js": `import { coupons } from "./coupons.js";

${SUBTOTAL}
export function total(items, code) {
  const cents = subtotal(items);
  const percent = coupons[code]?.percent ?? 0;
${WRONG_LINE}
}
`,
};

/** A small shop whose branch `coupons` adds a discount with a bug in it. */
export async function createSample(folder: string): Promise<void> {
  const inSample = (...args: string[]) =>
    git(["-c", "user.name=Assay", "-c", "user.email=assay@localhost", ...args], { cwd: folder });
  const commit = async (message: string, files: Record<string, string>) => {
    for (const [path, text] of Object.entries(files)) {
      await mkdir(dirname(join(folder, path)), { recursive: true });
      await writeFile(join(folder, path), text);
    }
    await inSample("add", "--all");
    await inSample("commit", "--quiet", "--message", message);
  };
  await inSample("init", "--quiet", "--template=", "--initial-branch=main");
  await commit("Add the cart", BASE);
  await inSample("switch", "--quiet", "--create", "coupons");
  await commit("Apply coupons to the total", CHANGE);
  // Git refuses a push to the branch that is checked out.
  await inSample("switch", "--quiet", "main");
}
