// Puts the page together.

import {ask} from "./api.js";
import {byId} from "./dom.js";
import {SceneFile} from "./file.js";
import {followGestures} from "./gestures.js";
import {Job} from "./jobs/job.js";
import {LaunchPanel} from "./jobs/launch.js";
import {KeysPanel} from "./keys/panel.js";
import {complain, tell, withdraw} from "./messages.js";
import {showLook} from "./panels/look.js";
import {showTimeline} from "./panels/timeline.js";
import {Picture} from "./picture.js";
import {Store} from "./store.js";
import {openTab, setUpTabs} from "./tabs.js";
import {TransferPanel} from "./transfer/panel.js";

/** @typedef {import("./types.js").About} About */

/**
 * @param {Store} store
 * @param {SceneFile} file
 * @param {Job} job
 */
function setUpToolbar(store, file, job) {
  const buttonOf = (/** @type {string} */ id) => /** @type {HTMLButtonElement} */ (byId(id));
  const refresh = () => {
    buttonOf("undo").disabled = job.isOpen || store.past.length === 0;
    buttonOf("redo").disabled = job.isOpen || store.future.length === 0;
    buttonOf("save").disabled = buttonOf("export").disabled = job.isOpen || !store.good;
    byId("unsaved").hidden = file.isSaved;
    document.title = `${file.isSaved ? "" : "• "}${file.name} - diffdvr`;
  };
  store.listen(refresh);
  job.listeners.push(refresh);
  file.onChange = refresh;

  byId("name").textContent = file.name;
  byId("undo").onclick = () => store.undo();
  byId("redo").onclick = () => store.redo();
  byId("save").onclick = () => file.save();
  byId("export").onclick = () => file.exportImage().catch(complain);
  addEventListener("beforeunload", (event) => {
    if (file.hasEdits) event.preventDefault();
  });
  addEventListener("keydown", (event) => {
    /** @type {Record<string, string>} */
    const ids = {s: "save", y: "redo", z: event.shiftKey ? "redo" : "undo"};
    const id = (event.ctrlKey || event.metaKey) && ids[event.key.toLowerCase()];
    const typing = event.target instanceof HTMLElement && event.target.dataset.typing ? event.target : null;
    if (!id || (typing && id !== "save")) return;
    event.preventDefault();
    if (typing) typing.blur();
    byId(id).click();
  });
}

/** @param {Store} store */
function showWarnings(store) {
  /** @type {string[]} */
  let told = [];
  store.listen(() => {
    const {warnings} = store.description;
    for (const old of told.filter((each) => !warnings.includes(each))) withdraw(old);
    for (const warning of warnings.filter((each) => !told.includes(each))) tell(warning, "warning", warning);
    told = warnings;
  });
}

/**
 * @param {SceneFile} file
 * @param {Job} job
 */
async function poll(file, job) {
  for (;;) {
    try {
      const serial = job.serial;
      const status = await ask("status");
      withdraw("connection");
      await file.follow(status.revision);
      if (serial === job.serial) await job.follow(status.job);
    } catch (error) {
      tell("connection", "error", /** @type {Error} */ (error).message);
    }
    await job.pause();
  }
}

async function start() {
  /** @type {About} */
  const about = await ask("about");
  const store = new Store();
  const picture = new Picture();
  const file = new SceneFile(store, about.name);
  const job = new Job(store, picture);
  const transfer = new TransferPanel(store, about);
  const launch = new LaunchPanel(store, job, about);
  const keys = new KeysPanel(store, about.schema);

  store.onBusy = (isBusy) => byId("stage").setAttribute("aria-busy", String(isBusy));
  file.hasRefusedEdits = () => keys.refused !== null;
  job.onResult = (changes) => {
    transfer.found = changes && changes.transfer_function;
    transfer.show();
  };
  store.onPreview = (shot) => picture.show(shot, true);
  store.listen(() => {
    picture.resize(store.description.resolved.render);
    if (!job.isOpen) picture.show(store.shot);
    showLook(store, about);
    showTimeline(store);
    for (const panel of [transfer, launch, keys]) panel.show();
  });
  job.listeners.push(() => {
    for (const part of document.querySelectorAll(".edits")) part.toggleAttribute("inert", job.isOpen);
    if (job.isOpen) openTab("optimize");
  });
  setUpTabs();
  setUpToolbar(store, file, job);
  showWarnings(store);
  followGestures(store, () => job.isOpen);
  await poll(file, job);
}

start().catch(complain);
