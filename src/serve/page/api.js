// Requests to the server. They are relative to the page, whose path holds the token.

/** @typedef {import("./types.js").Json} Json */

export class RequestError extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 if there was no answer.
   * @param {Json} details
   */
  constructor(message, status, details = {}) {
    super(message);
    this.status = status;
    this.details = details;
  }
}

/**
 * @param {string} name
 * @param {Json} [body] JSON, or a file. Without it, the request is a GET.
 */
export async function request(name, body) {
  const options = body === undefined ? {} : {method: "POST", body: body instanceof Blob ? body : JSON.stringify(body)};
  const response = await fetch(name, options).catch(() => {
    throw new RequestError("The server does not answer. Is diffdvr serve still running?", 0);
  });
  if (response.ok) return response;
  const details = await response.json().catch(() => ({error: response.statusText}));
  throw new RequestError(details.error, response.status, details);
}

/**
 * @param {string} name
 * @param {Json} [body]
 * @returns {Promise<Json>}
 */
export async function ask(name, body) {
  return (await request(name, body)).json();
}

/**
 * A picture's bands, from the top down.
 * @param {string} name
 * @param {Json} [body]
 */
export async function askForPicture(name, body) {
  const response = await request(name, body);
  const bytes = await response.arrayBuffer();
  const lengths = (response.headers.get("X-Bands") || "").split(",").filter(Boolean).map(Number);
  let end = 0;
  return Promise.all(
    lengths.map((length) => {
      end += length;
      return createImageBitmap(new Blob([bytes.slice(end - length, end)]), {colorSpaceConversion: "none"});
    }),
  );
}
