// Every page works without this. It adds local times, more files in place, and live updates.
const POLL_MS = { first: 1000, longest: 10_000 };
const RETRY_MS = 5000;
const BUSY_MS = 60_000;
const MOST_ENTRIES = 2000;

const liveParts = (page) => [...page.querySelectorAll("[data-live]")];
/** Each live part as the server last sent it. */
const served = new Map(liveParts(document).map((part) => [part.id, part.innerHTML]));
const main = document.querySelector("main");

function showLocalTimes() {
  for (const time of document.querySelectorAll("time"))
    time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

async function load(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address} answered ${response.status}`);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

const isBeingFilled = (part) =>
  [...part.querySelectorAll("textarea, input[type=text]")].some(
    (field) => field === document.activeElement || field.value !== field.defaultValue,
  ) || part.querySelector("[aria-invalid], .tick :checked");

async function update() {
  const page = await load(location.href);
  for (const fresh of liveParts(page)) {
    const part = document.getElementById(fresh.id);
    if (!part || served.get(fresh.id) === fresh.innerHTML || isBeingFilled(part)) continue;
    served.set(fresh.id, fresh.innerHTML);
    part.replaceWith(fresh);
  }
  main.toggleAttribute("data-changing", page.querySelector("main").hasAttribute("data-changing"));
  showLocalTimes();
}

let updates = Promise.resolve();
/** One at a time, so that an older answer never replaces a newer. A failure is left to the next one. */
function refresh() {
  updates = updates.then(update).catch(console.warn);
  return updates;
}

async function poll() {
  for (let ms = POLL_MS.first; main.hasAttribute("data-changing"); ms = Math.min(ms * 1.2, POLL_MS.longest)) {
    await new Promise((resolve) => setTimeout(resolve, ms));
    if (!document.hidden) await refresh();
  }
}

function follow(transcript) {
  const address = new URL(transcript.dataset.stream, location.href);
  let shownRun = Number(transcript.dataset.run);
  let source;
  const append = (className, textContent) => {
    const isAtEnd = transcript.scrollHeight - transcript.scrollTop - transcript.clientHeight < 40;
    transcript.append(Object.assign(document.createElement("span"), { className, textContent }));
    if (transcript.childElementCount > MOST_ENTRIES) transcript.firstElementChild.remove();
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

document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[data-more]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const page = await load(link.href).catch(() => location.assign(link.href));
  const more = [...(page?.getElementById(link.dataset.more).children ?? [])];
  link.replaceWith(...more);
  more[0]?.querySelector("summary")?.focus({ preventScroll: true });
});

showLocalTimes();
const transcript = document.querySelector(".transcript");
if (transcript) transcript.scrollTop = transcript.scrollHeight;
if (transcript?.dataset.stream) follow(transcript);
else await poll();
