import { concludeRun } from "../app/runs/conclude.ts";
import { beginAudit } from "./audit/audit-steps.ts";
import { setUpEnvironment } from "./environment/set-up.ts";
import { runCheck, runProof } from "./evidence/evidence-steps.ts";
import { runBaseline, testFix } from "./fix/test-fix.ts";
import { launchJail, settleUsage } from "./jail/launch-jail.ts";
import { postResult } from "./review/post-result.ts";
import { snapshotRules } from "./review/snapshot-rules.ts";
import type { Dependencies } from "./support/dependencies.ts";

type Bound<Steps> = {
  [Name in keyof Steps]: Steps[Name] extends (context: never, ...args: infer Args) => infer Result
    ? (...args: Args) => Result
    : never;
};

/** An activity is a plain function whose first parameter is what it depends on. This supplies it; a workflow gives the rest. */
export function bind<Context, Steps extends Record<string, (context: Context, ...args: never[]) => Promise<unknown>>>(
  context: Context,
  steps: Steps,
) {
  return Object.fromEntries(
    Object.entries(steps).map(([name, step]) => [name, step.bind(null, context)]),
  ) as Bound<Steps>;
}

/** The activities that start jails. In the service they have a queue of their own. */
export const JAIL_STEPS = { launchJail, setUpEnvironment, runCheck, runProof, runBaseline, testFix };

/** What a review or an audit needs, in the service and on the command line. */
export function createReviewActivities(deps: Dependencies) {
  return bind(deps, { snapshotRules, ...JAIL_STEPS, settleUsage, postResult, beginAudit, concludeAudit: concludeRun });
}
