/**
 * The transport to the Streamlit server; sim/runtime/handler.py is the other side of the protocol.
 * Requests are stateless, so a server restart loses nothing.
 */

import { ConnectionError } from "./transport.js";

/** @import { Frame, Query } from "../core/types.js" */
/** @import { Priority, Transport } from "./transport.js" */
/** @typedef {Record<string, string | null>} QueryDiff null removes a key */
/** @typedef {Omit<Frame, "lines" | "query" | "size"> & {lines: number[], changes: QueryDiff}} EncodedFrame */
/**
 * One line of a response. `lines` extends the response's table of markup lines, which the frames index.
 * @typedef {{lines: string[], frames: EncodedFrame[]}} EncodedBatch
 */

/** @implements {Transport} */
export class HttpTransport {
  #baseUrl;

  /** @param {URL} baseUrl the directory that holds the `frames` and `download` routes */
  constructor(baseUrl) {
    this.#baseUrl = baseUrl;
  }

  /** @param {string} lesson @param {Query[]} queries @param {Priority} priority @returns {AsyncIterable<Frame[]>} */
  async *fetchFrames(lesson, queries, priority) {
    const [query] = queries;
    const prefetch = priority === "prefetch" ? queries.map((target) => diffQueries(query, target)) : undefined;
    const response = await this.#postJson("frames", { lesson, query, priority, prefetch });
    /** @type {string[]} */
    let lineTable = [];
    let queryIndex = 0;
    for await (const json of readLines(response)) {
      /** @type {EncodedBatch} */
      const batch = JSON.parse(json);
      lineTable = lineTable.concat(batch.lines);
      yield batch.frames.map(({ changes, lines, ...fields }) => ({
        ...fields,
        lines: lines.map((lineIndex) => lineTable[lineIndex]),
        query: applyQueryDiff(queries[queryIndex++], changes),
        size: json.length / batch.frames.length,
      }));
    }
  }

  /** Aborting closes the connection, which cancels the server's work. @type {Transport["fetchFile"]} */
  async fetchFile(lesson, query, kind, signal) {
    const response = await this.#postJson("download", { lesson, query, kind }, signal);
    const content = await response.blob().catch(throwConnectionError);
    return new File([content], response.headers.get("X-File-Name") ?? "bellmanlab", { type: content.type });
  }

  /** @param {string} route @param {object} request @param {AbortSignal} [signal] */
  async #postJson(route, request, signal) {
    const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(request), signal };
    const response = await fetch(new URL(route, this.#baseUrl), options).catch(throwConnectionError);
    if (response.ok) return response;
    if (response.headers.get("Content-Type") === "application/json") throw new Error((await response.json()).error);
    throw new (response.status > 500 ? ConnectionError : Error)(`The server answered ${response.status}.`);
  }
}

/** @returns {never} */
function throwConnectionError() {
  throw new ConnectionError("The server is not answering.");
}

/** Yield each complete line of the body as it arrives. @param {Response} response */
async function* readLines(response) {
  const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
  let partialLine = "";
  while (true) {
    const { done, value } = await reader.read().catch(throwConnectionError);
    if (done) return;
    const lines = (partialLine + value).split("\n");
    partialLine = lines.pop() ?? "";
    yield* lines;
  }
}

/** @param {Query} base @param {Query} target @returns {QueryDiff} */
function diffQueries(base, target) {
  const changedKeys = Object.keys({ ...base, ...target }).filter((key) => base[key] !== target[key]);
  return Object.fromEntries(changedKeys.map((key) => [key, target[key] ?? null]));
}

/** @param {Query} base @param {QueryDiff} diff */
function applyQueryDiff(base, diff) {
  return /** @type {Query} */ (Object.fromEntries(Object.entries({ ...base, ...diff }).filter(([, value]) => value !== null)));
}
