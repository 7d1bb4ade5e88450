// The keys that people change most: the camera, the mode, the light, layers and the image.

import {ask} from "../api.js";
import {lookFrom} from "../camera.js";
import {
  button,
  checkbox,
  choice,
  colorField,
  group,
  line,
  numberField,
  remark,
  removeButton,
  row,
  sliderAndField,
  textField,
} from "../controls.js";
import {byId, element, refill} from "../dom.js";
import {isObject, withChanges, withValue} from "../json.js";
import {namesOf, propertiesOf} from "../keys/schema.js";
import {complain} from "../messages.js";
import {clipGroup, planeRow} from "./planes.js";

/** @typedef {import("../store.js").Store} Store */
/** @typedef {import("../types.js").About} About */
/** @typedef {import("../types.js").Json} Json */

/** @param {Store} store */
function cameraGroup(store) {
  const {orbit} = store.description;
  const turn = (/** @type {string} */ key) =>
    numberField(
      key,
      /** @type {Json} */ (orbit)[key],
      (angle) => {
        if (typeof angle === "number") lookFrom(store, {...orbit, [key]: angle});
        else store.set(["camera", key], angle);
      },
      {title: key},
    );
  const halfTangent = Math.tan(((orbit.fov || 45) * Math.PI) / 360);
  const setParallel = (/** @type {boolean} */ isOn) =>
    lookFrom(
      store,
      /** @type {Json} */ (
        withChanges(
          orbit,
          isOn
            ? {fov: null, orthographic_height: 2 * orbit.distance * halfTangent}
            : {orthographic_height: null, distance: Number(orbit.orthographic_height) / 2 / halfTangent},
        )
      ),
    );
  const frame = () =>
    store.set(
      ["camera"],
      withChanges(orbit, {
        center: null,
        distance: null,
        ...(orbit.orthographic_height ? {orthographic_height: Math.hypot(...store.description.box.size)} : {}),
      }),
    );
  return group(
    "Camera",
    row("Yaw, pitch", turn("yaw"), turn("pitch"), button("frame-all", "Show all", frame)),
    line(checkbox("parallel", "Parallel rays", Boolean(orbit.orthographic_height), setParallel)),
  );
}

/**
 * @param {Store} store
 * @param {Json} keys The schemas of the keys of `render`.
 */
function shadingRows(store, keys) {
  const own = store.scene.render ? store.scene.render.shading : undefined;
  const toggle = checkbox("shading", "Shading", Boolean(own), (isOn) =>
    store.set(["render", "shading"], isOn || undefined),
  );
  if (!own) return [line(toggle)];
  const defaults = propertiesOf(
    keys.shading.anyOf.find((/** @type {Json} */ each) => each.properties),
    {},
  );
  const resolved = store.description.resolved.render.shading;
  return [
    line(toggle),
    ...["ambient", "diffuse", "specular", "shadows", "occlusion"].map((key) => {
      const value = isObject(resolved) && key in resolved ? resolved[key] : defaults[key].default;
      return row(
        key[0].toUpperCase() + key.slice(1),
        ...sliderAndField(key, value, {min: 0, max: 1, step: 0.01}, (share, isFinal) =>
          store.set(["render", "shading", key], share, isFinal),
        ),
      );
    }),
  ];
}

/**
 * @param {Store} store
 * @param {Json} keys
 */
function renderGroup(store, keys) {
  const {mode, slice} = store.description.resolved.render;
  const setMode = (/** @type {string} */ name) =>
    store.set(["render"], withChanges(store.scene.render, {mode: name, slice: null}));
  return group(
    "Rendering",
    row("Mode", choice("mode", namesOf(keys.mode), mode, setMode, {title: keys.mode.description})),
    ["xray", "transmission"].includes(mode) &&
      store.scene.transfer_function &&
      remark("X-rays add up the function's absorption. The preset “automatic” suits them."),
    mode === "slice" && planeRow(store, ["render", "slice"], slice),
    ...(mode === "composite" ? shadingRows(store, keys) : []),
  );
}

/**
 * @param {Store} store
 * @param {Json} schema Of a layer.
 */
function layerGroup(store, schema) {
  const {volumes, resolved} = store.description;
  const count = volumes.length - 1;
  const add = async (/** @type {string} */ file) => {
    const scene = withValue(store.scene, ["layers", count], {volume: {file}});
    const found = await ask("describe", {...store.shot, scene}).catch(complain);
    if (!found) return;
    const look = found.volumes[count + 1].has_labels ? {transfer_function: {type: "labels"}} : {};
    store.set(["layers", count], {volume: {file}, ...look});
  };
  return group(
    "Layers",
    ...volumes.slice(1).map((volume, i) =>
      element(
        "div",
        {className: "row"},
        element("span", {className: "spring title"}, volume.name),
        choice(
          `blend-${i}`,
          namesOf(schema.properties.blend),
          resolved.layers[i].blend,
          (blend) => store.set(["layers", i, "blend"], blend),
          {className: "short", title: schema.properties.blend.description},
        ),
        removeButton(`remove-layer-${i}`, "Remove this layer", () =>
          store.set(["layers", ...(count > 1 ? [i] : [])], undefined),
        ),
      ),
    ),
    row(
      "Add",
      textField("add-layer", "", (file) => file && store.whileBusy(add(file)), {
        placeholder: "path of a volume",
        title: "From the scene's folder",
      }),
    ),
  );
}

/** @param {Store} store */
function imageGroup(store) {
  const {render} = store.description.resolved;
  const field = (/** @type {string} */ key) =>
    numberField(key, render[key], (value) => store.set(["render", key], value), {title: key});
  const setStep = (/** @type {Json} */ step) =>
    store.set(
      ["render"],
      withChanges(store.scene.render, {step: step === undefined ? null : step, original_step: null}),
    );
  const stage = byId("stage");
  const backdrops = [
    ["dark", "seen over black"],
    ["white", "seen over white"],
    ["checks", "seen over checks"],
  ];
  return group(
    "Image",
    row("Size", field("width"), "×", field("height")),
    row("Step", numberField("step", render.step, setStep), element("span", {className: "dim"}, "voxels")),
    row(
      "Background",
      checkbox("opaque", "", Boolean(render.background), (isOn) =>
        store.set(["render", "background"], isOn ? [0, 0, 0] : undefined),
      ),
      render.background
        ? colorField("background", render.background, (color, isFinal) =>
            store.set(["render", "background"], color, isFinal),
          )
        : choice("backdrop", backdrops, stage.classList[0], (name) => {
            stage.className = name;
          }),
    ),
  );
}

/**
 * @param {Store} store
 * @param {About} about
 */
export function showLook(store, about) {
  const {render, layers} = about.schema.properties;
  refill(byId("look"), () => [
    cameraGroup(store),
    renderGroup(store, render.properties),
    store.scene.volume && clipGroup(store),
    store.scene.volume && layerGroup(store, layers.items),
    imageGroup(store),
  ]);
}
