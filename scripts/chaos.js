import { importBuilt } from "./bundles.js";
import { setUp } from "./set-up.js";
import { PRODUCT } from "./targets.js";

await setUp([...Object.keys(PRODUCT), "chaos"]);
// The run looks for bubblewrap's leftovers, so there is no falling back on this machine's Docker.
process.env.DOCKER_HOST = "unix:///dev/null/docker.sock";
await importBuilt("chaos");
