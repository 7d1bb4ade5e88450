// The scene that is being edited, and its history. An edit counts at once, and is taken back if the server refuses it.

import {ask} from "./api.js";
import {isSame, withValue} from "./json.js";
import {complain, withdraw} from "./messages.js";

/** @typedef {import("./types.js").Description} Description */
/** @typedef {import("./types.js").Json} Json */
/** @typedef {import("./types.js").Path} Path */
/** @typedef {import("./types.js").Scene} Scene */
/** @typedef {import("./types.js").Shot} Shot */

const maxHistory = 500;

export class Store {
  constructor() {
    /** @type {Scene[]} */
    this.past = [];
    /** @type {Scene[]} */
    this.future = [];
    /** @type {Shot} The newest, which may not have been checked yet. */
    this.shot = {scene: {}, view: 0};
    /** @type {{shot: Shot, description: Description, past: Scene[], future: Scene[]} | null} The last that loaded. */
    this.good = null;
    /** @type {Promise<boolean> | null} */
    this.checking = null;
    /** @type {(() => void)[]} */
    this.listeners = [];
    /** @type {(shot: Shot) => void} Shows what a control that is still moving would give. */
    this.onPreview = () => {};
    /** @type {(isBusy: boolean) => void} */
    this.onBusy = () => {};
  }

  get scene() {
    return this.shot.scene;
  }

  /** Only once a scene has loaded, as it has for any listener. */
  get description() {
    return /** @type {{description: Description}} */ (this.good).description;
  }

  /** @param {() => void} listener Is called whenever the newest shot has been checked. */
  listen(listener) {
    this.listeners.push(listener);
  }

  /**
   * @param {Scene} scene
   * @param {boolean} isFinal Otherwise it is only shown.
   * @param {Partial<Shot>} place
   */
  edit(scene, isFinal = true, place = {}) {
    if (!isFinal) return this.onPreview({...this.shot, ...place, scene});
    if (this.good && !isSame(scene, this.scene)) {
      this.past = [...this.past, this.scene].slice(-maxHistory);
      this.future = [];
    }
    return this.moveTo({...this.shot, ...place, scene});
  }

  /**
   * @param {Path} path
   * @param {Json} value Undefined removes it.
   */
  set(path, value, isFinal = true) {
    return this.edit(withValue(this.scene, path, value), isFinal);
  }

  undo() {
    if (this.past.length === 0) return;
    const scene = this.past[this.past.length - 1];
    [this.past, this.future] = [this.past.slice(0, -1), [this.scene, ...this.future]];
    this.moveTo({...this.shot, scene});
  }

  redo() {
    if (this.future.length === 0) return;
    const [scene, ...later] = this.future;
    [this.past, this.future] = [[...this.past, this.scene], later];
    this.moveTo({...this.shot, scene});
  }

  /**
   * Resolves to whether the newest shot loaded.
   * @param {Shot} shot
   */
  moveTo(shot) {
    this.shot = shot;
    this.onBusy(true);
    if (!this.checking) this.checking = this.check();
    return this.checking;
  }

  /** @param {Promise<unknown>} work That may end in an edit. */
  async whileBusy(work) {
    this.onBusy(true);
    await work;
    this.onBusy(this.checking !== null);
  }

  /** @returns {Promise<boolean>} */
  async check() {
    const {shot, past, future} = this;
    const answer = await ask("describe", shot).catch((error) => error);
    const hasLoaded = !(answer instanceof Error);
    if (hasLoaded) this.good = {shot, description: answer, past, future};
    if (shot !== this.shot) return this.check();
    this.checking = null;
    this.onBusy(false);
    if (hasLoaded) withdraw("error");
    else complain(answer);
    if (!this.good) return false;
    ({shot: this.shot, past: this.past, future: this.future} = this.good);
    for (const listener of this.listeners) listener();
    return hasLoaded;
  }
}
