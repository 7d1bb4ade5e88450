// Starting jobs: each is a command, on the scene with what that command needs.

import {ask} from "../api.js";
import {lookFrom} from "../camera.js";
import {button, checkbox, choice, group, line, remark, row} from "../controls.js";
import {byId, element, refill} from "../dom.js";
import {isSame, withChanges} from "../json.js";
import {complain, withdraw} from "../messages.js";
import {openTab} from "../tabs.js";
import {EntropySphere} from "./sphere.js";

/** @typedef {import("./job.js").Job} Job */
/** @typedef {import("../store.js").Store} Store */
/** @typedef {import("../types.js").About} About */
/** @typedef {import("../types.js").Scene} Scene */

const mostBytes = 32 << 20;

/**
 * Without what would make a command match a reference.
 * @param {Scene} scene
 */
function forEntropy(scene) {
  const terms = Object.entries(scene.objective || {}).filter(([term]) => term.endsWith("_entropy"));
  return withChanges(scene, {
    views: null,
    reference: null,
    objective: terms.length > 0 ? Object.fromEntries(terms) : null,
    ...(scene.reference ? {optimize: null} : {}),
  });
}

/**
 * All that the entropies of the views depend on.
 * @param {Store} store
 */
function lookOf(store) {
  const {orbit, frame} = store.description;
  return [
    withChanges(store.scene, {camera: null}),
    frame,
    orbit.distance,
    orbit.center,
    orbit.fov,
    orbit.orthographic_height,
  ];
}

/**
 * @param {Scene} scene
 * @returns {string}
 */
function likelyCommand({volume = {}, meshes, deformation, reference = {}, optimize = {}}) {
  if (meshes || deformation) return "optimize-pose";
  if (optimize.form || !(volume.file || volume.synthetic || volume.network)) return "optimize-volume";
  return optimize.free || reference.projections ? "optimize-camera" : "optimize-tf";
}

export class LaunchPanel {
  /**
   * @param {Store} store
   * @param {Job} job
   * @param {About} about
   */
  constructor(store, job, about) {
    this.store = store;
    this.job = job;
    this.about = about;
    /** @type {{map: EntropySphere, look: unknown} | null} */
    this.sphere = null;
    /** @type {{file: string, width: number, height: number, link: string} | null} */
    this.image = null;
    this.command = "";
    this.unknowns = new Set(["tf"]);

    job.onSweep = (table) => {
      this.sphere = {map: new EntropySphere(table, store.description.orbit.up), look: lookOf(store)};
      this.show();
    };
    addEventListener("dragover", (event) => {
      event.preventDefault();
      byId("stage").classList.add("dropping");
    });
    addEventListener("dragleave", () => byId("stage").classList.remove("dropping"));
    addEventListener("drop", (event) => {
      event.preventDefault();
      byId("stage").classList.remove("dropping");
      if (event.dataTransfer) this.take(event.dataTransfer.files[0]).catch(complain);
    });
  }

  /** The scene as it is seen, which may be from one of its views. */
  get seen() {
    const {scene, description} = this.store;
    return description.view === null ? scene : {...scene, camera: description.orbit};
  }

  /** @param {File | undefined} file */
  async take(file) {
    if (!file || !this.store.good) return;
    if (file.size > mostBytes) throw new Error(`${file.name} is over the limit of ${mostBytes >> 20} MiB`);
    const stored = await ask("image", file);
    withdraw("error");
    if (this.image) URL.revokeObjectURL(this.image.link);
    this.image = {...stored, link: URL.createObjectURL(file)};
    openTab("optimize");
    this.show();
  }

  show() {
    refill(byId("launch"), () => [this.viewGroup(), this.imageGroup(), this.commandGroup()]);
  }

  sweep() {
    const {
      orbit,
      resolved: {render},
    } = this.store.description;
    const [count, side] = this.about.device === "cpu" ? [256, 96] : [1024, 256];
    const scale = Math.min(1, side / Math.max(render.width, render.height));
    const [width, height] = [render.width, render.height].map((length) => Math.ceil(length * scale));
    const small = withChanges(this.store.scene.render, {width, height, supersample: null});
    this.job.start("Entropy sphere", "entropy-sweep", {
      ...forEntropy(this.store.scene),
      camera: orbit,
      views: {count},
      render: small,
    });
  }

  viewGroup() {
    const {store, sphere} = this;
    return group(
      "Viewpoint",
      line(
        button("best-view", "Find the best view", () =>
          this.job.start("Best view", "optimize-camera", forEntropy(this.seen)),
        ),
        button("sweep", "Map all views", () => this.sweep()),
      ),
      sphere &&
        sphere.map.view(store.description.orbit, (angles) => lookFrom(store, {...store.description.orbit, ...angles})),
      sphere && !isSame(sphere.look, lookOf(store))
        ? remark("The scene has changed since this map was made.", "warning")
        : remark(
            sphere ? "Click the sphere to go there." : "A view shows more, the higher the entropy of its opacity.",
          ),
    );
  }

  imageGroup() {
    const {image} = this;
    const input = element("input", {id: "choose-image", type: "file", accept: "image/png,image/jpeg"});
    input.onchange = () => this.take(input.files ? input.files[0] : undefined).catch(complain);
    const chooser = element("label", {className: "drop"}, "Drop a PNG or a JPEG, or choose one", input);
    if (!image) return group("Match an image", chooser);
    const fit = (/** @type {string} */ title, /** @type {string} */ command) =>
      this.job.start(
        title,
        command,
        withChanges(this.seen, {
          views: null,
          objective: null,
          reference: {image: image.file},
          render: {...this.store.scene.render, width: image.width, height: image.height},
        }),
      );
    return group(
      "Match an image",
      chooser,
      element(
        "div",
        {className: "row chosen-image"},
        element("img", {className: "dropped", src: image.link, alt: "The image to match"}),
        element(
          "div",
          {},
          line(
            button("fit-function", "Fit the transfer function", () =>
              fit("Transfer function from the image", "optimize-tf"),
            ),
          ),
          line(button("fit-camera", "Fit the camera", () => fit("Camera from the image", "optimize-camera"))),
        ),
      ),
      remark("First turn the camera to about the image's view, and give the scene its background."),
    );
  }

  commandGroup() {
    const {unknowns} = this;
    const command = this.command || likelyCommand(this.store.scene);
    const commands = this.about.commands.filter((name) => name.startsWith("optimize"));
    const choose = (/** @type {string} */ name) => {
      this.command = name;
      this.show();
    };
    const run = () => this.job.start(command, command, this.store.scene, command === "optimize" ? [...unknowns] : []);
    return group(
      "Any optimizer",
      row("Command", choice("command", commands, command, choose), button("run", "Run", run)),
      command === "optimize" &&
        line(
          ...this.about.unknowns.map((name) =>
            checkbox(`wrt-${name}`, name, unknowns.has(name), (isOn) =>
              isOn ? unknowns.add(name) : unknowns.delete(name),
            ),
          ),
        ),
      remark("It runs as on the command line. Its reference, objective and settings are under All keys."),
    );
  }
}
