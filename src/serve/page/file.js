// The scene's file: loading it, following its changes on disk, and saving it.

import {ask, request, RequestError} from "./api.js";
import {element} from "./dom.js";
import {isObject, isSame, withChanges} from "./json.js";
import {complain, confirm, tell, withdraw} from "./messages.js";

/** @typedef {import("./store.js").Store} Store */
/** @typedef {import("./types.js").Scene} Scene */

export class SceneFile {
  /**
   * @param {Store} store
   * @param {string} name
   */
  constructor(store, name) {
    this.store = store;
    this.name = name;
    /** @type {Scene | null} What the file holds, or would if it were written as the server made it. */
    this.stored = null;
    /** That of the file that the page's scene came from. Only that one may be overwritten. */
    this.revision = "";
    /** @type {string | null} The last that was looked at. */
    this.seen = null;
    /** @type {Promise<void>} Loading and saving take turns. */
    this.turn = Promise.resolve();
    this.onChange = () => {};
    this.hasRefusedEdits = () => false;
  }

  get hasEdits() {
    return this.stored !== null && !isSame(this.store.scene, this.stored);
  }

  get isSaved() {
    return !this.hasEdits && this.revision !== "";
  }

  /** @param {() => Promise<void>} action */
  inTurn(action) {
    this.turn = this.turn
      .then(action)
      .catch(complain)
      .then(() => this.onChange());
    return this.turn;
  }

  /** @param {string} revision As the server has just seen it. */
  follow(revision) {
    if (revision === this.seen) return Promise.resolve();
    this.seen = revision;
    return this.inTurn(() => this.load());
  }

  async load() {
    const {scene, revision, changes} = await ask("scene");
    this.seen = revision;
    if (this.stored && (revision === this.revision || revision === "")) {
      this.revision = revision; // a file that is gone takes nothing with it
      withdraw("error");
      return;
    }
    if (!isObject(scene)) throw new Error(`${this.name}: expected an object with a "volume"`);
    const [isReload, hadEdits] = [this.stored !== null, this.hasEdits];
    if (!(await this.store.edit(withChanges(scene, changes)))) return;
    [this.stored, this.revision] = [scene, revision];
    if (!isReload) {
      await this.restore();
      this.store.listen(() => this.remember());
      return;
    }
    if (hadEdits)
      tell("file", "warning", `${this.name} changed on disk, and was loaded again. Undo brings your edits back.`);
    else tell("file", "note", `${this.name} changed on disk, and was loaded again.`);
  }

  /** Edits outlive a reload of the page, as a job that runs on them does. */
  remember() {
    const edits = {revision: this.revision, shot: this.store.shot};
    try {
      sessionStorage.setItem(location.pathname, JSON.stringify(edits));
    } catch (_full) {
      sessionStorage.removeItem(location.pathname);
    }
  }

  async restore() {
    const edits = JSON.parse(sessionStorage.getItem(location.pathname) || "null");
    if (edits && edits.revision === this.revision) await this.store.edit(edits.shot.scene, true, edits.shot);
  }

  save() {
    return this.inTurn(() => this.write(false));
  }

  /**
   * @param {boolean} mayLoseComments
   * @returns {Promise<void>}
   */
  async write(mayLoseComments) {
    await this.store.checking;
    const {shot} = this.store;
    const answer = await ask("save", {...shot, revision: this.revision, may_lose_comments: mayLoseComments}).catch(
      (error) => error,
    );
    if (answer instanceof RequestError && answer.details.lost_comments) {
      const question = "These comments belong to values that you removed. Saving will remove them too.";
      if (await confirm(question, answer.details.lost_comments.join("\n"), "Save without them")) await this.write(true);
      return;
    }
    if (answer instanceof RequestError && answer.status === 409) {
      tell("file", "warning", `${answer.message}. Its change must load first.`);
      return this.load();
    }
    if (answer instanceof Error) throw answer;
    this.stored = shot.scene;
    this.revision = this.seen = answer.revision;
    this.remember();
    if (this.hasRefusedEdits()) {
      tell("file", "warning", `Saved ${this.name}, without the edits under All keys that do not apply yet.`);
    } else {
      withdraw("error");
      tell("file", "note", `Saved ${this.name}.`);
    }
  }

  async exportImage() {
    await this.store.checking;
    const {width, height} = this.store.description.resolved.render;
    tell("export", "note", `Rendering ${width} × ${height} pixels…`);
    try {
      const href = URL.createObjectURL(await (await request("export", this.store.shot)).blob());
      const {frame, view} = this.store.description;
      const parts = [
        this.name.replace(/\.json$/i, ""),
        frame !== null && `frame_${frame}`,
        view !== null && `view_${view}`,
      ];
      const download = `${parts.filter(Boolean).join("_")}.png`;
      element("a", {href, download}).click();
      setTimeout(() => URL.revokeObjectURL(href), 60000);
    } finally {
      withdraw("export");
    }
  }
}
