import { JAIL_PATHS } from "../jail-protocol.ts";

/** A layer is one tar archive for each of these folders, and a `LayerSummary`. Only jails ever unpack the archives. */
export const LAYER_FOLDERS = { repo: JAIL_PATHS.clone, home: JAIL_PATHS.home } as const;
export type LayerPart = keyof typeof LAYER_FOLDERS;
export const LAYER_PARTS = Object.keys(LAYER_FOLDERS) as LayerPart[];

export interface LayerSummary {
  /** What the set-up jail says that its files take up. No later jail gives them much more room than that. */
  bytes: number;
  /** For `refreshForCommit`. */
  record: Record<string, unknown>;
}
