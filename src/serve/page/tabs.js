// The side panel's tabs.

import {byId} from "./dom.js";

const tabs = () => [...document.querySelectorAll("[role=tab]")];

/** @param {string} id Of its panel. */
export function openTab(id) {
  for (const tab of tabs()) {
    const panel = byId(String(tab.getAttribute("aria-controls")));
    panel.hidden = panel.id !== id;
    tab.setAttribute("aria-selected", String(!panel.hidden));
  }
}

export function setUpTabs() {
  for (const tab of tabs()) tab.addEventListener("click", () => openTab(String(tab.getAttribute("aria-controls"))));
}
