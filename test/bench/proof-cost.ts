import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { openDatabase } from "../../infra/db/database.ts";
import { forgetLocalReviews } from "../../infra/db/local-review.ts";
import { DEFAULT_JAIL_LIMITS } from "../../infra/jail/jail.ts";
import { openJail } from "../../infra/jail/open-jail.ts";
import { startScratchStack } from "../../infra/stack/scratch-stack.ts";
import { reviewWithProof } from "../support/proofs.ts";
import { type Benchmark, interleaved, timed } from "./benchmark.ts";

const run = promisify(execFile);
const TEST = `require("node:test")("adds", () => require("node:assert").equal(require("./math.js").add(2, 1), 3));\n`;
const proof = { files: { "proof.test.js": TEST }, command: "node --test proof.test.js", expect: "1 == 3" };
const math = (operator: string) => ({ "math.js": `exports.add = (a, b) => a ${operator} b;\n` });

export const proofCost: Benchmark = {
  name: "proof",
  what: "runProof, with the base as its control",
  against: "3 bare runs and 3 bare jails",
  unit: "ms",
  target: "at most 1.5x",
  meetsTarget: ({ measured, baseline }) => measured <= 1.5 * baseline,
  async run({ repos }) {
    const source = repos.withChange(math("+"), math("-"));
    const bare = repos.clone(source);
    bare.write(proof.files);
    const stack = await startScratchStack(repos.folder(), () => {}, new AbortController().signal);
    const [{ db, close }, jail] = await Promise.all([openDatabase(stack.databaseUrl), openJail(() => {})]);

    async function measure() {
      await forgetLocalReviews(db);
      const review = await reviewWithProof({ db, jail, dataFolder: repos.folder(), source }, { proof });
      return timed(async () => {
        const { status, reason } = await review.run();
        if (status !== "reproduced") throw new Error(reason);
      });
    }

    /** A bare jail has an empty folder for its clone, and runs `true`. */
    async function baseline() {
      const limits = { ...DEFAULT_JAIL_LIMITS, seconds: 60 };
      for (let round = 0; round < 3; round++) {
        await run("bash", ["-c", `${proof.command}; true`], { cwd: bare.folder });
        await jail.run({
          checkout: async () => {},
          command: "true",
          limits,
          onOutput() {},
          signal: new AbortController().signal,
        });
      }
    }

    try {
      return await interleaved(7, measure, () => timed(baseline));
    } finally {
      await close();
      await stack.stop();
    }
  },
};
