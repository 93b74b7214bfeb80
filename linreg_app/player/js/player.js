import { PlayerCapture } from "./capture.js";
import { Clock } from "./clock.js";
import { applyPalette } from "./colors.js";
import { createElement } from "./dom.js";
import { FrameState } from "./frame_state.js";
import { PanelGrid } from "./grid.js";
import { registerPlayerShortcuts } from "./keyboard_shortcuts.js";
import { canDrawPanel } from "./panel.js";
import { Plot } from "./plotly/plot.js";
import { Readouts } from "./readouts.js";
import { RowSelection } from "./selection.js";
import { Toolbar } from "./toolbar.js";
import { ViewStateStore } from "./view_state.js";

/** Below this width, in pixels, the panels are stacked in one column. */
const MIN_MULTI_COLUMN_WIDTH = 560;

/**
 * Plays Scenes inside a host element, whose height it fills.
 *
 * It dispatches "scene" when the Scene changes, "ended" when playback reaches the last frame, and
 * "input", whose `detail` is the event for Python.
 */
export class Player extends EventTarget {
  /** @type {FrameState | null} */
  frameState = null;
  /** @type {Appearance} */
  appearance = { theme: "light", scale: 1 };
  viewState = new ViewStateStore(canDrawPanel);
  selection = new RowSelection(() => this.#paintPanels());
  /** Resolves when every visible figure is drawn. @type {Promise<void>} */
  pendingDraw = Promise.resolve();
  /** Whether the player is only captured, so that its panels need not paint their canvases. */
  isOffscreen = false;
  /** The index of the current SceneChoice. */
  choiceIndex = 0;
  /**
   * Returns the current Scene with a frame for each epoch near a given one. It needs a server.
   * @type {((epoch: number) => Promise<Scene | null>) | null}
   */
  loadEpochWindow = null;
  /** The epoch to show once its frame has loaded. @type {{epoch: number} | null} */
  #pendingStep = null;
  /** @type {SceneChoice[]} */
  #choices = [];
  /** @type {Scene | null} */
  #scene = null;
  /** @type {Float64Array | null} */
  #draggedTheta = null;
  #readouts = new Readouts();
  #abortController = new AbortController();
  /** Aborted by `releaseResources`. */
  abortSignal = this.#abortController.signal;

  /**
   * @param {HTMLElement} host
   * @param {object} [options]
   * @param {Theme | "auto"} [options.theme] "auto" follows the system's color scheme
   * @param {number} [options.scale] enlarges text and marks, for a projector
   * @param {boolean} [options.hasShortcuts] whether to register the keyboard shortcuts
   * @param {boolean} [options.enlargesToWindow] if false, an enlarged panel covers only `host`
   */
  constructor(
    host,
    { theme = "auto", scale = 1, hasShortcuts = true, enlargesToWindow = false } = {},
  ) {
    super();
    this.enlargesToWindow = enlargesToWindow;
    this.clock = new Clock(
      () => this.#paintFrame(),
      () => this.dispatchEvent(new Event("ended")),
    );
    this.toolbar = new Toolbar(this);
    this.grid = new PanelGrid(this);
    const { listElement, tableElement } = this.#readouts;
    const main = createElement("div", "lp-main", this.toolbar.element, listElement);
    const top = createElement("div", "lp-top", main, tableElement);
    this.root = createElement("div", "lp", top, this.grid.element);
    this.root.dataset.testid = "player";
    Object.assign(this.root, { player: this });
    this.root.tabIndex = -1;
    host.append(this.root);

    // Plotly cancels the pointer event that would move the focus away from a slider or a field.
    const takeFocus = (/** @type {Event} */ { target }) => {
      if (target instanceof Element && !target.closest("select")) {
        this.root.focus({ preventScroll: true });
      }
    };
    this.root.addEventListener("pointerdown", takeFocus, true);
    if (hasShortcuts) registerPlayerShortcuts(this);

    const darkQuery = matchMedia("(prefers-color-scheme: dark)");
    const getSystemTheme = () => (darkQuery.matches ? "dark" : "light");
    if (theme === "auto") {
      const applySystemTheme = () => this.setTheme(getSystemTheme());
      darkQuery.addEventListener("change", applySystemTheme, { signal: this.abortSignal });
    }
    this.#applyAppearance({ theme: theme === "auto" ? getSystemTheme() : theme, scale });
    this.#observeResize();
  }

  get isPlaying() {
    return this.clock.isPlaying;
  }

  get hasEnded() {
    return this.clock.frame >= this.clock.lastFrame;
  }

  /**
   * Show a Scene, or one of several with a menu to switch between them.
   * @param {Scene | SceneChoice[]} content
   * @param {object} [options]
   * @param {boolean} [options.autoplay]
   * @param {Partial<ViewState>} [options.viewState] if omitted, the previous view state is retained
   * @param {number} [options.epoch] the first epoch to show; by default that of `viewState`, or 0
   * @param {number} [options.choiceIndex] the index of the choice to show
   * @param {number} [options.scale] as in `setScale`, but without redrawing the previous Scene
   */
  showScene(
    content,
    { autoplay = true, viewState, epoch, choiceIndex = 0, scale = this.appearance.scale } = {},
  ) {
    if (scale !== this.appearance.scale) this.#applyAppearance({ ...this.appearance, scale });
    this.#choices = Array.isArray(content) ? content : [{ label: "", scene: content }];
    this.toolbar.setChoiceLabels(this.#choices.map(({ label }) => label));
    return this.selectChoice(choiceIndex, { autoplay, viewState, epoch });
  }

  /**
   * Switch to the choice at `index` among those passed to `showScene`.
   * @param {number} index
   * @param {{autoplay?: boolean, viewState?: Partial<ViewState>, epoch?: number}} [options]
   */
  selectChoice(index, { autoplay = true, viewState, epoch = viewState?.epoch ?? 0 } = {}) {
    const { scene } = this.#choices[index];
    this.choiceIndex = index;
    this.toolbar.setChoiceIndex(index);
    this.#scene = scene;
    this.#discardPendingInput();
    if (viewState) {
      for (const view of this.grid.visibleViews) view.hasCustomCamera = false;
      this.viewState.restoreSnapshot(viewState);
    }
    const skipsToEnd = autoplay && matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.clock.loadTimeline(scene.timeline);
    this.clock.frame = this.clock.getFrameAtEpoch(skipsToEnd ? Infinity : epoch);
    if (autoplay && !skipsToEnd) this.clock.startLoop();
    this.#readouts.showScene(scene, this.clock.lastFrame);
    this.dispatchEvent(new Event("scene"));
    return this.#updateLayout();
  }

  startPlayback() {
    this.#discardPendingInput();
    this.clock.startLoop();
    this.#paintFrame();
  }

  pausePlayback() {
    this.clock.stopLoop();
    this.#paintFrame();
  }

  togglePlayback() {
    if (this.isPlaying) this.pauseAtNearestFrame();
    else this.startPlayback();
  }

  restartPlayback() {
    this.seekToEpoch(0);
    this.startPlayback();
  }

  /** Pause at an integer frame, because the marks between two frames are only interpolated. */
  pauseAtNearestFrame() {
    this.#pauseAtFrame(Math.round(this.clock.frame));
  }

  /**
   * Pause at `epoch` and paint it synchronously.
   * @param {number} epoch Infinity for the last epoch
   */
  seekToEpoch(epoch) {
    this.#pauseAtFrame(this.clock.getFrameAtEpoch(epoch));
  }

  /**
   * Pause at `progress` and paint it synchronously.
   * @param {number} progress the fraction of the playing time, from 0 to 1
   */
  seekToProgress(progress) {
    this.#pauseAtFrame(this.clock.getFrameAtProgress(progress));
  }

  /**
   * Pause at the next or the previous epoch. A long run has no frame for most late epochs, so these
   * are loaded. Without a server, the step goes to the adjacent frame.
   * @param {1 | -1} direction
   */
  async stepFrame(direction) {
    const { clock, loadEpochWindow } = this;
    if (this.#pendingStep) {
      this.#pendingStep.epoch += direction;
      return;
    }
    const startEpoch = this.frameState?.epoch ?? 0;
    const step = { epoch: Math[direction > 0 ? "floor" : "ceil"](startEpoch) + direction };
    const hasFrame = Number.isInteger(clock.getFrameAtEpoch(step.epoch));
    if (loadEpochWindow && !hasFrame && clock.stepLabel === "Epoch") {
      this.pausePlayback();
      this.#pendingStep = step;
      const scene = await loadEpochWindow(step.epoch);
      if (this.#pendingStep !== step) return;
      if (scene) this.showScene(scene, { autoplay: false, epoch: step.epoch });
    }
    this.#pauseAtFrame(Math[direction > 0 ? "ceil" : "floor"](clock.getFrameAtEpoch(step.epoch)));
  }

  /** @param {number} speed */
  setSpeed(speed) {
    this.clock.speed = speed;
    this.#paintFrame();
  }

  /** Return a snapshot of the view state, which `showScene` accepts as `viewState`. */
  getViewState() {
    this.viewState.saveCameras(this.grid.visibleViews);
    return this.viewState.createSnapshot(this.#scene, this.frameState?.epoch ?? 0);
  }

  /** @type {(slotIndex: number, panelId: string) => void} */
  setTab(slotIndex, panelId) {
    this.viewState.tabs[slotIndex] = panelId;
    this.#updateLayout();
  }

  /** @param {string} panelId */
  toggleEnlargedPanel(panelId) {
    this.viewState.enlargedPanelId = this.viewState.enlargedPanelId ? null : panelId;
    this.#updateLayout();
  }

  /** @param {Theme} theme */
  setTheme(theme) {
    if (theme === this.appearance.theme) return;
    this.#applyAppearance({ ...this.appearance, theme });
    this.#updateLayout();
  }

  /** @param {number} scale */
  setScale(scale) {
    if (scale === this.appearance.scale) return;
    this.#applyAppearance({ ...this.appearance, scale });
    this.#updateLayout();
  }

  /**
   * Override the parameters of the first run with `theta`, until the Scene or the epoch changes.
   * @param {Float64Array} theta
   */
  setDraggedTheta(theta) {
    this.#draggedTheta = theta;
    this.#paintFrame();
  }

  /**
   * Show `dragTexts` in the readouts, and dim what they leave outdated, until the Scene or the
   * epoch changes.
   * @param {import("./readouts.js").DragTexts | null} dragTexts null to restore the readouts
   */
  showDragTexts(dragTexts) {
    this.#setDragTexts(dragTexts);
    this.#updateFrameState();
  }

  /** @param {PlayerEvent} detail */
  dispatchInput(detail) {
    this.dispatchEvent(new CustomEvent("input", { detail }));
  }

  /**
   * Return a canvas with an image of the visible panels, at `epoch` or else at the current frame.
   * @param {{epoch?: number, pixelRatio?: number}} [options]
   */
  async captureImage({ epoch, pixelRatio = 1 } = {}) {
    await this.pendingDraw;
    for (const { pointer } of this.grid.visibleViews) pointer.clearHover();
    if (epoch !== undefined) this.seekToEpoch(epoch);
    return new PlayerCapture(this, pixelRatio).renderFrame();
  }

  /**
   * Return the Plot for a new view of `_panel`, which a subclass may choose by the panel.
   * @type {(_panel: Panel, onRender: () => void) => Plot}
   */
  createPlot(_panel, onRender) {
    return new Plot(onRender);
  }

  /** Remove the player from the page, with its listeners and WebGL contexts. */
  releaseResources() {
    this.clock.stopLoop();
    this.#abortController.abort();
    this.#scene = null;
    this.grid.releaseResources();
    this.root.remove();
  }

  /** Discard what is shown in anticipation of a Scene: a dragged line, an edit or a step. */
  #discardPendingInput() {
    this.#draggedTheta = this.#pendingStep = null;
    this.#setDragTexts(null);
    for (const { pointer } of this.grid.visibleViews) pointer.resetDrag();
  }

  /** @param {import("./readouts.js").DragTexts | null} dragTexts */
  #setDragTexts(dragTexts) {
    this.#readouts.dragTexts = dragTexts;
    this.root.classList.toggle("lp-refitting", Boolean(dragTexts));
  }

  #observeResize() {
    let requestId = 0;
    const observer = new ResizeObserver(() => {
      cancelAnimationFrame(requestId);
      requestId = requestAnimationFrame(() => {
        this.viewState.saveCameras(this.grid.visibleViews);
        this.#drawFigures();
      });
    });
    observer.observe(this.grid.element);
    this.abortSignal.addEventListener("abort", () => {
      observer.disconnect();
      cancelAnimationFrame(requestId);
    });
  }

  /** @param {number} frame */
  #pauseAtFrame(frame) {
    this.#discardPendingInput();
    this.clock.frame = frame;
    this.pausePlayback();
  }

  /** @param {Appearance} appearance */
  #applyAppearance(appearance) {
    this.appearance = appearance;
    applyPalette(this.root, appearance.theme);
    this.root.style.setProperty("--lp-scale", String(appearance.scale));
    this.root.dataset.theme = appearance.theme;
  }

  #updateLayout() {
    if (!this.#scene) return this.pendingDraw;
    this.viewState.saveCameras(this.grid.visibleViews);
    this.grid.showScene(this.#scene);
    const coversWindow = this.enlargesToWindow && this.viewState.enlargedPanelId !== null;
    this.root.popover = coversWindow ? "manual" : null;
    if (coversWindow && this.root.isConnected) this.root.togglePopover(true);
    this.#updateFrameState();
    return this.#drawFigures();
  }

  #drawFigures() {
    const { root, grid } = this;
    const isNarrow = root.clientWidth < MIN_MULTI_COLUMN_WIDTH && grid.columnCount > 1;
    root.classList.toggle("lp-narrow", isNarrow);
    root.ariaBusy = "true";
    const pendingDraw = grid.drawFigures().then(() => {
      if (pendingDraw !== this.pendingDraw || !this.#scene) return;
      this.#paintFrame();
      root.dataset.sceneId = this.#scene.id;
      root.ariaBusy = "false";
    });
    return (this.pendingDraw = pendingDraw);
  }

  /** Update `frameState`, the toolbar and the readouts to the clock's frame. */
  #updateFrameState() {
    if (!this.#scene) return;
    const { frame } = this.clock;
    this.frameState = new FrameState(this.#scene, frame, this.#draggedTheta);
    this.toolbar.updateTransport(this.frameState.epoch);
    // Readouts use an integer frame: an interpolated cost is not the cost of the interpolated θ.
    this.#readouts.updateValues(new FrameState(this.#scene, Math.floor(frame), this.#draggedTheta));
  }

  #paintPanels() {
    for (const view of this.grid.visibleViews) view.paintCanvases();
  }

  #paintFrame() {
    if (!this.#scene) return;
    this.#updateFrameState();
    this.#paintPanels();
    for (const { pointer } of this.grid.visibleViews) pointer.updateHover();
    this.root.dataset.epoch = String(this.frameState?.epoch);
    this.root.dataset.playing = String(this.isPlaying);
  }
}
