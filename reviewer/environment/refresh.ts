/** What a set-up jail tells later jails about its layer, as JSON. The set-up could have forged it. */
export type LayerRecord = Record<string, unknown>;

export interface RefreshContext {
  /** The variables of the repository's commands. */
  env: NodeJS.ProcessEnv;
  /** If so, nothing of the layer or the clone may be run. */
  hasModel: boolean;
  log(text: string): void;
}

/** Runs in each later jail once the layer is in place. If it throws, the command does not run. */
export async function refreshForCommit(_record: LayerRecord, _context: RefreshContext): Promise<void> {}
