import type { getDay } from "../../use-cases/day.ts";
import { refOf, repositoryPath, settingsPath } from "../paths.ts";
import { Card, dollars, Entry, Meter, Rows } from "./basics.tsx";
import { unpricedNote } from "./spend.ts";

type Day = Awaited<ReturnType<typeof getDay>>;

export function ReachedLimits({ repositories, instanceLimit }: Day) {
  const own = repositories.map(({ name, reached }) => ({ title: name, href: settingsPath(refOf(name)), reached }));
  const limits = [{ title: "All repositories", reached: instanceLimit }, ...own].filter(({ reached }) => reached);
  if (limits.length === 0) return null;
  return (
    <Card id="limits" title="Limits reached">
      <Rows items={limits}>{({ reached, ...link }) => <Entry {...link}>{reached}</Entry>}</Rows>
    </Card>
  );
}

type TotalsProps = Record<"runs" | "usd" | "unpriced", number> & Record<"runsPerDay" | "usdPerDay", number | null>;

function Totals({ runs, usd, unpriced, runsPerDay, usdPerDay }: TotalsProps) {
  return (
    <>
      <Meter label="Runs" used={runs} max={runsPerDay} />
      <Meter label="Dollars" used={usd} max={usdPerDay} show={dollars} />
      {unpriced > 0 && <div>{unpricedNote(unpriced)}</div>}
    </>
  );
}

export function DayCard({ repositories, instance }: Day) {
  const unpriced = repositories.reduce((sum, each) => sum + each.unpriced, 0);
  const own = repositories.map((each) => ({ ...each, ...each.limits, href: repositoryPath(refOf(each.name)) }));
  const all = instance && { ...instance, name: "All repositories", href: "/usage", unpriced, runsPerDay: null };
  return (
    <Card id="day" title="The day so far">
      <Rows items={all ? [all, ...own] : own} empty="Nothing has run in your repositories today.">
        {(totals) => (
          <Entry title={totals.name} href={totals.href}>
            <Totals {...totals} />
          </Entry>
        )}
      </Rows>
    </Card>
  );
}
