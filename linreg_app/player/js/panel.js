import { paint3DAxes } from "./axes_3d.js";
import { resolveColor } from "./colors.js";
import { toNDArray } from "./deserialize.js";
import {
  createButton,
  createElement,
  createIconButton,
  getContext2D,
  setIcon,
  setText,
} from "./dom.js";
import { KeyboardCursor } from "./keyboard_cursor.js";
import { paintLabels } from "./labels.js";
import { buildLegendElements } from "./legend.js";
import { groupPointsByColor, paintPoints } from "./markers.js";
import { clipToPlotArea, isModelOutsideAxes, paintMark, paintRing } from "./marks.js";
import { findCanvasRowTrace, is3DFigure } from "./plotly/figure_style.js";
import { hasWebGL } from "./plotly/plot.js";
import { PointerController } from "./pointer.js";

/**
 * @import { PaintState } from "./marks.js"
 * @import { Player } from "./player.js"
 * @import { Projection } from "./plotly/projection.js"
 * @typedef {{projection: Projection, points: Points, name: string, isRowLinked: boolean}} PointSet
 */

const MIN_FIGURE_SIZE = 20;
const NO_WEBGL_MESSAGE = "3D needs WebGL, which this browser has not enabled.";

/** Displays a Panel: a header, a Plotly figure, and one canvas below and one above that figure. */
export class PanelView {
  /** Whether the user has moved the camera, which then persists when the figure changes. */
  hasCustomCamera = false;
  /** The grid's `ownerId` when this view was last shown. */
  ownerId = "";
  #title = createElement("span", "lp-title");
  #legend = createElement("span", "lp-legend");
  #tabs = createElement("span", "lp-tabs");
  #note = createElement("div", "lp-note");
  #rowCanvas = createElement("canvas", "lp-canvas");
  #markCanvas = createElement("canvas", "lp-canvas lp-marks");
  #resetButton = createButton("Reset view", () => this.#resetView(), "lp-text-button lp-reset");
  #enlargeButton = createIconButton("enlarge", "Enlarge", () =>
    this.player.toggleEnlargedPanel(this.panel.id),
  );
  #headerCacheKey = "";
  #rowCanvasRevision = -1;

  /**
   * @param {Player} player
   * @param {Panel} panel
   */
  constructor(player, panel) {
    this.player = player;
    this.panel = panel;
    this.plot = player.createPlot(panel, () => this.paintCanvases());
    const layers = [this.#rowCanvas, this.plot.element, this.#markCanvas, this.#resetButton];
    this.viewport = createElement("div", "lp-viewport", ...layers);
    const headerItems = [this.#title, this.#legend, this.#tabs, this.#enlargeButton];
    const header = createElement("div", "lp-header", ...headerItems);
    this.element = createElement("section", "lp-panel", header, this.#note, this.viewport);
    this.plot.element.role = "img";
    this.#tabs.role = "group";
    this.#resetButton.hidden = true;
    this.pointer = new PointerController(this);
    this.keyboardCursor = new KeyboardCursor(this);
    this.viewport.append(this.keyboardCursor.element);
  }

  get isVisible() {
    return "panel" in this.element.dataset;
  }

  get size() {
    return { width: this.viewport.clientWidth, height: this.viewport.clientHeight };
  }

  /**
   * Show the header of `panel`. `drawFigure` draws its figure.
   * @param {Panel} panel
   * @param {Panel[]} slot the panels to offer as tabs, including `panel`
   * @param {(panelId: string) => void} onSelectTab
   */
  showPanel(panel, slot, onSelectTab) {
    this.panel = panel;
    this.element.dataset.panel = panel.id;
    this.element.dataset.input = panel.input?.type ?? "";
    this.element.ariaLabel = this.#title.title = panel.title;
    this.plot.element.ariaLabel = `Chart: ${panel.title}`;
    setText(this.#title, panel.title);
    const tabPanels = slot.filter(canDrawPanel);
    const warning = tabPanels.length < slot.length ? NO_WEBGL_MESSAGE : "";
    this.#note.title = `${warning} ${panel.note}`.trim();
    setText(this.#note, this.#note.title);
    const isEnlarged = Boolean(this.player.viewState.enlargedPanelId);
    if (isEnlarged) setIcon(this.#enlargeButton, "shrink", "Back to all views");
    else setIcon(this.#enlargeButton, "enlarge", `Enlarge: ${panel.title}`);
    this.#tabs.ariaLabel = `${panel.title}: ways to draw it`;
    this.keyboardCursor.updateMode(panel, is3DFigure(panel.figure));
    this.#updateLegendAndTabs(tabPanels);
    this.#tabs.querySelectorAll("button").forEach((button, index) => {
      button.ariaPressed = String(tabPanels[index] === panel);
      button.onclick = () => onSelectTab(tabPanels[index].id);
    });
  }

  hidePanel() {
    delete this.element.dataset.panel;
    this.pointer.clearHover();
  }

  focusActiveTab() {
    /** @type {HTMLElement | null} */ (this.#tabs.querySelector("[aria-pressed=true]"))?.focus();
  }

  /** Wrap the legend to its own line if it does not fit beside the title. */
  layoutLegend() {
    const { classList } = this.element;
    classList.remove("lp-legend-wrapped");
    const overflows = [this.#title, this.#legend].some(
      (item) => item.scrollWidth > item.clientWidth,
    );
    classList.toggle("lp-legend-wrapped", overflows && this.#legend.childElementCount > 0);
  }

  /** @param {Size} size */
  async drawFigure(size) {
    if (Math.min(size.width, size.height) < MIN_FIGURE_SIZE || !canDrawPanel(this.panel)) return;
    const camera = this.player.viewState.cameras[this.panel.id];
    this.hasCustomCamera = Boolean(camera);
    const width = Math.round(size.width * devicePixelRatio);
    const height = Math.round(size.height * devicePixelRatio);
    for (const canvas of [this.#rowCanvas, this.#markCanvas]) {
      if (canvas.width === width && canvas.height === height) continue;
      Object.assign(canvas, { width, height });
      canvas.style.width = `${size.width}px`;
    }
    await this.plot.drawFigure(this.panel, this.player.appearance, size, camera);
  }

  /** Repaint the marks, and the rows too if the plot has changed. */
  paintCanvases() {
    if (!this.isVisible) return;
    const { frameState } = this.player;
    if (frameState && this.panel.axis_ranges) {
      const ranges = this.panel.axis_ranges.map((range) => frameState.evaluateCoordinate(range));
      this.plot.setAxisRanges(ranges);
    }
    if (this.player.isOffscreen) return;
    if (this.#rowCanvasRevision !== this.plot.revision) {
      this.#rowCanvasRevision = this.plot.revision;
      this.#rowCanvas.hidden = !findCanvasRowTrace(this.panel.figure);
      if (!this.#rowCanvas.hidden) this.paintRows(clearCanvas(this.#rowCanvas));
    }
    this.#resetButton.hidden = !(this.hasCustomCamera || this.plot.isZoomed);
    this.paintMarks(clearCanvas(this.#markCanvas));
  }

  /**
   * Paint the trace that `findCanvasRowTrace` withholds from Plotly, if there is one.
   * @param {Context2D} context
   */
  paintRows(context) {
    const trace = findCanvasRowTrace(this.panel.figure);
    const projection = this.plot.getProjection();
    if (!trace || !projection) return;
    const { appearance } = this.player;
    const { color, symbol = "circle", size = 6, opacity = 1 } = trace.marker;
    const pixels = projection.projectPoints(getTracePoints(trace));
    context.save();
    clipToPlotArea(context, projection);
    context.globalAlpha = opacity * (trace.opacity ?? 1);
    for (const group of groupPointsByColor(pixels, color, symbol)) {
      context.fillStyle = resolveColor(group.color, appearance);
      paintPoints(context, group.pixels, group.symbol, size * appearance.scale);
    }
    context.restore();
  }

  /**
   * Paint the marks, the drag overlay and the selection at the player's current frame.
   * @param {Context2D} context
   */
  paintMarks(context) {
    const { frameState, appearance, selection } = this.player;
    const projection = this.plot.getProjection();
    if (!projection || !frameState) return;
    const paintState = { context, projection, frameState, appearance };
    const axisLabelBoxes = projection.is3D ? paint3DAxes(paintState, this.panel.figure) : [];
    for (const mark of this.panel.marks) paintMark(paintState, mark);
    const { drag } = this.pointer;
    drag?.paintOverlay(paintState);
    const labelState = { ...paintState, frameState: drag?.refitState ?? frameState };
    paintLabels(labelState, this.panel, axisLabelBoxes);
    if (isModelOutsideAxes(paintState, this.panel.marks)) {
      const { left, top } = projection.plotArea;
      context.font = `600 ${13 * appearance.scale}px "Source Sans", system-ui, sans-serif`;
      context.fillStyle = resolveColor("trouble", appearance);
      context.fillText("Off the chart", left + 8 * appearance.scale, top + 16 * appearance.scale);
    }
    if (!selection.isEmpty) this.#paintSelection(paintState);
  }

  /**
   * Return the points that can be hovered: the figure's row traces and the marks.
   * @returns {PointSet[]}
   */
  getPointSets() {
    const frameState = this.pointer.drag?.refitState ?? this.player.frameState;
    const projection = this.plot.getProjection();
    if (!projection || !frameState) return [];
    const traceSets = (this.panel.figure.data ?? [])
      .filter(({ meta }) => meta === "rows")
      .map((trace) => ({
        projection: this.plot.getProjection(trace) ?? projection,
        points: getTracePoints(trace),
        name: "",
        isRowLinked: true,
      }));
    const markSets = this.panel.marks
      .filter(({ kind }) => kind === "points" || kind === "trail" || kind === "line")
      .map((mark) => ({
        projection,
        points: frameState.computePoints(mark),
        name: mark.name,
        isRowLinked: mark.is_row_linked,
      }));
    return [...traceSets, ...markSets];
  }

  releaseResources() {
    this.plot.releaseResources();
    this.element.remove();
  }

  /**
   * Rebuild the legend and the tab buttons if their content has changed.
   * @param {Panel[]} tabPanels
   */
  #updateLegendAndTabs(tabPanels) {
    const labeledNames = new Set(this.panel.labels.map(({ name }) => name));
    const legend = this.panel.legend.filter(({ name }) => !labeledNames.has(name));
    const { appearance } = this.player;
    const namedMarks = this.panel.marks.filter(({ name }) => name && !labeledNames.has(name));
    const tabs = tabPanels.map((panel) => ({
      id: panel.id,
      label: panel.tab_label || panel.title,
    }));
    const markStyles = namedMarks.map((mark) => [
      mark.name,
      mark.color_token,
      mark.kind,
      mark.dash,
      mark.symbol,
    ]);
    const cacheKey = JSON.stringify([tabs, markStyles, legend, appearance]);
    if (cacheKey === this.#headerCacheKey) return;
    this.#headerCacheKey = cacheKey;
    this.#legend.replaceChildren(...buildLegendElements(namedMarks, legend, appearance));
    const buttons = tabs.length > 1 ? tabs.map(({ label }) => createButton(label, () => {})) : [];
    this.#tabs.replaceChildren(...buttons);
  }

  /** @param {PaintState} paintState */
  #paintSelection(paintState) {
    const { selectedRows, hoveredRow } = this.player.selection;
    const rowNumbers = toNDArray(paintState.frameState.scene.rows?.row_numbers ?? []);
    for (const { projection, points, isRowLinked } of this.getPointSets()) {
      if (!isRowLinked) continue;
      rowNumbers.forEach((rowNumber, index) => {
        if (rowNumber !== hoveredRow && !selectedRows.has(rowNumber)) return;
        const position = projection.normalizePoint(points, index);
        const [x, y] = projection.projectPosition(position);
        if (!projection.containsPosition(position) || !projection.containsPixel(x, y)) return;
        paintRing(paintState, x, y, selectedRows.has(rowNumber) ? "text" : "muted");
      });
    }
  }

  #resetView() {
    this.hasCustomCamera = false;
    delete this.player.viewState.cameras[this.panel.id];
    if (!this.plot.is3D) this.plot.resetZoom();
    this.drawFigure(this.size).then(() => this.paintCanvases());
  }
}

/**
 * Return whether this browser can draw `panel`. A 3D figure requires WebGL.
 * @param {Panel} panel
 */
export function canDrawPanel({ figure }) {
  return !is3DFigure(figure) || hasWebGL();
}

/** @type {(trace: any) => Points} */
function getTracePoints({ x, y, z = [0] }) {
  return { count: y.length, x, y, z };
}

/**
 * Clear `canvas`, and return its context scaled to CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
function clearCanvas(canvas) {
  const context = getContext2D(canvas);
  context.resetTransform();
  context.clearRect(0, 0, canvas.width, canvas.height);
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}
