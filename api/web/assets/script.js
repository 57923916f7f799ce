// Every page works without this. It adds local times, more files in place, and live updates.
// It is served after the library idiomorph.
const POLL_MS = { attended: [1000, 10_000], unattended: [5000, 60_000] };
const TICK_MS = 250;
const UNATTENDED_AFTER_MS = 300_000;
const LONGEST_REST_MS = 60_000;
const BUSY_MS = 60_000;
const ANSWER_MS = 60_000;
const PLACE = "assay-place";
const REDIRECTED = new Error("This page may be out of date. Load it again.");

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const element = (name, properties) => Object.assign(document.createElement(name), properties);
/** A form's `id` property is its field of that name, if it has one. */
const idOf = (node) => node.getAttribute("id");

/** What is shown only once, such as a new token. Updates leave it alone. */
const notices = document.getElementById("notices");
const staleNotice = element("p", { className: "notice warn stale", role: "status" });
const shownVersion = () => document.getElementById("page").dataset.version;
/** The folds that the person has opened or closed. */
const toggled = new Set();
/** The version of each subject that this page showed first. See `AskIfChanged`. */
const firstShown = new Map();
/** How often the person has asked for more files. */
let moreLoaded = 0;
let changedAt = Date.now() - 5000;
let attendedAt = Date.now();

function prepare(page) {
  for (const time of all("time", page))
    time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  for (const [index, form] of all("#page form:not([id])", page).entries()) form.setAttribute("id", `form-${index}`);
  for (const field of all("input[data-subject]", page)) {
    const { subject, shows } = field.dataset;
    if (!firstShown.has(subject)) firstShown.set(subject, shows);
    field.disabled = firstShown.get(subject) === shows;
  }
  return page;
}

/** Null if the page is still at `version`. Once the session or the access has ended, it is the page that says so. */
async function load(address, version = "none") {
  const options = { headers: { "X-Assay-Refresh": version }, redirect: "manual" };
  const response = await fetch(address, { ...options, signal: AbortSignal.timeout(ANSWER_MS) });
  if (response.status === 204) return null;
  // As when the session at a sign-in proxy has ended.
  if (response.type === "opaqueredirect") throw REDIRECTED;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const isAnswer = (response.ok || [401, 403, 404].includes(response.status)) && page.getElementById("page");
  if (!isAnswer) throw new Error(`${address} answered ${response.status}`);
  return prepare(page);
}

/** Replaces the "more files" link with the files that it leads to, and returns them. */
async function loadMore(page) {
  const link = page.querySelector("a[data-more]");
  if (!link) return [];
  const next = (await load(link.getAttribute("href"))).getElementById(link.dataset.more);
  // After a push, a file can be in two parts.
  const more = [...(next?.children ?? [])].filter((child) => !child.id || !page.getElementById(child.id));
  link.replaceWith(...more);
  return more;
}

function isChanged(form) {
  const untouched = form.cloneNode(true);
  untouched.reset();
  const [now, first] = [form, untouched].map((each) => String(new URLSearchParams(new FormData(each))));
  return now !== first;
}

const isInUse = (form) => form.matches(":focus-within, [data-refused], .folded[open] > *") || isChanged(form);

const hasText = (form) =>
  all("textarea, input:is([type=text], [type=password])", form).some(
    ({ value, defaultValue }) => value.trim() && (value !== defaultValue || form.matches("[data-refused]")),
  );

function keepAtTop(form) {
  const card = element("div", { className: "card kept" });
  const textContent = "The page has changed and no longer offers this form. It is kept for what you typed.";
  card.append(element("p", { className: "notice warn", textContent }), form);
  notices.append(card);
}

/** Moves the forms that hold text and have left the page to its top, and lets those that have come back return. */
function keepForms(fresh) {
  for (const card of all(".kept:has(form)", notices)) {
    document.getElementById("page").append(card.querySelector("form"));
    card.remove();
  }
  for (const form of all("#page form")) if (!fresh.getElementById(idOf(form)) && hasText(form)) keepAtTop(form);
}

/** A form in use stays whole, hidden fields included, so that it still names what the person saw when they began. */
function morphInto(fresh) {
  const focused = document.activeElement;
  const forms = all("#main form").filter(isInUse);
  const followed = all(".transcript").filter((box) => box.scrollHeight - box.scrollTop - box.clientHeight < 40);
  const staysAsItIs = (fold) => toggled.has(fold) || forms.some((form) => fold.contains(form));
  keepForms(fresh);
  Idiomorph.morph(document.body, [...fresh.body.childNodes], {
    morphStyle: "innerHTML",
    restoreFocus: false,
    callbacks: {
      beforeNodeMorphed: (node) => node !== notices && !forms.includes(node.form ?? node),
      beforeAttributeUpdated: (name, node) => name !== "open" || !staysAsItIs(node),
    },
  });
  document.title = fresh.title;
  for (const box of followed) box.scrollTop = box.scrollHeight;
  if (focused !== document.activeElement) focused.focus({ preventScroll: !notices.contains(focused) });
}

async function update(version) {
  const fresh = await load(location.href, version);
  if (fresh) for (let count = 0; count < moreLoaded; count++) await loadMore(fresh);
  staleNotice.remove();
  // A form that is on its way would be taken for one that has left the page.
  if (!fresh || document.querySelector("form[aria-busy]")) return;
  morphInto(fresh);
  if (shownVersion()) changedAt = Date.now();
}

function showStale(error) {
  console.warn(error);
  staleNotice.textContent =
    error === REDIRECTED ? error.message : "This page may be out of date. Assay does not answer. Trying again.";
  if (!staleNotice.isConnected) notices.prepend(staleNotice);
}

let updates = Promise.resolve();
/** One at a time, so that an older answer never replaces a newer. */
function inTurn(step) {
  updates = updates.then(step).catch(showStale);
  return updates;
}

/** The longer a page has not changed, or the longer it takes to render, the less often it is asked for. */
function pollDelay(lastTookMs) {
  const [shortest, longest] = POLL_MS[Date.now() - attendedAt > UNATTENDED_AFTER_MS ? "unattended" : "attended"];
  const whileQuiet = Math.min((Date.now() - changedAt) / 4, longest);
  return Math.max(shortest, whileQuiet, Math.min(lastTookMs * 4, LONGEST_REST_MS));
}

async function poll() {
  for (let endedAt = Date.now(), tookMs = 0; ; ) {
    await new Promise((resolve) => setTimeout(resolve, TICK_MS));
    const startedAt = Date.now();
    if (document.hidden || startedAt - endedAt < pollDelay(tookMs)) continue;
    await inTurn(() => update(shownVersion()));
    endedAt = Date.now();
    tookMs = endedAt - startedAt;
  }
}

/** The fields whose values the browser may store: none that can hold a key or a password. */
const draftFields = (form) => all(".field:is(.text, .area, .checkbox) > [name]", form);

/** The whole form is stored, so that it still names what the person saw when they began. */
function draftOf(form) {
  return { html: form.outerHTML, values: draftFields(form).map(({ value, checked }) => ({ value, checked })) };
}

function restoreDraft({ html, values }) {
  const [form] = new DOMParser().parseFromString(html, "text/html").forms;
  for (const [index, field] of draftFields(form).entries()) Object.assign(field, values[index]);
  for (const field of all("[autofocus]", form)) field.autofocus = false;
  const fresh = document.getElementById(idOf(form));
  if (!fresh) return keepAtTop(form);
  fresh.replaceWith(form);
  for (const fold of all("details")) if (fold.contains(form)) fold.open = true;
}

/** Sending a form loads a new page, which has neither the loaded files nor the text of the other forms. */
function rememberPlace(sent) {
  const drafts = all("#main form[method=post]")
    .filter((form) => form !== sent && hasText(form))
    .map(draftOf);
  if (moreLoaded + drafts.length === 0 || sent.matches("[action='/logout']")) return;
  const closed = [...toggled].filter((fold) => fold.id && !fold.open).map(idOf);
  sessionStorage.setItem(PLACE, JSON.stringify({ address: location.href, moreLoaded, closed, drafts }));
}

async function restorePlace() {
  const place = JSON.parse(sessionStorage.getItem(PLACE));
  sessionStorage.removeItem(PLACE);
  if (!place || new URL(place.address).pathname !== location.pathname) return;
  if (place.moreLoaded > 0) await restoreFiles(place);
  for (const draft of place.drafts) restoreDraft(draft);
}

/** After a form was sent from among loaded files, brings those back around its result. */
async function restoreFiles(place) {
  const { pathname, search } = new URL(place.address);
  const result = document.querySelector("form[data-refused]") ? undefined : location.hash;
  history.replaceState(null, "", pathname + search + location.hash);
  moreLoaded = place.moreLoaded;
  await update();
  for (const fold of place.closed.map((id) => document.getElementById(id)).filter(Boolean)) {
    toggled.add(fold);
    fold.open = false;
  }
  const target = result ? document.getElementById(result.slice(1)) : document.querySelector("[autofocus]");
  target?.scrollIntoView({ block: "center" });
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.getAttribute("method") !== "post") return;
  // A second click while the first is under way would hide the first one's answer.
  if (form.ariaBusy) event.preventDefault();
  form.ariaBusy = "true";
  setTimeout(() => form.removeAttribute("aria-busy"), BUSY_MS);
  rememberPlace(form);
});
addEventListener("pageshow", () => {
  for (const form of document.forms) form.removeAttribute("aria-busy");
});

for (const sign of ["pointermove", "pointerdown", "keydown", "wheel", "visibilitychange"])
  document.addEventListener(sign, () => (attendedAt = Date.now()), { passive: true });

document.addEventListener("click", (event) => {
  const summary = event.target.closest("summary");
  if (summary) toggled.add(summary.parentElement);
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

prepare(document);
for (const box of all(".transcript")) box.scrollTop = box.scrollHeight;
// A browser skips `autofocus` when the address has a fragment.
document.querySelector("[autofocus]")?.focus();
if (shownVersion()) inTurn(restorePlace).then(poll);
