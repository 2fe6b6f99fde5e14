// What every page does: toasts, copy buttons, menus, confirmations and the theme.
"use strict";

function toast(text, tone = "error") {
  const note = Object.assign(document.createElement("p"), { className: `notice ${tone}`, textContent: text });
  note.addEventListener("click", () => note.remove());
  document.getElementById("toasts").append(note);
  setTimeout(() => note.remove(), 9000);
}

function isTyping(event) {
  return event.target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
}

async function copy(button) {
  const code = button.parentElement.querySelector("code");
  getSelection().selectAllChildren(code);
  // The clipboard API exists only on HTTPS and localhost, and a team's server may be neither.
  await (navigator.clipboard?.writeText(code.textContent) ?? Promise.reject()).catch(() => document.execCommand("copy"));
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (localStorage.theme ?? system) === "dark" ? "light" : "dark";
  document.documentElement.dataset.theme = next;
  if (next === system) localStorage.removeItem("theme");
  else localStorage.theme = next;
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-copy]")) copy(target.closest("[data-copy]"));
  if (target.closest("[data-theme-switch]")) switchTheme();
  if (target.closest("[data-back]")) history.back();
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target);
});

document.addEventListener("change", ({ target }) => target.closest("form[data-autosubmit]")?.requestSubmit());

// In the capture phase, so that a refusal also stops htmx.
document.addEventListener(
  "submit",
  (event) => {
    const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
    if (question && !confirm(question)) {
      event.preventDefault();
      event.stopPropagation();
    }
  },
  true,
);

document.addEventListener("keydown", (event) => {
  const menu = document.querySelector(".menu[open]");
  if (event.key === "Escape" && menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && isTyping(event)) event.target.form?.requestSubmit();
  if (event.key === "/" && !isTyping(event) && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    const box = document.querySelector("input[type=search]");
    if (box) box.focus();
    else location.assign("/");
  }
});

document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const explained = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  toast(explained ? xhr.responseText : `The server answered ${xhr.status}. Reload the page and try again.`);
});
document.addEventListener("htmx:sendError", () => toast("The server cannot be reached."));

// On a phone, the current section or tab may lie past the edge of its row.
for (const link of document.querySelectorAll(":is(.sections, .tabs) [aria-current=page]")) {
  link.parentElement.scrollLeft = link.offsetLeft - innerWidth / 2;
}
