/** Paints the marks of a panel on a canvas. */

import { resolveColor } from "./colors.js";
import { paintPoints, traceSymbol } from "./markers.js";
import { RASTERIZE_THRESHOLD, rasterizeRectangles } from "./rasterizer.js";

/**
 * @import { FrameState } from "./frame_state.js"
 * @import { Position, Projection } from "./plotly/projection.js"
 */
/**
 * @typedef {object} PaintState
 * @property {Context2D} context
 * @property {Projection} projection
 * @property {FrameState} frameState
 * @property {Appearance} appearance
 */
/** @typedef {(paintState: PaintState, mark: Mark, points: Points, size: number) => void} Painter */

/** Dash and gap lengths, as multiples of the line width. */
const DASH_PATTERNS = { solid: [], dash: [3, 2.6], dot: [0.01, 2.2] };
const MAX_OUTLINED_POINT_COUNT = 30;
const SHADOW_OPACITY = 0.55;

/** @type {(context: Context2D, dash: Dash, width: number) => void} */
export function setLineStyle(context, dash, width) {
  context.lineWidth = width;
  context.lineCap = context.lineJoin = "round";
  context.setLineDash(DASH_PATTERNS[dash].map((length) => length * Math.max(width, 1.5)));
}

/** @type {(context: Context2D, projection: Projection) => void} */
export function clipToPlotArea(context, projection) {
  const { left, top, width, height } = projection.plotArea;
  const pixelRatio = context.getTransform().a;
  // An edge between two device pixels would be antialiased, which slows every clipped shape.
  const snapToPixel = (/** @type {number} */ value) => Math.round(value * pixelRatio) / pixelRatio;
  const [x, y] = [left, top].map(Math.floor).map(snapToPixel);
  context.beginPath();
  context.rect(x, y, snapToPixel(Math.ceil(width)), snapToPixel(Math.ceil(height)));
  context.clip();
}

/** @type {(paintState: PaintState, mark: Mark) => void} */
export function paintMark(paintState, mark) {
  const { context, projection, frameState, appearance } = paintState;
  const size = mark.size * appearance.scale;
  const points = frameState.computePoints(mark);
  context.save();
  // A single point is not clipped, so that it is fully visible on the edge of the plot area.
  if (mark.kind !== "points" || points.count > 1) clipToPlotArea(context, projection);
  context.fillStyle = context.strokeStyle = resolveColor(mark.color_token, appearance);
  context.globalAlpha = mark.opacity;
  setLineStyle(context, mark.dash, size);
  PAINTERS_BY_KIND[mark.kind](paintState, mark, points, size);
  context.restore();
}

/**
 * Return whether `marks` show only a diverging model, and that model is outside the axes.
 * @type {(paintState: PaintState, marks: Mark[]) => boolean}
 */
export function isModelOutsideAxes({ projection, frameState }, marks) {
  const modelMarks = marks.filter((mark) => mark.color_token !== "exact");
  if (modelMarks.some((mark) => mark.color_token !== "trouble")) return false;
  const currentMarks = modelMarks.filter(
    (mark) => mark.kind !== "trail" && mark.first_visible_epochs === null,
  );
  const isOutside = (/** @type {Mark} */ mark) => {
    const path = normalizePoints(projection, frameState.computePoints(mark));
    if (mark.kind !== "line") return !path.some((point) => projection.containsPosition(point));
    return path.slice(1).every((end, i) => projection.clipShape([path[i], end]).length === 0);
  };
  return currentMarks.length > 0 && currentMarks.every(isOutside);
}

/**
 * Paint points with an outline in the background color, which contrasts with any line or surface.
 * @type {(paintState: PaintState, pixels: Float64Array, symbol: PointSymbol, size: number) => void}
 */
export function paintOutlinedPoints({ context, appearance }, pixels, symbol, size) {
  context.strokeStyle = resolveColor("background", appearance);
  setLineStyle(context, "solid", 3 * appearance.scale);
  paintPoints(context, pixels, symbol, size, true);
}

/**
 * Paint a highlight ring around the pixel (`x`, `y`).
 * @type {(paintState: PaintState, x: number, y: number, colorToken: string) => void}
 */
export function paintRing({ context, appearance }, x, y, colorToken) {
  /** @type {(strokeToken: string, width: number) => void} */
  const strokeRing = (strokeToken, width) => {
    context.strokeStyle = resolveColor(strokeToken, appearance);
    setLineStyle(context, "solid", width * appearance.scale);
    context.stroke();
  };
  traceSymbol(context, "circle", x, y, 14 * appearance.scale);
  strokeRing("background", 4);
  strokeRing(colorToken, 2);
}

/** @type {Record<Mark["kind"], Painter>} */
const PAINTERS_BY_KIND = {
  points: paintPointsMark,
  line: paintLine,
  trail: paintTrail,
  segments: paintSegments,
  arrow: paintArrows,
  squares: paintSquares,
  area: paintArea,
  sheet: paintMesh,
};

/** @type {Painter} */
function paintPointsMark(paintState, mark, points, size) {
  const pixels = paintState.projection.projectPoints(points);
  if (mark.is_row_linked || points.count > MAX_OUTLINED_POINT_COUNT) {
    paintPoints(paintState.context, pixels, mark.symbol, size);
  } else {
    paintOutlinedPoints(paintState, pixels, mark.symbol, size);
  }
}

/** @type {Painter} */
function paintLine({ context, projection }, _mark, points) {
  const path = normalizePoints(projection, points);
  /** @type {Position | null} */
  let previousEnd = null;
  context.beginPath();
  for (let i = 1; i < path.length; i++) {
    const [start, end] = projection.clipShape([path[i - 1], path[i]]);
    if (!end) continue;
    const startPixel = projection.projectPosition(start);
    const endPixel = projection.projectPosition(end);
    if (start !== previousEnd) context.moveTo(startPixel[0], startPixel[1]);
    context.lineTo(endPixel[0], endPixel[1]);
    previousEnd = end;
  }
  context.stroke();
}

/** @type {Painter} */
function paintTrail(paintState, mark, points, size) {
  const { context, projection, appearance } = paintState;
  if (projection.is3D) {
    context.save();
    context.globalAlpha *= SHADOW_OPACITY;
    const floor = projection.axes[2].range[0];
    paintMarkedLine(paintState, mark, { ...points, z: [floor] }, 0.7 * size);
    context.restore();
    // An outline separates the trail from every color of the surface.
    context.save();
    context.fillStyle = context.strokeStyle = resolveColor("background", appearance);
    paintMarkedLine(paintState, mark, points, size, 2.5 * appearance.scale);
    context.restore();
  }
  paintMarkedLine(paintState, mark, points, size);
}

/**
 * Paint a line of width `size` and its markers, both widened by `outlineWidth`.
 * @type {(...args: [...Parameters<Painter>, outlineWidth?: number]) => void}
 */
function paintMarkedLine(paintState, mark, points, size, outlineWidth = 0) {
  const { context, projection, appearance } = paintState;
  context.lineWidth = size + outlineWidth;
  paintLine(paintState, mark, points, size);
  if (!mark.has_markers) return;
  const earlierPixels = projection.projectPoints(points).subarray(0, -2);
  paintPoints(context, earlierPixels, mark.symbol, 2 * size + appearance.scale + outlineWidth);
}

/** @type {Painter} */
function paintSegments({ context, projection, frameState }, mark, points, size) {
  const segments = normalizeSegments(projection, points, frameState.computeEndPoints(mark))
    .map((segment) => clipAndProject(projection, segment))
    .filter((pixels) => pixels.length > 0);
  const isVertical = mark.x2 === null && !projection.is3D;
  if (segments.length > RASTERIZE_THRESHOLD && isVertical) {
    const corners = [];
    for (const [start, end] of segments) {
      corners.push(start[0] - size / 2, start[1], end[0] + size / 2, end[1]);
    }
    return rasterizeRectangles(context, corners);
  }
  for (const pixels of segments) {
    tracePolyline(context, pixels);
    context.stroke();
  }
}

/** @type {Painter} */
function paintArrows({ context, projection, frameState }, mark, points, size) {
  for (const segment of normalizeSegments(projection, points, frameState.computeEndPoints(mark))) {
    const [tail, tip] = clipAndProject(projection, segment);
    if (!tip) continue;
    const [dx, dy] = [tip[0] - tail[0], tip[1] - tail[1]];
    const headFraction = Math.min(1, (5 + 2.5 * size) / Math.hypot(dx, dy));
    const [x, y] = [tip[0] - headFraction * dx, tip[1] - headFraction * dy];
    const [normalX, normalY] = [0.45 * headFraction * dy, -0.45 * headFraction * dx];
    tracePolyline(context, [tail, [x, y]]);
    context.stroke();
    tracePolyline(context, [tip, [x + normalX, y + normalY], [x - normalX, y - normalY]]);
    context.fill();
  }
}

/** @type {Painter} */
function paintSquares({ context, projection, frameState, appearance }, mark, points) {
  const { width, height } = projection.plotArea;
  const corners = [];
  const sides = normalizeSegments(projection, points, frameState.computeEndPoints(mark));
  for (const [start, end] of sides) {
    // Each square extends toward the center of the plot, so that fewer are clipped.
    const direction = start[0] > 0.5 ? -1 : 1;
    const x = start[0] + (Math.abs(end[1] - start[1]) * height * direction) / width;
    if (Number.isNaN(x)) continue;
    const corner = projection.projectPosition(start.map(clampNearAxes));
    const oppositeCorner = projection.projectPosition([x, end[1], 0].map(clampNearAxes));
    corners.push(corner[0], corner[1], oppositeCorner[0], oppositeCorner[1]);
  }
  const opacity = (context.globalAlpha = mark.opacity < 1 ? mark.opacity : 0.15);
  if (corners.length > 4 * RASTERIZE_THRESHOLD) return rasterizeRectangles(context, corners);
  context.lineWidth = appearance.scale;
  for (let i = 0; i < corners.length; i += 4) {
    const [left, top, right, bottom] = corners.slice(i, i + 4);
    context.globalAlpha = opacity;
    context.fillRect(left, top, right - left, bottom - top);
    context.globalAlpha = Math.min(1, 3 * opacity);
    context.strokeRect(left, top, right - left, bottom - top);
  }
}

/** @type {Painter} */
function paintArea({ context, projection }, _mark, points) {
  tracePolyline(context, clipAndProject(projection, normalizePoints(projection, points)));
  context.fill();
}

/** @type {Painter} */
function paintMesh({ context, projection, appearance }, mark, points) {
  const vertices = normalizePoints(projection, points);
  const columnCount = mark.column_count;
  context.globalAlpha = mark.opacity < 1 ? mark.opacity : 0.25;
  context.lineWidth = 0.6 * appearance.scale;
  for (let i = 0; i + columnCount + 1 < vertices.length; i++) {
    if (i % columnCount === columnCount - 1) continue;
    const cell = [i, i + 1, i + columnCount + 1, i + columnCount].map((index) => vertices[index]);
    tracePolyline(context, clipAndProject(projection, cell));
    context.closePath();
    context.fill();
    context.stroke();
  }
}

/** @param {number} axisFraction */
function clampNearAxes(axisFraction) {
  return Math.max(-0.1, Math.min(1.1, axisFraction));
}

/** @type {(projection: Projection, points: Points) => Position[]} */
function normalizePoints(projection, points) {
  return Array.from({ length: points.count }, (_, i) => projection.normalizePoint(points, i));
}

/** @type {(projection: Projection, starts: Points, ends: Points) => Position[][]} */
function normalizeSegments(projection, starts, ends) {
  return Array.from({ length: Math.max(starts.count, ends.count) }, (_, i) => [
    projection.normalizePoint(starts, i),
    projection.normalizePoint(ends, i),
  ]);
}

/** @type {(projection: Projection, vertices: Position[]) => number[][]} */
function clipAndProject(projection, vertices) {
  return projection.clipShape(vertices).map((position) => projection.projectPosition(position));
}

/** @type {(context: Context2D, pixels: number[][]) => void} */
function tracePolyline(context, pixels) {
  context.beginPath();
  for (const [x, y] of pixels) context.lineTo(x, y);
}
