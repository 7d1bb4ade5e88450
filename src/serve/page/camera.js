// Orbits, as docs/conventions.md defines them.

import {isSame, withValue} from "./json.js";
import {blend, clamp, dot, rounded} from "./numbers.js";

/** @typedef {import("./store.js").Store} Store */
/** @typedef {import("./types.js").Orbit} Orbit */
/** @typedef {import("./types.js").Scene} Scene */
/** @typedef {import("./types.js").Vector} Vector */

const degree = Math.PI / 180;
const [x, y, z] = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];

/** @type {Record<string, Vector[]>} Toward yaw 0, toward yaw 90, and up. */
const axesByUp = {
  "+x": [y, z, x],
  "-x": [z, y, blend([-1, x])],
  "+y": [z, x, y],
  "-y": [x, z, blend([-1, y])],
  "+z": [x, y, z],
  "-z": [y, x, blend([-1, z])],
};

/** @param {{yaw: number, pitch: number, up: string}} orbit Its roll does not count. */
export function frameOf(orbit) {
  const [a, b, up] = axesByUp[orbit.up];
  const [yaw, pitch] = [orbit.yaw * degree, orbit.pitch * degree];
  const level = blend([Math.cos(yaw), a], [Math.sin(yaw), b]);
  return {
    back: blend([Math.cos(pitch), level], [Math.sin(pitch), up]),
    right: blend([Math.cos(yaw), b], [-Math.sin(yaw), a]),
    top: blend([Math.cos(pitch), up], [-Math.sin(pitch), level]),
  };
}

/**
 * Of an eye that lies this way from the centre.
 * @param {Vector} back
 * @param {string} up
 */
export function anglesOf(back, up) {
  const [a, b, height] = axesByUp[up].map((axis) => dot(axis, back));
  return {yaw: Math.atan2(b, a) / degree, pitch: Math.atan2(height, Math.hypot(a, b)) / degree};
}

/**
 * The orbit after a gesture, whose lengths are in heights of the picture, to the right and down.
 * @param {Orbit} orbit
 * @param {{turn?: number[], shift?: number[], zoom?: number}} gesture
 * @returns {Orbit}
 */
export function moved(orbit, {turn = [0, 0], shift = [0, 0], zoom = 1}) {
  const unrolled = (/** @type {number[]} */ [across, down]) => {
    const [cos, sin] = [Math.cos((orbit.roll || 0) * degree), Math.sin((orbit.roll || 0) * degree)];
    const rise = orbit.flip_vertical ? down : -down;
    return [across * cos - rise * sin, across * sin + rise * cos];
  };
  const {right, top} = frameOf(orbit);
  const height = orbit.orthographic_height || 2 * orbit.distance * Math.tan((Number(orbit.fov) * degree) / 2);
  const [turnRight, turnUp] = unrolled(turn);
  const [shiftRight, shiftUp] = unrolled(shift);
  const highest = Math.max(90, Math.abs(orbit.pitch));
  return {
    ...orbit,
    yaw: orbit.yaw - 180 * turnRight,
    pitch: clamp(orbit.pitch - 180 * turnUp, -highest, highest),
    center: blend([1, orbit.center], [-height * shiftRight, right], [-height * shiftUp, top]),
    ...(orbit.orthographic_height ? {orthographic_height: height / zoom} : {distance: orbit.distance / zoom}),
  };
}

/**
 * @param {string} key
 * @param {Orbit} orbit
 */
function tidied(key, orbit) {
  if (key === "yaw") return rounded(orbit.yaw - 360 * Math.round(orbit.yaw / 360), 3, 1);
  if (key === "pitch") return rounded(orbit.pitch, 3, 1);
  if (key === "center")
    return orbit.center.map((part) => rounded(part, 5, orbit.orthographic_height || orbit.distance));
  const value = /** @type {Scene} */ (orbit)[key];
  return typeof value === "number" ? rounded(value, 5) : value;
}

/**
 * Makes the scene's camera this orbit, and shows that camera in place of any of the scene's views.
 * @param {Store} store
 * @param {Orbit} orbit
 * @param {boolean} isFinal
 */
export function lookFrom(store, orbit, isFinal = true) {
  const {resolved} = store.description;
  const isOrbit = resolved.camera.type === "orbit";
  const camera = isOrbit ? {...store.scene.camera} : {};
  for (const [key, value] of Object.entries(orbit)) {
    if (!isOrbit || key in camera || !isSame(value, resolved.camera[key])) {
      camera[key] = isOrbit && isSame(value, resolved.camera[key]) ? value : tidied(key, orbit);
    }
  }
  delete camera[orbit.orthographic_height ? "fov" : "orthographic_height"];
  // The first view of a turntable is the camera.
  const isTurntable = String((store.scene.views || {}).type).toLowerCase() === "orbit";
  return store.edit(withValue(store.scene, ["camera"], camera), isFinal, {view: isTurntable ? 0 : undefined});
}
