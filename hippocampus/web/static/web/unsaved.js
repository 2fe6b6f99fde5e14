// Keeps what is typed into a `data-keep` form, in this tab, until the server has it: through Back, a reload, or a
// sign-in that ended. Browsers would restore the text alone, and pair it with the fingerprint of a newer version.
"use strict";

{
  const PREFIX = "unsaved ";
  const keyOf = (form) => PREFIX + form.dataset.keep;
  const keptKeys = () => Object.keys(sessionStorage).filter((key) => key.startsWith(PREFIX));
  const fieldsOf = (form) => [...form.elements].filter((field) => field.name && field.type !== "submit" && !["csrfmiddlewaretoken", "widen"].includes(field.name));
  const valueOf = (field) => (field.type === "checkbox" ? "checked" : "value");
  // A card's address names what it showed, so that is kept with the text.
  const actionOf = (form) => form.getAttribute("action");

  function keep(form, sent = false) {
    const values = Object.fromEntries(fieldsOf(form).map((field) => [field.name, field[valueOf(field)]]));
    sessionStorage.setItem(keyOf(form), JSON.stringify({ values, sent, action: actionOf(form) }));
  }

  function restore(form) {
    if ("restored" in form.dataset) return;
    form.dataset.restored = "";
    // The server sent the text back, with more to say about it.
    if ("unsaved" in form.dataset) return keep(form);
    const kept = JSON.parse(sessionStorage.getItem(keyOf(form)));
    const differs = (field) => field.name in kept.values && field[valueOf(field)] !== kept.values[field.name];
    const changed = kept ? fieldsOf(form).filter(differs) : [];
    if (changed.every((field) => field.type === "hidden")) return;
    for (const field of changed) field[valueOf(field)] = kept.values[field.name];
    form.setAttribute("action", kept.action);
    form.closest("details")?.setAttribute("open", "");
    form.prepend(restoredNotice(form));
    form.elements.body.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function restoredNotice(form) {
    const note = Object.assign(document.createElement("p"), { className: "notice row spread", role: "status", textContent: "Your unsaved text is back." });
    const discard = Object.assign(document.createElement("button"), { type: "button", className: "small", textContent: "Discard it" });
    discard.addEventListener("click", () => {
      sessionStorage.removeItem(keyOf(form));
      form.dispatchEvent(new Event("discard"));
      location.reload();
    });
    note.append(discard);
    return note;
  }

  const restoreAll = () => document.querySelectorAll("form[data-keep]").forEach(restore);

  document.addEventListener("input", ({ target }) => target.form?.dataset.keep && keep(target.form));
  document.addEventListener("submit", ({ target }) => {
    if (target.dataset.keep) keep(target, !target.hasAttribute("hx-post"));
    if (target.matches("[action='/accounts/logout/']")) keptKeys().forEach((key) => sessionStorage.removeItem(key));
  });
  document.addEventListener("click", ({ target }) => {
    const form = target.closest("[data-cancel]")?.closest("form[data-keep]");
    if (form) sessionStorage.removeItem(keyOf(form));
  });
  document.addEventListener("htmx:configRequest", ({ detail }) => {
    if (detail.elt.dataset.keep) detail.path = actionOf(detail.elt);
  });
  document.addEventListener("htmx:beforeSwap", ({ detail: { requestConfig, shouldSwap } }) => {
    if (shouldSwap && requestConfig.elt.dataset.keep) sessionStorage.removeItem(keyOf(requestConfig.elt));
  });
  document.addEventListener("htmx:afterSettle", restoreAll);
  document.addEventListener("DOMContentLoaded", () => {
    // Only a page that follows a form and reports on it shows that the text was stored.
    const isStored = Boolean(document.querySelector("main > .notice[role=status]") && document.querySelector(".sections"));
    const isHere = (key) => [...document.querySelectorAll("form[data-keep]")].some((form) => keyOf(form) === key);
    for (const key of keptKeys()) {
      if (isStored && !isHere(key) && JSON.parse(sessionStorage.getItem(key)).sent) sessionStorage.removeItem(key);
    }
    restoreAll();
  });
}
