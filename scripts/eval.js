import { importBuilt } from "./bundles.js";
import { setUpForDevelopment } from "./set-up.js";
import { PRODUCT } from "./targets.js";

await setUpForDevelopment([...Object.keys(PRODUCT), "eval"]);
await importBuilt("eval");
