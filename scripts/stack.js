// Node 20 cannot load TypeScript, so scripts import the bundle made from this file.
export { ensureBubblewrap } from "../infra/stack/programs.ts";
export { startScratchStack } from "../infra/stack/scratch-stack.ts";
