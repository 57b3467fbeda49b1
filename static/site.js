// Loaded before the page is painted, so that a chosen theme never flashes the other one.
(() => {
  const root = document.documentElement;
  const chosen = localStorage.getItem("turnmark.theme");
  if (chosen) root.dataset.theme = chosen;

  function switchTheme() {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
    localStorage.setItem("turnmark.theme", root.dataset.theme);
  }

  /** @param {HTMLElement} button */
  async function copy(button) {
    const field = /** @type {HTMLInputElement} */ (document.getElementById(button.dataset.copy ?? ""));
    field.select();
    await navigator.clipboard.writeText(field.value);
    button.textContent = "Copied";
  }

  document.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element)) return;
    if (target.closest("[data-theme-switch]")) switchTheme();
    if (target.closest("[data-print]")) print();
    if (target instanceof HTMLInputElement && target.dataset.tickAll) {
      for (const box of document.getElementsByName(target.dataset.tickAll)) {
        /** @type {HTMLInputElement} */ (box).checked = target.checked;
      }
    }
    const copier = target.closest("[data-copy]");
    if (copier instanceof HTMLElement) copy(copier);
  });

  // Reading and listening make no requests, so the page tells the server whether anybody is there.
  let attended = false;
  for (const type of ["pointerdown", "pointermove", "keydown", "wheel", "timeupdate"]) {
    document.addEventListener(type, () => (attended = true), { capture: true, passive: true });
  }

  /** Leave the page once its user is signed out. Their unsent edits stay in storage, for when they are back. */
  async function leaveIfSignedOut() {
    const { user } = document.body.dataset;
    if (!user) return;
    const headers = attended ? undefined : { "Turnmark-Background": "1" };
    attended = false;
    const answer = await fetch("/account/presence/", { headers, redirect: "manual" }).catch(() => null);
    if (answer?.type === "opaqueredirect" || (answer?.ok && (await answer.text()) !== user)) {
      location.replace(location.pathname + location.search);
    }
  }
  setInterval(leaveIfSignedOut, 60_000);
  document.addEventListener("visibilitychange", () => document.hidden || leaveIfSignedOut());

  document.addEventListener("submit", (event) => {
    const { submitter } = event;
    if (submitter?.dataset.confirm && !confirm(submitter.dataset.confirm)) event.preventDefault();
    else if (submitter?.dataset.busy) submitter.textContent = submitter.dataset.busy;
  });
})();
