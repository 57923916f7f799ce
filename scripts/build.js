import { setUp } from "./set-up.js";

const names = process.argv.slice(2);
await setUp(names.length > 0 ? names : undefined);
