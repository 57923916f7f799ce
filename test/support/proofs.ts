import { randomUUID } from "node:crypto";
import { MockActivityEnvironment } from "@temporalio/testing";
import { runProof } from "../../activities/evidence/evidence-steps.ts";
import { readProof } from "../../domain/evidence/proof.ts";
import { addLocalRepository, addLocalReview } from "../../infra/db/local-review.ts";
import { findOutcome, saveFirstOutcome, saveSnapshot } from "../../infra/db/run-data.ts";
import { mirrorOf } from "../../infra/git/mirror.ts";
import { readSnapshot } from "../../infra/git/read-snapshot.ts";
import { Remote } from "../../infra/git/remote.ts";

/**
 * A review of `feature` against `main`, whose verifier has offered this proof. `run` is the activity, and gives the evidence.
 * `seconds` is the review's limit, of which the proof's is a share.
 */
export async function reviewWithProof({ db, jail, dataFolder, source }, { proof, claim = {}, build, seconds = 1800 }) {
  const [baseSha, headSha] = ["main", "feature"].map((branch) => source.git("rev-parse", branch));
  const repository = await addLocalRepository(db, { id: randomUUID(), url: source.folder });
  const pull = { title: "Change", body: "", headRef: "feature", headSha, baseRef: "main", baseSha };
  const config = { runtime: "custom", limits: { tokens: 1e6, requests: 9, usd: null }, seconds, prices: {} };
  const { id: runId } = await addLocalReview(db, repository, pull, config);
  const deps = { db, jail, log: console, dataFolder, remoteOf: async () => new Remote(source.folder) };
  const mirror = mirrorOf(dataFolder, repository.id);
  await mirror.ensureCommits([headSha, baseSha], deps.remoteOf);
  const setting = { pull, runConfig: config, earlier: null, hasOpenFindings: false };
  await saveSnapshot(db, runId, await readSnapshot(mirror, { base: baseSha, head: headSha }, setting));
  const judgement = { key: "", proof: readProof(proof), claim: { path: "", line: 1, suggestion: null, ...claim } };
  await saveFirstOutcome(db, { runId, part: "verify", outcome: { judgements: [judgement] } });
  if (build) await saveFirstOutcome(db, { runId, part: "setup", outcome: { setUp: { build, problem: null } } });
  return {
    async run() {
      await new MockActivityEnvironment().run(() => runProof(deps, runId, "proof/0"));
      return (await findOutcome(db, runId, "proof/0")).evidence;
    },
  };
}
