import { importBuilt } from "./bundles.js";
import { setUp } from "./set-up.js";

await setUp();
// npm runs scripts at the package's root, but paths are meant from where the command was typed.
if (process.env.INIT_CWD) process.chdir(process.env.INIT_CWD);
await importBuilt("cli");
