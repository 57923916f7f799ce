import { runJest } from "./jest.js";
import { setUpForDevelopment } from "./set-up.js";

await setUpForDevelopment([]);
process.exitCode = await runJest();
