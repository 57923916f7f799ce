import { hash } from "node:crypto";
import type { Context } from "koa";
import { Problem } from "../../../domain/errors.ts";
import { REDACTED } from "../../../domain/wording.ts";
import { secretPlaces } from "../../../infra/secrets/secrets.ts";
import { readBytes } from "../../http/read-body.ts";
import type { Fields, PageRequest } from "../page.ts";

// Fields whose names start with an underscore belong to the form mechanism, and no action sees them.
export const ONCE = "_once";
/** Before a text field's name. It carries the label, for showing the text when the form itself has gone. */
export const LABEL_PREFIX = "_label:";
/** Before a field's name, in a form that can go stale. It carries the `digestOf` the value that the field started with. */
export const START_PREFIX = "_start:";
export const ASKED = "_asked";
export const CONFIRMED = "_confirmed";
export const CANCELLED = "_cancelled";

/** A submitted form. */
export interface Posted {
  /** The action's name. */
  name: string;
  fields: Fields;
  /** The text fields that are not empty. Never a secret. */
  typed: { label: string; text: string }[];
  /** Missing when a program posts. */
  once: string | undefined;
  confirmed: string[];
  isCancelled: boolean;
  params: URLSearchParams;
}

/** Browsers send a text area's line breaks as CRLF. */
export function fieldsIn(params: URLSearchParams): Fields {
  return Object.fromEntries([...params].map(([name, value]) => [name, value.replaceAll("\r\n", "\n")]));
}

export const digestOf = (value: string) => hash("sha256", value.replace(/\r\n?/g, "\n"), "base64url").slice(0, 16);

/** Whether the person left a field as it started. So they did if their form did not have it. */
export function isUntouched({ fields, params }: Pick<Posted, "fields" | "params">, name: string): boolean {
  const start = params.get(START_PREFIX + name);
  return start === null ? !(name in fields) : start === digestOf(fields[name] ?? "");
}

/** What stands before the `@` of an HTTP address is a password or a token. */
export const withoutLogins = (text: string) => text.replace(/(?<=https?:\/\/)[^\s/]+(?=@)/gi, REDACTED);

function postedIn(params: URLSearchParams): Posted {
  const { do: name = "", ...all } = fieldsIn(params);
  const own = Object.entries(all).filter(([key]) => !key.startsWith("_"));
  const typed = own.flatMap(([key, text]) => {
    const label = all[LABEL_PREFIX + key];
    return label && text.trim() ? { label, text: withoutLogins(text) } : [];
  });
  const answers = { confirmed: params.getAll(CONFIRMED), isCancelled: params.has(CANCELLED) };
  return { name, fields: Object.fromEntries(own), typed, once: all[ONCE], ...answers, params };
}

const readParams = async (ctx: Context) => new URLSearchParams((await readBytes(ctx, 1)).toString());

/** A question's page carries the form sealed, since it may hold a key. */
export function sealPosted({ services, caller }: PageRequest, { params }: Posted): string {
  return services.secrets.seal(params.toString(), secretPlaces.askedForm(caller.user.id));
}

function openAsked({ services, caller }: PageRequest, sealed: string): URLSearchParams {
  try {
    return new URLSearchParams(services.secrets.open(sealed, secretPlaces.askedForm(caller.user.id)));
  } catch {
    throw new Problem(400, "unknown_form", "This question can no longer be answered. Load the page again.");
  }
}

/** The answer to a question reads as the form that led to it. */
export async function readPosted(ctx: Context, request: PageRequest): Promise<Posted> {
  const params = await readParams(ctx);
  const sealed = params.get(ASKED);
  params.delete(ASKED);
  return postedIn(sealed ? new URLSearchParams([...openAsked(request, sealed), ...params]) : params);
}

/** A form that was turned away unread, as when the session has ended. Another site's text is never shown. */
export async function readUnauthenticated(ctx: Context): Promise<Posted | undefined> {
  const isOurs = ctx.method === "POST" && ctx.get("Sec-Fetch-Site") === "same-origin";
  return isOurs && ctx.state.isPage ? readParams(ctx).then(postedIn, () => undefined) : undefined;
}
