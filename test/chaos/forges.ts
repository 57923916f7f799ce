import { join } from "node:path";
import { ADMIN, PASSWORD } from "../support/forges/gitea/server.ts";
import { startGiteaWorld } from "../support/forges/gitea.ts";
import { startGitHubWorld } from "../support/forges/github.ts";
import { startGitLabWorld } from "../support/forges/gitlab.ts";
import { startRelay } from "./relay.ts";

/** `linkTo` gives a stand-in the address for its links. `cloneUrl` leads past the relay. */
const WORLDS = {
  async GitHub() {
    const world = await startGitHubWorld();
    const linkTo = (url: string) => Object.assign(world.hub, { url });
    return { world, linkTo, cloneUrl: (slug: string) => world.hub.repo(slug).bare.path };
  },
  async GitLab() {
    const world = await startGitLabWorld();
    const linkTo = (url: string) => Object.assign(world.instance, { url });
    const cloneUrl = (slug: string) =>
      world.instance.projects.find(({ fullPath }) => fullPath === slug).repository.path;
    return { world, linkTo, cloneUrl };
  },
  async Gitea() {
    // Gitea's own default.
    const world = await startGiteaWorld({ pageSize: 50 });
    return { world, cloneUrl: (slug: string) => `${world.url.replace("//", `//${ADMIN}:${PASSWORD}@`)}/${slug}.git` };
  },
};

/** Of this many writes of one kind, the first loses its answer. */
const LOSE_EVERY = 25;

/** Such as "POST pulls/reviews", or null for a request that changes no repository. A push counts. */
function kindOfWrite(method: string, url: string): string | null {
  if (method === "GET" || /upload-pack|graphql|\/app\/|\/hooks/.test(url)) return null;
  const words = url.split(/[/?]/).filter((part) => /^[a-z_-]+$/.test(part));
  return `${method} ${words.slice(-2).join("/")}`;
}

/** A forge, which Assay reaches through a relay that loses answers and has outages. People reach it directly. */
export async function startForge(title: string, root: string) {
  const { world, linkTo, cloneUrl } = await WORLDS[title]();
  const counts = { writes: 0, lostAnswers: 0, refused: 0 };
  const writesByKind = new Map<string, number>();
  let outage = { dueMs: 0, until: 0 };

  const { port, origin } = new URL(world.url);
  const relay = await startRelay(Number(port), join(root, `${world.kind}.log`), async ({ method, url }, forward) => {
    if (outage.dueMs > 0) outage = { dueMs: 0, until: Date.now() + outage.dueMs };
    if (Date.now() < outage.until) {
      counts.refused++;
      return { status: 503, fault: "outage" };
    }
    const answer = await forward();
    const kind = kindOfWrite(method, url);
    if (!kind || answer.status >= 300) return answer;
    counts.writes++;
    const earlier = writesByKind.get(kind) ?? 0;
    writesByKind.set(kind, earlier + 1);
    if (earlier % LOSE_EVERY > 0) return answer;
    counts.lostAnswers++;
    return { status: 502, fault: "carried out, and the answer lost" };
  });
  const url = world.url.replace(origin, relay.url);
  linkTo?.(url);

  return {
    ...{ title, world, url, cloneUrl, counts },
    /** The path at which Assay takes its webhooks, once it is connected. */
    webhookPath: "",
    /** It starts with the next request, so that no outage goes unnoticed. */
    goDown(ms: number) {
      outage.dueMs = ms;
    },
    isUp: () => outage.dueMs === 0 && Date.now() >= outage.until,
    close: () => relay.close().then(world.close),
  };
}

export type Forge = Awaited<ReturnType<typeof startForge>>;
