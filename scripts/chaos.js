import { importBuilt } from "./bundles.js";
import { setUpForDevelopment } from "./set-up.js";
import { PRODUCT } from "./targets.js";

await setUpForDevelopment([...Object.keys(PRODUCT), "chaos"]);
// The run looks for bubblewrap's leftovers, so there is no falling back on this machine's Docker.
process.env.DOCKER_HOST = "unix:///dev/null/docker.sock";
await importBuilt("chaos");
