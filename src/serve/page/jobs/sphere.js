// The entropy of all views, on the two halves of a globe that turns with the camera.

import {anglesOf, frameOf} from "../camera.js";
import {contextOf, element} from "../dom.js";
import {blend, clamp, dot, shown} from "../numbers.js";

/** @typedef {import("../types.js").Orbit} Orbit */
/** @typedef {import("../types.js").Vector} Vector */

const side = 148;
const [columns, rows] = [120, 61];
const ramp = [
  [24, 20, 82],
  [48, 98, 160],
  [40, 168, 150],
  [160, 214, 90],
  [252, 240, 130],
];

/** @param {number} share */
function colorOf(share) {
  const place = clamp(share, 0, 0.9999) * (ramp.length - 1);
  const i = Math.floor(place);
  return blend([i + 1 - place, ramp[i]], [place - i, ramp[i + 1]]);
}

/**
 * @param {number} width
 * @param {number} height
 * @param {(x: number, y: number) => number[]} pixelAt RGBA, with x and y from 0 to 1.
 */
function painted(width, height, pixelAt) {
  const image = new ImageData(width, height);
  for (let i = 0; i < width * height; ++i) {
    image.data.set(pixelAt(((i % width) + 0.5) / width, (Math.floor(i / width) + 0.5) / height), 4 * i);
  }
  const canvas = element("canvas", {width, height});
  contextOf(canvas).putImageData(image, 0, 0);
  return canvas;
}

export class EntropySphere {
  /**
   * @param {string} table The sweep's data.csv.
   * @param {string} up The axis that its angles are about.
   */
  constructor(table, up) {
    this.up = up;
    this.samples = table
      .trim()
      .split("\n")
      .slice(1)
      .map((text) => {
        const [yaw, pitch, entropy] = text.split(",").map(Number);
        return {back: frameOf({yaw, pitch, up}).back, entropy};
      });
    this.best = this.samples.reduce((best, each) => (each.entropy > best.entropy ? each : best));
    this.least = Math.min(...this.samples.map((each) => each.entropy));
    this.grid = Array.from({length: rows}, (_, row) =>
      Array.from({length: columns}, (__, column) =>
        this.smoothed(frameOf({yaw: (360 * column) / columns, pitch: (180 * row) / (rows - 1) - 90, up}).back),
      ),
    );
  }

  /** @param {Vector} back The weights fall off over about half the samples' distance. */
  smoothed(back) {
    let [sum, weights] = [0, 0];
    for (const sample of this.samples) {
      const weight = Math.exp(((dot(sample.back, back) - 1) * this.samples.length) / 3);
      sum += weight * sample.entropy;
      weights += weight;
    }
    return sum / weights;
  }

  /** @param {Vector} back */
  entropyAt(back) {
    const {yaw, pitch} = anglesOf(back, this.up);
    const [x, y] = [(yaw / 360 + 1) * columns, Math.min(((pitch + 90) / 180) * (rows - 1), rows - 1.0001)];
    const [column, row] = [Math.floor(x), Math.floor(y)];
    const along = (/** @type {number[]} */ line) =>
      (column + 1 - x) * line[column % columns] + (x - column) * line[(column + 1) % columns];
    return (row + 1 - y) * along(this.grid[row]) + (y - row) * along(this.grid[row + 1]);
  }

  /**
   * @param {string} id
   * @param {ReturnType<typeof frameOf>} frame From which it is seen.
   * @param {(back: Vector) => void} goTo
   */
  globe(id, {back, right, top}, goTo) {
    const directionAt = (/** @type {number} */ x, /** @type {number} */ y) => {
      const [across, up] = [2 * x - 1, 1 - 2 * y];
      return blend([across, right], [up, top], [Math.sqrt(Math.max(1 - across * across - up * up, 0)), back]);
    };
    const canvas = painted(side, side, (x, y) => {
      const cover = clamp((0.5 - Math.hypot(x - 0.5, y - 0.5)) * side, 0, 1);
      const share = cover && (this.entropyAt(directionAt(x, y)) - this.least) / (this.best.entropy - this.least || 1);
      return [...colorOf(share), 255 * cover];
    });
    const context = contextOf(canvas);
    Object.assign(context, {
      font: "15px sans-serif",
      textAlign: "center",
      textBaseline: "middle",
      lineWidth: 3,
      fillStyle: "#fff",
    });
    const mark = (/** @type {string} */ sign, /** @type {Vector} */ where) => {
      if (dot(where, back) < 0) return;
      const [x, y] = [(side * (1 + dot(where, right))) / 2, (side * (1 - dot(where, top))) / 2];
      context.strokeText(sign, x, y);
      context.fillText(sign, x, y);
    };
    mark("★", this.best.back);
    if (id === "near-side") mark("+", back);
    const onclick = (/** @type {MouseEvent} */ event) => {
      const [x, y] = [event.offsetX / canvas.clientWidth, event.offsetY / canvas.clientHeight];
      if (Math.hypot(x - 0.5, y - 0.5) <= 0.5) goTo(directionAt(x, y));
    };
    return Object.assign(canvas, {id, onclick});
  }

  /**
   * @param {Orbit} orbit
   * @param {(angles: {yaw: number, pitch: number}) => void} turnTo
   */
  view(orbit, turnTo) {
    const near = frameOf(orbit);
    const far = {back: blend([-1, near.back]), right: blend([-1, near.right]), top: near.top};
    const goTo = (/** @type {Vector} */ back) => turnTo(anglesOf(back, orbit.up));
    const scale = Object.assign(
      painted(64, 1, (x) => [...colorOf(x), 255]),
      {className: "ramp"},
    );
    return element(
      "div",
      {},
      element(
        "div",
        {className: "globes"},
        element("figure", {}, this.globe("near-side", near, goTo), "this side; + is the eye"),
        element("figure", {}, this.globe("far-side", far, goTo), "the far side"),
      ),
      element("div", {className: "row dim"}, shown(this.least), scale, `${shown(this.best.entropy)} ★`),
    );
  }
}
