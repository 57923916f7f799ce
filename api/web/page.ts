import type { ComponentChildren } from "preact";
import type { z } from "zod";
import type { Services } from "../../app/services.ts";
import type { Caller, NumberedRef } from "../access.ts";
import type { repositoryView } from "../views/repositories.ts";

export type Fields = Record<string, string>;
export type RepositoryView = z.infer<typeof repositoryView>;

export interface PageRequest {
  services: Services;
  caller: Caller;
  /** The owner, repository and number, as far as the page's path has them. */
  ref: NumberedRef;
  query: Fields;
  /** Whether an open page asks for itself again. */
  isRefresh: boolean;
  /** The titles of the questions that the sender of this form has confirmed. See `confirmFirst`. */
  confirmed?: string[];
}

export interface View {
  title: string;
  body: ComponentChildren;
  /** Puts the repository's tabs above the body, with `tab` marked as the current one. */
  repository?: RepositoryView | null;
  tab?: "Overview" | "Tasks" | "Settings" | "People" | "Manage";
}

export interface Redirect {
  goTo: string;
  /** Shown once on that page, as a success. */
  notice?: string;
}

/** Where to go next, or what to show once above the page. With neither, the page loads again. */
export type ActionResult = Partial<Redirect> | { show: ComponentChildren; formTarget?: string };

export interface Page {
  path: string;
  view(request: PageRequest): Promise<View | Redirect>;
  /** A form posts to its own page, and names one of these in its field `do`. */
  actions?: Record<string, (request: PageRequest, fields: Fields) => Promise<unknown>>;
  /** The actions that ask their own question when the same text is sent again from a freshly loaded page. */
  asksWhenRepeated?: string[];
}

const ACTION_RESULT = Symbol("action result");

export const goTo = (address: string, notice?: string) => ({ [ACTION_RESULT]: { goTo: address, notice } });

/** Loads the page again, and says once what was done. */
export const done = (notice: string) => ({ [ACTION_RESULT]: { notice } });

/** `formTarget` is another site to which what is shown may post. */
export const showOnce = (show: ComponentChildren, formTarget?: string) => ({ [ACTION_RESULT]: { show, formTarget } });

export function actionResultOf(result: unknown): ActionResult | undefined {
  return (result as { [ACTION_RESULT]?: ActionResult } | undefined)?.[ACTION_RESULT];
}

export function withoutEmptyFields(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value.trim() !== ""));
}
