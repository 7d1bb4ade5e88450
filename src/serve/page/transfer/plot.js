// A transfer function over its volume's histogram, with handles to drag. Absorption goes by its square root, so that
// faint and opaque matter both have room.

import {polyline, shape} from "../dom.js";
import {arrows, wheelZoom} from "../gestures.js";
import {clamp, rounded, shown, ticks, toHex} from "../numbers.js";

/** @typedef {import("./model.js").TransferFunction} TransferFunction */
/** @typedef {import("../types.js").VolumeFacts} VolumeFacts */

const margin = {left: 52, right: 12, top: 8, bottom: 32};

export class TransferPlot {
  /**
   * @param {(edited: TransferFunction, isFinal: boolean) => void} onEdit
   * @param {() => void} onChoice
   */
  constructor(onEdit, onChoice) {
    this.onEdit = onEdit;
    this.onChoice = onChoice;
    this.svg = shape("svg", {id: "function", tabindex: 0, "aria-label": "The transfer function over the histogram"});
    this.volume = /** @type {VolumeFacts} */ ({});
    this.transfer = /** @type {TransferFunction} */ ({});
    this.window = [0, 1];
    this.top = 1;
    this.chosen = 0;
    /** @type {{part: string, from: number[], start: TransferFunction, window: number[], hasMoved: boolean} | null} */
    this.drag = null;

    const {svg} = this;
    svg.onpointerdown = (event) => this.press(event);
    svg.onpointermove = (event) => this.move(event);
    svg.onpointerup = svg.onpointercancel = () => this.release();
    svg.ondblclick = (event) => this.addAt(this.placeOf(event));
    svg.onkeydown = (event) => this.type(event);
    svg.addEventListener("wheel", (event) => this.zoom(event), {passive: false});
    new ResizeObserver(() => this.draw()).observe(svg);
  }

  /**
   * @param {TransferFunction} transfer
   * @param {VolumeFacts} volume
   */
  show(transfer, volume) {
    if (this.drag) return;
    if (String(volume.range) !== String(this.volume.range)) this.window = volume.range;
    [this.transfer, this.volume] = [transfer, volume];
    this.chosen = clamp(this.chosen, 0, Math.max(transfer.entries.length - 1, 0));
    const highest = [...transfer.sampled(), ...transfer.entries].reduce(
      (most, each) => Math.max(most, each.absorption),
      0,
    );
    const fits = highest > this.top / 8 && highest < 0.95 * this.top;
    if (!fits && highest > 0) this.top = rounded(1.5 * highest, 2);
    this.draw();
  }

  get right() {
    return this.svg.clientWidth - margin.right;
  }

  get bottom() {
    return this.svg.clientHeight - margin.bottom;
  }

  get valuesPerPixel() {
    return (this.window[1] - this.window[0]) / (this.right - margin.left);
  }

  /** @param {number} value */
  xOf(value) {
    return margin.left + (value - this.window[0]) / this.valuesPerPixel;
  }

  /** @param {number} x */
  valueAt(x) {
    return this.window[0] + (x - margin.left) * this.valuesPerPixel;
  }

  /** @param {number} absorption */
  yOf(absorption) {
    return this.bottom - (this.bottom - margin.top) * Math.sqrt(Math.max(absorption, 0) / this.top);
  }

  /** @param {number} y */
  absorptionAt(y) {
    return rounded(this.top * clamp((this.bottom - y) / (this.bottom - margin.top), 0, 1) ** 2, 3);
  }

  /** @param {number} density Or a width; to about a pixel. */
  tidy(density) {
    return rounded(density, 1, Math.abs(this.valuesPerPixel / this.transfer.scale));
  }

  /** @param {number} x */
  densityAt(x) {
    return this.tidy(this.transfer.densityOf(this.valueAt(x)));
  }

  /** @param {MouseEvent} event */
  placeOf(event) {
    const box = this.svg.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  }

  /**
   * 1 if the chosen peak's handle of width lies to its right, and -1 if to its left.
   * @param {TransferFunction} transfer
   */
  widthSide(transfer) {
    return this.xOf(transfer.valueOf(transfer.entries[this.chosen].density)) < (margin.left + this.right) / 2 ? 1 : -1;
  }

  /** @returns {{part: string, index: number, x: number, y: number}[]} */
  handles() {
    const {transfer} = this;
    const all = transfer.entries.map((entry, index) => ({
      part: "entry",
      index,
      x: this.xOf(transfer.valueOf(entry.density)),
      y: this.yOf(entry.absorption),
    }));
    if (transfer.isGaussian) {
      const {density, width, absorption} = transfer.entries[this.chosen];
      const x = this.xOf(transfer.valueOf(density + 2 * this.widthSide(transfer) * Number(width)));
      all.push({part: "width", index: this.chosen, x, y: this.yOf(absorption * Math.exp(-2))});
    }
    return all.filter(({x}) => x > margin.left - 1 && x < this.right + 1);
  }

  /**
   * @param {number[]} place
   * @param {number} reach
   */
  handleNear([x, y], reach) {
    const distance = (/** @type {{x: number, y: number}} */ handle) => Math.hypot(handle.x - x, handle.y - y);
    return this.handles()
      .filter((handle) => distance(handle) < reach)
      .sort((a, b) => distance(a) - distance(b))[0];
  }

  /** @param {PointerEvent} event */
  press(event) {
    const from = this.placeOf(event);
    const handle = this.handleNear(from, event.pointerType === "touch" ? 24 : 12);
    this.svg.setPointerCapture(event.pointerId);
    this.drag = {
      part: handle ? handle.part : "paper",
      from,
      start: this.transfer,
      window: this.window,
      hasMoved: false,
    };
    if (!handle) return;
    this.chosen = handle.index;
    this.draw();
    this.onChoice();
  }

  /** @param {PointerEvent} event */
  move(event) {
    const {drag} = this;
    if (!drag) return;
    const [across, down] = this.placeOf(event).map((part, axis) => part - drag.from[axis]);
    if (!drag.hasMoved && Math.hypot(across, down) < 3) return;
    drag.hasMoved = true;
    if (drag.part === "paper") {
      this.window = drag.window.map((value) => value - across * this.valuesPerPixel);
      this.draw();
    } else {
      this.edit(this.shifted(drag.start, drag.part, across, down), false);
    }
  }

  /**
   * With the chosen entry's handle moved by so many pixels.
   * @param {TransferFunction} transfer
   * @param {string} part
   * @param {number} across
   * @param {number} down
   */
  shifted(transfer, part, across, down) {
    const {density, absorption, width} = transfer.entries[this.chosen];
    const pixel = this.valuesPerPixel / transfer.scale;
    if (part === "width")
      return transfer.withEntry(this.chosen, {
        width: rounded(Math.max(Number(width) + (this.widthSide(transfer) * across * pixel) / 2, pixel), 3),
      });
    const x = clamp(this.xOf(transfer.valueOf(density)) + across, margin.left, this.right);
    return transfer.withEntry(this.chosen, {
      density: across === 0 ? density : this.densityAt(x),
      absorption: down === 0 ? absorption : this.absorptionAt(this.yOf(absorption) + down),
    });
  }

  release() {
    const {drag} = this;
    this.drag = null;
    if (drag && drag.hasMoved && drag.part !== "paper") this.edit(this.transfer, true);
  }

  /**
   * @param {TransferFunction} edited
   * @param {boolean} isFinal
   */
  edit(edited, isFinal) {
    this.transfer = edited;
    this.draw();
    this.onEdit(edited, isFinal);
  }

  /** @param {number[]} place */
  addAt(place) {
    if (this.transfer.entries.length === 0 || this.handleNear(place, 6)) return;
    const [edited, index] = this.transfer.withNewEntry(this.densityAt(place[0]), this.absorptionAt(place[1]));
    this.chosen = index;
    this.edit(edited, true);
  }

  /** In the middle of the wider gap beside the chosen one. */
  add() {
    const {transfer} = this;
    const places = transfer.entries.map(({density}) =>
      clamp(this.xOf(transfer.valueOf(density)), margin.left, this.right),
    );
    const own = places[this.chosen];
    const before = Math.max(margin.left, ...places.filter((place) => place < own));
    const after = Math.min(this.right, ...places.filter((place) => place > own));
    const x = (own + (own - before > after - own ? before : after)) / 2;
    this.addAt([x, this.yOf(this.transfer.isGaussian ? this.top / 4 : this.transfer.at(this.valueAt(x)).absorption)]);
  }

  remove() {
    const left = this.transfer.entries.filter((_, i) => i !== this.chosen);
    if (left.length === 0) return;
    this.chosen = Math.min(this.chosen, left.length - 1);
    this.edit(this.transfer.withEntries(left), true);
  }

  /** @param {KeyboardEvent} event */
  type(event) {
    const way = arrows[event.key];
    const count = this.transfer.entries.length;
    if (count === 0) return;
    if (way) {
      this.edit(this.shifted(this.transfer, "entry", 2 * way[0], 2 * way[1]), true);
    } else if (event.key === "Delete" || event.key === "Backspace") {
      this.remove();
    } else if (event.key === " ") {
      this.chosen = (this.chosen + 1) % count;
      this.draw();
      this.onChoice();
    } else {
      return;
    }
    event.preventDefault();
  }

  /** @param {WheelEvent} event */
  zoom(event) {
    event.preventDefault();
    const fixed = this.valueAt(this.placeOf(event)[0]);
    const span = this.window[1] - this.window[0];
    const whole = this.volume.range[1] - this.volume.range[0];
    const factor = clamp(span / wheelZoom(event) ** 2, whole / 1000, 4 * whole) / span;
    this.window = this.window.map((value) => fixed + (value - fixed) * factor);
    this.draw();
  }

  showAll() {
    this.window = this.volume.range;
    this.draw();
  }

  /** On a logarithmic scale of five decades. */
  histogram() {
    const {
      histogram,
      range: [low, high],
    } = this.volume;
    const most = Math.max(...histogram);
    const steps = histogram.flatMap((share, i) => {
      const y = this.bottom - (this.bottom - margin.top) * clamp(1 + Math.log10(share / most) / 5, 0, 1);
      return [i, i + 1].map((edge) => [
        clamp(this.xOf(low + ((high - low) * edge) / histogram.length), margin.left, this.right),
        y,
      ]);
    });
    const ends = [steps[steps.length - 1], steps[0]].map(([x]) => [x, this.bottom]);
    return shape("path", {class: "histogram", d: polyline([...steps, ...ends])});
  }

  axes() {
    const {bottom, right} = this;
    const values = ticks(this.window[0], this.window[1], Math.max(2, (right - margin.left) / 90));
    return [
      ...[0, 1 / 16, 1 / 4, 1].flatMap((share) => {
        const absorption = rounded(share * this.top, share === 1 ? 2 : 1);
        const y = this.yOf(absorption);
        return [
          shape("line", {class: "rule", x1: margin.left - 3, x2: right, y1: y, y2: y}),
          shape("text", {x: margin.left - 7, y: y + 4, "text-anchor": "end"}, shown(absorption)),
        ];
      }),
      shape("text", {transform: `translate(9, ${bottom / 2}) rotate(-90)`, "text-anchor": "middle"}, "absorption"),
      ...values.map((value, i) =>
        shape(
          "text",
          {x: this.xOf(value), y: bottom + 28, "text-anchor": "middle"},
          `${shown(value, 7)}${i === 0 ? ` ${this.volume.unit}` : ""}`,
        ),
      ),
    ];
  }

  draw() {
    if (!this.transfer.json || this.right <= margin.left) return;
    const {bottom, right, transfer} = this;
    const width = right - margin.left;
    const handles = this.handles();
    const places = [
      ...Array.from({length: 257}, (_, i) => margin.left + (width * i) / 256),
      ...handles.map(({x}) => x),
    ];
    const samples = places.sort((a, b) => a - b).map((x) => ({x, ...transfer.at(this.valueAt(x))}));
    const curve = samples.map(({x, absorption}) => [x, Math.max(this.yOf(absorption), margin.top)]);
    const stops = samples.map(({x, color}) =>
      shape("stop", {offset: (x - margin.left) / width, "stop-color": toHex(color)}),
    );
    this.svg.replaceChildren(
      shape("linearGradient", {id: "colors", gradientUnits: "userSpaceOnUse", x1: margin.left, x2: right}, ...stops),
      shape("rect", {class: "paper", x: margin.left, y: margin.top, width, height: bottom - margin.top}),
      this.histogram(),
      ...this.axes(),
      shape("path", {
        d: polyline([...curve, [right, bottom], [margin.left, bottom]]),
        fill: "url(#colors)",
        opacity: 0.55,
      }),
      shape("rect", {x: margin.left, y: bottom + 7, width, height: 8, fill: "url(#colors)"}),
      shape("path", {class: "curve", d: polyline(curve)}),
      ...handles.map(({part, index, x, y}) =>
        shape("circle", {
          class: `handle ${part}${part === "entry" && index === this.chosen ? " chosen" : ""}`,
          cx: x,
          cy: y,
          r: part === "entry" ? 6 : 4,
          fill: toHex(transfer.entries[index].color),
        }),
      ),
    );
  }
}
