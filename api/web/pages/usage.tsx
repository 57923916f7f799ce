import { Duration } from "luxon";
import type { ComponentChildren } from "preact";
import { Problem } from "../../../domain/errors.ts";
import { showControls } from "../../../domain/markdown/characters.ts";
import { addDays, datesWithin } from "../../../domain/quota/days.ts";
import { capitalize } from "../../../domain/wording.ts";
import { USAGE_GROUPINGS, type UsageGrouping } from "../../../infra/db/usage.ts";
import { API_PREFIX } from "../../rest/route.ts";
import { getInstanceUsageWithDays } from "../../use-cases/instance-usage.ts";
import type { UsageFigures, UsageRow } from "../../views/usage.ts";
import { type Page, type PageRequest, type View, withoutEmptyFields } from "../page.ts";
import { Card, dollars, Heading, whole } from "../parts/basics.tsx";
import { DayChart, FindingsChart } from "../parts/charts.tsx";
import { Submit } from "../parts/form.tsx";
import { dailySeries, unpricedNote } from "../parts/spend.ts";
import { withQuery } from "../paths.ts";

const PATH = "/usage";
const MAX_CHARTED_DAYS = 366;
const MAX_ROWS = 200;
const NONE = "–";

const shareReproduced = ({ reproduced_share: share }: UsageFigures) =>
  share === null ? NONE : share.toLocaleString("en-US", { style: "percent" });

function timeToReview({ median_seconds_to_review: seconds }: UsageFigures): string {
  if (seconds === null) return NONE;
  const time = Duration.fromObject({ seconds: Math.max(1, Math.round(seconds)) }, { locale: "en-US" });
  return time.rescale().toHuman({ unitDisplay: "narrow", listStyle: "narrow" }).replaceAll(",", "");
}

const COLUMNS: Record<string, (row: UsageFigures) => ComponentChildren> = {
  Dollars: ({ known_usd, unpriced_runs }) => (
    <>
      {dollars(known_usd)}
      <small class="muted">{unpricedNote(unpriced_runs)}</small>
    </>
  ),
  Runs: ({ runs }) => whole(runs),
  Fixed: ({ fixed }) => whole(fixed),
  Dismissed: ({ dismissed }) => whole(dismissed),
  Ignored: ({ ignored }) => whole(ignored),
  Open: ({ open }) => whole(open),
  Reproduced: shareReproduced,
  "Time to review": timeToReview,
};

function Figure({ label, value, note }: { label: string; value: string; note?: string }) {
  return (
    <div class="card">
      <dt class="muted">{label}</dt>
      <dd>
        <strong>{value}</strong> <span class="muted">{note}</span>
      </dd>
    </div>
  );
}

function Table({ by, rows, total }: { by: UsageGrouping; rows: UsageRow[]; total: UsageFigures }) {
  const peak = Math.max(...rows.map(({ known_usd }) => known_usd));
  const cells = (row: UsageFigures) => Object.values(COLUMNS).map((show) => <td>{show(row)}</td>);
  return (
    <section class="scrolls" aria-label={`Usage by ${by}`} tabindex={0}>
      <table class="numbers">
        <thead>
          <tr>
            {[capitalize(by), ...Object.keys(COLUMNS)].map((title) => (
              <th scope="col">{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr>
              <th scope="row">
                {showControls(row.key)}
                {peak > 0 && <progress aria-hidden="true" value={row.known_usd} max={peak} />}
              </th>
              {cells(row)}
            </tr>
          ))}
        </tbody>
        <tfoot>
          <tr>
            <th scope="row">Total</th>
            {cells(total)}
          </tr>
        </tfoot>
      </table>
    </section>
  );
}

/** A range that cannot be read leaves the form as it was filled in, with the reason, over the usual days. */
async function readUsage({ services, caller, query }: PageRequest) {
  const { by, from, to } = withoutEmptyFields(query);
  try {
    const usage = await getInstanceUsageWithDays(services, caller, { query: { by, from, to } });
    return { usage, typed: usage, fault: null };
  } catch (error) {
    if (!(error instanceof Problem) || error.status !== 422) throw error;
    const fault = error.message.replace("`from`", "From").replace("`to`", "To").replace("`by`", "The grouping");
    return { usage: await getInstanceUsageWithDays(services, caller, { query: {} }), typed: { from, to }, fault };
  }
}

async function view(request: PageRequest): Promise<View> {
  const { usage, typed, fault } = await readUsage(request);
  const { by, from, to, total, items } = usage;
  const spent = usage.days.map((day) => ({ ...day, date: day.key }));
  const days = dailySeries(datesWithin([from, to], [addDays(to, 1 - MAX_CHARTED_DAYS), to]), spent);
  const csv = withQuery(`${API_PREFIX}/instance/usage`, { by, from, to, format: "csv" });
  const body = (
    <div class="stack">
      <Heading title="Usage" under={`All repositories, from ${from} to ${to} (${usage.time_zone}).`}>
        <form class="range" method="get" action={PATH}>
          <input type="hidden" name="by" value={by} />
          <label>
            From <input type="date" name="from" value={typed.from} />
          </label>
          <label>
            To <input type="date" name="to" value={typed.to} />
          </label>
          <Submit look="">Show</Submit>
        </form>
      </Heading>
      {fault && (
        <p class="notice bad" role="alert">
          {fault}
        </p>
      )}
      <dl class="figures" id="totals">
        <Figure label="Dollars" value={dollars(total.known_usd)} note={unpricedNote(total.unpriced_runs)} />
        <Figure label="Runs" value={whole(total.runs)} />
        <Figure
          label="Findings reproduced"
          value={shareReproduced(total)}
          note={`${whole(total.reproduced)} of ${whole(total.findings)}`}
        />
        <Figure label="Time to review" value={timeToReview(total)} note="median" />
      </dl>
      <Card title="By day" id="days">
        <div class="side-by-side">
          <DayChart label="Dollars" days={days.dollars} last={to} show={dollars} />
          <DayChart label="Runs" days={days.runs} last={to} show={whole} />
        </div>
      </Card>
      <Card title="What became of findings" id="findings">
        <FindingsChart counts={total} empty="None were reported on these days." />
      </Card>
      <Card title="Breakdown" id="breakdown" aside={<a href={csv}>Download CSV</a>}>
        <nav class="tabs" aria-label="Group by">
          {USAGE_GROUPINGS.map((each) => (
            <a
              href={`${withQuery(PATH, { by: each, from, to })}#breakdown`}
              aria-current={each === by ? "page" : undefined}
            >
              {capitalize(each)}
            </a>
          ))}
        </nav>
        {items.length > 0 ? (
          <Table by={by} rows={items.slice(0, MAX_ROWS)} total={total} />
        ) : (
          <p class="empty">Nothing ran on these days.</p>
        )}
        {items.length > MAX_ROWS && (
          <p class="muted">
            These are the first {MAX_ROWS} of {whole(items.length)}. The total and the CSV have all.
          </p>
        )}
      </Card>
    </div>
  );
  return { title: "Usage", body };
}

export const usagePage: Page = { path: PATH, view };
