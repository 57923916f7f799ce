import { join } from "node:path";
import { packageRoot } from "../../infra/system/files.ts";

export const RELEASES = join(packageRoot, "test/releases");

/** The recorded databases hold only made-up secrets, sealed under this key. */
export const RECORDING = {
  env: { ASSAY_MASTER_KEY: Buffer.alloc(32, 1).toString("base64"), ASSAY_PUBLIC_URL: "https://assay.example.com" },
  durations: { sweepSeconds: 86_400 },
};
