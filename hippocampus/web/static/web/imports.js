// Shows how much of a large file has been sent. The server reports its own progress after that.
(() => {
  const form = document.getElementById("import-form");
  const sent = document.getElementById("sent");

  form.addEventListener("htmx:xhr:progress", ({ detail }) => {
    sent.hidden = false;
    if (detail.total) sent.value = detail.loaded / detail.total;
  });
  form.addEventListener("htmx:afterRequest", () => {
    sent.hidden = true;
  });
})();
