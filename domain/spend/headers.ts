/** Response headers in which the proxy tells the agent what is left, counting the answered request's booking as spent. */
export const BUDGET_HEADERS = {
  requestsLeft: "x-assay-requests-left",
  tokensLeft: "x-assay-tokens-left",
  /** The two dollar headers are sent only under a dollar cap. */
  usdLeft: "x-assay-usd-left",
  tokensBooked: "x-assay-tokens-booked",
  usdBooked: "x-assay-usd-booked",
} as const;
