import { importBuilt } from "./bundles.js";
import { setUpForDevelopment } from "./set-up.js";

await setUpForDevelopment(["callers"]);
await importBuilt("callers");
