// Moves the camera by mouse, touch and keys.

import {lookFrom, moved} from "./camera.js";
import {byId} from "./dom.js";

/** @typedef {import("./store.js").Store} Store */
/** @typedef {import("./types.js").Orbit} Orbit */
/** @typedef {Parameters<typeof moved>[1]} Gesture */

/** @type {Record<string, number[]>} */
export const arrows = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]};

/**
 * How much a turn of the wheel magnifies.
 * @param {WheelEvent} event
 */
export function wheelZoom(event) {
  const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 33);
  return Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.001)); // a touchpad's pinch comes with Ctrl
}

/** @param {Map<number, number[]>} pointers */
function middleAndSpread(pointers) {
  const places = [...pointers.values()];
  const [first, second] = [places[0], places[1] || places[0]];
  return [
    (first[0] + second[0]) / 2,
    (first[1] + second[1]) / 2,
    Math.hypot(first[0] - second[0], first[1] - second[1]),
  ];
}

/**
 * @param {Store} store
 * @param {() => boolean} isLocked
 */
export function followGestures(store, isLocked) {
  const stage = byId("stage");
  const canvas = byId("picture");
  /** @type {Map<number, number[]>} */
  const pointers = new Map();
  /** @type {Orbit | null} Ahead of the store's, until that has caught up. */
  let orbit = null;
  let isMoving = false;
  let timer = 0;

  store.listen(() => {
    if (!isMoving) orbit = null;
  });

  /** @param {Gesture} gesture */
  function move(gesture) {
    if (!store.good || isLocked()) return;
    orbit = moved(orbit || store.description.orbit, gesture);
    isMoving = true;
    lookFrom(store, orbit, false);
  }

  function finish() {
    if (!isMoving || !orbit || pointers.size > 0) return;
    isMoving = false;
    lookFrom(store, orbit);
  }

  /** @param {Gesture} gesture One of a run, which is one step of the history. */
  function nudge(gesture) {
    move(gesture);
    clearTimeout(timer);
    timer = setTimeout(finish, 200);
  }

  stage.onpointerdown = (event) => {
    if (event.target !== stage && event.target !== canvas) return;
    stage.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, [event.clientX, event.clientY]);
  };

  stage.onpointermove = (event) => {
    if (!pointers.has(event.pointerId)) return;
    const before = middleAndSpread(pointers);
    const after = middleAndSpread(pointers.set(event.pointerId, [event.clientX, event.clientY]));
    const way = [0, 1].map((axis) => (after[axis] - before[axis]) / canvas.clientHeight);
    if (pointers.size > 1) move({shift: way, zoom: before[2] > 0 && after[2] > 0 ? after[2] / before[2] : 1});
    else if (way[0] !== 0 || way[1] !== 0) move(event.shiftKey || event.buttons > 1 ? {shift: way} : {turn: way});
  };

  stage.onpointerup = stage.onpointercancel = (event) => {
    pointers.delete(event.pointerId);
    finish();
  };

  stage.oncontextmenu = (event) => event.preventDefault();

  stage.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      nudge({zoom: wheelZoom(event)});
    },
    {passive: false},
  );

  canvas.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey) return;
    const way = (arrows[event.key] || []).map((part) => part / 36);
    if (way.length > 0) nudge(event.shiftKey ? {shift: way} : {turn: way});
    else if (["+", "=", "-"].includes(event.key)) nudge({zoom: event.key === "-" ? 0.9 : 1 / 0.9});
    else return;
    event.preventDefault();
  };
}
