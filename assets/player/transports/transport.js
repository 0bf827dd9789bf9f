/** The interface between the player and the engine. No module outside this directory depends on how it is implemented. */

/** @import { Frame, Query } from "../core/types.js" */

/**
 * @typedef {object} Transport
 * @property {(lesson: string, queries: Query[], priority: Priority) => AsyncIterable<Frame[]>} fetchFrames
 *   Yields the frames for `queries` in order, in batches. Only a "prefetch" has several queries, and it may end early.
 * @property {(lesson: string, query: Query, kind: string, signal: AbortSignal) => Promise<File>} fetchFile
 *   Has the engine create a file, such as the `kind` "export.csv".
 *
 * Both fail with a ConnectionError if the engine is unreachable, and otherwise with an Error whose message is for the user.
 */

/**
 * "interactive": the user is waiting for this frame. "drag": an intermediate value of a drag.
 * "background": a further time slice of a long computation. "prefetch": speculative.
 * @typedef {"interactive" | "drag" | "background" | "prefetch"} Priority
 */

/** The engine did not respond, as opposed to responding with an error. The request may be retried. */
export class ConnectionError extends Error {}
