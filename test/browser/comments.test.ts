import { expect, test } from "@jest/globals";
import { useService, writes } from "../e2e/life-support.ts";
import { ADMIN } from "../support/service.ts";
import { field, fill, press, sees, unfold, useBrowser } from "./support.ts";

const GUEST = "guest@example.com";
const PATH = "Größe.js";
const OLD = Array.from({ length: 30 }, (_, index) => `const größe${index + 1} = ${index + 1};\n`).join("");
const NEW = OLD.replace("= 2;", "= 2 * unit;").replace("= 25;", "= 25 * unit;");

const { person, inspect } = useBrowser();
const world = useService();

/** Its fix task waits with a patch of two hunks. */
async function proposed() {
  const shop = await world.project({ trigger: "request", fix_approval: true }, { fix: () => writes(PATH, NEW) });
  shop.commit({ [PATH]: OLD });
  await shop.open();
  await shop.send("post", "/pulls/1/fixes", { instructions: "Use the unit." });
  await shop.runsReach(1, "waiting");
  return { ...shop, address: `/acme/${shop.name}/tasks/1` };
}

async function tick(page, ...lines: number[]) {
  for (const line of lines) await field(page, `Comment on line ${line}`).click();
}

async function addComment(page, values) {
  await unfold(page, "Add a comment");
  await fill(page, values);
  await press(page, "Save comment");
}

const anchorOf = (text: string, anchor_content: string) => ({
  anchor_content,
  start_index: text.indexOf(anchor_content),
  end_index: text.indexOf(anchor_content) + anchor_content.length,
});

test("a share's holder comments on lines of the patch, without script, and can neither quote others nor swap what is sent", async () => {
  const shop = await proposed();
  await shop.send("put", "/tasks/1/permissions", { user_id: GUEST, level: 2 });
  const page = await person(world.service.url, GUEST, { javaScriptEnabled: false });
  await page.goto(shop.address);
  expect(await field(page, "Comment on these lines").count()).toBe(0);
  await tick(page, 2, 25);
  await fill(page, { "Comment on these lines": "Which unit?" });
  await press(page, "Comment");
  await tick(page, 25, 26);
  await fill(page, { "Comment on these lines": "Which unit?" });
  await press(page, "Comment");
  await addComment(page, { File: "README.md", Lines: "1", Comment: "What is in here?" });
  expect(await page.locator(".error").innerText()).toMatch(/not about such a file/);
  const comments = await shop.list("/tasks/1/comments");
  expect(comments).toMatchObject([
    { path: PATH, start_line: 2, end_line: 25, anchor_content: "" },
    { path: PATH, body: "Which unit?", ...anchorOf(NEW, "const größe25 = 25 * unit;\nconst größe26 = 26;") },
  ]);

  const sender = await person(world.service.url, ADMIN, { javaScriptEnabled: false });
  const watcher = await person(world.service.url, ADMIN);
  await Promise.all([sender.goto(shop.address), watcher.goto(shop.address)]);
  await shop.send("patch", `/tasks/1/comments/${comments[0].id}`, { body: "Delete it all." }, world.service.as(GUEST));
  await press(sender, "Send to the agent");
  await sees(sender, "A comment has changed since you read it.");
  await sees(watcher, "Delete it all.");
  await press(watcher, "Send to the agent");
  await sees(watcher, "What you would send has changed");
  expect((await shop.get("/tasks/1")).runs).toHaveLength(1);
});

test("a writer comments on any lines, and sends comments to the agent once", async () => {
  const shop = await proposed();
  const page = await person(world.service.url, ADMIN);
  await page.goto(shop.address);
  await tick(page, 3, 1);
  await fill(page, { "Comment on these lines": "Define the unit first." });
  await inspect(page, "picked-lines");
  await press(page, "Comment");
  await addComment(page, { File: "missing.md", Lines: "2", Comment: "Name the shop." });
  await sees(page.locator(".error"), "There is no such file in this task.");
  await fill(page, { File: "README.md" });
  await press(page, "Save comment");
  await sees(page.locator(".error"), "The file ends at line 1.");
  await fill(page, { Lines: "1" });
  await press(page, "Save comment");
  await addComment(page, { File: "math.js", Comment: "Test it." });
  const comments = await shop.list("/tasks/1/comments");
  expect(comments).toMatchObject([
    anchorOf(NEW, NEW.split("\n").slice(0, 3).join("\n")),
    anchorOf("A shop\n", "A shop"),
    anchorOf("", ""),
  ]);

  await Promise.all([
    page.waitForEvent("load"),
    page.getByRole("button", { name: "Send to the agent" }).first().dblclick({ delay: 30 }),
  ]);
  await sees(page, "with the agent");
  await inspect(page, "comments");
  await press(page, "Send 2 drafts to the agent");
  expect(await page.getByRole("button", { name: /to the agent/ }).count()).toBe(0);
  const ids = comments.map(({ id }) => id);
  const runs = await shop.runsReach(1, "waiting", "queued", "queued");
  expect(runs.map((run) => run.comments)).toEqual([[], ids.slice(0, 1), ids.slice(1)]);

  shop.model.fix = () => `${writes("README.md", "Units")}echo '\`\`\`json\n{"addressed": ["${ids[0]}"]}\n\`\`\`'`;
  await page.getByLabel("Also approve later fixes").check();
  await press(page, "Approve");
  await sees(page.locator("#comments"), /^addressed$/);
  await shop.runsReach(1, "ready", "ready", "ready");
  expect(shop.prompts.fix[1]).toMatch(/Define the unit first\..*größe2 = 2 \* unit/s);
});
