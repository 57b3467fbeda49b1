/** @import {Owner} from "../types.js" */
import { el } from "../view/dom.js";
import { RequestError } from "./api.js";
import { Outbox } from "./outbox.js";
import { stored } from "./storage.js";

/**
 * Send the edits that closed tabs left behind, and point to any coding whose edits did not go.
 * @param {string} user
 * @param {string} [open] The coding that this page has open, and sends itself.
 */
export async function sendLeftovers(user, open) {
  const found = stored(user).filter(({ owner }) => owner.coding !== open);
  for (const [coding, owner] of new Map(found.map(({ owner }) => [owner.coding, owner]))) {
    const chains = found.filter((entry) => entry.owner.coding === coding).map(({ chain }) => chain);
    const outbox = new Outbox(owner, chains);
    let [refused, gone] = [false, false];
    try {
      while (outbox.ready && !refused) refused = (await outbox.send()).length > 0;
    } catch (error) {
      // They stay in storage, and the notice says so.
      gone = error instanceof RequestError && error.status === 404;
    }
    if (gone) offerToDiscard(outbox);
    else if (outbox.size) pointTo(owner);
  }
}

/** @param {Owner} owner */
function pointTo({ page }) {
  const link = Object.assign(el("a", "", "Open that session to save them"), { href: page });
  showNotice("Some of your edits are still only in this browser. ", link, ".");
}

/** The session was erased or is not in a restored backup, or the coder's access has gone. @param {Outbox} outbox */
function offerToDiscard(outbox) {
  const button = el("button", "small", "Discard them");
  const notice = showNotice("This browser holds edits to a coding that is no longer open to you. ", button);
  button.onclick = () => {
    if (!confirm("Discard these edits? If you may get your access back, keep them: they will be sent then."))
      return;
    for (const chain of outbox.chains) outbox.drop(chain);
    notice.remove();
  };
}

/** @param {(string | Node)[]} content */
function showNotice(...content) {
  const notice = el("p", "notice warning unsent", ...content);
  notice.role = "status";
  (document.querySelector("[data-notices]") ?? document.querySelector("main") ?? document.body).prepend(
    notice,
  );
  return notice;
}
