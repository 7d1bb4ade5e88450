// A function of labels: a list, in place of a plot.

import {checkbox, colorField, numberField, remark, textField} from "../controls.js";
import {element} from "../dom.js";

/** @typedef {{value: number, name: string, color: number[], absorption: number}} Label */

const mostShown = 200;

export class LabelList {
  constructor() {
    /** @type {Map<number, number>} The absorption that each had before it was hidden. */
    this.hidden = new Map();
    this.filter = "";
  }

  /**
   * @param {Label[]} labels
   * @param {Label} label
   * @param {boolean} isShown
   * @returns {Label}
   */
  toggled(labels, label, isShown) {
    if (isShown === label.absorption > 0) return label;
    if (!isShown) this.hidden.set(label.value, label.absorption);
    const usual = () => labels.reduce((most, each) => Math.max(most, each.absorption), 0) || 100;
    return {...label, absorption: isShown ? this.hidden.get(label.value) || usual() : 0};
  }

  /** @param {Label} label */
  matches(label) {
    return `${label.value} ${label.name}`.toLowerCase().includes(this.filter.toLowerCase());
  }

  /**
   * Shows or hides all that the filter lets through.
   * @param {Label[]} labels
   * @param {boolean} isShown
   */
  allToggled(labels, isShown) {
    return labels.map((label) => (this.matches(label) ? this.toggled(labels, label, isShown) : label));
  }

  /**
   * @param {Label[]} labels
   * @param {import("../controls.js").Setter<Label[]>} set
   */
  list(labels, set) {
    const found = labels.filter((label) => this.matches(label));
    const rows = found.slice(0, mostShown).map((label) => {
      const id = `label-${label.value}`;
      const change = (/** @type {Partial<Label>} */ changes, isFinal = true) =>
        set(
          labels.map((each) => (each === label ? {...label, ...changes} : each)),
          isFinal,
        );
      return element(
        "div",
        {className: "row"},
        checkbox(id, String(label.value), label.absorption > 0, (isShown) =>
          change(this.toggled(labels, label, isShown)),
        ),
        colorField(`${id}-color`, label.color, (color, isFinal) => change({color}, isFinal)),
        textField(`${id}-name`, label.name || "", (name) => change({name}), {placeholder: "name"}),
        numberField(`${id}-absorption`, label.absorption, (absorption) => change({absorption}), {title: "Absorption"}),
      );
    });
    return element(
      "div",
      {id: "labels", className: "labels"},
      ...rows,
      found.length > mostShown && remark(`${found.length - mostShown} more; search to find them.`),
    );
  }
}
