import { getBroadcastValue } from "../frame_state.js";

/** @typedef {number[]} Position x, y and z, each normalized so that its axis spans 0 to 1 */
/** @typedef {{name: string, type: string, range: number[]}} Axis `name` is its key in the layout */

// Keeps positions finite, so that clipping can interpolate toward them.
const MAX_AXIS_FRACTION = 1e300;

/**
 * Maps between data coordinates and the pixels of a drawn figure. It reads the axes and the camera
 * of Plotly's last render, so it is valid under any zoom, rotation or axis constraint.
 */
export class Projection {
  /** The affine map from a Position to clip coordinates, in 3D. @type {number[][] | null} */
  #clipTransform = null;
  /** @type {any[]} */
  #plotlyAxes;
  /** @type {((value: number) => number)[]} */
  #normalizers;
  /** The axis fraction by which a mark may exceed the axes. In 2D, the canvas clips the excess. */
  #clipMargin;
  /** The ticks of each 3D axis. @type {{fraction: number, markup: string}[][]} */
  #ticks = [];

  /**
   * @param {any} fullLayout Plotly's `_fullLayout`
   * @param {{xaxis?: string, yaxis?: string}} trace selects the axes of a figure with subplots
   */
  constructor(fullLayout, { xaxis = "x", yaxis = "y" } = {}) {
    const glScene = fullLayout.scene?._scene;
    if (glScene) {
      this.#plotlyAxes = ["xaxis", "yaxis", "zaxis"].map((name) => fullLayout.scene[name]);
      const { offsetLeft, offsetTop, offsetWidth, offsetHeight } = glScene.container;
      this.plotArea = {
        left: offsetLeft,
        top: offsetTop,
        width: offsetWidth,
        height: offsetHeight,
      };
      this.#clipTransform = computeClipTransform(glScene.glplot);
      this.#ticks = listTicks(glScene);
    } else {
      this.#plotlyAxes = [xaxis, yaxis].map((id) => fullLayout[`${id[0]}axis${id.slice(1)}`]);
      const [x, y] = this.#plotlyAxes;
      this.plotArea = { left: x._offset, top: y._offset, width: x._length, height: y._length };
    }
    this.is3D = Boolean(glScene);
    this.#normalizers = this.#plotlyAxes.map(buildAxisNormalizer);
    this.#clipMargin = glScene ? 0.005 : 0.05;
  }

  /** @returns {Axis[]} */
  get axes() {
    return this.#plotlyAxes.map(({ _name, type, range }) => ({ name: _name, type, range }));
  }

  /**
   * Return the ticks of the 3D axis at `axisIndex`, each at a fraction of that axis.
   * @param {number} axisIndex
   */
  getTicks(axisIndex) {
    return this.#ticks[axisIndex];
  }

  /**
   * Return the Position of the point at `index`.
   * @type {(points: Points, index: number) => Position}
   */
  normalizePoint({ x, y, z }, index) {
    const [normalizeX, normalizeY, normalizeZ] = this.#normalizers;
    return [
      normalizeX(getBroadcastValue(x, index)),
      normalizeY(getBroadcastValue(y, index)),
      normalizeZ ? normalizeZ(getBroadcastValue(z, index)) : 0,
    ];
  }

  /**
   * Return the x and y of `position` in pixels, and its depth. All are NaN behind the camera.
   * @param {Position} position
   */
  projectPosition([x, y, z]) {
    const { left, top, width, height } = this.plotArea;
    if (!this.#clipTransform) return [left + x * width, top + (1 - y) * height, 1];
    const [origin, u, v, w] = this.#clipTransform;
    const toClip = (/** @type {number} */ i) => origin[i] + x * u[i] + y * v[i] + z * w[i];
    const depth = toClip(3) > 0 ? toClip(3) : NaN;
    return [
      left + (width * (1 + toClip(0) / depth)) / 2,
      top + (height * (1 - toClip(1) / depth)) / 2,
      depth,
    ];
  }

  /**
   * Return the pixels of `points` as x, y pairs, with NaN for points outside the axes.
   * @param {Points} points
   */
  projectPoints(points) {
    const pixels = new Float64Array(2 * points.count).fill(NaN);
    for (let i = 0; i < points.count; i++) {
      const position = this.normalizePoint(points, i);
      if (!this.containsPosition(position)) continue;
      const pixel = this.projectPosition(position);
      pixels[2 * i] = pixel[0];
      pixels[2 * i + 1] = pixel[1];
    }
    return pixels;
  }

  /**
   * Return the data coordinates at the pixel (`x`, `y`) of a 2D figure.
   * @type {(x: number, y: number) => {x: number, y: number}}
   */
  unprojectPixel(x, y) {
    const [xAxis, yAxis] = this.#plotlyAxes;
    return { x: xAxis.p2c(x - this.plotArea.left), y: yAxis.p2c(y - this.plotArea.top) };
  }

  /**
   * Return whether `position` is within the axes, extended by the clip margin.
   * @param {Position} position
   */
  containsPosition([x, y, z]) {
    const limit = 0.5 + this.#clipMargin;
    return Math.abs(x - 0.5) <= limit && Math.abs(y - 0.5) <= limit && Math.abs(z - 0.5) <= limit;
  }

  /**
   * Return whether the pixel (`x`, `y`) is in the plot area.
   * @type {(x: number, y: number) => boolean}
   */
  containsPixel(x, y) {
    const { left, top, width, height } = this.plotArea;
    return x >= left && x <= left + width && y >= top && y <= top + height;
  }

  /**
   * Return the part of a segment or polygon that is within the axes. A canvas draws nothing, or
   * takes seconds, when given the coordinates of a diverging run.
   * @param {Position[]} vertices
   */
  clipShape(vertices) {
    if (vertices.every((vertex) => this.containsPosition(vertex))) return vertices;
    if (vertices.some((vertex) => vertex.some(Number.isNaN))) return [];
    const isPolygon = vertices.length > 2;
    for (let axis = 0; axis < this.#plotlyAxes.length; axis++) {
      vertices = clipToHalfSpace(vertices, axis, -this.#clipMargin, 1, isPolygon);
      vertices = clipToHalfSpace(vertices, axis, 1 + this.#clipMargin, -1, isPolygon);
    }
    return vertices;
  }
}

/**
 * Run one Sutherland-Hodgman step, which keeps the part where `sign * (vertex[axis] - bound) >= 0`.
 * @param {Position[]} vertices
 * @param {number} axis
 * @param {number} bound
 * @param {1 | -1} sign
 * @param {boolean} isPolygon whether the last vertex connects to the first
 * @returns {Position[]}
 */
function clipToHalfSpace(vertices, axis, bound, sign, isPolygon) {
  const isInside = (/** @type {Position} */ vertex) => sign * (vertex[axis] - bound) >= 0;
  return vertices.flatMap((vertex, i) => {
    const output = isInside(vertex) ? [vertex] : [];
    const nextVertex = vertices[isPolygon ? (i + 1) % vertices.length : i + 1];
    if (!nextVertex || isInside(vertex) === isInside(nextVertex)) return output;
    // Interpolating from the inner vertex stays accurate however distant the outer vertex is.
    const [inner, outer] = isInside(vertex) ? [vertex, nextVertex] : [nextVertex, vertex];
    const fraction = (bound - inner[axis]) / (outer[axis] - inner[axis]);
    const intersection = inner.map((value, k) =>
      k === axis ? bound : value + fraction * (outer[k] - value),
    );
    return [...output, intersection];
  });
}

/** @type {(plotlyAxis: any) => (value: number) => number} */
function buildAxisNormalizer(plotlyAxis) {
  const [start, end] = plotlyAxis.range.map((/** @type {unknown} */ limit) =>
    plotlyAxis.r2l(limit),
  );
  const normalizeLinear = (/** @type {number} */ value) =>
    Math.max(-MAX_AXIS_FRACTION, Math.min(MAX_AXIS_FRACTION, (value - start) / (end - start)));
  if (plotlyAxis.type === "linear") return normalizeLinear;
  if (plotlyAxis.type === "log") return (value) => normalizeLinear(Math.log10(value));
  return (value) => normalizeLinear(plotlyAxis.d2l_noadd?.(value) ?? plotlyAxis.d2l(value));
}

/** @param {any} glScene */
function listTicks({ axesOptions, glplot }) {
  const [starts, ends] = glplot.bounds;
  return [0, 1, 2].map((axis) =>
    axesOptions.ticks[axis].map((/** @type {{x: number, text: string}} */ tick) => ({
      fraction: (tick.x - starts[axis]) / (ends[axis] - starts[axis]),
      markup: tick.text,
    })),
  );
}

/**
 * Return the clip coordinates of the axes' origin, and of the vector that spans each axis.
 * @param {any} glplot
 */
function computeClipTransform(glplot) {
  const { model, view, projection } = glplot.cameraParams;
  const [lowerBounds, upperBounds] = glplot.bounds;
  /** @type {(vector: number[], columnMajorMatrix: number[]) => number[]} */
  const applyMatrix = (vector, matrix) =>
    vector.map((_, row) => vector.reduce((sum, value, k) => sum + matrix[4 * k + row] * value, 0));
  const axisVectors = [0, 1, 2].map((axis) =>
    [0, 1, 2, 3].map((k) => (k === axis ? upperBounds[k] - lowerBounds[k] : 0)),
  );
  return [[...lowerBounds, 1], ...axisVectors].map((vector) =>
    [model, view, projection].reduce(applyMatrix, vector),
  );
}
