// Link completion, and a warning before unsaved text is left behind.
"use strict";

const editor = document.getElementById("editor");
const body = editor.elements.body;
const completions = document.getElementById("completions");
let unsaved = "unsaved" in editor.dataset;
let latestLookUp = 0;

function unfinishedLink() {
  return body.value.slice(0, body.selectionStart).match(/\[\[([^[\]\n|]{0,200})$/)?.[1];
}

function closeList() {
  latestLookUp += 1;
  completions.hidden = true;
  body.removeAttribute("aria-activedescendant");
}

function choose(option) {
  for (const one of completions.children) one.ariaSelected = String(one === option);
  body.setAttribute("aria-activedescendant", option.id);
}

// The height of the text up to the caret, measured on an unseen copy of the field.
function caretBottom() {
  const copy = body.cloneNode();
  copy.removeAttribute("name");
  copy.value = body.value.slice(0, body.selectionStart);
  Object.assign(copy.style, { position: "absolute", height: "0", visibility: "hidden" });
  body.after(copy);
  const height = copy.scrollHeight;
  copy.remove();
  return body.offsetTop + height - body.scrollTop;
}

async function offer() {
  const typed = unfinishedLink();
  if (typed === undefined) return closeList();
  const lookUp = ++latestLookUp;
  const response = await fetch(`/memories/names/?${new URLSearchParams({ q: typed, project: editor.elements.project.value })}`);
  const results = response.ok && !response.redirected ? (await response.json()).results : [];
  if (lookUp !== latestLookUp) return;
  if (!results.length) return closeList();
  completions.replaceChildren(
    ...results.map(({ link, description }, at) => {
      const option = Object.assign(document.createElement("li"), { id: `completion-${at}`, role: "option", textContent: link });
      option.dataset.link = link;
      option.append(Object.assign(document.createElement("span"), { className: "small muted", textContent: description }));
      return option;
    }),
  );
  completions.style.top = `${caretBottom()}px`;
  completions.hidden = false;
  choose(completions.firstChild);
}

function insert(option) {
  const [typed, caret] = [unfinishedLink(), body.selectionStart];
  if (typed === undefined) return closeList();
  const closed = body.value.startsWith("]]", caret) ? 2 : 0;
  body.setRangeText(`${option.dataset.link}]]`, caret - typed.length, caret + closed, "end");
  body.dispatchEvent(new Event("input", { bubbles: true }));
}

body.addEventListener("input", offer);
body.addEventListener("blur", closeList);
body.addEventListener("keydown", (event) => {
  if (completions.hidden || event.isComposing || event.ctrlKey || event.metaKey) return;
  const chosen = completions.querySelector("[aria-selected=true]");
  if (event.key === "ArrowDown") choose(chosen.nextSibling ?? completions.firstChild);
  else if (event.key === "ArrowUp") choose(chosen.previousSibling ?? completions.lastChild);
  else if (event.key === "Enter" || event.key === "Tab") insert(chosen);
  else if (event.key === "Escape") closeList();
  else return;
  event.preventDefault();
});
// On mousedown, before the field would lose the focus.
completions.addEventListener("mousedown", (event) => {
  event.preventDefault();
  if (event.target.closest("li")) insert(event.target.closest("li"));
});

editor.addEventListener("input", () => (unsaved = true));
editor.addEventListener("submit", () => (unsaved = false));
editor.addEventListener("discard", () => (unsaved = false));
// On a phone, a field's error is a screen or two below the top of the form.
(editor.querySelector(".errorlist:not(.nonfield)") ?? editor.querySelector(".errorlist, [role=alert]"))?.scrollIntoView({ block: "center" });
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
