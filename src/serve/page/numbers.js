// Numbers and vectors, and how people read them.

/** @typedef {import("./types.js").Vector} Vector */

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/**
 * To so many digits of `scale`, for a file that people read.
 * @param {number} value
 * @param {number} digits
 */
export function rounded(value, digits, scale = Math.abs(value)) {
  if (value === 0 || scale === 0) return value;
  const unit = 10 ** (Math.floor(Math.log10(scale)) - digits + 1);
  return Number((Math.round(value / unit) * unit).toPrecision(15));
}

/** @param {number} value */
export function shown(value, digits = 4) {
  const short = Number(value.toPrecision(digits));
  return short !== 0 && (Math.abs(short) < 1e-3 || Math.abs(short) >= 1e6) ? short.toExponential() : String(short);
}

/**
 * Round numbers between two others, about so many.
 * @param {number} low
 * @param {number} high
 * @param {number} count
 */
export function ticks(low, high, count) {
  const rough = (high - low) / count;
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * ([1, 2, 5].find((factor) => factor * decade >= rough) || 10);
  const first = Math.ceil(low / step);
  return Array.from({length: Math.floor(high / step) - first + 1}, (_, i) => rounded((first + i) * step, 2, step));
}

/**
 * @param {Vector} a
 * @param {Vector} b
 */
export const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);

/**
 * The sum of vectors, each times its weight.
 * @param {...[number, Vector]} terms
 */
export const blend = (...terms) => terms[0][1].map((_, i) => terms.reduce((sum, [by, each]) => sum + by * each[i], 0));

/** @param {Vector} vector */
export const unit = (vector) => blend([1 / Math.hypot(...vector), vector]);

/** @param {Vector} color */
export function toHex(color) {
  return `#${color
    .map((part) =>
      Math.round(255 * clamp(part, 0, 1))
        .toString(16)
        .padStart(2, "0"),
    )
    .join("")}`;
}

/** @param {string} hex */
export const fromHex = (hex) => [1, 3, 5].map((at) => rounded(parseInt(hex.slice(at, at + 2), 16) / 255, 4, 1));
