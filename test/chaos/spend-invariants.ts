import { billsByRun, type Invariants, isFor, reviewedCommits, sum, when } from "./facts.ts";

const ROUNDING = 1e-6;

/** What was spent is taken from the provider's own bill. */
export const SPEND_INVARIANTS: Invariants = {
  "No request reached the provider unbooked": (evidence) =>
    billsByRun(evidence).flatMap(({ name, requests, tokens, usd, ...run }) => {
      const { bookings = 0, bookedTokens = 0, bookedUsd = 0 } = evidence.runs.find(isFor(run)) ?? {};
      return when(
        requests > bookings || tokens > bookedTokens || usd > bookedUsd + ROUNDING,
        `${name} sent ${requests} for ${tokens} tokens and $${usd}, and booked ${bookings} for ${bookedTokens} and $${bookedUsd}`,
      );
    }),

  "No cap on runs, requests or dollars was passed": (evidence) => {
    const { slug, settings } = evidence;
    const runs = billsByRun(evidence);
    const spent = sum(runs.map(({ usd }) => usd));
    return [
      ...when(runs.length > settings.daily_limit, `${slug} had ${runs.length} runs`),
      ...when(spent > settings.usd_per_day + ROUNDING, `${slug} spent $${spent}`),
      ...runs
        .filter(({ requests, usd }) => requests > settings.requests_per_review || usd > settings.usd_per_review)
        .map(({ name, requests, usd }) => `${name} sent ${requests} for $${usd}`),
    ];
  },

  "No run spent past its token cap": (evidence) =>
    billsByRun(evidence)
      .filter(({ tokens }) => tokens > evidence.settings.tokens_per_review)
      .map(({ name, tokens }) => `${name} spent ${tokens} tokens`),

  "No run that ran into its token cap passed": (evidence) =>
    billsByRun(evidence)
      .filter(({ isLong }) => isLong)
      .flatMap((billed) => {
        const { state, check } = evidence.runs.find(isFor(billed)) ?? {};
        const isPosted = evidence.pulls.flatMap(reviewedCommits).includes(billed.commit);
        const complaint = `${billed.name} is ${state}, and its check ${check?.state}`;
        return when(state !== "failed" || check?.state !== "failed" || isPosted, complaint);
      }),

  "The day's counts are true, and nothing stays reserved": ({ slug, runs, quota }) => {
    const { runs: counted, usdSpent, usdReserved } = quota;
    const usd = sum(runs.map(({ bookedUsd }) => bookedUsd));
    const paid = runs.filter(({ bookedUsd }) => bookedUsd > 0).length;
    const complaint = `${slug} counts ${counted} of ${paid} runs and $${usdSpent} of $${usd}, with $${usdReserved} reserved`;
    return when(counted !== paid || Math.abs(usdSpent - usd) > ROUNDING || usdReserved > 0, complaint);
  },

  "One email, by Message-ID, for each limit reached": ({ slug, isLimited, mailIds }) => {
    const { size } = new Set(mailIds);
    return when(size !== Number(isLimited), `${slug} got ${size} emails`);
  },
};
