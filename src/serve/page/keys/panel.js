// Every key of a scene, from its schema. Some changes take several steps, such as a reference that lacks its file at
// first, so edits that the server refuses stay here until the scene is whole again.

import {button, choice, line, numberField, remark, removeButton, row, textField} from "../controls.js";
import {byId, element, refill} from "../dom.js";
import {valueAt, withValue} from "../json.js";
import {complain} from "../messages.js";
import {blank, completed, hasShape, namesOf, propertiesOf, shapesOf} from "./schema.js";

/** @typedef {import("../store.js").Store} Store */
/** @typedef {import("../types.js").Json} Json */
/** @typedef {import("../types.js").Path} Path */
/** @typedef {import("../dom.js").Child} Child */

const mostItems = 100;

/** @type {Record<string, string>} */
const kindNames = {
  boolean: "on/off",
  integer: "number",
  number: "number",
  string: "text",
  array: "list",
  object: "keys",
};

/** @param {Path} path */
const idOf = (path) => `key:${path.join(".")}`;

/** @param {Json} schema Its description is in Markdown. */
const helpOf = (schema) => (schema.description || "").replace(/\[([^\]]*)\]\([^)]*\)/g, "$1").replace(/`/g, "");

const isLine = (/** @type {Child} */ child) => !(child instanceof HTMLDetailsElement);

export class KeysPanel {
  /**
   * @param {Store} store
   * @param {Json} schema
   */
  constructor(store, schema) {
    this.store = store;
    this.schema = schema;
    /** @type {Set<string>} */
    this.open = new Set();
    /** @type {{scene: Json, base: Json} | null} */
    this.refused = null;
  }

  get scene() {
    return this.refused ? this.refused.scene : this.store.scene;
  }

  /**
   * @param {Path} path
   * @param {Json} value
   */
  async set(path, value) {
    const scene = withValue(this.scene, path, value);
    this.refused = (await this.store.edit(scene)) ? null : {scene, base: this.store.scene};
    this.show();
  }

  show() {
    if (this.refused && this.refused.base !== this.store.scene) this.refused = null;
    const revert = () => {
      this.refused = null;
      this.store.edit(this.store.scene);
    };
    refill(byId("keys"), () => [
      this.refused &&
        element(
          "div",
          {className: "pending row"},
          element("span", {className: "warning spring"}, "These edits do not apply yet. Complete them, or:"),
          button("revert", "Revert", revert),
        ),
      ...this.members(this.schema, []).sort((a, b) => Number(isLine(a)) - Number(isLine(b))),
    ]);
  }

  /**
   * @param {Json} shape Of an object.
   * @param {Path} path
   * @returns {Child[]}
   */
  members(shape, path) {
    const object = valueAt(this.scene, path);
    return Object.entries(propertiesOf(shape, object)).map(([key, schema]) =>
      this.key(schema, [...path, key], (value) => {
        if (key === "type" && shape.allOf) this.set(path, completed(shape, withValue(object, [key], value)));
        else this.set([...path, key], value);
      }),
    );
  }

  /**
   * @param {Json} shape Of a list.
   * @param {Path} path
   * @returns {Child[]}
   */
  items(shape, path) {
    /** @type {Json[]} */
    const list = valueAt(this.scene, path) || [];
    const isFixed = Array.isArray(shape.items);
    if (isFixed) {
      return shape.items.map((/** @type {Json} */ item, /** @type {number} */ i) =>
        this.key(item, [...path, i], (value) =>
          this.set(path, withValue(list.length > 0 ? list : blank(shape), [i], value)),
        ),
      );
    }
    const add = () => {
      this.open.add(idOf([...path, list.length]));
      this.set([...path, list.length], list.length > 0 ? list[list.length - 1] : blank(shape.items));
    };
    return [
      ...list
        .slice(0, mostItems)
        .map((_, i) => this.key(shape.items, [...path, i], (value) => this.set([...path, i], value))),
      list.length > mostItems && remark(`${list.length - mostItems} more are in the scene's file.`),
      line(button(`${idOf(path)}-add`, "Add", add, {disabled: list.length >= shape.maxItems})),
    ];
  }

  /**
   * @param {Json} schema
   * @param {Path} path
   * @param {(value: Json) => void} set
   */
  key(schema, path, set) {
    const id = idOf(path);
    const name = String(path[path.length - 1]);
    const value = valueAt(this.scene, path);
    const shapes = shapesOf(schema);
    const usual = value === undefined ? schema.default : value;
    const shape = shapes.find((each) => hasShape(each, usual)) || shapes[0];
    const kinds = shapes.map((each, i) => [String(i), namesOf(each).length > 0 ? "name" : kindNames[each.type]]);
    const kind =
      shapes.length > 1 &&
      choice(
        `${id}-kind`,
        kinds,
        String(shapes.indexOf(shape)),
        (index) => {
          this.open.add(id);
          set(blank(shapes[Number(index)]));
        },
        {className: "kind", title: "What kind of value"},
      );
    const remove = value !== undefined && removeButton(`${id}-remove`, `Remove ${name}`, () => set(undefined));
    const fields = this.fields(shape, id, value, schema.default, set);
    const made = fields
      ? row(name, ...fields, fields.length < 3 && kind, remove)
      : this.folder(shape, path, [name, remove], kind);
    (made.querySelector("summary") || made).title = helpOf(schema);
    (made.querySelector("summary, label") || made).classList.toggle("unset", value === undefined);
    return made;
  }

  /**
   * Its content is made only while it is open.
   * @param {Json} shape
   * @param {Path} path
   * @param {Child[]} heading
   * @param {Child} kind
   * @returns {HTMLElement}
   */
  folder(shape, path, heading, kind) {
    const id = idOf(path);
    const open = this.open.has(id);
    const content = () =>
      element(
        "div",
        {},
        kind && row("kind", kind),
        ...(shape.type === "array" ? this.items(shape, path) : this.members(shape, path)),
      );
    const toggle = (/** @type {MouseEvent} */ event) => {
      event.preventDefault();
      if (event.target instanceof HTMLButtonElement) return;
      if (!this.open.delete(id)) this.open.add(id);
      this.show();
    };
    return element("details", {open}, element("summary", {id, onclick: toggle}, ...heading), open && content());
  }

  /**
   * @param {Json} shape
   * @param {string} id
   * @param {Json} value
   * @param {Json} usual What holds if it is not set.
   * @param {(value: Json) => void} set
   * @returns {Child[] | null} Null if it takes more than a line.
   */
  fields(shape, id, value, usual, set) {
    const hint = (/** @type {Json} */ each) => ({placeholder: each === undefined ? "" : String(each)});
    const names = shape.type === "boolean" ? ["true", "false"] : namesOf(shape);
    if (names.length > 0) {
      const parse = (/** @type {string} */ name) =>
        name === "" ? undefined : shape.type === "boolean" ? name === "true" : name;
      return [
        choice(
          id,
          [["", usual === undefined ? "" : `(${usual})`], ...names],
          value === undefined ? "" : String(value).toLowerCase(),
          (name) => set(parse(name)),
          {className: value === undefined ? "unset" : ""},
        ),
      ];
    }
    if (shape.type === "string") return [textField(id, value || "", (text) => set(text || undefined), hint(usual))];
    if (shape.type === "number" || shape.type === "integer") return [numberField(id, value, set, hint(usual))];
    if (shape.type === "object" && !shape.properties) {
      return [
        textField(id, JSON.stringify(value), (text) =>
          Promise.resolve(text).then(JSON.parse).then(set).catch(complain),
        ),
      ];
    }
    const isRow = Array.isArray(shape.items) && shape.items.length <= 4 && shape.items[0].type !== "array";
    if (!isRow) return null;
    const numbers = value || usual || blank(shape);
    return shape.items.map((/** @type {Json} */ _, /** @type {number} */ i) =>
      numberField(
        `${id}.${i}`,
        valueAt(value, [i]),
        (number) => set(number === undefined ? undefined : withValue(numbers, [i], number)),
        hint(valueAt(usual, [i])),
      ),
    );
  }
}
