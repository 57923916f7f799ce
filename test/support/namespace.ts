import { randomBytes } from "node:crypto";
import { temporalConnection } from "../../infra/temporal/connection.ts";
import { temporalAddress } from "./stack.ts";

/** A new namespace on the shared Temporal server. It goes when the server does. */
export async function freshNamespace(): Promise<string> {
  const namespace = `test-${randomBytes(6).toString("hex")}`;
  const connection = temporalConnection({ address: temporalAddress });
  try {
    await connection.workflowService.registerNamespace({
      namespace,
      workflowExecutionRetentionPeriod: { seconds: 86_400 },
    });
  } finally {
    await connection.close();
  }
  return namespace;
}
