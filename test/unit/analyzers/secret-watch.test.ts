import { generateKeyPairSync } from "node:crypto";
import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { redactor } from "../../../domain/analyzers/redactor.ts";
import { openKeyIn, SecretWatch } from "../../../domain/analyzers/secret-watch.ts";

const TOKEN = ["ghp", "wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx"].join("_");
const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
const KEY = String(privateKey.export({ type: "pkcs8", format: "pem" })).split("\n");
const watch = () => new SecretWatch([], async () => {});

test.each([0, 23_980, 31_980, 100_000])("a token is learned %i characters into a text", async (at) => {
  const secrets = watch();
  await secrets.learn(`${" ".repeat(at)}${TOKEN}${" ".repeat(9000)}`);
  expect(secrets.redact(`it starts ${TOKEN.slice(0, 20)}`)).toBe("it starts [redacted]");
});

test("a key is learned from a request that holds it with line numbers and no end", async () => {
  const secrets = watch();
  const content = KEY.slice(0, 3).map((line, index) => `${index + 1}\t${line}`);
  await secrets.learnFromJson({ messages: [{ content: content.join("\n") }] });
  expect(secrets.redact(`${KEY[1]} and ${KEY[2]}`)).toBe("[redacted] and [redacted]");
});

test("a key's short last line is learned from a diff", async () => {
  const secrets = watch();
  const lines = [KEY[0], KEY[1], "q3Zk81/x0w==", KEY.at(-2)];
  await secrets.learn(lines.map((line, index) => `${index + 1} +${line}\n`).join(""));
  expect(secrets.redact("it ends q3Zk81/x0w==")).toBe("it ends [redacted]");
});

test("code that names a key's armour hides no later hash", async () => {
  const secrets = watch();
  await secrets.learn(`const start = "${KEY[0]}";\n${"more();\n".repeat(50)}${"a1".repeat(20)}`);
  expect(secrets.found).toEqual([]);
});

test.each([
  [["https://oauth2", "GITHUB_TOKEN@example.com"].join(":"), "GITHUB_TOKEN is never set"],
  [["mongodb://<username>", "<password>@example.com/db"].join(":"), "<password> is not escaped"],
  [["xoxb", "1234-integration-test"].join("-"), "the integration-test folder"],
])("the example %s leaves ordinary text alone", async (example, text) => {
  const secrets = watch();
  await secrets.learn(example);
  expect([secrets.redact(example), secrets.redact(text)]).toEqual(["[redacted]", text]);
});

test("a passphrase is redacted without its address", () => {
  const phrase = "correcthorsebatterystaple";
  expect(redactor([`postgres://app:${phrase}@example.com/db`])(`it is ${phrase}`)).toBe("it is [redacted]");
});

test("a long text is redacted in turns, and no secret falls between two", async () => {
  let pauses = 0;
  const secrets = new SecretWatch([TOKEN], async () => pauses++);
  expect(await secrets.redactInTurns(`a ${TOKEN}\n`.repeat(5000))).toBe("a [redacted]\n".repeat(5000));
  expect(pauses).toBeGreaterThan(5);
});

test("a key that has not ended is searched again with what follows", () => {
  expect([openKeyIn(`x\n${KEY[0]}\n`), openKeyIn(KEY.join("\n"))]).toEqual([`${KEY[0]}\n`, ""]);
});

test("secretlint keeps no timing marks, which would grow with every text", async () => {
  await watch().learn("text");
  expect(performance.getEntriesByType("mark").filter(({ name }) => name.includes("lint"))).toEqual([]);
});

test("no secret survives redaction, and text with none is unchanged", () => {
  const secret = fc.stringMatching(/^[ab][ab:.]{0,300}[ab]$/, { size: "medium" });
  const property = fc.property(fc.array(secret, { minLength: 1 }), (secrets) => {
    const redact = redactor(secrets);
    for (const each of secrets) expect(redact(`x ${each} y`)).toMatch(/^x (\[redacted\])+ y$/);
    expect(redact("x: y.")).toBe("x: y.");
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
