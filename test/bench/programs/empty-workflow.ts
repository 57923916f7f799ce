import { proxyActivities } from "@temporalio/workflow";

const { nothing } = proxyActivities<{ nothing(): Promise<void> }>({ startToCloseTimeout: "1m" });

export async function empty(steps: number): Promise<void> {
  for (let step = 0; step < steps; step++) await nothing();
}
