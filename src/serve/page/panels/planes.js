// Clip planes, and the plane of a slice.

import {frameOf} from "../camera.js";
import {button, choice, group, line, removeButton, slider} from "../controls.js";
import {element} from "../dom.js";
import {isSame} from "../json.js";
import {blend, dot, rounded, unit} from "../numbers.js";

/** @typedef {import("../store.js").Store} Store */
/** @typedef {import("../types.js").Path} Path */
/** @typedef {import("../types.js").Vector} Vector */
/** @typedef {{point: Vector, normal: Vector}} Plane */

/** @type {Record<string, Vector>} */
const axes = {"+x": [1, 0, 0], "-x": [-1, 0, 0], "+y": [0, 1, 0], "-y": [0, -1, 0], "+z": [0, 0, 1], "-z": [0, 0, -1]};

/**
 * @param {Store} store
 * @param {Vector} normal
 * @param {number} offset From the middle of the volume.
 * @returns {Plane}
 */
function planeAt(store, normal, offset) {
  const {min, size} = store.description.box;
  const point = blend([1, min], [0.5, size], [offset, unit(normal)]);
  return {point: point.map((part) => rounded(part, 4, Math.max(...size))), normal};
}

/** @param {Store} store */
const towardEye = (store) => frameOf(store.description.orbit).back.map((part) => rounded(part, 4, 1));

/**
 * @param {Store} store
 * @param {Path} path
 * @param {Plane} plane
 * @param {import("../dom.js").Child} last
 */
export function planeRow(store, path, plane, last = null) {
  const id = path.join(".");
  const {min, size} = store.description.box;
  const normal = unit(plane.normal);
  const reach = dot(normal.map(Math.abs), size) / 2;
  const offset = dot(blend([1, plane.point], [-1, min], [-0.5, size]), normal);
  const axis = Object.keys(axes).find((name) => isSame(axes[name], normal)) || "";
  const options = [...(axis ? [] : [["", "oblique"]]), ...Object.keys(axes), ["eye", "to the eye"]];
  const turn = (/** @type {string} */ name) => store.set(path, planeAt(store, axes[name] || towardEye(store), 0));
  return element(
    "div",
    {className: "row"},
    choice(`${id}-normal`, options, axis, turn, {className: "short", title: "Where its normal points"}),
    slider(`${id}-offset`, offset / reach, {min: -1, max: 1, step: 0.004}, (share, isFinal) =>
      store.set(path, planeAt(store, plane.normal, share * reach), isFinal),
    ),
    button(`${id}-flip`, "Flip", () => store.set(path, {...plane, normal: blend([-1, plane.normal])})),
    last,
  );
}

/** @param {Store} store */
export function clipGroup(store) {
  /** @type {Plane[]} */
  const planes = store.scene.volume.clip || [];
  const add = () => {
    const back = towardEye(store);
    // A second plane through the middle along the same axis would cut nothing more, or everything.
    const byNearness = Object.values(axes).sort((a, b) => dot(b, back) - dot(a, back));
    const free = byNearness.find((axis) => planes.every((plane) => Math.abs(dot(unit(plane.normal), axis)) < 0.99));
    const normal = free || byNearness[0];
    const offset = free ? 0 : dot(normal.map(Math.abs), store.description.box.size) / 4;
    store.set(["volume", "clip", planes.length], planeAt(store, normal, offset));
  };
  const remove = (/** @type {number} */ i) =>
    store.set(["volume", "clip", ...(planes.length > 1 ? [i] : [])], undefined);
  return group(
    "Clip planes",
    ...planes.map((plane, i) =>
      planeRow(
        store,
        ["volume", "clip", i],
        plane,
        removeButton(`remove-plane-${i}`, "Remove this plane", () => remove(i)),
      ),
    ),
    line(button("add-plane", "Add a plane", add)),
  );
}
