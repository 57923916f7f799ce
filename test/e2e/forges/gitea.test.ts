import { startGiteaWorld } from "../../support/forges/gitea.ts";
import { describeCommands, describeReviews } from "./behaviour.ts";
import { describeEvidence } from "./evidence.ts";
import { describeSignIn } from "./gitea-sign-in.ts";
import { describeIntent } from "./intent.ts";
import { describePolling } from "./polling.ts";
import { describeRemoval } from "./removal.ts";
import { useForge } from "./support.ts";

const on = useForge(startGiteaWorld);
describeReviews(on);
describeCommands(on);
describeRemoval(on);
describeEvidence(on);
describeIntent(on);
describeSignIn(on);
describePolling(on, async ({ owner, name }) => {
  const hooks = `/repos/${owner}/${name}/hooks`;
  const [{ id }] = await on.world.site.list(hooks);
  const setActive = (active) => on.world.site.api(`PATCH ${hooks}/${id}`, { active, events: ["pull_request"] });
  await setActive(false);
  return () => setActive(true);
});
