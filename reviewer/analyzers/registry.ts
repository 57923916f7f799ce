import { findSecrets } from "../../domain/analyzers/find-secrets.ts";
import type { Analyzer } from "../../domain/analyzers/protocol.ts";
import { oxlint } from "./oxlint.ts";

/** Every analyzer. Their findings are listed in this order. */
export const ANALYZERS: Analyzer[] = [
  // It lives in domain/, since the worker also searches prompts and transcripts with it.
  { name: "secretlint", findSecrets },
  oxlint,
];
