import type { ComponentChildren } from "preact";
import type { Check } from "../../../domain/check.ts";
import { showControls } from "../../../domain/markdown/characters.ts";

export type Parent = { children?: ComponentChildren };

/** The states that each colour of the stylesheet stands for. Any other is "plain". */
const TONES = {
  good: ["ready", "success", "fixed", "merged", "addressed", "on", "passed", "tested", "done"],
  bad: ["failed", "failure", "blocking", "reproduced", "unreachable"],
  warn: ["waiting", "warning", "action_required", "unverified", "not_blocking"],
  busy: ["running", "queued", "in_progress"],
};

export const toneOf = (state: string) => Object.entries(TONES).find(([, all]) => all.includes(state))?.[0] ?? "plain";
export const checkState = ({ conclusion, status }: Check) => conclusion ?? status;
export const whole = (count: number) => count.toLocaleString("en-US");

export function dollars(usd: number): string {
  return usd.toLocaleString("en-US", { style: "currency", currency: "USD", maximumFractionDigits: usd < 0.1 ? 4 : 2 });
}

export function Badge({ state, children }: { state: string } & Parent) {
  return <span class={`badge ${toneOf(state)}`}>{children ?? state.replaceAll("_", " ")}</span>;
}

/** The script rewrites it in the reader's own time zone. */
export function Time({ at }: { at: string }) {
  return <time datetime={at}>{`${at.slice(0, 16).replace("T", " ")} UTC`}</time>;
}

type CardProps = { title: string; aside?: ComponentChildren; id?: string; look?: string } & Parent;

export function Card({ title, aside, id, look, children }: CardProps) {
  return (
    <section class={look ? `card ${look}` : "card"} id={id}>
      <div class="card-head">
        <h2>{title}</h2>
        {aside}
      </div>
      {children}
    </section>
  );
}

export function Heading({ title, under, children }: { title: ComponentChildren; under?: ComponentChildren } & Parent) {
  return (
    <div class="heading">
      <div>
        <h1>{title}</h1>
        {under && <p class="muted">{under}</p>}
      </div>
      <div class="actions">{children}</div>
    </div>
  );
}

interface RowsProps<Item> {
  items: Item[];
  /** Shown when there are no items. It says what to do next. */
  empty?: ComponentChildren;
  children(item: Item): ComponentChildren;
}

export function Rows<Item>({ items, empty, children }: RowsProps<Item>) {
  if (items.length === 0) return empty ? <p class="empty">{empty}</p> : null;
  return (
    <ul class="rows">
      {items.map((item) => (
        <li>{children(item)}</li>
      ))}
    </ul>
  );
}

export function Entry({ title, href, children }: { title: ComponentChildren; href?: string } & Parent) {
  return (
    <div class="entry">
      {href ? <a href={href}>{title}</a> : <strong>{title}</strong>}
      <div class="muted">{children}</div>
    </div>
  );
}

/** Code or a program's output, with its control characters spelt out. */
export function Listing({ label, text, look }: { label: ComponentChildren; text: string; look?: string }) {
  return (
    <figure class="listing">
      <figcaption class="muted">{label}</figcaption>
      <pre class={look}>{text.split(/\r?\n/).map(showControls).join("\n")}</pre>
    </figure>
  );
}

export function Columns({ side, children }: { side: ComponentChildren } & Parent) {
  return (
    <div class="columns">
      <div class="stack">{children}</div>
      <div class="stack side">{side}</div>
    </div>
  );
}

interface MeterProps {
  label: string;
  used: number | null;
  max: number | null;
  show?(value: number): string;
}

export function Meter({ label, used, max, show = whole }: MeterProps) {
  return (
    <div class="meter">
      <span>{label}</span>
      <span>
        <strong>{used === null ? "No known price" : show(used)}</strong>{" "}
        <span class="muted">{max === null ? "(no cap)" : `of ${show(max)}`}</span>
      </span>
      {max !== null && <progress aria-label={label} value={used ?? 0} max={max} />}
    </div>
  );
}
