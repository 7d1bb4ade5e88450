// Keeps the canvas showing the newest shot: drafts while it changes, and the full frame once it is still.

import {askForPicture, RequestError} from "./api.js";
import {byId, contextOf} from "./dom.js";
import {isSame} from "./json.js";
import {complain} from "./messages.js";
import {clamp} from "./numbers.js";

/** @typedef {import("./types.js").Shot} Shot */

const draftMilliseconds = 45;
const restMilliseconds = 250;
const smallestDraft = 96; // pixels along the longer side
const largestFrame = 4096;
const superseded = 409; // even the newest frame can be, by an older request that comes late

export class Picture {
  constructor() {
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("picture"));
    this.client = String(Math.random());
    this.longerSide = 512;
    /** A draft's, which follows the time that the last one took. */
    this.draftSide = 256;
    /** @type {Shot | null} */
    this.wanted = null;
    /** @type {{shot: Shot | null, bin: number}} */
    this.drawn = {shot: null, bin: 1};
    this.isAtRest = true;
    this.restTimer = 0;
    /** @type {{shot: Shot, isDraft: boolean} | null} */
    this.inFlight = null;
  }

  /** @param {{width: number, height: number}} size Of the full frame. */
  resize({width, height}) {
    this.longerSide = Math.max(width, height);
  }

  /**
   * @param {Shot} shot
   * @param {boolean} isMoving
   */
  show(shot, isMoving = false) {
    this.wanted = shot;
    this.isAtRest = !isMoving;
    this.canvas.setAttribute("aria-busy", "true");
    clearTimeout(this.restTimer);
    if (isMoving) this.restTimer = setTimeout(() => this.show(shot), restMilliseconds);
    this.advance();
  }

  /**
   * Draws a picture that belongs to no shot, and drops those on their way.
   * @param {ImageBitmap[]} bands
   */
  showOther(bands) {
    clearTimeout(this.restTimer);
    this.wanted = this.inFlight = null;
    this.drawn = {shot: null, bin: 1};
    this.canvas.setAttribute("aria-busy", "false");
    this.draw(bands);
  }

  /** A draft is waited for, or a steady drag would never show. A full frame gives way to any newer shot. */
  advance() {
    const shot = this.wanted;
    if (!shot || (this.inFlight && (this.inFlight.isDraft || isSame(this.inFlight.shot, shot)))) return;
    const fullBin = Math.ceil(this.longerSide / largestFrame);
    const isDrawn = isSame(this.drawn.shot, shot);
    const isFull = isDrawn && this.drawn.bin === fullBin;
    this.canvas.setAttribute("aria-busy", String(!isFull));
    if (!isDrawn) this.fetch(shot, Math.max(fullBin, Math.ceil(this.longerSide / this.draftSide)), true);
    else if (!isFull && this.isAtRest) this.fetch(shot, fullBin, false);
    else this.inFlight = null;
  }

  /**
   * @param {Shot} shot
   * @param {number} bin
   * @param {boolean} isDraft
   */
  async fetch(shot, bin, isDraft) {
    const own = {shot, isDraft};
    const start = performance.now();
    this.inFlight = own;
    const bands = await askForPicture("frame", {...shot, bin, client: this.client}).catch((error) => error);
    if (this.inFlight !== own) return;
    this.inFlight = null;
    if (Array.isArray(bands)) {
      const milliseconds = performance.now() - start;
      this.draw(bands);
      this.drawn = {shot, bin};
      byId("speed").append(`, ${Math.round(milliseconds)} ms`);
      if (isDraft) this.adapt(this.longerSide / bin, milliseconds);
    } else if (!(bands instanceof RequestError && bands.status === superseded)) {
      complain(bands);
      if (this.wanted === shot) this.wanted = null;
    }
    this.advance();
  }

  /**
   * Time goes with the square of the side.
   * @param {number} side
   * @param {number} milliseconds
   */
  adapt(side, milliseconds) {
    const fitting = side * Math.sqrt(draftMilliseconds / milliseconds);
    this.draftSide = clamp(Math.sqrt(fitting * this.draftSide), smallestDraft, largestFrame);
  }

  /** @param {ImageBitmap[]} bands */
  draw(bands) {
    if (bands.length === 0) return;
    const {canvas} = this;
    canvas.width = bands[0].width;
    canvas.height = bands.reduce((sum, band) => sum + band.height, 0);
    // A draft has lost a few pixels at its edges, which must not make the picture jitter.
    const aspect = canvas.width / canvas.height;
    const isOther = !(Math.abs(aspect / Number(canvas.style.getPropertyValue("--aspect")) - 1) < 0.03);
    if (isOther || Math.max(canvas.width, canvas.height) === this.longerSide) {
      canvas.style.setProperty("--aspect", String(aspect));
    }
    let top = 0;
    for (const band of bands) {
      contextOf(canvas).drawImage(band, 0, top);
      top += band.height;
      band.close();
    }
    byId("speed").textContent = `${canvas.width} × ${canvas.height}`;
  }
}
