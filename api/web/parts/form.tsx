import { type ComponentChildren, createContext } from "preact";
import { useContext } from "preact/hooks";
import { FieldFaults, FormFaults, faultsAt, type Refused, takesFocus } from "../forms/faults.tsx";
import { digestOf, isUntouched, LABEL_PREFIX, ONCE, START_PREFIX, withoutLogins } from "../forms/posted.ts";
import type { Fields } from "../page.ts";

/** What the forms of a page share. `once` names this showing of the page, so that a submission counts one time. */
export const PageForms = createContext<{ once: string; refused?: Refused }>({ once: "" });
/** Set inside the form that was refused. */
export const RefusedForm = createContext<Refused | undefined>(undefined);
/** Ids come from names, not a counter, so that a form keeps its id while the page around it changes. */
const ThisForm = createContext({ id: "", canGoStale: false });

interface FormProps {
  /** The name of the page's action that handles it. */
  name: string;
  /** Hidden fields that say what it acts on. They also tell apart the forms that share a name. */
  about?: Fields;
  /**
   * Hidden fields that say what the person saw, such as a version. They stay as they were until a 409 has said so.
   * The fields that the person did not change then take their newer values too.
   */
  seen?: Fields;
  action?: string;
  children: ComponentChildren;
}

const idOf = ({ name, about = {} }: FormProps) => encodeURIComponent(["form", name, ...Object.values(about)].join("-"));

function useRefusal({ name, about = {} }: FormProps): Refused | undefined {
  const { refused } = useContext(PageForms);
  const isThis = refused?.name === name && Object.entries(about).every(([key, value]) => refused.fields[key] === value);
  return isThis ? refused : undefined;
}

export function Form(props: FormProps) {
  const id = idOf(props);
  const refused = useRefusal(props);
  if (refused) refused.formId = id;
  const sent = refused?.isConflict ? undefined : refused?.fields;
  const seen = Object.entries(props.seen ?? {}).map(([name, value]) => [name, sent?.[name] ?? value]);
  const hidden = { do: props.name, [ONCE]: useContext(PageForms).once, ...props.about };
  return (
    <form method="post" action={props.action} id={id} data-refused={refused && ""}>
      {[...Object.entries(hidden), ...seen].map(([name, value]) => (
        <input type="hidden" name={name} value={value} />
      ))}
      {refused && <FormFaults refused={refused} />}
      <ThisForm.Provider value={{ id, canGoStale: seen.length > 0 }}>
        <RefusedForm.Provider value={refused}>{props.children}</RefusedForm.Provider>
      </ThisForm.Provider>
    </form>
  );
}

/** A form behind a button. */
export function FoldedForm({ label, ...props }: FormProps & { label: string }) {
  return (
    <details class="folded" id={`fold-${idOf(props)}`}>
      <summary class="button">{label}</summary>
      <Form {...props} />
    </details>
  );
}

export function Button({ label, look = "", ...form }: Omit<FormProps, "children"> & { label: string; look?: string }) {
  return (
    <Form {...form}>
      <Submit look={look}>{label}</Submit>
    </Form>
  );
}

export function Submit({ look = "primary", children }: { look?: string; children: ComponentChildren }) {
  return (
    <button type="submit" class={look}>
      {children}
    </button>
  );
}

interface FieldProps {
  name: string;
  label: ComponentChildren;
  hint?: ComponentChildren;
  value?: string;
  /** A secret is never sent back to the browser, and an address counts as one if it holds a login. An area has one a line. */
  kind?: "text" | "area" | "address" | "address-area" | "secret" | "secret-area" | "checkbox";
  /** Labels by value, which make it a select. */
  options?: Fields;
  required?: boolean;
  /** The key under which the use case reports this field's faults, where it differs from `name`. */
  apiName?: string;
}

/** A line that is a secret is emptied, so that the others keep their numbers. */
function withoutSecretLines(kind: string, sent: string): string {
  if (kind.startsWith("secret")) return "";
  return kind.startsWith("address") ? sent.replace(/.+/g, (line) => (withoutLogins(line) === line ? line : "")) : sent;
}

export function Field({ name, label, hint, value = "", kind = "text", options, required, apiName = name }: FieldProps) {
  const { id: formId, canGoStale } = useContext(ThisForm);
  const id = `${formId}-${encodeURIComponent(name)}`;
  const refused = useContext(RefusedForm);
  refused?.shown.set(apiName, { id, label });
  const isInvalid = refused !== undefined && faultsAt(refused, apiName).length > 0;
  const sent = refused?.fields[name] ?? "";
  const safe = withoutSecretLines(kind, sent);
  const isSecret = kind.startsWith("secret") || safe !== sent;
  const isRenewed = canGoStale && refused?.isConflict && isUntouched(refused, name);
  const typed = refused && !isRenewed && (safe || !isSecret) ? safe : value;
  const sentStart = refused?.isConflict ? null : refused?.params.get(START_PREFIX + name);
  const start = () => sentStart ?? digestOf(kind === "checkbox" && value ? "on" : value);
  const again = safe.trim() ? "Enter the lines that held a password again" : "Enter it again";
  const note = isSecret && sent ? `${again}. A secret is never sent back to a browser.` : hint;
  const isLine = (kind === "text" || kind === "address") && !options;
  const isText = isLine || kind === "area" || kind === "address-area";
  const shared = {
    id,
    name,
    required,
    autofocus: isInvalid && takesFocus(refused),
    "aria-invalid": isInvalid || undefined,
    "aria-describedby": [isInvalid && `${id}-fault`, note && `${id}-hint`].filter(Boolean).join(" ") || undefined,
  };
  return (
    <div class={`field ${kind}`}>
      {kind === "checkbox" && <input type="checkbox" checked={typed !== ""} {...shared} />}
      <label for={id}>{label}</label>
      {options && (
        <select {...shared}>
          {Object.entries(options).map(([each, text]) => (
            <option value={each} selected={each === typed}>
              {text}
            </option>
          ))}
        </select>
      )}
      {kind.endsWith("area") && (
        <textarea rows={3} {...shared}>
          {/* A browser drops a first line break. */}
          {typed.replace(/^\n/, "\n\n")}
        </textarea>
      )}
      {kind === "secret" && <input type="password" autocomplete="off" {...shared} />}
      {isLine && <input type="text" value={typed} autocomplete="off" {...shared} />}
      {isInvalid && <FieldFaults refused={refused} apiName={apiName} id={`${id}-fault`} />}
      {note && (
        <p id={`${id}-hint`} class="hint">
          {note}
        </p>
      )}
      {canGoStale && !isSecret && <input type="hidden" name={START_PREFIX + name} value={start()} />}
      {isText && formId && (
        <input type="hidden" name={LABEL_PREFIX + name} value={typeof label === "string" ? label : "Text"} />
      )}
    </div>
  );
}
