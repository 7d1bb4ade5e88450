// The server's one job: watching it, stopping it, and keeping or discarding its result. Meanwhile nothing is edited.

import {ask, askForPicture} from "../api.js";
import {button, checkbox, group, line, remark} from "../controls.js";
import {byId, element, refill} from "../dom.js";
import {isObject, valueAt, withChanges} from "../json.js";
import {complain, withdraw} from "../messages.js";
import {lossPlot} from "./loss_plot.js";

/** @typedef {import("../picture.js").Picture} Picture */
/** @typedef {import("../store.js").Store} Store */
/** @typedef {import("../types.js").JobStatus} JobStatus */
/** @typedef {import("../types.js").Json} Json */

/**
 * With a float's digits for each number that has changed.
 * @param {Json} json
 * @param {Json} old
 * @returns {Json}
 */
function shortened(json, old) {
  if (typeof json === "number") return json === old ? json : Number(json.toPrecision(7));
  if (Array.isArray(json)) return json.map((item, i) => shortened(item, valueAt(old, [i])));
  if (!isObject(json)) return json;
  return Object.fromEntries(Object.entries(json).map(([key, item]) => [key, shortened(item, valueAt(old, [key]))]));
}

export class Job {
  /**
   * @param {Store} store
   * @param {Picture} picture
   */
  constructor(store, picture) {
    this.store = store;
    this.picture = picture;
    /** @type {JobStatus | null} */
    this.status = null;
    this.title = "";
    this.showsStart = false;
    /** Counts this page's own requests, after which a status that was on its way is stale. */
    this.serial = 0;
    /** @type {(() => void)[]} Are called when a job comes or goes. */
    this.listeners = [];
    /** @type {(table: string) => void} */
    this.onSweep = () => {};
    /** @type {(changes: Json) => void} Is given null while no result is shown. */
    this.onResult = () => {};
    this.wake = () => {};
  }

  get isOpen() {
    return this.status !== null;
  }

  /** Until it is time to ask for the status again. */
  pause() {
    return new Promise((resolve) => {
      this.wake = () => resolve(null);
      setTimeout(this.wake, this.status && this.status.state === "running" ? 100 : 1000);
    });
  }

  /**
   * @param {string} name
   * @param {Json} body
   */
  async send(name, body) {
    ++this.serial;
    const answer = await ask(name, body).catch(complain);
    ++this.serial;
    if (answer) await this.follow(answer.job);
    this.wake();
  }

  /**
   * @param {string} title
   * @param {string} command
   * @param {Json} scene The store's, with what the command needs.
   * @param {string[]} wrt
   */
  start(title, command, scene, wrt = []) {
    withdraw("error");
    this.title = title;
    this.send("job", {...this.store.shot, scene, command, wrt});
  }

  /** @param {JobStatus} status */
  resultOf(status) {
    const {store} = this;
    const changes = {...status.changes};
    for (const name of ["camera", "transfer_function"].filter((each) => changes[each])) {
      changes[name] = shortened(changes[name], store.scene[name]);
    }
    const movesCamera = "camera" in changes && !("views" in changes);
    return {...store.shot, scene: withChanges(store.scene, changes), ...(movesCamera ? {view: undefined} : {})};
  }

  /** @param {JobStatus} status */
  async keep(status) {
    const result = this.resultOf(status);
    if (await this.store.edit(result.scene, true, result)) await this.send("job/end", {keep: true});
  }

  discard() {
    return this.send("job/end", {keep: false});
  }

  /** @param {JobStatus | null} status */
  async follow(status) {
    const before = this.status;
    const isSettled =
      before === null
        ? status === null
        : status !== null &&
          status.state !== "running" &&
          status.state === before.state &&
          status.folder === before.folder;
    if (isSettled || !this.store.good) return;
    this.status = status;
    if (!status) [this.title, this.showsStart] = ["", false];
    if (!before || !status) for (const listener of this.listeners) listener();
    this.show();
    if (status && status.table) this.onSweep(status.table);
    if (status && (status.table || status.state === "stopped" || status.state === "failed")) {
      if (status.state === "failed") complain(status.error);
      await this.discard();
    } else if (status && status.state === "running" && status.picture_count > (before ? before.picture_count : 0)) {
      const bands = await askForPicture("job/picture");
      if (this.status === status) this.picture.showOther(bands);
    }
  }

  show() {
    const {status} = this;
    if (!status || status.state !== "running") {
      const result = status && !this.showsStart && status.changes ? status : null;
      this.picture.show(result ? this.resultOf(result) : this.store.shot);
      this.onResult(result && result.changes);
    }
    refill(byId("job"), () => (status ? [this.card(status)] : []));
    if (status) byId("optimize").scrollTop = 0;
  }

  /** @param {JobStatus} status */
  card(status) {
    const isRunning = status.state === "running";
    const hasResult = !isRunning && status.changes !== null;
    const compare = (/** @type {boolean} */ isOn) => {
      this.showsStart = isOn;
      this.show();
    };
    const stop = () => this.send("job/stop", {});
    return group(
      this.title || status.command,
      line(
        isRunning && button("stop", "Stop", stop, {className: "primary", title: "End with the best so far"}),
        hasResult && button("keep", "Keep", () => this.keep(status), {className: "primary"}),
        button("discard", "Discard", () => this.discard()),
        hasResult && checkbox("show-start", "Show the start", this.showsStart, compare),
      ),
      isRunning && element("progress", status.share_done > 0 ? {value: status.share_done} : {}),
      isRunning && remark(status.stage || (status.share_done > 0 ? "Working…" : "Setting up…")),
      lossPlot(status.losses),
      ...status.notes.map((note) => remark(note)),
      ...status.warnings.map((warning) => remark(warning, "warning")),
      remark("Editing goes on once you keep or discard this. Discard also removes its files."),
    );
  }
}
