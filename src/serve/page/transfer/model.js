// A resolved transfer function in the file's own values. docs/conventions.md has the formulas.

import {blend, clamp, rounded} from "../numbers.js";

/** @typedef {import("../types.js").Json} Json */
/** @typedef {import("../types.js").Vector} Vector */
/**
 * A point or a peak.
 * @typedef {{density: number, color: Vector, absorption: number, width?: number}} Entry
 */
/** @typedef {{color: Vector, absorption: number}} Sample */

/**
 * @param {Entry[]} points
 * @param {number} at
 * @returns {Sample}
 */
function between(points, at) {
  const next = points.findIndex((point) => point.density > at);
  if (next <= 0) return points[next === 0 ? 0 : points.length - 1];
  const [a, b] = [points[next - 1], points[next]];
  const share = (at - a.density) / (b.density - a.density);
  return {
    color: blend([1 - share, a.color], [share, b.color]),
    absorption: a.absorption + share * (b.absorption - a.absorption),
  };
}

/**
 * The fewest points, chosen greedily, that follow the others to within 1%.
 * @param {Entry[]} points
 */
function simplified(points) {
  const top = Math.max(...points.map((point) => point.absorption)) || 1;
  const kept = new Set([points[0], points[points.length - 1]]);
  const current = () => points.filter((point) => kept.has(point));
  while (kept.size < 64) {
    const chain = current();
    const errors = points.map((point) => {
      const {color, absorption} = between(chain, point.density);
      const colorError = Math.max(...color.map((part, i) => Math.abs(part - point.color[i])));
      return Math.max(Math.abs(Math.sqrt(absorption / top) - Math.sqrt(point.absorption / top)), colorError);
    });
    const worst = Math.max(...errors);
    if (worst < 0.01) break;
    kept.add(points[errors.indexOf(worst)]);
  }
  return current();
}

export class TransferFunction {
  /**
   * @param {Json} json
   * @param {number[]} range
   */
  constructor(json, range) {
    this.json = json;
    this.range = range;
    this.isGaussian = json.type === "gaussian";
    this.listKey = this.isGaussian ? "peaks" : "points";
    /** @type {Entry[]} Those that can be dragged. */
    this.entries = json[this.listKey] || [];
    const isData = json.units === "data" || json.type === "attenuation";
    /** A value is `zero` + `scale` times a density. */
    this.zero = isData ? 0 : range[0];
    this.scale = isData ? 1 : range[1] - range[0];
    this.knots = this.findKnots();
  }

  /** @returns {Entry[]} */
  findKnots() {
    const {json} = this;
    if (json.type === "texture") {
      return json.texels.map((/** @type {number[]} */ texel, /** @type {number} */ i) => ({
        density: (i + 0.5) / json.texels.length,
        color: texel.slice(0, 3),
        absorption: texel[3],
      }));
    }
    if (json.type === "identity") {
      return [0, 1].map((density) => ({
        density,
        color: Array(3).fill(density * json.color),
        absorption: density * json.absorption,
      }));
    }
    if (json.type !== "attenuation") return this.entries;
    return [json.zero, Math.max(json.zero, this.range[1])].map((density) => ({
      density,
      color: [1, 1, 1],
      absorption: json.scale * (density - json.zero),
    }));
  }

  /** @param {number} density */
  valueOf(density) {
    return this.zero + this.scale * density;
  }

  /** @param {number} value */
  densityOf(value) {
    return (value - this.zero) / this.scale;
  }

  /**
   * @param {number} value
   * @returns {Sample}
   */
  at(value) {
    const density = this.densityOf(value);
    if (!this.isGaussian) return between(this.knots, density);
    const shares = this.entries.map((peak) => Math.exp(-(((density - peak.density) / Number(peak.width)) ** 2) / 2));
    return {
      color: blend(...this.entries.map((peak, i) => /** @type {[number, Vector]} */ ([shares[i], peak.color]))),
      absorption: this.entries.reduce((sum, peak, i) => sum + shares[i] * peak.absorption, 0),
    };
  }

  /** @param {Entry[]} entries */
  withEntries(entries) {
    return new TransferFunction({...this.json, [this.listKey]: entries}, this.range);
  }

  /**
   * A point stays between its neighbours.
   * @param {number} index
   * @param {Partial<Entry>} changes
   */
  withEntry(index, changes) {
    const entry = {...this.entries[index], ...changes};
    const bound = (/** @type {number} */ i, /** @type {number} */ none) =>
      this.entries[i] && !this.isGaussian ? this.entries[i].density : none;
    entry.density = clamp(entry.density, bound(index - 1, -Infinity), bound(index + 1, Infinity));
    return this.withEntries(this.entries.map((each, i) => (i === index ? entry : each)));
  }

  /**
   * @param {number} density
   * @param {number} absorption
   * @returns {[TransferFunction, number]} With the new entry's index.
   */
  withNewEntry(density, absorption) {
    const index = this.isGaussian ? this.entries.length : this.entries.filter((each) => each.density <= density).length;
    const entry = this.isGaussian
      ? {density, color: [1, 1, 1], absorption, width: rounded((this.range[1] - this.range[0]) / this.scale / 40, 2)}
      : {density, color: between(this.knots, density).color.map((part) => rounded(part, 4, 1)), absorption};
    return [this.withEntries([...this.entries.slice(0, index), entry, ...this.entries.slice(index)]), index];
  }

  /** @param {number} factor On all absorption. */
  scaled(factor) {
    return this.withEntries(
      this.entries.map((entry) => ({...entry, absorption: rounded(entry.absorption * factor, 3)})),
    );
  }

  /** Evenly over the range, in the file's values. */
  sampled(count = 257) {
    const [low, high] = this.range;
    return Array.from({length: count}, (_, i) => low + ((high - low) * i) / (count - 1)).map((density) => ({
      ...this.at(density),
      density,
    }));
  }

  /**
   * Much the same function as JSON of the type `linear`, or a start for one of the type `gaussian`.
   * @param {string} type
   */
  converted(type) {
    const span = this.range[1] - this.range[0];
    const tidy = (/** @type {Entry} */ {density, color, absorption}) => ({
      density: rounded(density, 4, span),
      color: color.map((part) => rounded(part, 4, 1)),
      absorption: rounded(absorption, 3),
    });
    const knots =
      this.isGaussian || this.knots.length > 1024
        ? this.sampled()
        : this.knots.map((knot) => ({...knot, density: this.valueOf(knot.density)}));
    const points = simplified(knots).map(tidy);
    const factors = this.json.gradient_opacity;
    const rest = {type, units: "data", ...(factors ? {gradient_opacity: factors} : {})};
    if (type === "linear") return {...rest, points};
    const isPeak = (/** @type {Entry} */ point, /** @type {number} */ i) =>
      (i === 0 || point.absorption > points[i - 1].absorption) &&
      (i === points.length - 1 || point.absorption >= points[i + 1].absorption);
    const peaks = points
      .filter(isPeak)
      .sort((a, b) => b.absorption - a.absorption)
      .slice(0, 4);
    const shown = peaks.filter((peak, i) => i === 0 || peak.absorption > 0).sort((a, b) => a.density - b.density);
    const widthOf = (/** @type {Entry} */ peak) => {
      const faint = points.filter((point) => point.absorption < peak.absorption / 4);
      const reach = Math.min(span / 2, ...faint.map((point) => Math.abs(point.density - peak.density)));
      return rounded(Math.max(reach / 3, span / 200), 2);
    };
    return {...rest, peaks: shown.map((peak) => ({...peak, width: widthOf(peak)}))};
  }
}
