import { runJest } from "./jest.js";
import { setUp } from "./set-up.js";

await setUp([]);
process.exitCode = await runJest();
