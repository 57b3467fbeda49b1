/** @import {Code, Spot} from "../types.js" */
/** @import {Conversation} from "../model/conversation.js" */
import { Comparison } from "../comparing/comparison.js";
import { reading, whose } from "../comparing/sides.js";
import { codeName, isLong } from "../model/codebook.js";
import { likeliestCodes, percentage } from "../model/suggestions.js";
import { byId, el, setText } from "./dom.js";
import { codeLabel, tint } from "./labels.js";

/** The side panel: the selected segment's likeliest codes, and the keys of its speaker's codes. */
export class Panel {
  /** @type {Code[] | null} */
  #listed = null;
  #choices = Array.from(byId("likeliest").querySelectorAll("button"), (button) => {
    const [name, odds] = [el("bdi", ""), el("span", "odds")];
    button.append(el("span", "code-label", name), odds);
    return { button, name, odds };
  });

  /** @param {Conversation} conversation */
  constructor(conversation) {
    this.conversation = conversation;
  }

  /** @param {Spot} spot */
  show(spot) {
    const { speaker, role } = this.conversation.messages[spot.message];
    const { title, choices } = this.#offer(spot);
    setText(byId("likeliest-title"), title);
    setText(
      byId("no-codes"),
      choices.length || this.conversation.boundariesOnly
        ? ""
        : `No code applies to ${speaker}, so this needs no review.`,
    );
    const long = choices.some(({ name }) => isLong(name));
    this.#choices.forEach(({ button, name, odds }, index) => {
      const choice = choices[index];
      button.hidden = !choice;
      if (!choice) return;
      tint(button, choice.code).title = choice.code?.definition ?? "";
      button.ariaPressed = String(choice.chosen);
      setText(name, choice.name);
      name.classList.toggle("long", long);
      setText(odds, choice.aside);
    });
    byId("flag").ariaPressed = String(Boolean(spot.segment.flag));
    this.#listKeys(this.conversation.codebook.forRole(role));
  }

  /** What the digits would do here. @param {Spot} spot */
  #offer(spot) {
    const { conversation } = this;
    const difference = conversation instanceof Comparison && conversation.differencesIn(spot)[0];
    if (difference) {
      const choices = difference.sides.map((side) => ({
        code: side.segments.length === 1 ? conversation.codebook.get(side.segments[0].code) : undefined,
        name: reading(conversation, side),
        aside: whose(side),
        chosen: conversation.follows(difference, side),
      }));
      return { title: "Take a side", choices };
    }
    const choices = likeliestCodes(conversation, spot).map(({ code, probability }) => ({
      code,
      name: codeName(code),
      aside: probability === undefined ? "" : percentage(probability),
      chosen: code.id === spot.segment.code,
    }));
    const modelled = conversation.hasProposedCodes(spot.message);
    if (choices.some(({ aside }) => aside)) return { title: "Chance of being right", choices };
    return { title: modelled ? "Likeliest codes" : "Most used codes", choices };
  }

  /** @param {Code[]} codes */
  #listKeys(codes) {
    if (codes === this.#listed) return;
    this.#listed = codes;
    const buttons = codes
      .filter((code) => code.key)
      .map((code) => {
        const button = el("button", "line", el("kbd", "", code.key), codeLabel(code));
        button.dataset.code = String(code.id);
        button.title = code.definition;
        return button;
      });
    byId("code-keys").replaceChildren(...buttons);
    byId("code-keys-section").hidden = !buttons.length;
  }
}
