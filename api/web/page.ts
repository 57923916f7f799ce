import type { ComponentChildren } from "preact";
import type { Services } from "../../app/services.ts";
import type { Caller, NumberedRef } from "../access.ts";

export type Fields = Record<string, string>;

export interface Visit {
  services: Services;
  caller: Caller;
  /** Holds as much as the page's path names. */
  ref: NumberedRef;
  query: Fields;
}

export interface View {
  title: string;
  body: ComponentChildren;
  /** Set while the script should keep the parts marked `data-live` up to date. */
  isLive?: boolean;
}

export interface Detour {
  goTo: string;
}

/** Where to go next, or what to show above the page this once. With neither, the page loads again. */
export type Outcome = Detour | { show: ComponentChildren; formTarget?: string };

export interface Page {
  path: string;
  view(visit: Visit): Promise<View | Detour>;
  /** A form posts to its own page, and names one of these in its field `do`. */
  actions?: Record<string, (visit: Visit, fields: Fields) => Promise<unknown>>;
}

const OUTCOME = Symbol("outcome");

export const goTo = (address: string) => ({ [OUTCOME]: { goTo: address } });

/** `formTarget` is another site to which what is shown may post. */
export const showOnce = (show: ComponentChildren, formTarget?: string) => ({ [OUTCOME]: { show, formTarget } });

export function outcomeOf(result: unknown): Outcome | undefined {
  return (result as { [OUTCOME]?: Outcome } | undefined)?.[OUTCOME];
}

/** An empty field says nothing. */
export function filled(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value.trim() !== ""));
}
