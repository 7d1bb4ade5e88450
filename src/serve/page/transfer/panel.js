// Editing the transfer function of the main volume, or of a layer.

import {button, choice, colorField, line, numberField, remark, textField} from "../controls.js";
import {byId, element, refill} from "../dom.js";
import {valueAt} from "../json.js";
import {complain, tell} from "../messages.js";
import {rounded} from "../numbers.js";
import {LabelList} from "./labels.js";
import {TransferFunction} from "./model.js";
import {TransferPlot} from "./plot.js";

/** @typedef {import("../store.js").Store} Store */
/** @typedef {import("../types.js").About} About */
/** @typedef {import("../types.js").Json} Json */

export class TransferPanel {
  /**
   * @param {Store} store
   * @param {About} about
   */
  constructor(store, about) {
    this.store = store;
    this.about = about;
    /** 0 is the main volume. */
    this.layer = 0;
    this.layerCount = 0;
    /** @type {Json} An optimizer's result, while that is shown. */
    this.found = null;
    this.labels = new LabelList();
    this.plot = new TransferPlot(
      (edited, isFinal) => this.set(edited.json, isFinal),
      () => this.showEntry(),
    );
    this.head = line();
    this.body = element("div");
    this.foot = line();
    byId("transfer").append(this.head, this.body, this.plot.svg, this.foot);
  }

  get path() {
    return this.layer === 0 ? ["transfer_function"] : ["layers", this.layer - 1, "transfer_function"];
  }

  /**
   * @param {Json} json
   * @param {boolean} isFinal
   */
  set(json, isFinal = true) {
    this.store.set(this.path, json, isFinal);
    if (!isFinal && this.plot.drag) this.showEntry();
  }

  show() {
    const {volumes, resolved} = this.store.description;
    if (volumes.length === this.layerCount + 1) this.layer = this.layerCount;
    this.layerCount = volumes.length;
    this.layer = Math.min(this.layer, volumes.length - 1);
    const volume = volumes[this.layer];
    const json = (this.layer === 0 && this.found) || valueAt(resolved, this.path) || {};
    const hasPlot = volume.has_values && json.type !== "labels";
    byId("transfer").hidden = volumes.length === 1 && !volume.has_values;
    this.plot.svg.toggleAttribute("hidden", !hasPlot);
    this.foot.hidden = !hasPlot;
    if (hasPlot) this.plot.show(new TransferFunction(json, volume.range), volume);
    const layers = volumes.map((each, i) => [String(i), each.name]);
    refill(this.head, () => [
      element("h2", {}, "Transfer function"),
      volumes.length > 1 &&
        choice(
          "layer",
          layers,
          String(this.layer),
          (index) => {
            this.layer = Number(index);
            this.show();
          },
          {title: "Of which layer"},
        ),
      volume.has_values && this.presetChoice(),
      ...(hasPlot ? this.plotTools() : volume.has_values ? this.labelTools(json) : []),
    ]);
    refill(this.body, () => [
      !volume.has_values && remark("This volume holds its own colours."),
      json.type === "labels" &&
        this.labels.list(json.labels, (labels, isFinal) => this.set({...json, labels}, isFinal)),
    ]);
    if (hasPlot) this.showEntry();
  }

  presetChoice() {
    const written = valueAt(this.store.scene, this.path);
    const names = [...new Set([...this.about.presets, ...this.about.color_maps])];
    const current = written === undefined ? "automatic" : names.includes(written) ? written : "";
    /** @type {Record<string, Json>} */
    const others = {automatic: undefined, labels: {type: "labels"}};
    const choose = (/** @type {string} */ name) =>
      name && this.store.set(this.path, name in others ? others[name] : name);
    return choice("preset", [["", "Preset…"], ...Object.keys(others), ...names], current, choose, {title: "Preset"});
  }

  plotTools() {
    const {plot} = this;
    const {type} = plot.transfer.json;
    const isEditable = plot.transfer.entries.length > 0;
    const kinds = [...(isEditable ? [] : [type]), ["linear", "points"], ["gaussian", "Gaussians"]];
    const editable = () =>
      isEditable ? plot.transfer : new TransferFunction(plot.transfer.converted("linear"), plot.volume.range);
    const scale = (/** @type {number} */ factor) => plot.edit(editable().scaled(factor), true);
    return [
      choice("kind", kinds, type, (kind) => this.set(plot.transfer.converted(kind)), {title: "What it is made of"}),
      element("span", {className: "spring"}),
      button("fainter", "Fainter", () => scale(1 / 1.5)),
      button("denser", "Denser", () => scale(1.5)),
      button("whole-range", "Whole range", () => plot.showAll(), {
        title: "Scroll to zoom, and drag the background to pan",
      }),
    ];
  }

  /** @param {Json} json */
  labelTools(json) {
    const toggle = (/** @type {boolean} */ isShown) =>
      this.set({...json, labels: this.labels.allToggled(json.labels, isShown)});
    return [
      textField(
        "search",
        this.labels.filter,
        (text) => {
          this.labels.filter = text;
          this.show();
        },
        {placeholder: "Search, then Enter"},
      ),
      element("span", {className: "dim"}, "Each has its value, colour, name and absorption."),
      button("show-labels", "Show all", () => toggle(true)),
      button("hide-labels", "Hide all", () => toggle(false)),
    ];
  }

  /** The numbers of the chosen point or peak. */
  showEntry() {
    const {plot} = this;
    refill(this.foot, () => {
      const {transfer, chosen, volume} = plot;
      const entry = transfer.entries[chosen];
      if (!entry) return [button("to-points", "Edit as points", () => this.set(transfer.converted("linear")))];
      const change = (/** @type {Json} */ changes, isFinal = true) =>
        plot.edit(plot.transfer.withEntry(chosen, changes), isFinal);
      /** @type {(name: string, key: string, value: number, convert: (typed: number) => number) => HTMLElement} */
      const field = (name, key, value, convert) =>
        element(
          "label",
          {},
          name,
          numberField(`entry-${key}`, value, (typed) => {
            if (typeof typed !== "number") return complain(`${name}: expected a number`);
            const wanted = rounded(convert(typed), 9);
            change({[key]: wanted});
            if (valueAt(plot.transfer.entries, [chosen, key]) !== wanted)
              tell("point", "note", "A point stays between its neighbours.");
          }),
        );
      const noun = transfer.isGaussian ? "peak" : "point";
      return [
        colorField("entry-color", entry.color, (color, isFinal) => change({color}, isFinal)),
        field(volume.unit || "Value", "density", transfer.valueOf(entry.density), (value) => transfer.densityOf(value)),
        field("Absorption", "absorption", entry.absorption, Number),
        transfer.isGaussian &&
          field("Width", "width", Number(entry.width) * transfer.scale, (width) => width / transfer.scale),
        button("add-entry", `Add a ${noun}`, () => plot.add(), {title: "Or double-click the plot"}),
        button("remove-entry", `Remove this ${noun}`, () => plot.remove(), {disabled: transfer.entries.length < 2}),
      ];
    });
  }
}
