import { constants } from "node:fs";
import { access, readFile, stat, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { chooseAuditors } from "../domain/audit/auditors.ts";
import { MAX_BRIEF_CHARACTERS } from "../domain/audit/plan.ts";
import { auditSummary, renderAudit } from "../domain/audit/render.ts";
import { decodeText } from "../domain/diff/text.ts";
import { messageOf, UserError } from "../domain/errors.ts";
import { storable, withoutControls } from "../domain/markdown/characters.ts";
import { LocalRepository } from "../infra/git/local-repository.ts";
import { Interrupted, interruption } from "./interruption.ts";
import { modelAccess } from "./local/model-access.ts";
import type { AuditOptions } from "./local/options.ts";
import { Progress, type Watch } from "./progress.ts";
import { withScratchStack } from "./with-scratch-stack.ts";

/** An interrupted audit still writes a report of the parts that were paid for. */
const INTERRUPT_GRACE_MS = 10_000;

/** Returns the exit code. */
export async function audit(path: string, options: AuditOptions): Promise<number> {
  const watch = { signal: interruption(), progress: new Progress() };
  const { report, failure } = await auditLocally(path, options, watch).finally(() => watch.progress.end());
  if (report) {
    const { out, format = out?.toLowerCase().endsWith(".json") ? "json" : "markdown" } = options;
    const text = format === "json" ? `${JSON.stringify(report, null, 2)}\n` : renderAudit(report);
    if (out === undefined) process.stdout.write(text);
    else await save(out, text);
    process.stderr.write(`${auditSummary(report)}${out === undefined ? "" : ` The report is in ${out}.`}\n`);
  }
  if (failure) process.stderr.write(`assay: ${withoutControls(failure.message)}\n`);
  if (watch.signal.reason instanceof Interrupted) return watch.signal.reason.exitCode;
  return report ? 0 : 2;
}

async function auditLocally(path: string, options: AuditOptions, watch: Watch) {
  if (options.refusal) throw new UserError(options.refusal);
  if (options.out !== undefined) await checkWritable(options.out);
  const brief = options.brief === undefined ? null : await readBrief(options.brief);
  const source = await LocalRepository.open(resolve(path));
  const sha = await source.getCommit(options.ref, "--ref");
  const access = await modelAccess({ ...options, model: undefined }, process.env);
  const auditors = chooseAuditors(options.model ?? [], access.providers, access.config);
  const { limits, prices } = access.config;
  const order = { auditors, brief, parts: options.part ?? [], limits, prices };
  return withScratchStack(
    { ...watch, graceMs: INTERRUPT_GRACE_MS },
    () => import("./local/audit-pipeline.ts"),
    ({ runAudit, withLocalWorker }, stack, jail) =>
      withLocalWorker(stack, (worker) =>
        runAudit({ ...access, ...watch, source, sha, order, dataFolder: stack.scratchFolder }, worker, jail),
      ),
  );
}

/** Before anything is spent, and without touching a file that is there. */
async function checkWritable(file: string): Promise<void> {
  const refusal = (cause: string) =>
    new UserError(`--out ${file} cannot be written: ${cause}. Name a file in a folder that you may write to.`);
  const existing = await stat(file).catch((error) => {
    if (error.code !== "ENOENT") throw refusal(messageOf(error));
  });
  if (file === "" || file.endsWith("/") || existing?.isDirectory()) throw refusal("it is not a file's name");
  await access(existing ? file : dirname(resolve(file)), constants.W_OK).catch((error) => {
    throw refusal(error.code === "ENOENT" ? "its folder does not exist" : messageOf(error));
  });
}

/** A report that was paid for is never lost. */
async function save(file: string, text: string): Promise<void> {
  await writeFile(file, text).catch((error) => {
    process.stdout.write(text);
    throw new UserError(`--out ${file} cannot be written (${messageOf(error)}), so the report was printed.`);
  });
}

async function readBrief(file: string): Promise<string> {
  const refusal = (cause: string) =>
    new UserError(
      `--brief ${file} ${cause}. Give a text file of at most ${MAX_BRIEF_CHARACTERS.toLocaleString("en-US")} characters.`,
    );
  const bytes = await readFile(file).catch((error) => Promise.reject(refusal(`cannot be read (${messageOf(error)})`)));
  const text = decodeText(bytes)?.text.trim();
  if (!text) throw refusal("holds no text");
  if (text.length > MAX_BRIEF_CHARACTERS) throw refusal("is too long");
  return storable(text);
}
