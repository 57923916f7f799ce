// Goes before a tool from node_modules/.bin, which a fresh checkout does not have yet.
import { setUpForDevelopment } from "./set-up.js";

await setUpForDevelopment([]);
