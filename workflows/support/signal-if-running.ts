import { getExternalWorkflowHandle, isCancellation, type SignalDefinition } from "@temporalio/workflow";

/** Temporal retries a signal between workflows by itself, and fails it only when nobody is there to take it. */
export async function signalIfRunning<Args extends unknown[]>(
  workflowId: string,
  signal: SignalDefinition<Args>,
  ...args: Args
): Promise<void> {
  try {
    await getExternalWorkflowHandle(workflowId).signal(signal, ...args);
  } catch (error) {
    if (isCancellation(error)) throw error;
  }
}
