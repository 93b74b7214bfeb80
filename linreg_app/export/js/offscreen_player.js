import { CAPTURE_MARGIN, PlayerCapture } from "../../player/js/capture.js";
import { createElement } from "../../player/js/dom.js";
import { Player } from "../../player/js/player.js";
import { PlotSnapshot } from "../../player/js/plotly/plot_snapshot.js";

// Every export is laid out at this size, in CSS pixels, and rendered at the requested resolution.
const LAYOUT_WIDTH = 1024;
const LAYOUT_HEIGHT = 576;
const MAX_CAPTION_LINE_COUNT = 3;
/** A 3D figure is rendered at this pixel ratio or above, so that its thin lines are smooth. */
const MIN_3D_PIXEL_RATIO = 2;

/** A copy of a Player's Scene and view state at a fixed size, which renders frames to a canvas. */
export class OffscreenPlayer extends Player {
  isOffscreen = true;
  #host;
  #sourcePlayer;
  #pixelRatio;
  /** @type {PlayerCapture | undefined} */
  #capture;

  /**
   * @param {Player} sourcePlayer
   * @param {Size} size the size of the output in pixels, with an aspect ratio of 16:9
   */
  constructor(sourcePlayer, { width }) {
    const host = createElement("div", "lr-offscreen-player");
    super(host, { theme: sourcePlayer.appearance.theme, hasShortcuts: false });
    delete this.root.dataset.testid;
    this.#host = host;
    this.#sourcePlayer = sourcePlayer;
    this.#pixelRatio = width / LAYOUT_WIDTH;
    host.style.width = `${LAYOUT_WIDTH - 2 * CAPTURE_MARGIN}px`;
    host.style.height = `${LAYOUT_HEIGHT - 2 * CAPTURE_MARGIN}px`;
    document.body.append(host);
  }

  get durationSeconds() {
    return this.frameState?.scene.timeline?.duration_seconds ?? 0;
  }

  /** Copy what the source shows, which may change afterwards. Call this before `renderFrame`. */
  async loadScene() {
    const source = this.#sourcePlayer;
    await source.pendingDraw;
    const scene = /** @type {Scene} */ (source.frameState?.scene);
    const zoomRanges = source.grid.visibleViews.map(({ plot }) => plot.getZoomRanges());
    const caption = createElement("div", "lp-caption", scene.caption);
    this.root.prepend(caption);
    const lineCount = caption.offsetHeight / parseFloat(getComputedStyle(caption).lineHeight);
    if (lineCount > MAX_CAPTION_LINE_COUNT) caption.remove();
    this.selection.setSelectedRows([...source.selection.selectedRows]);
    await this.showScene(scene, { autoplay: false, viewState: source.getViewState() });
    for (const [index, { plot }] of this.grid.visibleViews.entries()) {
      // Otherwise, a panel whose axes are animated would undo the zoom.
      plot.isZoomed = zoomRanges[index] !== null;
      if (zoomRanges[index]) await plot.setZoomRanges(zoomRanges[index]);
    }
  }

  /**
   * Return a canvas with the caption and the Scene. A later call reuses that canvas.
   * @param {number} [progress] the fraction of the playing time; defaults to the source's epoch
   */
  async renderFrame(progress) {
    if (progress !== undefined) this.seekToProgress(progress);
    await this.pendingDraw;
    this.#capture ??= new PlayerCapture(this, this.#pixelRatio, this.#host);
    return this.#capture.renderFrame();
  }

  /** @type {Player["createPlot"]} */
  createPlot(panel, onRender) {
    const sourceView = this.#sourcePlayer.grid.visibleViews.find((view) => view.panel === panel);
    if (!sourceView?.plot.is3D) return super.createPlot(panel, onRender);
    return new PlotSnapshot(sourceView.plot, Math.max(MIN_3D_PIXEL_RATIO, this.#pixelRatio));
  }

  releaseResources() {
    super.releaseResources();
    this.#host.remove();
  }
}
