/** The transport of an exported HTML file: it decodes the frames that sim/export/recording.py recorded. */

/** @import { Frame, Query } from "../core/types.js" */
/** @import { Priority, Transport } from "./transport.js" */
/** @typedef {Record<string, string[]>} SliderTicks each slider's recorded values, ascending */
/**
 * The timeline at one combination of slider values. Each block is base64 of deflated JSON.
 * @typedef {{lastStep: number, namedSteps: Record<string, number>, blocks: string[]}} Recording
 */
/**
 * @typedef {object} RecordingArchive
 * @property {string} lesson
 * @property {Query} initialQuery its slider values select the reference recording
 * @property {SliderTicks} sliderTicks
 * @property {number} stepsPerBlock
 * @property {Record<string, Recording>} recordings by space-separated slider values
 */
/**
 * A line of markup: a literal; 0 for the reference frame's line at the same index; another number for a line
 * of the previous frame, by offset (plus 1 if not negative); or [tokens], where an empty token is the reference's.
 * @typedef {string | number | [string]} EncodedLine
 */
/** @typedef {[step: number, substep: number, substepCount: number, duration: number, diagnostics: string[], lines: EncodedLine[]]} EncodedFrame */
/** @typedef {{step: number, substep: number} & Pick<Frame, "substepCount" | "duration" | "diagnostics" | "lines">} RecordedFrame */

const MAX_CACHED_BLOCKS = 60;
const ESTIMATED_LINE_LENGTH = 100;
const TOKEN_PATTERN = /[−+]?[0-9.]+|[^0-9.−+]+|[−+]/g;

/** @implements {Transport} */
export class RecordingTransport {
  /** An LRU cache of decoded blocks. @type {Map<string, Promise<RecordedFrame[]>>} */
  #blocks = new Map();
  #archive;

  /** @param {RecordingArchive} archive */
  constructor(archive) {
    this.#archive = archive;
  }

  /**
   * A prefetch yields to the event loop and decodes only one recording, so that it never delays input.
   * @param {string} lesson @param {Query[]} queries @param {Priority} priority @returns {AsyncIterable<Frame[]>}
   */
  async *fetchFrames(lesson, queries, priority) {
    if (priority === "prefetch") await new Promise((resolve) => setTimeout(resolve));
    const recordingKey = this.#getRecordingKey(queries[0]);
    const endIndex = queries.findIndex((query) => this.#getRecordingKey(query) !== recordingKey);
    yield await Promise.all(queries.slice(0, endIndex < 0 ? undefined : endIndex).map((query) => this.#findNearestFrame(query)));
  }

  /** @returns {Promise<File>} */
  async fetchFile() {
    throw new Error("A saved copy cannot make this file.");
  }

  /** @param {Query} query */
  #getRecordingKey(query) {
    return Object.keys(this.#archive.sliderTicks).map((key) => query[key]).join(" ");
  }

  /** @param {Query} query @returns {Promise<Frame>} */
  async #findNearestFrame(query) {
    const { sliderTicks, recordings, stepsPerBlock } = this.#archive;
    const sliderValues = Object.fromEntries(
      Object.entries(sliderTicks).map(([key, ticks]) => [key, findNearestTick(ticks, Number(query[key]))]),
    );
    const recordingKey = this.#getRecordingKey(sliderValues);
    const { lastStep, namedSteps } = recordings[recordingKey];
    const step = Math.min(namedSteps[query.step] ?? (Number(query.step) || 0), lastStep);
    const frames = await this.#loadBlock(recordingKey, Math.floor(step / stepsPerBlock));
    const stepIndex = frames.findIndex((frame) => frame.step === step);
    const { substep, ...frame } = frames[stepIndex + Math.min(Number(query.beat ?? 0), frames[stepIndex].substepCount)];
    return {
      ...frame,
      query: { ...sliderValues, step: `${step}`, ...(substep && { beat: `${substep}` }) },
      lastStep,
      nextTimeSlice: 0,
      size: ESTIMATED_LINE_LENGTH * frame.lines.length,
    };
  }

  /** @param {string} recordingKey @param {number} requestedIndex @returns {Promise<RecordedFrame[]>} */
  #loadBlock(recordingKey, requestedIndex) {
    const { blocks } = this.#archive.recordings[recordingKey];
    const blockIndex = Math.min(requestedIndex, blocks.length - 1);
    const cacheKey = `${recordingKey}/${blockIndex}`;
    const referenceKey = this.#getRecordingKey(this.#archive.initialQuery);
    const frames =
      this.#blocks.get(cacheKey) ??
      decodeBlock(blocks[blockIndex], recordingKey === referenceKey ? undefined : this.#loadBlock(referenceKey, blockIndex));
    this.#blocks.delete(cacheKey);
    this.#blocks.set(cacheKey, frames);
    if (this.#blocks.size > MAX_CACHED_BLOCKS) this.#blocks.delete(this.#blocks.keys().next().value ?? "");
    return frames;
  }
}

/** @param {string[]} ticks @param {number} value */
export function findNearestTick(ticks, value) {
  return ticks.reduce((nearest, tick) => (Math.abs(Number(tick) - value) < Math.abs(Number(nearest) - value) ? tick : nearest));
}

/**
 * @param {string} base64
 * @param {Promise<RecordedFrame[]> | undefined} referenceBlock without one, each frame's reference is the previous frame
 * @returns {Promise<RecordedFrame[]>}
 */
async function decodeBlock(base64, referenceBlock) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  /** @type {EncodedFrame[]} */
  const encodedFrames = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
  const referenceFrames = await referenceBlock;
  /** @type {string[]} */
  let previousLines = [];
  return encodedFrames.map(([step, substep, substepCount, duration, diagnostics, encodedLines], frameIndex) => {
    const referenceLines = referenceFrames?.[Math.min(frameIndex, referenceFrames.length - 1)].lines ?? previousLines;
    const lines = encodedLines.map((encodedLine, lineIndex) => decodeLine(encodedLine, lineIndex, previousLines, referenceLines));
    previousLines = lines;
    return { step, substep, substepCount, duration, diagnostics, lines };
  });
}

/** @param {EncodedLine} encodedLine @param {number} lineIndex @param {string[]} previousLines @param {string[]} referenceLines */
function decodeLine(encodedLine, lineIndex, previousLines, referenceLines) {
  if (typeof encodedLine === "string") return encodedLine;
  if (encodedLine === 0) return referenceLines[lineIndex];
  if (typeof encodedLine === "number") return previousLines[lineIndex + encodedLine - Number(encodedLine > 0)];
  const referenceTokens = referenceLines[lineIndex]?.match(TOKEN_PATTERN) ?? [];
  return encodedLine[0].split("\n").map((token, tokenIndex) => token || referenceTokens[tokenIndex]).join("");
}
