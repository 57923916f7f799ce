import { isDeepStrictEqual } from "node:util";
import { EVENT_ACTIONS, type EventAction, type EventValues } from "../../../domain/events.ts";
import { shorten, showControls } from "../../../domain/markdown/characters.ts";
import { capitalize } from "../../../domain/wording.ts";
import { listEvents } from "../../use-cases/events.ts";
import { type Page, type PageRequest, type View, withoutEmptyFields } from "../page.ts";
import { Entry, Heading, Rows, Time } from "../parts/basics.tsx";
import { Field, Submit } from "../parts/form.tsx";
import { withQuery } from "../paths.ts";

const PATH = "/audit-log";
/** The API gives a longer value whole. */
const MAX_SHOWN = 500;

const titleOf = (action: EventAction) => capitalize(action.replace(/[._]/g, " "));

const ACTIONS = {
  "": "Any but routine changes",
  ...Object.fromEntries(EVENT_ACTIONS.map((action) => [action, titleOf(action)])),
};

function Value({ of }: { of: unknown }) {
  const text = typeof of === "string" ? of : JSON.stringify(of);
  return of === undefined || of === null ? <em>none</em> : <code>{showControls(shorten(text, MAX_SHOWN))}</code>;
}

/** A value that is the same on both sides only says what the entry is about, so it shows once. */
function Changes({ before, after }: Record<"before" | "after", EventValues | null>) {
  const values = { ...before, ...after };
  return (
    <>
      {Object.entries(values).map(([name, value]) => (
        <div>
          {name}:{" "}
          {before && name in before && !isDeepStrictEqual(before[name], value) && (
            <>
              <Value of={before[name]} /> →{" "}
            </>
          )}
          <Value of={value} />
        </div>
      ))}
    </>
  );
}

async function view({ services, caller, query }: PageRequest): Promise<View> {
  const { actor, action, target, cursor } = withoutEmptyFields(query);
  const filter = { actor, action, target };
  const events = await listEvents(services, caller, { query: { ...filter, cursor, limit: 50 } });
  const body = (
    <div class="narrow stack">
      <Heading
        title="Audit log"
        under="Who signed in, and who changed what. The newest come first. Pushes, edits and fixed findings are listed only if you choose them, or name a pull request such as acme/shop#7."
      />
      <form class="card filters" method="get" action={PATH}>
        <Field name="actor" label="Who" value={actor} />
        <Field name="action" label="What" value={action} options={ACTIONS} />
        <Field name="target" label="Repository or login" value={target} />
        <Submit look="">Filter</Submit>
      </form>
      <div class="card">
        <Rows items={events.items} empty="No entry matches.">
          {(event) => (
            <Entry title={`${titleOf(event.action)}: ${event.target}`}>
              {event.actor ?? <em>Assay</em>} · <Time at={event.at} />
              <Changes {...event} />
            </Entry>
          )}
        </Rows>
        {events.next && <a href={withQuery(PATH, { ...filter, cursor: events.next })}>Older entries</a>}
      </div>
    </div>
  );
  return { title: "Audit log", body };
}

export const auditLogPage: Page = { path: PATH, view };
