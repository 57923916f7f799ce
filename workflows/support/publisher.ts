import { endingOf } from "./ending.ts";

/** Publishes beside a workflow's other work, one attempt at a time, so that a slow forge holds nothing else up. */
export class Publisher {
  isBusy = false;
  private isRequested = false;

  constructor(private readonly publish: () => Promise<void>) {}

  request(): void {
    this.isRequested = true;
    if (!this.isBusy) void this.drain();
  }

  private async drain(): Promise<void> {
    this.isBusy = true;
    while (this.isRequested) {
      this.isRequested = false;
      // What fails stays marked as unpublished, for the sweep.
      await endingOf(this.publish);
    }
    this.isBusy = false;
  }
}
