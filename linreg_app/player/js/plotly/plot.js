/**
 * Only this directory uses Plotly's private fields. tests/browser/test_plotly_contract.py lists
 * them, and fails when an upgrade removes one.
 */

import { createElement, getContext2D } from "../dom.js";
import { computeFieldOfView, listEnclosingPoints } from "./field_of_view.js";
import { buildStyledFigure, fitYAxisTitle, is3DFigure, limitTickCounts } from "./figure_style.js";
import { Projection } from "./projection.js";
import { paintSvgLayers } from "./svg_layers.js";

const PLOTLY_CONFIG = {
  displayModeBar: false,
  showSendToCloud: false,
  showTips: false,
  doubleClick: "reset",
  showAxisRangeEntryBoxes: false,
};
const DEFAULT_CAMERA = {
  up: { x: 0, y: 0, z: 1 },
  center: { x: 0, y: 0, z: 0 },
  eye: { x: 1.25, y: 1.25, z: 1.25 },
};

/** The height, in pixels, that a 3D figure needs for each unit of `Appearance.scale`. */
const MIN_3D_HEIGHT = 250;
/** A change of an animated axis range is drawn if it exceeds this fraction of the range. */
const MIN_RANGE_CHANGE = 0.01;

/** @type {boolean | undefined} */
let isWebGLSupported;

export function hasWebGL() {
  if (isWebGLSupported === undefined) {
    const context = document.createElement("canvas").getContext("webgl");
    releaseWebGLContext(context);
    isWebGLSupported = Boolean(context);
  }
  return isWebGLSupported;
}

/**
 * A page may hold only sixteen contexts, and an unreleased one lives until garbage collection.
 * @param {WebGLRenderingContext | null | undefined} context
 */
function releaseWebGLContext(context) {
  context?.getExtension("WEBGL_lose_context")?.loseContext();
}

/**
 * Render a 3D figure synchronously. A translucent trace leaves depth writes disabled, so a second
 * render in the same frame would not clear the depth buffer.
 * @param {any} glplot
 */
function redrawGlPlot(glplot) {
  glplot.gl.depthMask(true);
  glplot.redraw();
}

/** One Plotly figure, which is redrawn only when its content, size or appearance changes. */
export class Plot {
  /** Plotly stores its state on this element. @type {HTMLDivElement & Record<string, any>} */
  element = createElement("div", "lp-plot");
  /** Incremented whenever the rendered figure changes. */
  revision = 0;
  /** Whether the user has zoomed or panned a 2D figure. */
  isZoomed = false;
  #figureCacheKey = "";
  #zoomResetCount = 0;
  #isRenderingSnapshot = false;
  /** The camera in the figure's layout. @type {object | undefined} */
  #initialCamera;
  #onRender;
  #handleRender = () => {
    this.revision++;
    this.#onRender();
  };

  /** @param {() => void} onRender called when the axes or the camera may have changed */
  constructor(onRender) {
    this.#onRender = onRender;
  }

  /** Plotly's internal 3D scene, or null if none is drawn. */
  get #glScene() {
    const glScene = this.element._fullLayout?.scene?._scene;
    return glScene?.glplot ? glScene : null;
  }

  /** Whether a 3D figure is drawn. */
  get is3D() {
    return this.#glScene !== null;
  }

  /** Whether the browser has taken away the WebGL context, as after a reset of the GPU. */
  get isContextLost() {
    return Boolean(this.#glScene?.glplot.gl.isContextLost());
  }

  /** @returns {object | undefined} */
  get camera() {
    return this.#glScene?.getCamera();
  }

  /**
   * @param {Panel} panel
   * @param {Appearance} appearance
   * @param {Size} size
   * @param {object} [camera] overrides the figure's camera
   */
  async drawFigure({ figure, input }, appearance, size, camera) {
    if (is3DFigure(figure)) {
      // On a slide with several panels, enlarged labels would leave no space for the figure.
      const maxScale = Math.max(1, size.height / MIN_3D_HEIGHT);
      appearance = { ...appearance, scale: Math.min(appearance.scale, maxScale) };
    }
    const cacheKey = JSON.stringify([
      figure.id,
      input?.type,
      appearance,
      size,
      this.#zoomResetCount,
    ]);
    if (cacheKey === this.#figureCacheKey) return this.setCamera(camera);
    const isFirstDraw = !this.#figureCacheKey;
    this.#figureCacheKey = cacheKey;
    const { data, layout } = buildStyledFigure(figure, appearance);
    Object.assign(layout, size, { autosize: false });
    if (is3DFigure(figure)) {
      this.#initialCamera = layout.scene?.camera;
      layout.scene = { ...layout.scene, camera: structuredClone(camera ?? this.#initialCamera) };
    } else {
      fitYAxisTitle(layout, size.height);
      limitTickCounts(layout, size, appearance);
      layout.uirevision = `${figure.id} ${this.#zoomResetCount}`;
      this.isZoomed &&= layout.uirevision === this.element.layout?.uirevision;
      // A touch drag scrolls the page, and the player handles drags on an editable plot.
      const isTouchDevice = matchMedia("(pointer: coarse)").matches;
      if (isTouchDevice || (input && input.type !== "Pick")) layout.dragmode = false;
    }
    const config = { ...PLOTLY_CONFIG, plotGlPixelRatio: devicePixelRatio };
    const pendingDraw = linregPlotly.react(this.element, data, layout, config);
    if (isFirstDraw) this.#addPlotlyListeners();
    await pendingDraw;
    this.#configureGlScene(appearance);
    this.#handleRender();
  }

  /**
   * Move the camera of a 3D figure.
   * @param {object} [camera] defaults to the camera in the figure's layout
   */
  setCamera(camera) {
    const glScene = this.#glScene;
    if (!glScene) return;
    const targetCamera = { ...DEFAULT_CAMERA, ...(camera ?? this.#initialCamera) };
    const [targetVectors, currentVectors] = [targetCamera, glScene.getCamera()].map(
      ({ eye, center, up }) => [eye, center, up].map(({ x, y, z }) => [x, y, z]),
    );
    // Any call of lookAt renders the whole figure again, so rounding errors are ignored.
    const hasChanged = targetVectors.some((vector, i) =>
      vector.some((value, j) => Math.abs(value - currentVectors[i][j]) > 1e-6),
    );
    if (hasChanged) glScene.camera.lookAt(...targetVectors);
  }

  /** Make the next `drawFigure` restore the axis ranges in the figure's layout. */
  resetZoom() {
    this.#zoomResetCount++;
  }

  /** Return the axis ranges for `setZoomRanges`, or null if the figure is not zoomed. */
  getZoomRanges() {
    if (!this.isZoomed) return null;
    const { xaxis, yaxis } = this.element._fullLayout;
    return { "xaxis.range": [...xaxis.range], "yaxis.range": [...yaxis.range] };
  }

  /** @param {object} ranges from `getZoomRanges` */
  async setZoomRanges(ranges) {
    await linregPlotly.relayout(this.element, ranges);
  }

  /**
   * Show the x and y `ranges` of an animated frame, unless the user has zoomed.
   * @param {ArrayLike<number>[]} ranges
   */
  setAxisRanges(ranges) {
    if (this.isZoomed || !this.getProjection()) return;
    const changes = ["xaxis", "yaxis"].flatMap((axisName, index) => {
      const range = Array.from(ranges[index]);
      const [start, end] = this.element._fullLayout[axisName].range;
      const change = Math.max(Math.abs(range[0] - start), Math.abs(range[1] - end));
      return change > MIN_RANGE_CHANGE * (end - start) ? [[`${axisName}.range`, range]] : [];
    });
    if (changes.length > 0) linregPlotly.relayout(this.element, Object.fromEntries(changes));
  }

  /**
   * Return the projection of the axes of `trace`, or null until Plotly has drawn them.
   * @param {{xaxis?: string, yaxis?: string}} [trace]
   */
  getProjection(trace) {
    const layout = this.element._fullLayout;
    const isDrawn = layout?.scene
      ? this.#glScene?.glplot.cameraParams.view
      : layout?.xaxis?._length;
    return isDrawn ? new Projection(layout, trace) : null;
  }

  /**
   * Paint the figure on `context`, whose origin is the corner of `element`.
   * @param {Context2D} context
   */
  async paintFigure(context) {
    if (!this.is3D) return paintSvgLayers(context, this.element);
    const { width, height } = this.element._fullLayout;
    const { image } = this.renderGlSnapshot({ width, height }, context.getTransform().a);
    context.drawImage(image, 0, 0, width, height);
  }

  /**
   * Return an image of the 3D figure at `size`, and its projection. The screen does not change.
   * @param {Size} size
   * @param {number} pixelRatio image pixels per CSS pixel
   */
  renderGlSnapshot(size, pixelRatio) {
    const { glplot } = this.#glScene;
    const screenPixelRatio = glplot.pixelRatio;
    const imageSize = {
      width: Math.ceil(size.width * pixelRatio),
      height: Math.ceil(size.height * pixelRatio),
    };
    this.#isRenderingSnapshot = true;
    glplot.pixelRatio = pixelRatio;
    Object.assign(glplot.canvas, imageSize);
    redrawGlPlot(glplot);
    // WebGL preserves its drawing buffer only until the end of the task that rendered it.
    const image = Object.assign(document.createElement("canvas"), imageSize);
    getContext2D(image, true).drawImage(glplot.canvas, 0, 0);
    const projection = new Projection(this.element._fullLayout);
    projection.plotArea = { left: 0, top: 0, ...size };
    this.#isRenderingSnapshot = false;
    glplot.pixelRatio = screenPixelRatio;
    redrawGlPlot(glplot);
    return { image, projection };
  }

  /** Detach the drawn figure from its view, and stop its animation loop. */
  suspendRendering() {
    this.#onRender = () => {};
    this.element.remove();
    this.#glScene?.glplot.stopLoop();
    if (this.isZoomed) this.resetZoom();
  }

  /** @param {() => void} onRender as in the constructor */
  resumeRendering(onRender) {
    this.#glScene?.glplot.startLoop();
    this.#onRender = onRender;
  }

  releaseResources() {
    const context = this.#glScene?.glplot.gl;
    linregPlotly.purge(this.element);
    releaseWebGLContext(context);
  }

  /**
   * Fit a 3D figure to its canvas from every direction, and observe its renders.
   * @param {Appearance} appearance
   */
  #configureGlScene({ scale }) {
    const glScene = this.#glScene;
    if (!glScene) return;
    const { glplot, camera } = glScene;
    const { eye, center } = { ...DEFAULT_CAMERA, ...this.#initialCamera };
    const distance = Math.hypot(eye.x - center.x, eye.y - center.y, eye.z - center.z);
    const points = listEnclosingPoints(this.element.data, this.element._fullLayout.scene);
    // Plotly reads this at each render, so the figure fits at every step of a rotation.
    Object.defineProperty(glplot, "fovy", {
      configurable: true,
      get: () => {
        const { canvas, pixelRatio } = glplot;
        const size = { width: canvas.width / pixelRatio, height: canvas.height / pixelRatio };
        return computeFieldOfView(camera, distance, points, size, scale);
      },
    });
    // Outside the document, Plotly would shrink the canvas to nothing and lose its image.
    Object.defineProperty(glplot, "autoResize", {
      configurable: true,
      get: () => this.element.isConnected && !this.#isRenderingSnapshot,
    });
    redrawGlPlot(glplot);
    // Plotly's events lag behind a wheel zoom, and do not cover the inertia after a drag.
    glplot.onrender = () => {
      glScene.render();
      if (!this.#isRenderingSnapshot) this.#handleRender();
    };
  }

  #addPlotlyListeners() {
    this.element.on("plotly_afterplot", this.#handleRender);
    this.element.on("plotly_doubleclick", () => (this.isZoomed = false));
    this.element.on("plotly_relayouting", () => {
      this.isZoomed = !this.is3D;
      this.#handleRender();
    });
  }
}
