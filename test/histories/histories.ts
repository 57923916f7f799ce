import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Client } from "@temporalio/client";
import { historyToJSON } from "@temporalio/common/proto-utils";

export async function historiesOf(temporal: Client) {
  const all = [];
  for await (const { workflowId, history } of temporal.workflow.list().intoHistories())
    all.push({ workflowId, history });
  return all;
}

/** Every string and payload in a value, decoded. */
export function textOf(value: unknown): string {
  if (ArrayBuffer.isView(value)) return Buffer.from(value as Uint8Array).toString();
  return value && typeof value === "object" ? Object.values(value).map(textOf).join("\n") : String(value);
}

export async function saveHistories(temporal: Client, folder: string): Promise<void> {
  for (const { workflowId, history } of await historiesOf(temporal)) {
    const saved = { workflowId, history: JSON.parse(historyToJSON(history)) };
    writeFileSync(join(folder, `${randomUUID()}.json`), JSON.stringify(saved));
  }
}
