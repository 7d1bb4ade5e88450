// Making and replacing elements. Text only ever goes in as text nodes and attributes, never as markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, any>} Properties */

/** @param {Child[]} children */
const present = (children) => /** @type {(Node | string)[]} */ (children.filter(Boolean));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Properties} properties
 * @param {...Child} children
 */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  made.append(...present(children));
  return Object.assign(made, properties);
}

/**
 * @param {string} tag
 * @param {Properties} attributes
 * @param {...Child} children
 */
export function shape(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...present(children));
  return made;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {HTMLCanvasElement} canvas */
export const contextOf = (canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/**
 * The `d` of a path through points.
 * @param {number[][]} points
 */
export const polyline = (points) => `M${points.map(([x, y]) => `${x.toFixed(1)},${y.toFixed(1)}`).join("L")}`;

// To replace a control under a pressed pointer would lose the click or the drag.
/** @type {Map<Element, () => Child[]>} */
const waiting = new Map();
let isPressed = false;

addEventListener(
  "pointerdown",
  (event) => {
    isPressed = event.target instanceof HTMLElement && Boolean(event.target.closest("button, input, label, summary"));
  },
  true,
);

for (const type of ["pointerup", "pointercancel"]) {
  addEventListener(
    type,
    () =>
      setTimeout(() => {
        isPressed = false;
        for (const [container, make] of waiting) refill(container, make);
      }),
    true,
  );
}

/**
 * Gives the container new children. The one with the id of the focused one gets the focus, and what was being typed.
 * @param {Element} container
 * @param {() => Child[]} make
 */
export function refill(container, make) {
  waiting.set(container, make);
  if (isPressed) return;
  waiting.delete(container);
  const old = container.contains(document.activeElement) ? document.activeElement : null;
  const scrolled = [...container.querySelectorAll("[id]")].map((each) => ({id: each.id, top: each.scrollTop}));
  const typed = old instanceof HTMLInputElement && old.dataset.typing ? old.value : null;
  if (old instanceof HTMLInputElement) old.onblur = null;
  container.replaceChildren(...present(make()));
  for (const {id, top} of scrolled) {
    if (top > 0 && byId(id)) byId(id).scrollTop = top;
  }
  const heir = old && byId(old.id);
  if (!heir) return;
  heir.focus({preventScroll: true});
  if (!(heir instanceof HTMLInputElement)) return;
  if (typed === null) {
    heir.select();
  } else {
    heir.value = typed;
    heir.dataset.typing = "yes";
  }
}
