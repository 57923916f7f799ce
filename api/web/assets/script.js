// Every page works without this. It adds local times, more files in place, and live updates.
const POLL_MS = { first: 1000, longest: 10_000 };
const RETRY_MS = 5000;
const BUSY_MS = 60_000;
const ANSWER_MS = 60_000;
const MAX_ENTRIES = 2000;

const liveParts = (page) => [...page.querySelectorAll("[data-live]")];
/** Each live part as the server last sent it. */
const served = new Map(liveParts(document).map((part) => [part.id, part.innerHTML]));
const main = document.querySelector("main");

function showLocalTimes() {
  for (const time of document.querySelectorAll("time"))
    time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

const element = (name, properties) => Object.assign(document.createElement(name), properties);
const staleNotice = element("p", { className: "notice warn", role: "status" });
/** Set while the server refuses the page. Further polls would count as failed sign-ins. */
let isRefused = false;
/** How often the person has asked for more files. */
let moreLoaded = 0;

async function load(address) {
  const response = await fetch(address, { signal: AbortSignal.timeout(ANSWER_MS) });
  isRefused = [401, 403, 404].includes(response.status);
  if (!response.ok) throw new Error(`${address} answered ${response.status}`);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/** Replaces the "more files" link with the files that it leads to, and returns them. */
async function loadMore(page) {
  const link = page.querySelector("a[data-more]");
  if (!link) return [];
  const more = [...(await load(link.getAttribute("href"))).getElementById(link.dataset.more).children];
  link.replaceWith(...more);
  return more;
}

const hasText = (form) => [...form.querySelectorAll("textarea, input[type=text]")].some(({ value }) => value !== "");
const isInUse = (form) => hasText(form) || form.querySelector(":focus, :checked, [aria-invalid]");
const foldName = (fold) => `${fold.closest("[id]").id} ${fold.querySelector("summary").textContent}`;

/**
 * A form that is in use moves over whole, hidden fields included, so that it still names the commit or the run that the
 * person saw when they began.
 */
function keepForm(form, fresh) {
  const twin = [...fresh.querySelectorAll("form")].find((each) => each.getAttribute("id") === form.getAttribute("id"));
  if (twin) twin.replaceWith(form);
  else if (hasText(form)) {
    const card = element("div", { className: "card kept" });
    const textContent = "The page has changed and no longer offers this form. It is kept for what you typed.";
    card.append(element("p", { className: "notice warn", textContent }), form);
    fresh.prepend(card);
  }
}

function replacePart(part, fresh) {
  const focused = document.activeElement;
  const forms = [...part.querySelectorAll("form")].filter(isInUse);
  const toggled = new Map([...part.querySelectorAll("[data-toggled]")].map((fold) => [foldName(fold), fold.open]));
  for (const form of forms) keepForm(form, fresh);
  for (const fold of fresh.querySelectorAll("details")) {
    const isOpen = toggled.get(foldName(fold));
    fold.toggleAttribute("data-toggled", isOpen !== undefined);
    fold.open = isOpen ?? (fold.open || forms.some((form) => fold.contains(form)));
  }
  part.replaceWith(fresh);
  if (fresh.contains(focused)) focused.focus({ preventScroll: true });
}

let pollMs = POLL_MS.first;

async function update() {
  const page = await load(location.href);
  const isLive = page.querySelector("main").hasAttribute("data-changing");
  const changed = liveParts(page)
    .map((fresh) => ({ fresh, html: fresh.innerHTML }))
    .filter(({ fresh, html }) => served.has(fresh.id) && served.get(fresh.id) !== html);
  if (changed.length > 0) for (let count = 0; count < moreLoaded; count++) await loadMore(page);
  for (const { fresh, html } of changed) {
    replacePart(document.getElementById(fresh.id), fresh);
    served.set(fresh.id, html);
    pollMs = POLL_MS.first;
  }
  document.title = page.title;
  main.toggleAttribute("data-changing", isLive);
  staleNotice.remove();
  if (changed.length > 0) showLocalTimes();
}

function showStale(error) {
  console.warn(error);
  const reason = isRefused ? "Your session or your access has ended." : "Assay does not answer. Trying again.";
  staleNotice.textContent = `This page may be out of date. ${reason}`;
  if (!staleNotice.isConnected) main.prepend(staleNotice);
}

let updates = Promise.resolve();
/** One at a time, so that an older answer never replaces a newer. */
function inTurn(step) {
  updates = updates.then(step).catch(showStale);
  return updates;
}
const refresh = () => inTurn(update);

async function poll() {
  const isLive = () => main.hasAttribute("data-changing");
  document.addEventListener("visibilitychange", () => isLive() && !document.hidden && refresh());
  while (isLive()) {
    await new Promise((resolve) => setTimeout(resolve, pollMs));
    pollMs = Math.min(pollMs * 1.5, POLL_MS.longest);
    if (!document.hidden && !isRefused) await refresh();
  }
}

function follow(transcript) {
  const address = new URL(transcript.dataset.stream, location.href);
  let shownRun = Number(transcript.dataset.run);
  let source;
  const append = (className, textContent) => {
    const isAtEnd = transcript.scrollHeight - transcript.scrollTop - transcript.clientHeight < 40;
    transcript.append(element("span", { className, textContent }));
    if (transcript.childElementCount > MAX_ENTRIES) transcript.firstElementChild.remove();
    if (isAtEnd) transcript.scrollTop = transcript.scrollHeight;
  };
  // A browser keeps six connections to a host, so six tabs that each held a stream would block every page.
  function listenWhileVisible() {
    source?.close();
    if (document.hidden) return;
    source = new EventSource(address);
    source.addEventListener("transcript", ({ data }) => {
      const { id, run, stream, text } = JSON.parse(data);
      address.searchParams.set("after", id);
      if (run < shownRun) return;
      if (run > shownRun) append("system", `\nRun ${run}\n`);
      shownRun = run;
      append(stream, text);
    });
    source.addEventListener("task", refresh);
    source.addEventListener("end", ({ data }) => {
      source.close();
      if (JSON.parse(data).reason === "access_ended") location.replace(location.pathname);
    });
    // The browser gives up after a refusal, such as a proxy's 502 while Assay restarts.
    source.addEventListener("error", ({ target }) => {
      if (target.readyState !== EventSource.CLOSED) return;
      fetch(location.href, { method: "HEAD" })
        .then(({ status }) => [401, 404].includes(status) && location.replace(location.pathname))
        .catch(console.warn);
      setTimeout(() => source === target && listenWhileVisible(), RETRY_MS);
    });
  }
  document.addEventListener("visibilitychange", listenWhileVisible);
  listenWhileVisible();
}

// A second click while the first is under way would start a second run.
document.addEventListener("submit", (event) => {
  if (event.target.ariaBusy) event.preventDefault();
  event.target.ariaBusy = "true";
  setTimeout(() => event.target.removeAttribute("aria-busy"), BUSY_MS);
});
addEventListener("pageshow", () => {
  for (const form of document.forms) form.removeAttribute("aria-busy");
});

document.addEventListener("click", (event) => {
  event.target.closest("summary")?.parentElement.toggleAttribute("data-toggled", true);
  const link = event.target.closest("a[data-more]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const wanted = moreLoaded + 1;
  inTurn(async () => {
    // A double click asks for the same files twice.
    if (moreLoaded >= wanted) return;
    const [first] = await loadMore(document);
    moreLoaded = wanted;
    first?.querySelector("summary")?.focus({ preventScroll: true });
  });
});

showLocalTimes();
const transcript = document.querySelector(".transcript");
if (transcript) transcript.scrollTop = transcript.scrollHeight;
if (transcript?.dataset.stream) follow(transcript);
else await poll();
