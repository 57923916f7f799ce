// Starts a jail's program from `NAME.code`, with the bytecode that the build left in `NAME.cache`.
// Both are read-only in a jail. Under another Node than the build's, the code is compiled as usual.
const { readFileSync } = require("node:fs");
const { Script } = require("node:vm");

/** V8 itself compares only the code's length. The code's first line is its hash. */
const labelOf = (code) =>
  Buffer.from(`${code.slice(0, code.indexOf("\n"))} ${process.version} ${process.platform} ${process.arch}\n`);

function makeCodeCache(code) {
  const { setFlagsFromString } = require("node:v8");
  // By default, a function has no bytecode until its first call.
  setFlagsFromString("--no-lazy");
  const script = new Script(code, { filename: "program" });
  setFlagsFromString("--lazy");
  process.stdout.write(Buffer.concat([labelOf(code), script.createCachedData()]));
}

function run(code, cache) {
  const label = labelOf(code);
  const cachedData = label.equals(cache.subarray(0, label.length)) ? cache.subarray(label.length) : undefined;
  const main = new Script(code, { filename: `${__filename}.code`, cachedData }).runInThisContext();
  // As for a module, it is a failure when an `await` never ends.
  const fail = () => process.exit(13);
  process.once("beforeExit", fail);
  main(require, `file://${__filename}`).then(() => process.off("beforeExit", fail));
}

if (process.argv[2] === "--make-code-cache") makeCodeCache(readFileSync(0, "utf8"));
else run(readFileSync(`${__filename}.code`, "utf8"), readFileSync(`${__filename}.cache`));
