/** What one line of a program's output says: steps for the transcript, a message, or why it failed. */
export interface ProgramUpdate {
  progress?: string[];
  /** The last one is the final message. */
  message?: string;
  failure?: string;
}

/** How to start an installed agent, Claude Code or Codex, and read the JSON events that it prints. */
export interface AgentProgram<Event> {
  title: string;
  /** Writes any configuration that the program needs, outside the clone. `variables` are for the commands that it runs. */
  prepare(task: {
    model: string;
    effort?: string;
    mayEdit: boolean;
    guidance: string;
    variables: Record<string, string>;
  }): {
    args: string[];
    env: NodeJS.ProcessEnv;
  };
  read(event: Event): ProgramUpdate;
}
