// What the server sends. src/workflows/editing/ makes these.

/** @typedef {any} Json */
/** @typedef {Record<string, Json>} Scene As its file has it. */
/** @typedef {(string | number)[]} Path The keys that lead to a value. */
/** @typedef {number[]} Vector */

/**
 * @typedef {object} About
 * @property {string} name Of the scene's file.
 * @property {string} device "cpu" or "cuda".
 * @property {string} device_name
 * @property {Json} schema
 * @property {string[]} presets
 * @property {string[]} color_maps
 * @property {string[]} commands Those that a job can run.
 * @property {string[]} unknowns What `optimize` can refine.
 */

/**
 * @typedef {object} Shot Which picture.
 * @property {Scene} scene
 * @property {number} [frame] Its number; if absent, the first.
 * @property {number} [view] If absent, the scene's camera.
 */

/**
 * @typedef {object} VolumeFacts
 * @property {string} name
 * @property {boolean} has_values False for colours, and for the box about meshes.
 * @property {boolean} has_labels Whether it is a layer whose values seem to number regions.
 * @property {number[]} range The file's values at densities 0 and 1.
 * @property {string} unit
 * @property {number[]} histogram Shares, over that range.
 */

/**
 * @typedef {object} Orbit A camera.
 * @property {number} yaw
 * @property {number} pitch
 * @property {number} [roll]
 * @property {number} distance
 * @property {Vector} center
 * @property {string} up
 * @property {number} [fov]
 * @property {number} [orthographic_height]
 * @property {boolean} [flip_vertical]
 */

/**
 * @typedef {object} Description Of a shot.
 * @property {Scene} resolved With every default filled in, and without `views`.
 * @property {VolumeFacts[]} volumes The main one, and then the layers.
 * @property {{min: Vector, size: Vector}} box About all of them, in the world.
 * @property {Orbit} orbit The shot's camera.
 * @property {number | null} frame
 * @property {number | null} view
 * @property {number} view_count
 * @property {string[]} warnings
 */

/**
 * @typedef {object} JobStatus
 * @property {string} command
 * @property {string} folder
 * @property {"running" | "done" | "stopped" | "failed"} state
 * @property {number} share_done
 * @property {string} stage
 * @property {number[][]} losses Each is [update, stage, loss].
 * @property {number} picture_count
 * @property {string[]} notes
 * @property {string[]} warnings
 * @property {string} error
 * @property {Scene | null} changes The sections that the result replaces; null for one that it removes.
 * @property {string} table Of a sweep, as CSV.
 */

/** @typedef {{revision: string, job: JobStatus | null}} Status */

export {};
