import { lintSource } from "@secretlint/core";
import { secretLintProfiler } from "@secretlint/profiler";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { Passage, SecretHit } from "./protocol.ts";

type Message = Awaited<ReturnType<typeof lintSource>>["messages"][number];

// The profiler is always on, keeps every mark, and takes quadratic time in the number of texts.
secretLintProfiler.mark = () => {};

const PREFIX = "@secretlint/secretlint-rule-";
const config = {
  // That one rule finds nothing: it obeys `secretlint-disable` comments.
  rules: rules.filter(({ meta }) => meta.id !== `${PREFIX}filter-comments`).map((rule) => ({ id: rule.meta.id, rule })),
};

export async function findSecrets(passages: Passage[]): Promise<SecretHit[]> {
  const hits: SecretHit[] = [];
  for (const [passage, { path, text }] of passages.entries()) {
    // The only other extension that a rule asks for, .p12, makes it open the file.
    const ext = path.endsWith(".json") ? ".json" : "";
    const source = { content: text, filePath: path, ext, contentType: "text" } as const;
    const { messages } = await lintSource({ source, options: { config, noPhysicFilePath: true } });
    for (const message of messages) {
      const [start, end] = rangeOf(message, text);
      if (start < end) hits.push({ passage, rule: message.ruleId.replace(PREFIX, ""), start, end });
    }
  }
  return hits;
}

/** Some rules report a range that is not the secret's, which would leave part of it unredacted. */
function rangeOf({ ruleId, range: [start, end], data }: Message, text: string): [number, number] {
  const value =
    ruleId === `${PREFIX}gcp`
      ? /"private_key"\s*:\s*"([^"]+)/.exec(text)?.[1]
      : // These give the secret's length, but the start of the name before it.
        Object.values(data ?? {}).find((item) => typeof item === "string" && item.length === end - start);
  const at = typeof value === "string" ? text.indexOf(value, start) : -1;
  return at < 0 ? [start, end] : [at, at + String(value).length];
}
