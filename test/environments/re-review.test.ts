import { expect, test } from "@jest/globals";
import { BUG, RIGHT, says, useService, WRONG } from "../e2e/life-support.ts";

const { project } = useService();
const proof = {
  files: {
    "proof.mjs": 'import { add } from "./math.js";\nif (add(2, 1) !== 3) throw new Error("got " + add(2, 1));\n',
  },
  command: "node proof.mjs",
  expect: "got 1",
};
const verdict = (extra) =>
  `cat <<'END'\n\`\`\`json\n${JSON.stringify({ verdicts: [{ id: "F1", holds: true, ...extra }] })}\n\`\`\`\nEND\n`;
const MODULE = { "package.json": '{ "type": "module" }' };

/** Its model reports the bug once, and from then on calls it fixed, whatever the code says. */
async function reviewed(offer, conclusion, settings = {}, base = {}) {
  const review = (prompt: string) => {
    if (!prompt.startsWith("You are reviewing")) return verdict(offer);
    return says(
      prompt.includes("You reviewed this") ? { fixed: ["F1"] } : { findings: [{ ...BUG, suggestion: RIGHT }] },
    );
  };
  const shop = await project({ verify: true, block_on: "reproduced", ...settings }, { review });
  shop.commit({ "math.js": WRONG }, "feature", shop.commit({ ...MODULE, ...base }, "main"));
  await shop.open();
  await shop.concluded(conclusion);
  return shop;
}
const lastReply = async (shop) => (await shop.list("/pulls/1/comments")).at(-1).body;

test("a finding stays open while its proof fails, even if the head disables its own copy", async () => {
  const shop = await reviewed({ proof }, "failure");
  expect(await shop.findings()).toMatchObject([
    { evidence: { status: "reproduced", control: "fix", files: proof.files } },
  ]);
  const check = await shop.concluded("failure", await shop.push({ "proof.mjs": "// Nothing to see.\n" }));
  expect(check.output.summary).toContain("F1 stays open: its proof still fails");
  await shop.concluded("success", await shop.push({ "math.js": RIGHT }));
  expect(await lastReply(shop)).toMatch(/Fixed in \w+\. Its proof now passes\./);
});

test("after a renaming the model judges, and the reply says so", async () => {
  const shop = await reviewed({ proof }, "failure");
  await shop.concluded("success", await shop.push({ "math.js": RIGHT.replace("add", "sum") }));
  expect(await lastReply(shop)).toContain("Its proof no longer applies");
});

test("a failed proof drops no finding, and under block_on it fails no check", async () => {
  const shop = await reviewed({ proof: { ...proof, expect: "got 7" } }, "success");
  expect((await shop.check()).output.title).toBe("1 blocking, 0 not blocking findings");
  expect(await shop.findings()).toMatchObject([{ state: "open", evidence: { status: "not_reproduced" } }]);
});

test("after a failed set-up the review goes on, reproduces nothing and still blocks", async () => {
  const yaml = "environment:\n  setup: echo no such package; exit 1\n";
  const shop = await reviewed({ proof }, "failure", { environment: "auto" }, { ".assay.yaml": yaml });
  const [{ evidence }] = await shop.findings();
  expect(evidence).toMatchObject({ status: "not_reproduced", reason: expect.stringContaining("could not run") });
  expect((await shop.check()).output.summary).toContain("no such package");
});

test("the agents hear of new failures only, and checks set no verdict", async () => {
  const checks = { fine: "echo $((100+1))", old: "echo $((200+2)); false", new: "echo $((300+3)); ! test -e math.js" };
  const yaml = JSON.stringify({ environment: { setup: "true", checks } });
  const shop = await reviewed({}, "success", { environment: "auto" }, { ".assay.yaml": yaml });
  for (const prompt of shop.prompts.review) expect(prompt.match(/\b(101|202|303)\b/g)).toEqual(["303"]);
  expect(shop.prompts.review).toHaveLength(2);
});

test("with no checks, a head that does not build still blocks", async () => {
  const yaml = JSON.stringify({ environment: { setup: "true", build: "echo $((400+4)); ! test -e math.js" } });
  const shop = await reviewed({}, "failure", { environment: "auto" }, { ".assay.yaml": yaml });
  expect(shop.prompts.review[0]).toContain("404");
});

test("an opinion that comes back as another claim is verified again, and its thread gets the proof", async () => {
  const restated = { ...BUG, id: "F1", title: "add gives 1 for 2 and 1", suggestion: RIGHT };
  const review = (prompt: string) => {
    if (prompt.startsWith("You are reviewing"))
      return says({ findings: [prompt.includes("You reviewed this") ? restated : BUG] });
    return verdict(prompt.includes(restated.title) ? { proof } : {});
  };
  const shop = await project({ verify: true, block_on: "reproduced" }, { review });
  shop.commit({ "math.js": WRONG }, "feature", shop.commit(MODULE, "main"));
  await shop.open();
  await shop.concluded("success");
  await shop.concluded("failure", await shop.push({ "math.js": `${WRONG}// Sums.\n` }));
  expect(await lastReply(shop)).toMatch(/🧪 reproduced.*node proof.mjs/s);
});
