/** Draws a Player on one canvas, for PNG, video and GIF, with the layout that it has on screen. */

import { resolveColor } from "./colors.js";
import { getContext2D } from "./dom.js";

/**
 * @import { Box } from "./labels.js"
 * @import { PanelView } from "./panel.js"
 * @import { Player } from "./player.js"
 */

/** The space around the captured area, in CSS pixels. */
export const CAPTURE_MARGIN = 12;
/** Frames use this many canvases in turn, as painting one whose bitmap is in use would copy it. */
export const FRAME_CANVAS_COUNT = 8;
const LAYOUT_SELECTOR = ".lp-viewport, .lp-readout, .lp-table tr:first-child > *";
const LIVE_TEXT_SELECTOR = ".lp-value";
const STATIC_TEXT_SELECTOR = `.lp-caption, .lp-readout > .lp-label,
  [data-panel] :is(.lp-title, .lp-legend, .lp-note)`;

// The document updates every Range at each DOM change, until that Range is garbage collected.
const range = new Range();

/** Paints a Player's frames. All but the marks is on a background, repainted where it changes. */
export class PlayerCapture {
  #player;
  #container;
  #pixelRatio;
  /** The least recently used context is first. @type {Context2D[]} */
  #frameContexts = [];
  #backgroundContext;
  #layoutCacheKey = "";
  /** The revision of each Plot on the background. @type {number[]} */
  #revisions = [];
  /** The text of each readout on the background. @type {Map<Element, string | null>} */
  #liveTexts = new Map();

  /**
   * @param {Player} player
   * @param {number} pixelRatio image pixels per CSS pixel
   * @param {HTMLElement} container the area to capture, which has `player` and any `.lp-caption`
   */
  constructor(player, pixelRatio, container = player.root) {
    this.#player = player;
    this.#container = container;
    this.#pixelRatio = pixelRatio;
    const [width, height] = [container.offsetWidth, container.offsetHeight].map((length) =>
      Math.round((length + 2 * CAPTURE_MARGIN) * pixelRatio),
    );
    this.#backgroundContext = createContext({ width, height });
  }

  /** Return a canvas with the player's current frame. A later call reuses that canvas. */
  async renderFrame() {
    await this.#updateBackground();
    const background = this.#backgroundContext.canvas;
    const isPoolFull = this.#frameContexts.length === FRAME_CANVAS_COUNT;
    const context = (isPoolFull && this.#frameContexts.shift()) || createContext(background);
    this.#frameContexts.push(context);
    context.resetTransform();
    context.drawImage(background, 0, 0);
    this.#applyWindowTransform(context);
    for (const view of this.#player.grid.visibleViews) {
      context.save();
      translateToViewport(context, view);
      view.paintMarks(context);
      context.restore();
    }
    if (this.#player.clock.lastFrame > 0) paintProgressBar(context, this.#player);
    return context.canvas;
  }

  /** Repaint the readouts and figures that have changed, or everything if the layout has moved. */
  async #updateBackground() {
    const context = this.#backgroundContext;
    const { grid, appearance } = this.#player;
    const elements = this.#container.querySelectorAll(LAYOUT_SELECTOR);
    const layoutCacheKey = JSON.stringify(Array.from(elements, (e) => e.getBoundingClientRect()));
    if (layoutCacheKey !== this.#layoutCacheKey) {
      this.#layoutCacheKey = layoutCacheKey;
      this.#revisions = [];
      this.#liveTexts.clear();
      context.reset();
      context.fillStyle = resolveColor("background", appearance);
      context.fillRect(0, 0, context.canvas.width, context.canvas.height);
      this.#applyWindowTransform(context);
      for (const element of this.#container.querySelectorAll(STATIC_TEXT_SELECTOR)) {
        paintText(context, element);
      }
    }
    for (const element of this.#container.querySelectorAll(LIVE_TEXT_SELECTOR)) {
      if (this.#liveTexts.get(element) === element.textContent) continue;
      this.#liveTexts.set(element, element.textContent);
      context.save();
      clearAndClip(context, element.getBoundingClientRect(), appearance);
      paintText(context, element);
      context.restore();
    }
    for (const [index, view] of grid.visibleViews.entries()) {
      if (this.#revisions[index] === view.plot.revision) continue;
      this.#revisions[index] = view.plot.revision;
      context.save();
      translateToViewport(context, view);
      clearAndClip(context, { left: 0, top: 0, ...view.size }, appearance);
      view.paintRows(context);
      await view.plot.paintFigure(context);
      context.restore();
    }
  }

  /**
   * Make `context` take the window's coordinates.
   * @param {Context2D} context
   */
  #applyWindowTransform(context) {
    const { left, top } = this.#container.getBoundingClientRect();
    context.scale(this.#pixelRatio, this.#pixelRatio);
    context.translate(CAPTURE_MARGIN - left, CAPTURE_MARGIN - top);
    // Glyph advances that are rounded to CSS pixels look uneven in an enlarged image.
    context.textRendering = "geometricPrecision";
  }
}

/** @param {Size} size */
function createContext({ width, height }) {
  // Every frame is read back, which is slow from a GPU-backed canvas.
  return getContext2D(Object.assign(document.createElement("canvas"), { width, height }), true);
}

/**
 * Fill `box` with the background color and clip to it. Its edges are rounded to image pixels,
 * because a partly covered pixel would retain some of its previous color.
 * @type {(context: Context2D, box: Box, appearance: Appearance) => void}
 */
function clearAndClip(context, { left, top, width, height }, appearance) {
  const transform = context.getTransform();
  const { a: pixelRatio, e: offsetX, f: offsetY } = transform;
  const [x1, x2] = [left, left + width].map((x) => Math.round(x * pixelRatio + offsetX));
  const [y1, y2] = [top, top + height].map((y) => Math.round(y * pixelRatio + offsetY));
  context.resetTransform();
  context.beginPath();
  context.rect(x1, y1, x2 - x1, y2 - y1);
  context.clip();
  context.fillStyle = resolveColor("background", appearance);
  context.fill();
  context.setTransform(transform);
}

/**
 * Move the origin of `context` from the window's corner to that of the viewport of `view`.
 * @type {(context: Context2D, view: PanelView) => void}
 */
function translateToViewport(context, view) {
  const { left, top } = view.viewport.getBoundingClientRect();
  context.translate(left, top);
  // A fractional offset would blur the figure.
  const { a: pixelRatio, e: offsetX, f: offsetY } = context.getTransform();
  context.setTransform(pixelRatio, 0, 0, pixelRatio, Math.round(offsetX), Math.round(offsetY));
}

/**
 * Paint the text and the legend swatches inside `element` at their positions on screen.
 * @type {(context: Context2D, element: Element) => void}
 */
function paintText(context, element) {
  const bounds = element.getBoundingClientRect();
  if (element instanceof HTMLCanvasElement) {
    return context.drawImage(element, bounds.left, bounds.top, bounds.width, bounds.height);
  }
  for (const child of element.children) paintText(context, child);
  const textNode = element.firstChild;
  if (!(textNode instanceof Text)) return;
  const { fontWeight, fontSize, fontFamily, color } = getComputedStyle(element);
  context.font = `${fontWeight} ${fontSize} ${fontFamily}`;
  context.fillStyle = color;
  range.selectNodeContents(textNode);
  const lineBoxes = range.getClientRects();
  const fitsOnOneLine = lineBoxes.length === 1 && lineBoxes[0].right <= bounds.right + 1;
  for (const match of textNode.data.matchAll(fitsOnOneLine ? /\S.*/g : /[^\s-]+-?|-/g)) {
    const [word] = match;
    range.setStart(textNode, match.index);
    range.setEnd(textNode, match.index + word.length);
    const { left, right, top, width } = range.getClientRects()[0] ?? bounds;
    if (top >= bounds.bottom - 2 || left >= bounds.right) return;
    const isTruncated = right > bounds.right + 1;
    const visibleLength = Math.max(0, (word.length * (bounds.right - left)) / width - 1);
    const text = isTruncated ? `${word.slice(0, visibleLength)}…` : word;
    context.fillText(text, left, top + context.measureText(word).fontBoundingBoxAscent);
  }
}

/**
 * Paint a progress bar in the area of the transport controls.
 * @type {(context: Context2D, player: Player) => void}
 */
function paintProgressBar(context, { toolbar, clock, appearance }) {
  const { left, top, height } = toolbar.transport.getBoundingClientRect();
  const width = toolbar.scrubber.getBoundingClientRect().right - left;
  const thickness = 4 * appearance.scale;
  for (const [colorToken, fraction] of Object.entries({ grid: 1, model: clock.progress })) {
    context.fillStyle = resolveColor(colorToken, appearance);
    context.fillRect(left, top + (height - thickness) / 2, width * fraction, thickness);
  }
}
