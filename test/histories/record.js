// Runs the service's end-to-end tests, and keeps two of their histories for each workflow type, for the replay test.
// Arguments replace the default choice of tests.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import { root } from "../../scripts/root.js";

const TESTS = ["--testMatch=**/test/e2e/**/*.test.ts"];
const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const MAX_EVENTS = 150;
const ABOUT_THE_MACHINE = /^(identity|stackTrace|binaryChecksum|workerVersion|buildId|deploymentVersion)$/;

function record() {
  const folder = mkdtempSync(join(tmpdir(), "assay-histories-"));
  try {
    const tests = process.argv.length > 2 ? process.argv.slice(2) : TESTS;
    const env = { ...process.env, ASSAY_TEST_HISTORIES: folder };
    execFileSync(process.execPath, [join(root, "scripts/test.js"), ...tests], { env, stdio: "inherit" });
    return readdirSync(folder).map((name) => JSON.parse(readFileSync(join(folder, name), "utf8")));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function scrubbed(key, value) {
  if (ABOUT_THE_MACHINE.test(key)) return undefined;
  return value?.kind === "TASK_QUEUE_KIND_STICKY" ? { ...value, name: "sticky" } : value;
}

function summarize(saved) {
  const text = `${JSON.stringify(saved, scrubbed)}\n`;
  const payloads = [...text.matchAll(/"data":"(.*?)"/g)].map(([, data]) => Buffer.from(data, "base64"));
  const { events } = saved.history;
  return {
    text,
    type: events[0].workflowExecutionStartedEventAttributes.workflowType.name,
    length: events.length,
    kinds: new Set(
      events.map((event) => event.activityTaskScheduledEventAttributes?.activityType.name ?? event.eventType),
    ),
    namesTheMachine: [text, ...payloads].some((part) =>
      [root, `${tmpdir()}/`, `@${hostname()}`].some((name) => part.includes(name)),
    ),
  };
}

/** The history with the most kinds of event that are not in `seen`; of equals, the shortest. */
function richest(histories, seen) {
  const news = ({ kinds }) => [...kinds].filter((kind) => !seen.has(kind)).length;
  return histories.filter(news).sort((a, b) => news(b) - news(a) || a.length - b.length)[0];
}

const usable = record()
  .map(summarize)
  .filter(({ length, namesTheMachine }) => length <= MAX_EVENTS && !namesTheMachine);
for (const type of new Set(usable.map((history) => history.type))) {
  const own = usable.filter((history) => history.type === type);
  const first = richest(own, new Set());
  const stem = join(root, "test/histories", `${version}-${type.replace(/[A-Z]/g, "-$&").toLowerCase()}`);
  rmSync(`${stem}-2.json`, { force: true });
  for (const [index, kept] of [first, richest(own, first.kinds)].filter(Boolean).entries()) {
    writeFileSync(`${stem}-${index + 1}.json`, kept.text);
    process.stdout.write(`${type}: ${kept.length} events\n`);
  }
}
