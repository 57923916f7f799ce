import { importBuilt } from "./bundles.js";
import { setUp } from "./set-up.js";
import { PRODUCT } from "./targets.js";

await setUp([...Object.keys(PRODUCT), "eval"]);
await importBuilt("eval");
