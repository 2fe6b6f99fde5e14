// The review queue's keys. A card needs only `data-card`, and `data-key` on what its keys should press.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const cardIn = (slot) => slot?.querySelector("[data-card]");
const isOpen = (slot) => cardIn(slot) && slot.ariaBusy !== "true";
const boxes = () => all("[data-card] [name=items]");
const unloaded = () => byId("rest")?.value.split(" ").filter(Boolean) ?? [];
const selectedCount = () => boxes().filter((box) => box.checked).length + (byId("rest")?.checked ? unloaded().length : 0);

let current = null;
// The slots decided on this page, oldest first, and the changes that the server has yet to answer.
let decisions = [];
let unanswered = 0;
let undosWanted = 0;
let usingKeys = false;
let loadingMore = false;
// What is typed between `e` and the arrival of its form. Null at any other time.
let typedAhead = null;
let lastClick = null;

// Moving

function makeCurrent(slot) {
  current?.classList.remove("current");
  current = slot;
  slot.classList.add("current");
}

function goTo(slot) {
  if (!slot) return;
  makeCurrent(slot);
  cardIn(slot)?.focus({ preventScroll: true });
  showCurrent();
}

function showCurrent() {
  if (usingKeys) current?.scrollIntoView({ block: current.offsetHeight > innerHeight - 100 ? "start" : "nearest" });
}

function step(direction) {
  const slots = direction > 0 ? all(".slot") : all(".slot").reverse();
  goTo(slots.slice(slots.indexOf(current) + 1).find(isOpen));
}

// Loading ahead, so that a card is whole by the time the reviewer gets to it

const ahead = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      ahead.unobserve(target);
      if (target.id === "more") loadMore();
      else htmx.trigger(target, "near");
    }
  },
  { rootMargin: "900px" },
);

async function loadMore() {
  const [more, rest] = [byId("more"), byId("rest")];
  if (loadingMore || !more) return;
  loadingMore = true;
  const keys = unloaded();
  const items = keys.splice(0, more.dataset.step).join(" ");
  try {
    await htmx.ajax("GET", "/review/more/", { source: more, target: "#slots", swap: "beforeend", values: { items } });
  } finally {
    loadingMore = false;
  }
  rest.value = keys.join(" ");
  if (rest.checked) for (const box of boxes()) box.checked = true;
  if (!keys.length) more.parentElement.remove();
  if (!isOpen(current)) step(1);
  refresh();
}

function refresh() {
  for (const waiting of all("[data-neighbours][hx-get], #more")) ahead.observe(waiting);
  for (const line of all("[data-last-decided]")) delete line.dataset.lastDecided;
  undoButton()?.closest(".decided").setAttribute("data-last-decided", "");
  if (byId("finished")) byId("finished").hidden = Boolean(document.querySelector("[data-card], #more"));
  showSelection();
}

function start() {
  decisions = byId("outcome") ? [byId("outcome")] : [];
  current = null;
  step(1);
  refresh();
}

// Selecting

function selectAll(checked) {
  if (!byId("bulk")) return;
  for (const box of boxes()) box.checked = checked;
  byId("rest").checked = checked && unloaded().length > 0;
  showSelection();
}

function showSelection() {
  if (!byId("bulk")) return;
  const [count, whole] = [selectedCount(), boxes().length + unloaded().length];
  Object.assign(byId("select-all"), { checked: count > 0 && count === whole, indeterminate: count > 0 && count < whole });
  byId("selected").textContent = count ? `${count} selected` : `Select all ${whole}`;
  if (byId("waiting") && decisions.some((slot) => slot.id !== "outcome")) byId("waiting").textContent = `${whole} proposal${whole === 1 ? "" : "s"} left.`;
}

// Deciding

function undoButton() {
  return decisions.map((slot) => slot.querySelector("[data-undo]")).findLast(Boolean);
}

function undoIfWanted() {
  if (unanswered || !undosWanted) return;
  undosWanted = undoButton() ? undosWanted - 1 : 0;
  undoButton()?.click();
}

function press(key) {
  const within = selectedCount() && "arR".includes(key) ? byId("bulk") : isOpen(current) && current;
  if (!within) return;
  // Of several similar memories, the keys mean the one that is open.
  const target = all("[data-key]", within).find((one) => one.dataset.key === key && !one.closest(".neighbours details:not([open])"));
  if (target && key === "e") typedAhead = "";
  if (target?.matches("input")) target.focus();
  else target?.click();
  if (target?.matches("summary")) focusFieldOf(target.parentElement);
}

function focusFieldOf(details) {
  const fields = "input:not([type=hidden]), textarea";
  if (details.open) (details.querySelector(fields) ?? details.nextElementSibling?.querySelector(fields))?.focus();
}

function openNextNeighbour() {
  const neighbours = current ? all(".neighbours details", current) : [];
  const next = neighbours[(neighbours.findIndex((one) => one.open) + 1) % neighbours.length];
  for (const one of neighbours) one.open = one === next;
}

function leave(event) {
  if (!isTyping(event)) selectAll(false);
  const cancel = current?.querySelector("[data-cancel]");
  const isEdited = cancel && all("input, textarea", cancel.closest("form")).some((field) => field.value !== field.defaultValue);
  if (isEdited && !confirm("Discard your edit?")) return;
  cancel?.click();
  current?.querySelector(".rejecting")?.removeAttribute("open");
  goTo(current);
}

function typeAhead(event) {
  event.preventDefault();
  // Else app.js would take a slash for its own shortcut.
  event.stopImmediatePropagation();
  if (event.key === "Backspace") typedAhead = typedAhead.slice(0, -1);
  else if (event.key === "Escape") typedAhead = null;
  else if (event.key === "Enter") typedAhead += "\n";
  else if ([...event.key].length === 1) typedAhead += event.key;
}

function startEditing(field, typed) {
  field.focus();
  field.setRangeText(typed, field.value.length, field.value.length, "end");
  if (typed) field.dispatchEvent(new Event("input", { bubbles: true }));
}

const KEYS = {
  j: () => step(1),
  k: () => step(-1),
  n: openNextNeighbour,
  x: () => current?.querySelector("[name=items]")?.click(),
  X: () => selectAll(true),
  u: () => {
    undosWanted += 1;
    undoIfWanted();
  },
  "?": () => byId("keys").showModal(),
};

addEventListener("keydown", (event) => typedAhead !== null && !event.ctrlKey && !event.metaKey && typeAhead(event), true);
addEventListener("pageshow", () => (typedAhead = null));

// A decided card shrinks to a line, so the second half of a double click could land on another card's button.
function isSecondClick(event) {
  const isNear = lastClick && Math.hypot(event.clientX - lastClick.clientX, event.clientY - lastClick.clientY) < 12;
  return event.detail > 1 || (isNear && event.timeStamp - lastClick.timeStamp < 400);
}

addEventListener(
  "click",
  (event) => {
    // A click that a key made has no `detail`.
    if (!event.detail || !event.target.closest("#queue form button")) return;
    if (isSecondClick(event)) event.preventDefault();
    lastClick = event;
  },
  true,
);

document.addEventListener("keydown", (event) => {
  usingKeys = true;
  if (event.ctrlKey || event.metaKey || event.altKey || byId("keys").open) return;
  if (event.key === "Escape") return leave(event);
  // On a checkbox, Enter would send the selection's form.
  if (event.key === "Enter" && event.target.type === "checkbox") return event.preventDefault();
  if (isTyping(event) || !/^[\w?]$/.test(event.key)) return;
  event.preventDefault();
  // A key that is held down must not decide cards that nobody has read.
  if (event.repeat && !"jk".includes(event.key)) return;
  (KEYS[event.key] ?? press)(event.key);
});

document.addEventListener("pointerdown", () => (usingKeys = false));
document.addEventListener("focusin", ({ target }) => target.closest("[data-card]") && makeCurrent(target.closest(".slot")));
document.addEventListener("toggle", ({ target }) => target.matches(".rejecting") && focusFieldOf(target), true);
document.addEventListener("change", ({ target }) => (target.id === "select-all" ? selectAll(target.checked) : showSelection()));
document.addEventListener("click", (event) => {
  if (event.target.closest("[data-show-keys]")) byId("keys").showModal();
  if (event.target.id === "more") {
    event.preventDefault();
    loadMore();
  }
});

// Follows each request that replaces a card, a decided line or the whole queue.
document.addEventListener("htmx:beforeSend", ({ detail: { target, xhr, requestConfig } }) => {
  if (!target.matches("[data-card], [data-decided], #queue")) return;
  const slot = target.closest(".slot");
  const isChange = requestConfig.verb === "post";
  const isDecision = isChange && target.matches("[data-card]");
  const isEditing = !isChange && requestConfig.elt.dataset.key === "e";
  if (isEditing) typedAhead ??= "";
  unanswered += 1;
  for (const busy of slot ? [slot] : all(".slot")) busy.ariaBusy = "true";
  if (isDecision) {
    decisions = [...decisions.filter((other) => other !== slot), slot];
    // The next card takes the keys at once, without waiting for the server.
    makeCurrent(slot);
    step(1);
  }
  xhr.addEventListener("loadend", () => {
    unanswered -= 1;
    for (const busy of slot ? [slot] : all(".slot")) busy.ariaBusy = "false";
    if (slot) answered(slot, isDecision);
    else start();
    if (isEditing) {
      const field = slot.querySelector("textarea[name=body]");
      if (field) startEditing(field, typedAhead ?? "");
      typedAhead = null;
    }
    if (isChange && !unanswered) htmx.ajax("GET", "/review/count/", { source: "#review-count", target: "#review-count", swap: "outerHTML" });
    undoIfWanted();
  });
});

function answered(slot, wasDecision) {
  const problem = slot.querySelector("[data-problem]");
  if (wasDecision && usingKeys && !slot.querySelector("form[data-unsaved]")) {
    // The keys stay where they are: a quick second press must not land on the card that came back.
    if (problem) toast(`${cardIn(slot).ariaLabel}: ${problem.textContent}`);
    showCurrent();
  } else if (wasDecision) showOutcome(slot, problem);
  else goTo(slot);
  refresh();
}

// Under a tall card, the line that says what happened would be far above the window.
function showOutcome(slot, problem) {
  (slot.querySelector(".errorlist") ?? problem ?? slot).scrollIntoView({ block: "nearest" });
  const unsaved = slot.querySelector("form[data-unsaved] textarea[name=body]");
  if (unsaved && usingKeys) unsaved.focus({ preventScroll: true });
}

document.addEventListener("htmx:afterSettle", ({ target }) => {
  if (!target.matches("[data-neighbours]")) return;
  // After "find another", the field that had the focus is gone.
  if (document.activeElement === document.body) goTo(current);
});

document.addEventListener("DOMContentLoaded", start);
