import type { Services } from "../../app/services.ts";
import { agentPrompt } from "../../domain/findings/agent-prompt.ts";
import type { Finding } from "../../domain/findings/types.ts";
import { findingJson } from "../../domain/review/result.ts";
import { listFindings } from "../../infra/db/findings.ts";
import { type Caller, type NumberedRef, notFound, pullFor } from "../access.ts";

export async function listPullFindings(
  services: Services,
  caller: Caller,
  input: NumberedRef & { state: Finding["state"] | "all" },
) {
  const { pull } = await pullFor(services, caller, input, "read");
  const findings = (await listFindings(services.db, pull.id)).filter(({ state }) =>
    [state, "all"].includes(input.state),
  );
  const open = findings.filter(({ state }) => state === "open");
  return {
    head_sha: pull.headSha,
    reviewed_sha: pull.reviewedSha,
    findings: findings.map(findingJson),
    agent_prompt: open.length > 0 ? agentPrompt(open) : null,
  };
}

export async function getFinding(services: Services, caller: Caller, input: NumberedRef & { id: string }) {
  const { pull } = await pullFor(services, caller, input, "read");
  const finding = (await listFindings(services.db, pull.id)).find(({ id }) => id === input.id.toUpperCase());
  if (!finding) throw notFound("finding");
  return { ...findingJson(finding), agent_prompt: agentPrompt([finding]) };
}
