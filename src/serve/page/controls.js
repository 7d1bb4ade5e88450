// The controls that panels are made of. Each has an id, by which it keeps the focus when its panel is made again.

import {element} from "./dom.js";
import {fromHex, rounded, toHex} from "./numbers.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {import("./types.js").Vector} Vector */
/**
 * Is called while a control moves, and once more with `isFinal` when it comes to rest.
 * @template T
 * @typedef {(value: T, isFinal: boolean) => void} Setter
 */

/**
 * @param {string} title
 * @param {...Child} children
 */
export const group = (title, ...children) =>
  element("div", {className: "group"}, element("h2", {}, title), ...children);

/** @param {...Child} children */
export const line = (...children) => element("div", {className: "row wrap"}, ...children);

/**
 * @param {string} name
 * @param {...Child} controls
 */
export function row(name, ...controls) {
  const first = controls.find((control) => control instanceof HTMLElement && control.id);
  const label = element("label", {className: "name", htmlFor: first instanceof HTMLElement ? first.id : ""}, name);
  return element("div", {className: "row"}, label, ...controls);
}

/** @param {string} text */
export const remark = (text, className = "dim") => element("p", {className}, text);

/**
 * @param {string} id
 * @param {string} text
 * @param {() => void} action
 */
export const button = (id, text, action, more = {}) => element("button", {id, onclick: () => action(), ...more}, text);

/**
 * @param {string} id
 * @param {string} title
 * @param {() => void} action
 */
export const removeButton = (id, title, action) =>
  button(id, "×", action, {className: "remove", title, ariaLabel: title});

/**
 * Text counts once it is entered or left.
 * @param {string} id
 * @param {string} value
 * @param {(text: string) => void} set
 */
export function textField(id, value, set, more = {}) {
  const input = element("input", {id, type: "text", value, spellcheck: false, ...more});
  const finish = () => {
    if (!input.dataset.typing) return;
    delete input.dataset.typing;
    set(input.value);
  };
  input.oninput = () => {
    input.dataset.typing = "yes";
  };
  input.onblur = finish;
  input.onkeydown = (event) => {
    if (event.key === "Enter") finish();
  };
  return input;
}

/**
 * An empty field gives undefined. A decimal comma counts as a point, and what is no number goes on as text, for the
 * server to say so.
 * @param {string} id
 * @param {number | undefined} value
 * @param {(value: any) => void} set
 */
export function numberField(id, value, set, more = {}) {
  const parse = (/** @type {string} */ text) => {
    const number = Number(text.replace(",", ".").replace("−", "-"));
    return text.trim() === "" ? undefined : Number.isFinite(number) ? number : text;
  };
  const text = typeof value === "number" ? String(Number.isInteger(value) ? value : rounded(value, 6)) : value || "";
  return textField(id, text, (typed) => set(parse(typed)), {className: "number", ...more});
}

/**
 * @param {string} id
 * @param {number} value
 * @param {{min: number, max: number, step: number}} range
 * @param {Setter<number>} set
 */
export function slider(id, value, range, set) {
  const input = element("input", {id, type: "range", ...range, value});
  input.oninput = () => set(input.valueAsNumber, false);
  input.onchange = () => set(input.valueAsNumber, true);
  return input;
}

/**
 * A slider with its number beside it.
 * @param {string} id
 * @param {number} value
 * @param {{min: number, max: number, step: number}} range
 * @param {Setter<number>} set
 */
export function sliderAndField(id, value, range, set) {
  const field = numberField(`${id}-number`, value, (typed) => set(typed, true));
  return [
    slider(id, value, range, (moved, isFinal) => {
      field.value = String(moved);
      set(moved, isFinal);
    }),
    field,
  ];
}

/**
 * @param {string} id
 * @param {string} text
 * @param {boolean} checked
 * @param {(checked: boolean) => void} set
 */
export function checkbox(id, text, checked, set) {
  const input = element("input", {id, type: "checkbox", checked, onchange: () => set(input.checked)});
  return element("label", {}, input, text);
}

/**
 * @param {string} id
 * @param {(string | string[])[]} options Each is a value, or a value and its text.
 * @param {string} value
 * @param {(value: string) => void} set
 */
export function choice(id, options, value, set, more = {}) {
  const pairs = options.map((option) => (typeof option === "string" ? [option, option] : option));
  const items = pairs.map(([each, text]) => element("option", {value: each}, text));
  const select = element("select", {id, value, onchange: () => set(select.value), ...more}, ...items);
  return select;
}

/**
 * @param {string} id
 * @param {Vector} color
 * @param {Setter<Vector>} set
 */
export function colorField(id, color, set) {
  const input = element("input", {id, type: "color", value: toHex(color), title: "Colour"});
  input.oninput = () => set(fromHex(input.value), false);
  input.onchange = () => set(fromHex(input.value), true);
  return input;
}
