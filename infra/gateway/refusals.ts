const MAX_NAMED = 10;
const MAX_ADDRESS_LENGTH = 200;

/** Why the gateway does not serve a request. */
export class Refusal extends Error {
  /** Requests with the same fix are reported together. */
  readonly fix: string;
  /** 403 is the one status that no package manager retries, so a fault that may pass has another. */
  readonly status: number;

  constructor(what: string, fix: string, status = 403) {
    super(what);
    this.fix = fix;
    this.status = status;
  }
}

/** All that a refusal shows of an address, since a path may hold a token and a query a signature. */
export const originOf = (url: URL | string) => new URL(url).origin.slice(0, MAX_ADDRESS_LENGTH);

export function notListed(url: URL, how = ""): Refusal {
  const origin = originOf(url);
  return new Refusal(
    `An address at ${origin}${how} is not among the listed registries.`,
    `To allow it, whoever runs Assay adds ${origin}/ or a folder of it to ASSAY_REGISTRIES, as in ASSAY_REGISTRIES=default,${origin}/`,
  );
}

/** What a gateway refused, for the end of a set-up's log. */
export class RefusalLog {
  readonly #byFix = new Map<string, { first: string; count: number }>();
  #unnamed = 0;

  add({ message, fix }: Refusal): void {
    const known = this.#byFix.get(fix);
    if (known) known.count++;
    else if (this.#byFix.size < MAX_NAMED) this.#byFix.set(fix, { first: message, count: 1 });
    else this.#unnamed++;
  }

  toString(): string {
    const lines = [...this.#byFix].map(
      ([fix, { first, count }]) => `${first} ${fix}${count > 1 ? ` (${count} requests)` : ""}`,
    );
    if (this.#unnamed > 0) lines.push(`Other requests refused: ${this.#unnamed}.`);
    return lines.map((line) => `Registry gateway: ${line}\n`).join("");
  }
}
