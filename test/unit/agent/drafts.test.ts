import { expect, test } from "@jest/globals";
import { parseAnswer } from "../../../domain/findings/parse-answer.ts";
import { betterOf, readDraft } from "../../../reviewer/agent/drafts.ts";
import { answer } from "../../support/provider.ts";

const good = { path: "a.js", line: 1, severity: "blocking", title: "Bug", body: "Has ``` in it." };
const bad = { ...good, line: "?" };
const mild = { ...good, severity: "not_blocking" };
const whole = (...findings) => ({ text: answer({ findings }), cutOff: false });
const cut = (...findings) => ({ text: answer({ findings }).slice(0, -30), cutOff: true });
const prose = (text) => ({ text, cutOff: false });

test.each([
  ["a mended finding is taken", whole(good, bad), whole(good, good), [2, 0]],
  ["a dropped finding stays lost", whole(good, bad), whole(good), [1, 1]],
  ["a partial repair keeps the rest as lost", whole(bad, bad), whole(good), [1, 1]],
  ["a repair cannot soften a blocking finding", whole(good, bad), whole(mild, mild), [1, 1]],
  ["an unreadable repair is ignored", whole(good, bad), prose("Sorry."), [1, 1]],
  ["a cut-off answer can be given again", cut(good, good), whole(good, good), [2, 0]],
  ["a cut-off answer cannot become a clean one", cut(good, good), whole(), [0, 2]],
  ["a finding that had barely begun counts", prose('{"findings": [{"pa'), whole(), [0, 1]],
  ["a readable answer that was cut off is not whole", { ...whole(), cutOff: true }, null, [0, 1]],
  ["prose can become a clean answer", prose("I found nothing."), whole(), [0, 0]],
  ["two unreadable answers stay unreadable", prose(""), prose("Fine."), null],
])("%s", (_, first, repair, keptAndLost) => {
  const parsed = parseAnswer(betterOf(readDraft(first), repair && readDraft(repair)));
  expect(parsed.ok ? [parsed.answer.findings.length, parsed.answer.malformed.length] : null).toEqual(keptAndLost);
});
