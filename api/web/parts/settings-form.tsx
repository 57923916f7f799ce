import type { InheritableKey } from "../../../domain/inheritance/configuration.ts";
import { COMPANY } from "../../../domain/payer.ts";
import type { SettingsOverview } from "../../use-cases/settings-overview.ts";
import type { Fields } from "../page.ts";
import { Card, type Parent } from "./basics.tsx";
import { Field, Form } from "./form.tsx";
import { CODECS } from "./settings-codecs.ts";
import { FOLDS, type Group, inheritField, MAIN, type Setting } from "./settings-fields.tsx";

interface FormProps extends SettingsOverview {
  mayEdit: boolean;
  /** Who fills it in. */
  login: string;
  query: Fields;
  /** Fields that differ from a repository's. */
  main?: Group;
}

export const TERMS_LABEL = "Every review and fix uses my model key, and I pay for them";

const entriesOf = (group: Group) => Object.entries(group) as [InheritableKey, Setting][];

/** A command and prices are too long for a label. */
function inheritLabel({ kind, options, codec = CODECS.text }: Setting, value: unknown): string {
  const text = codec.write(value);
  if (kind === "area") return "Inherit";
  return `Inherit: ${kind === "checkbox" ? (text ? "Yes" : "No") : (options?.[text] ?? (text || "none"))}`;
}

function SettingsGrid({ group, values, inheritance, mayEdit }: FormProps & { group: Group }) {
  return (
    <div class="grid">
      {entriesOf(group).map(([key, setting]) => {
        const { codec = CODECS.text, hint, ...field } = setting;
        const isInherited = inheritance?.inherited.includes(key);
        const hints = [isInherited && "Inherited.", hint].filter(Boolean).join(" ");
        return (
          <div class={field.kind ? "setting area" : "setting"}>
            <Field name={key} value={codec.write(values[key])} hint={hints} {...field} />
            {inheritance && !isInherited && mayEdit && (
              <Field name={inheritField(key)} kind="checkbox" label={inheritLabel(setting, inheritance.values[key])} />
            )}
          </div>
        );
      })}
    </div>
  );
}

function Fold({ title, ...props }: FormProps & { title: string; group: Group }) {
  const own = entriesOf(props.group).filter(([key]) => props.inheritance?.inherited.includes(key) === false);
  return (
    <details class="card" id={`fold-${title.replace(/\W+/g, "-")}`}>
      <summary>
        <strong>{title}</strong> {own.length > 0 && <span class="muted">· {own.length} set here</span>}
      </summary>
      <SettingsGrid {...props} />
    </details>
  );
}

function PayerFields({ values, payer, offersCompanyKey, login }: FormProps) {
  const isOther = payer !== undefined && payer !== login && payer !== COMPANY;
  return (
    <div class="stack payer">
      {offersCompanyKey && (
        <Field
          name="payer"
          label="Whose key pays"
          options={{ instance: "The company's key", personal: "My own key" }}
          value={payer ? values.payer : "instance"}
        />
      )}
      <Field
        name="accept_terms"
        kind="checkbox"
        label={TERMS_LABEL}
        hint={isOther && `You then pay in place of ${payer}.`}
      />
    </div>
  );
}

function SaveButton({ enabled, children }: { enabled: boolean } & Parent) {
  return (
    <button type="submit" name="enabled" value={String(enabled)} class={enabled ? "primary" : ""}>
      {children}
    </button>
  );
}

/** Its first card turns reviews on in one step. `children` go there. */
export function SettingsForm({ children, ...given }: FormProps & Parent) {
  const { mayEdit, query, version, inheritance } = given;
  const { enabled } = given.values;
  // The set-up page passes its choice in the query, for reviews that are not yet on.
  const environment = !enabled && "environment" in query ? "auto" : given.values.environment;
  const props = { ...given, values: { ...given.values, environment } };
  const followsSwitch = inheritance?.inherited.includes("enabled");
  const isStart = !enabled || "all" in query;
  return (
    <Form name="save" seen={{ if_version: String(version) }}>
      <fieldset class="stack" disabled={!mayEdit}>
        {mayEdit && (
          <Card title={isStart ? "Start reviewing" : "Who pays"}>
            <PayerFields {...props} />
            {children}
            <div class="actions">
              <SaveButton enabled>{isStart ? "Turn reviews on" : "Save"}</SaveButton>
            </div>
          </Card>
        )}
        <Card
          title="Main settings"
          aside={inheritance && <span class="muted">Inherited values follow the instance</span>}
        >
          <SettingsGrid {...props} group={{ ...MAIN, ...props.main }} />
        </Card>
        {Object.entries(FOLDS).map(([title, group]) => (
          <Fold {...props} title={title} group={group} />
        ))}
        {mayEdit && inheritance && (
          <Field name={inheritField("all")} kind="checkbox" label="Inherit every setting from the instance" />
        )}
        {mayEdit && inheritance && props.payer === COMPANY && !followsSwitch && (
          <Field
            name={inheritField("enabled")}
            kind="checkbox"
            label={`Turn reviews on and off with the instance, where they are ${inheritance.values.enabled ? "on" : "off"}`}
          />
        )}
        {mayEdit && (
          <div class="actions">
            <SaveButton enabled>{enabled ? "Save settings" : "Save and turn reviews on"}</SaveButton>
            {!enabled && <SaveButton enabled={false}>Save and leave reviews off</SaveButton>}
          </div>
        )}
      </fieldset>
    </Form>
  );
}
