import { whole } from "./basics.tsx";

const HEIGHT = 72;
const STEP = 10;

interface DaysProps {
  label: string;
  /** Oldest first. A `note` goes after the day's value. */
  days: { date: string; value: number; note?: string }[];
  /** Null is no cap. Leave it out where no cap could apply. */
  limit?: number | null;
  /** What the last day is called. */
  last?: string;
  show(value: number): string;
}

export function DayChart({ label, days, limit, last = "today", show }: DaysProps) {
  const peak = Math.max(...days.map(({ value }) => value));
  const top = Math.max(peak, limit ?? 0) || 1;
  const heightOf = (value: number) => Math.max(value > 0 ? 3 : 0, (value / top) * (HEIGHT - 2));
  const width = days.length * STEP;
  const lookOf = (value: number) => (typeof limit === "number" && value >= limit ? "bad" : "busy");
  return (
    <figure class="chart">
      <figcaption>
        <span>{label}</span>
        <span class="muted">
          {limit === undefined ? `at most ${show(peak)}` : limit === null ? "no cap" : `┄ limit ${show(limit)}`}
        </span>
      </figcaption>
      <svg
        viewBox={`0 0 ${width} ${HEIGHT}`}
        preserveAspectRatio="none"
        class="days"
        role="img"
        aria-label={`${label} by day. The most was ${show(peak)}.`}
      >
        {days.map(({ date, value, note = "" }, index) => (
          <g>
            <title>{`${date}: ${show(value)}${note}`}</title>
            <rect class="track" x={index * STEP + 1} width={STEP - 2} height={HEIGHT} />
            <rect
              class={lookOf(value)}
              x={index * STEP + 1}
              y={HEIGHT - heightOf(value)}
              width={STEP - 2}
              height={heightOf(value)}
            />
          </g>
        ))}
        {typeof limit === "number" && <path d={`M0 ${HEIGHT - heightOf(limit)}H${width}`} />}
      </svg>
      <div class="axis muted">
        <span>{days[0]?.date}</span>
        <span>
          {last}: {show(days.at(-1)?.value ?? 0)}
          {days.at(-1)?.note}
        </span>
      </div>
    </figure>
  );
}

const OUTCOME_TONES = { fixed: "good", dismissed: "plain", ignored: "bad", open: "warn" };
type Outcome = keyof typeof OUTCOME_TONES;

export function FindingsChart({ counts, empty }: { counts: Record<Outcome, number>; empty: string }) {
  const shares = Object.entries(OUTCOME_TONES).map(([label, tone]) => ({
    label,
    tone,
    count: counts[label as Outcome],
  }));
  const sum = (list: typeof shares) => list.reduce((total, { count }) => total + count, 0);
  if (sum(shares) === 0) return <p class="empty">{empty}</p>;
  return (
    <>
      <figure class="chart">
        <svg
          viewBox={`0 0 ${sum(shares)} 1`}
          preserveAspectRatio="none"
          class="shares"
          role="img"
          aria-label={shares.map(({ label, count }) => `${count} ${label}`).join(", ")}
        >
          {shares.map(({ count, tone }, index) => (
            <rect class={tone} x={sum(shares.slice(0, index))} width={count} height={1} />
          ))}
        </svg>
        <figcaption>
          {shares.map(({ label, count, tone }) => (
            <span class={`badge ${tone}`}>
              {whole(count)} {label}
            </span>
          ))}
        </figcaption>
      </figure>
      {counts.ignored > 0 && <p class="muted">An ignored finding was still open when its pull request closed.</p>}
    </>
  );
}
