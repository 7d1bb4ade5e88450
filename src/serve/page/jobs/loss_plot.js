// An optimizer's loss over its updates.

import {polyline, shape} from "../dom.js";
import {shown} from "../numbers.js";

const [left, right, top, bottom] = [64, 312, 8, 112];

/**
 * The losses of two stages may not compare, so each has its own scale. The numbers are the last one's.
 * @param {number[][]} rows Each is [update, stage, loss].
 */
export function lossPlot(rows) {
  const finite = rows.filter((row) => Number.isFinite(row[2]));
  if (finite.length === 0) return null;
  const last = finite[finite.length - 1][0];
  const stages = [...new Set(finite.map((row) => row[1]))].map((stage) => {
    const own = finite.filter((row) => row[1] === stage);
    const [least, most] = [Math.min, Math.max].map((extreme) => extreme(...own.map((row) => row[2])));
    const scale = least > 0 ? Math.log : Number;
    const curve = own.map(([update, , loss]) => [
      left + ((right - left) * (update - 1)) / Math.max(last - 1, 1),
      bottom - (bottom - top) * (most > least ? (scale(loss) - scale(least)) / (scale(most) - scale(least)) : 0.5),
    ]);
    return {least, most, curve};
  });
  const current = stages[stages.length - 1];
  const rule = (/** @type {number} */ y) => shape("line", {class: "rule", x1: left, x2: right, y1: y, y2: y});
  /** @type {(x: number, y: number, text: string) => Node} */
  const label = (x, y, text) => shape("text", {x, y: y + 4, "text-anchor": "end"}, text);
  return shape(
    "svg",
    {id: "losses", viewBox: "0 0 316 130", role: "img", "aria-label": "The loss"},
    rule(top),
    rule(bottom),
    label(left - 5, top, shown(current.most, 5)),
    label(left - 5, (top + bottom) / 2, "loss"),
    label(left - 5, bottom, shown(current.least, 5)),
    label(right, bottom + 11, `${last} updates${stages.length > 1 ? "; earlier stages have other scales" : ""}`),
    ...stages.map((stage) => shape("path", {class: stage === current ? "" : "earlier", d: polyline(stage.curve)})),
  );
}
