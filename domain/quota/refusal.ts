import type { Failure } from "../run.ts";
import { pluralize } from "../wording.ts";
import { endOfDay, localTime } from "./days.ts";
import type { QuotaPolicy } from "./policy.ts";
import type { LimitKind, QuotaDenial, QuotaRefusal } from "./types.ts";

/** Nobody knows when the runs under way will end. */
const HELD_RETRY_MS = 60_000;

export const LIMIT_TITLES: Record<LimitKind, string> = {
  daily: "Daily review limit reached",
  usd: "Daily spending limit reached",
  instance_usd: "The instance's daily spending limit reached",
  author_hourly: "Hourly review limit reached",
  pull_automatic: "Automatic review limit reached",
  pull_all: "This pull request's review limit reached",
  background: "Waiting to be reviewed again",
};

export const LIMIT_CHANGED: Failure = {
  title: "Waiting for a review request",
  message:
    "A limit refused the last review of this commit, and has been changed since. Someone with write access can request a review.",
};

const dollars = (usd: number) =>
  usd.toLocaleString("en-US", { style: "currency", currency: "USD", maximumFractionDigits: 6 });

function explain({ limit, cap, held }: QuotaDenial, { name, payer }: QuotaPolicy, when: string): string {
  const isInstance = limit === "instance_usd";
  const raise = isInstance
    ? "An instance admin can raise it in the instance's settings"
    : `${payer ?? "An admin"} can raise it in the repository's settings`;
  const remedy = `${raise}; otherwise it lifts at ${when}.`;
  switch (limit) {
    case "daily":
      return `${name} has reached its limit of ${pluralize(cap, "run")} a day, of any kind. ${remedy}`;
    case "author_hourly":
      return `This pull request's author has reached the limit of ${pluralize(cap, "review")} an hour. ${remedy}`;
    case "pull_automatic":
      return `This pull request has had its ${cap} automatic reviews for the day. Ask for a review; otherwise the limit lifts at ${when}.`;
    case "pull_all":
      return `This pull request has had its ${cap} reviews for the day. The limit lifts at ${when}.`;
    case "background": {
      const wait = held
        ? "A few such reviews run at a time, so that new ones go first."
        : `The rest of today's limits is kept for new and requested reviews, so it waits until ${when} at least.`;
      return `The base or its rules changed, so this commit will be reviewed again. ${wait} To have it sooner, ask for a review.`;
    }
    default: {
      const budget = `${isInstance ? "this instance" : name}'s limit of ${dollars(cap)} a day`;
      if (!held) return `Too little is left of ${budget} for another run. ${remedy}`;
      return `Runs under way may need what is left of ${budget}. This one goes on by itself when they end.`;
    }
  }
}

export function refusalOf(denial: QuotaDenial, policy: QuotaPolicy, nowMs: number): QuotaRefusal {
  const { limit, held, date } = denial;
  const timeZone = limit === "instance_usd" ? policy.instance.timeZone : policy.settings.time_zone;
  const liftsAtMs = held ? nowMs + HELD_RETRY_MS : (denial.liftsAtMs ?? endOfDay(date, timeZone));
  const wholeMinute = Math.ceil(liftsAtMs / 60_000) * 60_000;
  return {
    limit,
    title: held && limit !== "background" ? "Waiting for other runs to end" : LIMIT_TITLES[limit],
    message: explain(denial, policy, `${localTime(wholeMinute, timeZone)} (${timeZone})`),
    liftsAt: new Date(liftsAtMs).toISOString(),
    isQueued: held === true || limit === "background",
  };
}
