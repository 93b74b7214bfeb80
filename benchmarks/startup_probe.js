/** The page script of startup.py. It times the page's load, and then each click on a link. */

const CONTENT_SELECTOR = ".stPlotlyChart .point, .st-key-page .stElementContainer";
const LOADING_SELECTOR = "[data-testid=stSkeleton], [data-stale=true]";

window.pendingTimings = measureOpening(0, null);
addEventListener(
  "click",
  ({ target, timeStamp }) => {
    if (!target.closest("a")) return;
    const [heading, player] = ["h1", ".lp"].map((selector) => document.querySelector(selector));
    window.pendingTimings = measureOpening(timeStamp, { title: heading.textContent, player });
  },
  true,
);

/**
 * Return the milliseconds from `startTime` to the end of the frame in which the marks' pixels first
 * change (`motion`), and of that in which the page is `complete`. `stall` is the longest frame
 * between the two. `previousPage` has the title and any player of the page that is being left.
 */
async function measureOpening(startTime, previousPage) {
  const timings = {};
  const checksums = new Map();
  let previousTime = 0;
  for (;;) {
    await new Promise(requestAnimationFrame);
    // This task runs after the frame has been rendered, and before any other can change the page.
    await scheduler.postTask(() => {}, { priority: "user-blocking" });
    const time = performance.now() - startTime;
    if (timings.motion) timings.stall = Math.max(timings.stall ?? 0, time - previousTime);
    previousTime = time;
    const player = [...document.querySelectorAll(".lp")].find((root) => root !== previousPage?.player);
    const canvases = [...(player?.querySelectorAll("[data-panel] .lp-marks") ?? [])];
    if (!previousPage && !timings.motion) {
      for (const canvas of canvases) {
        const checksum = computeChecksum(canvas);
        if (checksums.get(canvas) && checksum && checksums.get(canvas) !== checksum) {
          timings.motion = time;
        }
        checksums.set(canvas, checksum);
      }
    }
    const isDrawn = player
      ? player.ariaBusy === "false" && (previousPage || canvases.every(computeChecksum))
      : !document.querySelector("[class*=-chunk1]") && document.querySelector(CONTENT_SELECTOR);
    const isNewPage = document.querySelector("h1")?.textContent !== previousPage?.title;
    if (isDrawn && (isNewPage || !previousPage) && !document.querySelector(LOADING_SELECTOR)) {
      timings.complete ??= time;
    }
    if (timings.complete && (timings.motion || previousPage || !player)) return timings;
  }
}

/** Return a checksum of the pixels of `canvas`, which is 0 if it is blank. */
function computeChecksum(canvas) {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  let checksum = 0;
  for (const pixel of new Uint32Array(data.buffer)) checksum = (checksum * 31 + pixel) | 0;
  return checksum;
}
