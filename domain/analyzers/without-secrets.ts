import { storable } from "../markdown/characters.ts";
import { SecretWatch } from "./secret-watch.ts";

/** Assay's own tokens, which secretlint does not know. */
const OWN_TOKEN = /assay_[\w-]{32,}/g;

/** A copy of a JSON value that is safe to store, with each key or token in its texts redacted. */
export async function withoutSecrets<Value>(value: Value): Promise<Value> {
  const texts: string[] = [];
  const json = JSON.stringify(value, (_, item) => {
    if (typeof item === "string") texts.push(item);
    return item;
  });
  const all = texts.join("\n");
  const watch = new SecretWatch(all.match(OWN_TOKEN) ?? [], async () => {});
  await watch.learn(all);
  return JSON.parse(json, (_, item) => (typeof item === "string" ? watch.redact(storable(item)) : item));
}
