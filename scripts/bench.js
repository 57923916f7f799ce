import { importBuilt } from "./bundles.js";
import { setUpForDevelopment } from "./set-up.js";
import { PRODUCT } from "./targets.js";

await setUpForDevelopment([...Object.keys(PRODUCT), "bench"]);
// The figures are bubblewrap's, so there is no falling back on this machine's Docker.
process.env.DOCKER_HOST = "unix:///dev/null/docker.sock";
await importBuilt("bench");
