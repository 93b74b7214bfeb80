/** The component of export/ui/media_export.py. An export continues after the menu has closed. */

import { createButton, createElement } from "../../player/js/dom.js";
import { DownloadJob } from "../../ui/download_job.js";
import { detectTheme } from "../../ui/streamlit_dom.js";
import { FrameEncoder } from "./frame_encoder.js";
import { OffscreenPlayer } from "./offscreen_player.js";

/** @import { Player } from "../../player/js/player.js" */
/**
 * @typedef {object} VideoEndpoint
 * @property {string} url the URL of the video route, relative to the page
 * @property {string} request_media_type
 * @property {number} frame_rate frames per second
 * @property {number} max_frames
 * @property {number} max_bytes the maximum size of the request body
 */
/**
 * @typedef {object} ExportFormat
 * @property {string} label
 * @property {string} help_text the button's tooltip
 * @property {string} file_name the name of the downloaded file
 * @property {number} width
 * @property {number} height
 * @property {VideoEndpoint} [video_endpoint] absent for a still image
 */

/** Each update of the progress bar repaints the page. */
const FRAMES_PER_PROGRESS_UPDATE = 10;
const MISSING_ROUTE_STATUSES = [404, 405];

/** Resolves when the last queued export has ended. */
let lastCompletion = Promise.resolve();

/**
 * Render one button for each export format.
 * @param {StreamlitComponent} component
 */
export function mountComponent({ parentElement, data }) {
  const buttons = data.formats.map((/** @type {ExportFormat} */ format) => {
    const onClick = () => queueExport(data.player_key, format, detectTheme(parentElement));
    const button = createButton(format.label, onClick, "lr-download lr-download-small");
    return Object.assign(button, { title: format.help_text });
  });
  parentElement.querySelector(".lr-media-buttons")?.remove();
  parentElement.append(createElement("div", "lr-media-buttons", ...buttons));
}

/** @type {(playerKey: string, format: ExportFormat, theme: Theme) => void} */
function queueExport(playerKey, format, theme) {
  const job = new DownloadJob(format.file_name, theme);
  // Jobs run in sequence, and each exports the view state at the time of its click.
  const previousCompletion = lastCompletion;
  lastCompletion = job.runDownload(async () => {
    const root = document.querySelector(`[data-player-key="${CSS.escape(playerKey)}"] > .lp`);
    if (!root || !("player" in root)) throw new Error("The view has not been drawn yet.");
    const sourcePlayer = /** @type {Player} */ (root.player);
    sourcePlayer.pausePlayback();
    const player = new OffscreenPlayer(sourcePlayer, format);
    try {
      await player.loadScene();
      await previousCompletion;
      return format.video_endpoint
        ? await encodeVideo(player, format, format.video_endpoint, job)
        : await encodePng(await player.renderFrame());
    } finally {
      player.releaseResources();
    }
  });
}

/**
 * @param {OffscreenPlayer} player
 * @param {ExportFormat} format
 * @param {VideoEndpoint} endpoint
 * @param {DownloadJob} job
 */
async function encodeVideo(player, format, endpoint, job) {
  await validateEndpoint(endpoint, job);
  const uncappedLastFrame = Math.ceil(player.durationSeconds * endpoint.frame_rate);
  const lastFrame = Math.min(uncappedLastFrame, endpoint.max_frames - 1);
  const encoder = new FrameEncoder();
  try {
    for (let frame = 0; frame <= lastFrame; frame++) {
      job.signal.throwIfAborted();
      if (frame % FRAMES_PER_PROGRESS_UPDATE === 0) job.showProgress("Drawing", frame / lastFrame);
      await encoder.addFrame(await createImageBitmap(await player.renderFrame(frame / lastFrame)));
      if (encoder.byteCount > endpoint.max_bytes) {
        throw new Error("Too much moves. Enlarge one panel and retry.");
      }
    }
    const body = await encoder.buildBody(endpoint.request_media_type);
    job.showProgress("Encoding");
    return job.fetchBlob(endpoint.url, { method: "POST", body });
  } finally {
    encoder.releaseResources();
  }
}

/**
 * Throw if the server would refuse the frames, before they are drawn.
 * @type {(endpoint: VideoEndpoint, job: DownloadJob) => Promise<void>}
 */
async function validateEndpoint({ url, request_media_type }, job) {
  const headers = { "Content-Type": request_media_type };
  await job.fetchBlob(url, { method: "POST", headers }).catch((error) => {
    if (!MISSING_ROUTE_STATUSES.includes(error.cause)) throw error;
    throw new Error("This host does not serve video export. Export a PNG or a web page instead.");
  });
}

/**
 * Return `canvas` as a PNG blob. This avoids `toBlob`, which Chromium defers until idle time.
 * @param {HTMLCanvasElement} canvas
 */
async function encodePng(canvas) {
  return (await fetch(canvas.toDataURL())).blob();
}
