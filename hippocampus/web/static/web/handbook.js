"use strict";

document.querySelector("[data-print]").addEventListener("click", () => print());

document.querySelector("[data-open-all]").addEventListener("click", ({ target }) => {
  const open = target.textContent === "Open all";
  for (const note of document.querySelectorAll(".group details")) note.open = open;
  target.textContent = open ? "Close all" : "Open all";
});
