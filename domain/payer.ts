/** Whose model key a repository uses: that of the person who saved its settings, or the company's. */
export const PAYER_KINDS = ["personal", "instance"] as const;
export type PayerKind = (typeof PAYER_KINDS)[number];

/** Stands in for a login as the payer of a run on the company's key. It is stored, and no login has a space. */
export const COMPANY = "the company";

export const payerKind = ({ instancePays }: { instancePays: boolean }): PayerKind =>
  instancePays ? "instance" : "personal";

/** The subject of "… must save a key". */
export const keyHolder = (payer: string) => (payer === COMPANY ? "An instance admin" : payer);
