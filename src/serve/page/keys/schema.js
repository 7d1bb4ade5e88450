// Reading the scene's JSON Schema, as far as `diffdvr schema` uses that language.

import {isObject} from "../json.js";

/** @typedef {import("../types.js").Json} Json */

/**
 * @param {Json} schema
 * @returns {string[]} Empty unless it is a choice of names.
 */
export const namesOf = (schema) => (schema.type === "string" && schema.anyOf ? schema.anyOf[0].enum : []);

/**
 * The shapes that a value may have.
 * @param {Json} schema
 * @returns {Json[]}
 */
export const shapesOf = (schema) => (schema.type ? [schema] : schema.anyOf.flatMap(shapesOf));

/**
 * @param {Json} shape
 * @param {Json} value
 */
export function hasShape(shape, value) {
  if (namesOf(shape).length > 0) return namesOf(shape).includes(String(value).toLowerCase());
  if (shape.type === "array" || shape.type === "object")
    return shape.type === "array" ? Array.isArray(value) : isObject(value);
  return shape.type === "integer" ? typeof value === "number" : shape.type === typeof value;
}

/**
 * What an object's "type" makes of its schema.
 * @param {Json} schema
 * @param {Json} value
 * @returns {Json}
 */
export function variantOf(schema, value) {
  if (!schema.allOf) return schema;
  const isObjectWith = (/** @type {string} */ key) => isObject(value) && key in value;
  const variants = /** @type {Json[]} */ (schema.allOf);
  const named = isObjectWith("type") && variants.find((each) => hasShape(each.if.properties.type, value.type));
  return (named || variants.find((each) => !each.if.required) || variants[0]).then;
}

/**
 * @param {Json} schema
 * @param {Json} value
 * @returns {Record<string, Json>}
 */
export const propertiesOf = (schema, value) => variantOf(schema, value).properties || {};

/**
 * A value to start from, with all that it requires.
 * @param {Json} schema
 * @returns {Json}
 */
export function blank(schema) {
  if (schema.default !== undefined) return schema.default;
  const [shape] = shapesOf(schema);
  if (shape.type === "object") return completed(shape, {});
  if (shape.type === "array")
    return Array.isArray(shape.items) ? shape.items.map(blank) : Array(shape.minItems).fill(blank(shape.items));
  if (shape.type === "string") return namesOf(shape)[0] || "";
  if (shape.type === "boolean") return true;
  return "exclusiveMinimum" in shape ? shape.exclusiveMinimum + 1 : Math.max(shape.minimum || 0, 0);
}

/**
 * Without the keys that its "type" has not, and with those that it requires.
 * @param {Json} schema
 * @param {Record<string, Json>} object
 * @returns {Json}
 */
export function completed(schema, object) {
  const {properties = {}, required = []} = variantOf(schema, object);
  const fits = (/** @type {[string, Json]} */ [key, value]) =>
    key in properties && shapesOf(properties[key]).some((shape) => hasShape(shape, value));
  const kept = Object.fromEntries(Object.entries(object).filter(fits));
  for (const key of required) {
    if (!(key in kept)) kept[key] = blank(properties[key]);
  }
  return kept;
}
