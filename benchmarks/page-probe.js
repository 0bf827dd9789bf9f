// Runs before the page's own scripts. A latency runs from an input event to the paint that shows its result.
window.pageProbe = {
  /** The displayed content, or "" if it is blank. The baseline counts once its three charts show the same step. */
  readContent() {
    const body = document.querySelector("[aria-busy] > main > .body");
    if (body) {
      const readouts = document.querySelectorAll("input[type=range] + span");
      return body.textContent + [...readouts].map((readout) => readout.textContent);
    }
    const titles = [...document.querySelectorAll(".gtitle")].map((title) => title.textContent);
    return titles.length === 3 && new Set(titles).size === 1 ? titles[0] : "";
  },

  /** The app's graph is an SVG with state values. The baseline's is complete once it has content. */
  hasGraph() {
    if (document.querySelector("[data-panel] svg [data-state]")) return true;
    return Boolean(document.querySelector(".gtitle") && this.readContent());
  },

  findSlider() {
    const sliders = document.querySelectorAll("input[type=range]:not([data-setting=step])");
    return [...sliders].find((slider) => slider.checkVisibility());
  },

  runAfterPaint(callback) {
    requestAnimationFrame(() => scheduler.postTask(callback, { priority: "user-blocking" }));
  },

  /** Resolves with the time of the first paint after a DOM mutation makes `predicate` true. */
  waitForPaint(predicate) {
    return new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        if (!predicate()) return;
        observer.disconnect();
        this.runAfterPaint(() => resolve(performance.now()));
      });
      observer.observe(document, { subtree: true, childList: true, characterData: true });
    });
  },

  /** Sets `latency` to a promise of the time from the next click to the paint of new content. */
  measureClickLatency() {
    this.latency = new Promise((resolve) => {
      const startTiming = async (event) => {
        const previousContent = this.readContent(); // at the click, since playback may be changing it
        const paintTime = await this.waitForPaint(() => ![previousContent, ""].includes(this.readContent()));
        resolve(paintTime - event.timeStamp);
      };
      addEventListener("click", startTiming, { once: true, capture: true });
    });
  },

  /** Sets `latency` to a promise of the time from the next slider input to the paint of the final frame. */
  measureIdleLatency() {
    const frameRoot = document.querySelector("[aria-busy]:has(> main)");
    this.latency = new Promise((resolve) => {
      document.oninput = ({ timeStamp }) => {
        const pollBusyState = () => {
          if (frameRoot.ariaBusy === "false") this.runAfterPaint(() => resolve(performance.now() - timeStamp));
          else setTimeout(pollBusyState);
        };
        pollBusyState();
      };
    });
  },

  /** Counts display frames, repaints and blank frames until `stopCounting`. */
  startCounting() {
    const counters = (this.counters = { frameCount: 0, repaintCount: 0, blankCount: 0 });
    this.startTime = performance.now();
    let previousContent = this.readContent();
    performance.clearResourceTimings();
    const countFrame = () => {
      const content = this.readContent();
      counters.frameCount++;
      counters.repaintCount += content !== previousContent;
      counters.blankCount += !content;
      previousContent = content;
      this.animationFrameId = requestAnimationFrame(countFrame);
    };
    this.animationFrameId = requestAnimationFrame(countFrame);
  },

  stopCounting() {
    cancelAnimationFrame(this.animationFrameId);
    const byteCount = performance.getEntriesByType("resource").reduce((sum, entry) => sum + entry.transferSize, 0);
    const frameRate = (1000 * this.counters.frameCount) / (performance.now() - this.startTime);
    return { ...this.counters, byteCount, frameRate };
  },
};
pageProbe.firstPaint = pageProbe.waitForPaint(() => {
  pageProbe.firstPaintHasGraph = pageProbe.hasGraph();
  return pageProbe.readContent();
});
