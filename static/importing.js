// Dropping files anywhere on the import page, and keeping the preview in step with its choices.
const PLACE = `turnmark.import.scroll:${location.pathname}`;

/** @param {HTMLFormElement} form */
function acceptFiles(form) {
  const input = /** @type {HTMLInputElement} */ (form.querySelector("input[type=file]"));
  const zone = /** @type {HTMLElement} */ (input.closest(".dropzone"));
  const send = () => input.files?.length && form.requestSubmit(form.querySelector("button"));
  /** @param {DragEvent} event */
  const isOurs = (event) =>
    event.dataTransfer?.types.includes("Files") &&
    !(event.target instanceof HTMLInputElement && event.target.form !== form);

  input.addEventListener("change", send);
  document.addEventListener("dragleave", () => zone.classList.remove("over"));
  document.addEventListener("dragover", (event) => {
    if (!isOurs(event)) return;
    event.preventDefault();
    zone.classList.add("over");
  });
  document.addEventListener("drop", (event) => {
    if (!isOurs(event) || !event.dataTransfer) return;
    event.preventDefault();
    input.files = event.dataTransfer.files;
    send();
  });
}

/** Confirm stands for what is shown, so it waits until a change has been previewed. @param {HTMLFormElement} form */
function watchChoices(form) {
  const update = form.querySelector("#update");
  const confirm = form.querySelector("button[name=confirm]");
  if (!(update instanceof HTMLButtonElement && confirm instanceof HTMLButtonElement)) return;
  update.hidden = true;
  form.addEventListener("input", () => {
    update.hidden = false;
    update.classList.add("primary");
    confirm.hidden = true;
  });
  form.addEventListener("submit", () => sessionStorage.setItem(PLACE, String(scrollY)));
  if (!document.querySelector(".problems, .notice.error")) scrollTo(0, Number(sessionStorage.getItem(PLACE)));
  sessionStorage.removeItem(PLACE);
}

const upload = document.querySelector("form#upload");
if (upload instanceof HTMLFormElement) acceptFiles(upload);
const choices = document.querySelector("form#choices");
if (choices instanceof HTMLFormElement) watchChoices(choices);
