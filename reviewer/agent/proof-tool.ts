import { createHash } from "node:crypto";
import { once } from "node:events";
import { request } from "node:http";
import { json } from "node:stream/consumers";
import type { JSONSchema7 } from "ai";
import { messageOf } from "../../domain/errors.ts";
import type { TrialReport } from "../../domain/evidence/trial.ts";
import { readId } from "../../domain/findings/candidate.ts";
import { fieldsOf, parseObject } from "../../domain/json.ts";
import { logProgress } from "../log-progress.ts";
import { errorResult } from "./tool-protocol.ts";
import { keepEnds } from "./tools/clip.ts";

const SCHEMA: JSONSchema7 = {
  type: "object",
  properties: {
    id: { type: "string", description: "The claim's id" },
    proof: {
      type: "object",
      properties: {
        files: {
          type: "object",
          additionalProperties: { type: "string" },
          description: "Each new file's text, by path",
        },
        command: { type: "string" },
        expect: { type: "string" },
        patch: { type: "string" },
      },
      required: ["command", "expect"],
    },
  },
  required: ["id", "proof"],
};

export const TRY_PROOF = {
  name: "try_proof",
  description:
    "Have Assay run a claim's proof on the head and its controls, as it will after you answer. It uses fresh clones, without anything that you wrote in yours. Tries are few.",
  schema: SCHEMA,
};

/** The verifier's tool `try_proof`. The worker runs it, and is asked through the model socket, which no command can reach. */
export class ProofTool {
  /** How each call went, by the hash of its input. Saved in checkpoints, beside the calls themselves. */
  results: Record<string, TrialReport["result"]> = {};

  constructor(private readonly url: URL) {}

  async call(input: unknown, bytes: number, seconds: number): Promise<string> {
    const trial = readTrial(input);
    logProgress(`${TRY_PROOF.name} ${trial.id}`);
    const signal = AbortSignal.timeout(Math.ceil(seconds * 1000));
    try {
      // `fetch` gives up on an answer after five minutes.
      const sent = request(this.url, { method: "POST", signal, agent: false }).end(JSON.stringify(trial));
      const [response] = await once(sent, "response");
      if (response.statusCode !== 200) throw new Error(`The worker answered ${response.statusCode}.`);
      const { result, text } = (await json(response)) as TrialReport;
      this.results[hash(input)] = result;
      logProgress(text.split("\n", 1).join());
      return keepEnds(text, bytes, "");
    } catch (error) {
      this.results[hash(input)] ??= "untested";
      return errorResult(signal.aborted ? "There was no time left to finish this call." : messageOf(error), bytes);
    }
  }

  /**
   * Each claim's last proof that was reproduced, among the inputs of this tool's calls. Failing that, its last that could
   * not be run, so that a fault is never taken for the lack of a proof.
   */
  proofsIn(inputs: unknown[]): Map<string | null, unknown> {
    const trials = ["untested", "reproduced"]
      .flatMap((result) => inputs.filter((input) => this.results[hash(input)] === result))
      .map(readTrial);
    return new Map(trials.map(({ id, proof }) => [id, proof]));
  }
}

/** Small models often send a nested object as a string of JSON. */
function readTrial(input: unknown) {
  const { id, proof } = fieldsOf(input);
  return { id: readId(id), proof: typeof proof === "string" ? parseObject(proof) : proof };
}

const hash = (input: unknown) =>
  createHash("sha256")
    .update(JSON.stringify(input ?? null))
    .digest("base64url");
