// Scenes are never changed in place, so that the history can keep them.

/** @typedef {import("./types.js").Json} Json */
/** @typedef {import("./types.js").Path} Path */
/** @typedef {import("./types.js").Scene} Scene */

/**
 * @param {Json} json
 * @param {Path} path
 * @returns {Json} Undefined if it is not there.
 */
export function valueAt(json, path) {
  return path.reduce((part, key) => (isStructured(part) ? part[key] : undefined), json);
}

/**
 * A copy with another value at the path. Undefined removes it, and objects that are missing on the way are made.
 * @param {Json} json
 * @param {Path} path
 * @param {Json} value
 * @returns {Json}
 */
export function withValue(json, path, value) {
  if (path.length === 0) return value;
  const [key, ...rest] = path;
  const copy = typeof key === "number" ? [...(Array.isArray(json) ? json : [])] : {...(isObject(json) ? json : {})};
  const inner = withValue(copy[key], rest, value);
  if (inner !== undefined) copy[key] = inner;
  else if (Array.isArray(copy)) copy.splice(Number(key), 1);
  else delete copy[key];
  return copy;
}

/**
 * @param {Scene} object
 * @param {Scene} changes Null removes a key.
 * @returns {Scene}
 */
export function withChanges(object, changes) {
  return Object.fromEntries(Object.entries({...object, ...changes}).filter(([, value]) => value !== null));
}

/** @param {Json} json */
export const isStructured = (json) => typeof json === "object" && json !== null;

/** @param {Json} json */
export const isObject = (json) => isStructured(json) && !Array.isArray(json);

/**
 * In whatever order objects have their keys.
 * @param {Json} a
 * @param {Json} b
 * @returns {boolean}
 */
export function isSame(a, b) {
  if (a === b || !isStructured(a) || !isStructured(b)) return a === b;
  const keys = Object.keys(a);
  return (
    Array.isArray(a) === Array.isArray(b) &&
    keys.length === Object.keys(b).length &&
    keys.every((key) => isSame(a[key], b[key]))
  );
}
