import type { ComponentChildren } from "preact";
import { type FieldFault, faultsOf, type Problem } from "../../../domain/errors.ts";
import type { Posted } from "./posted.ts";

/** A submitted form that was not acted on, with what was typed and the reasons. A cancelled one has no faults. */
export interface Refused extends Pick<Posted, "name" | "fields" | "typed" | "params"> {
  faults: FieldFault[];
  isConflict: boolean;
  /** Rendering fills these in: the form's id if the page still has it, and its fields by their API names. */
  formId?: string;
  shown: Map<string, { id: string; label: ComponentChildren }>;
}

export function refusalOf({ name, fields, typed, params }: Posted, problem?: Problem): Refused {
  const faults = faultsOf(problem);
  const general = problem && faults.length === 0 ? [{ field: "", message: problem.message }] : [];
  return {
    name,
    fields,
    typed,
    params,
    faults: [...faults, ...general],
    isConflict: problem?.status === 409,
    shown: new Map(),
  };
}

const isWithin = (path: string, name: string) => path === name || path.startsWith(`${name}.`);
const fieldOf = ({ shown }: Refused, { field }: FieldFault) => [...shown].find(([name]) => isWithin(field, name))?.[1];

export const faultsAt = ({ faults }: Refused, apiName: string) =>
  faults.filter(({ field }) => isWithin(field, apiName));

/** A single fault takes the focus where it is. With several, the summary does. */
export const takesFocus = ({ faults }: Refused) => faults.length === 1;

/** Error messages name the API's keys and routes. This words them for someone who fills in a form. */
export function rewordForPage(message: string, shown?: Refused["shown"]): ComponentChildren {
  return message
    .replace(/Send `accept_terms: true`/, "Tick the box")
    .replace(/first: PUT \/api\/\S+/, "first, under Account.")
    .replace(/POST \/api\/v1\/agents makes one/, "Make one under Account")
    .replace("must be of type number", "must be a number")
    .replace("must be of type int", "must be a whole number")
    .split("`")
    .map((part, index) => {
      if (index % 2 === 0) return part;
      const field = shown?.get(part);
      return field ? <q>{field.label}</q> : <code>{part}</code>;
    });
}

/** A message that starts with its field's API name starts with "This" beside the field, and with plain words elsewhere. */
function wordingOf(refused: Refused, fault: FieldFault): ComponentChildren {
  const [name = "", ...inner] = fault.field.split(".");
  const place = inner.filter((part) => !/^\d+$/.test(part)).join(", ");
  const subject = fieldOf(refused, fault) ? "This" : `The ${name.replaceAll("_", " ")}`;
  const start = `\`${fault.field}\``;
  const { message } = fault;
  const reworded = `${subject}${place && ` (${place})`}${message.slice(start.length)}`;
  return rewordForPage(message.startsWith(start) ? reworded : message, refused.shown);
}

export function FieldFaults({ refused, apiName, id }: { refused: Refused; apiName: string; id: string }) {
  return (
    <p id={id} class="error" data-fault>
      {faultsAt(refused, apiName).map((fault, index) => [index > 0 && " ", wordingOf(refused, fault)])}
    </p>
  );
}

/** The faults that belong to none of the form's fields. */
export function FormFaults({ refused }: { refused: Refused }) {
  const loose = refused.faults.filter((fault) => !fieldOf(refused, fault));
  return loose.map((fault) => (
    <p class="notice bad wide" tabIndex={-1} autofocus={takesFocus(refused)}>
      {wordingOf(refused, fault)}
    </p>
  ));
}

function TypedText({ typed }: Pick<Refused, "typed">) {
  return (
    <div class="card kept">
      <p class="notice warn">This page no longer offers the form. Here is what you typed.</p>
      {typed.map(({ label, text }, index) => (
        <div class="field">
          <label for={`typed-${index}`}>{label}</label>
          <textarea id={`typed-${index}`} rows={3} readOnly>
            {text}
          </textarea>
        </div>
      ))}
    </div>
  );
}

/** For the top of the page: every fault with a link to its field, and the text of a form that has gone. */
export function FaultSummary({ refused }: { refused: Refused }) {
  const { formId, typed } = refused;
  const placeOf = ({ field }: FieldFault) => [...refused.shown.keys()].findIndex((name) => isWithin(field, name));
  const faults = refused.faults.toSorted((one, other) => placeOf(one) - placeOf(other));
  const line = (fault: FieldFault) => {
    const field = fieldOf(refused, fault);
    return [field && [<a href={`#${field.id}`}>{field.label}</a>, ": "], wordingOf(refused, fault)];
  };
  return (
    <>
      {faults.length > 0 && (
        <div class="notice bad refusal" role="alert" tabIndex={-1} autofocus={!formId || !takesFocus(refused)}>
          <strong>That did not go through.</strong>
          <ul>
            {faults.map((fault) => (
              <li>{line(fault)}</li>
            ))}
          </ul>
        </div>
      )}
      {!formId && typed.length > 0 && <TypedText typed={typed} />}
    </>
  );
}

/**
 * Opens each `details` around the refused form or one of its faults. A fold is rendered before what it holds, so this
 * reads the finished HTML, in which `<` and `"` only ever belong to markup.
 */
export function openFoldsWithFaults(html: string): string {
  const around: number[] = [];
  const toOpen = new Set<number>();
  for (const { 0: tag, index } of html.matchAll(/<details|<\/details|<(?:form|p) [^<>]* data-(?:refused|fault)/g)) {
    if (tag === "<details") around.push(index);
    else if (tag === "</details") around.pop();
    else for (const start of around) toOpen.add(start);
  }
  return html.replace(/<details/g, (tag, index) => (toOpen.has(index) ? `${tag} open` : tag));
}
