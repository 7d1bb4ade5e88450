// What the page tells its user, and asks.

import {button, line, removeButton} from "./controls.js";
import {byId, element} from "./dom.js";

/** @type {Map<string, HTMLElement>} */
const boxes = new Map();

/** @param {string} topic */
export function withdraw(topic) {
  const box = boxes.get(topic);
  if (box) box.remove();
  boxes.delete(topic);
}

/**
 * It replaces the last message on the same topic. A note goes by itself.
 * @param {string} topic
 * @param {"note" | "warning" | "error"} level
 * @param {string} text
 */
export function tell(topic, level, text) {
  withdraw(topic);
  const box = element(
    "div",
    {className: level},
    element("span", {className: "spring"}, text),
    removeButton("", "Close", () => withdraw(topic)),
  );
  boxes.set(topic, box);
  byId("messages").append(box);
  if (level === "note") setTimeout(() => box.remove(), 8000);
}

/** @param {unknown} error */
export const complain = (error) => tell("error", "error", error instanceof Error ? error.message : String(error));

/**
 * @param {string} question
 * @param {string} details
 * @param {string} yes
 * @returns {Promise<boolean>}
 */
export function confirm(question, details, yes) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("question"));
  dialog.replaceChildren(
    element("p", {}, question),
    element("pre", {}, details),
    line(
      element("span", {className: "spring"}),
      button("cancel", "Cancel", () => dialog.close()),
      button("confirm", yes, () => dialog.close("yes"), {className: "primary"}),
    ),
  );
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "yes");
  });
}
