import { build } from "./bundles.js";
import { ensurePackages } from "./packages.js";
import { progress } from "./root.js";

const OLDEST_NODE = [20, 20];

export function fail(error) {
  progress(error.message);
  process.exit(2);
}

function checkNode() {
  const [major, minor] = process.versions.node.split(".").map(Number);
  if (major > OLDEST_NODE[0] || (major === OLDEST_NODE[0] && minor >= OLDEST_NODE[1])) return;
  throw new Error(`This is Node ${process.versions.node}. Install Node ${OLDEST_NODE.join(".")} or newer.`);
}

/** Installs the product's packages and builds the targets (by default, the product), or exits with 2. */
export async function setUp(targets, { withDev = false } = {}) {
  try {
    checkNode();
    ensurePackages(withDev);
    await build(targets);
  } catch (error) {
    fail(error);
  }
}

/** Also installs the packages that only tests and tools need. */
export const setUpForDevelopment = (targets) => setUp(targets, { withDev: true });
