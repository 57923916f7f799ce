import type { Provider } from "../../domain/providers.ts";
import { startAssay } from "../support/command.ts";
import { type ProviderOptions, type ReceivedRequest, startProvider } from "../support/provider.ts";
import type { Context } from "./benchmark.ts";
import { changeOf } from "./instant-review.ts";

/** What reaches the provider during `assay review` of a 40-line change. Verification and the analyzers are on. */
export async function requestsOf(
  context: Context,
  name: Provider,
  script: ProviderOptions["script"],
): Promise<ReceivedRequest[]> {
  const provider = await startProvider({ script });
  const { stderr, code } = await startAssay(["review", changeOf(context, 40), "--verify", "--analyzers"], {
    ASSAY_HOME: context.repos.folder(),
    [`ASSAY_UPSTREAM_${name.toUpperCase()}`]: provider.url,
  }).ended.finally(provider.close);
  if (code !== 0) throw new Error(`The review failed:\n${stderr}`);
  return provider.requests;
}
