import { type ComponentChildren, createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Fields } from "../page.ts";

/** A submitted form that was rejected, with what was typed and the reason. */
export interface Refused {
  name: string;
  fields: Fields;
  field: string | undefined;
  message: string;
}

export const RefusedForm = createContext<Refused | undefined>(undefined);
/** Ids come from names, not a counter, so that they stay unique when the script replaces a part of the page. */
const FormId = createContext("");

/** Error messages name the API's keys and routes. This words them for someone who fills in a form. */
export function rewordForPage(message: string): ComponentChildren {
  return message
    .replace(/Send `accept_terms: true`/, "Tick the box")
    .replace(/first: PUT \/api\/\S+/, "first, under Account.")
    .replace(/POST \/api\/v1\/agents makes one/, "Make one under Account")
    .split("`")
    .map((part, index) => (index % 2 ? <code>{part}</code> : part));
}

interface FormProps {
  /** The name of the page's action that handles it. */
  name: string;
  /** Hidden fields. They also tell apart the forms that share a name. */
  about?: Fields;
  action?: string;
  children: ComponentChildren;
}

function useRefusal({ name, about = {} }: FormProps): Refused | undefined {
  const refused = useContext(RefusedForm);
  const isThis = refused?.name === name && Object.entries(about).every(([key, value]) => refused.fields[key] === value);
  return isThis ? refused : undefined;
}

export function Form(props: FormProps) {
  const id = [props.name, ...Object.values(props.about ?? {})].join("-");
  return (
    <form method="post" action={props.action} data-name={id}>
      {Object.entries({ do: props.name, ...props.about }).map(([name, value]) => (
        <input type="hidden" name={name} value={value} />
      ))}
      <FormId.Provider value={id}>
        <RefusedForm.Provider value={useRefusal(props)}>{props.children}</RefusedForm.Provider>
      </FormId.Provider>
    </form>
  );
}

/** A form behind a button. It opens by itself when it was refused. */
export function FoldedForm({ label, ...props }: FormProps & { label: string }) {
  return (
    <details class="folded" open={useRefusal(props) !== undefined}>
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
  /** A secret is never sent back to the browser. */
  kind?: "text" | "area" | "secret" | "secret-area" | "checkbox";
  /** Labels by value, which make it a select. */
  options?: Fields;
  required?: boolean;
}

export function Field({ name, label, hint, value = "", kind = "text", options, required }: FieldProps) {
  const id = encodeURIComponent(`${useContext(FormId)}-${name}`);
  const refused = useContext(RefusedForm);
  const error = refused?.field === name ? refused.message.replace(new RegExp(`^\`${name}\``), "This") : undefined;
  const typed = refused && !kind.startsWith("secret") ? (refused.fields[name] ?? "") : value;
  const described = error || hint ? `${id}-note` : undefined;
  const shared = {
    id,
    name,
    required,
    autofocus: Boolean(error),
    "aria-invalid": error ? true : undefined,
    "aria-describedby": described,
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
          {typed}
        </textarea>
      )}
      {kind === "secret" && <input type="password" autocomplete="off" {...shared} />}
      {kind === "text" && !options && <input type="text" value={typed} autocomplete="off" {...shared} />}
      {described && (
        <p id={described} class={error ? "error" : "hint"}>
          {error ? rewordForPage(error) : hint}
        </p>
      )}
    </div>
  );
}
