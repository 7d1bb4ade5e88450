// Which frame of a series, and which of a scene's views, is shown. Neither is an edit.

import {button, row, sliderAndField} from "../controls.js";
import {byId, element, refill} from "../dom.js";

/** @typedef {import("../store.js").Store} Store */

/** @param {Store} store */
export function showTimeline(store) {
  const {frame, view, view_count: viewCount} = store.description;
  const {first = 0, last = 0, step = 1} = store.scene.frames || {};
  /** @type {(key: string) => import("../controls.js").Setter<number>} */
  const goTo = (key) => (number, isFinal) => store.edit(store.scene, isFinal, {[key]: number});
  const views = () =>
    view === null
      ? row(
          "View",
          element(
            "span",
            {className: "warning spring"},
            `This is the camera. render draws the scene's ${viewCount} views instead.`,
          ),
          button("show-views", "Show the views", () => goTo("view")(0, true)),
          button("remove-views", "Remove the views", () => store.set(["views"], undefined)),
        )
      : row("View", ...sliderAndField("view", view, {min: 0, max: viewCount - 1, step: 1}, goTo("view")));
  refill(byId("timeline"), () => [
    frame !== null && row("Time step", ...sliderAndField("frame", frame, {min: first, max: last, step}, goTo("frame"))),
    viewCount > 0 && views(),
  ]);
}
