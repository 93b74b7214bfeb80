import { toNDArray } from "./deserialize.js";

/**
 * Return the x and y of the nearest point of the figure's surface trace under `pixel`, or null.
 * Plotly's own picking snaps to the grid, and requires a hover before the click.
 * @param {Figure} figure
 * @param {import("./plotly/projection.js").Projection} projection
 * @param {Pixel} pixel
 */
export function pickSurfacePoint({ data = [] }, projection, pixel) {
  const surface = data.find(({ type }) => type === "surface");
  if (!surface) return null;
  const [xs, ys, zs] = [surface.x, surface.y, surface.z].map(toNDArray);
  const columnCount = zs.length / (zs.shape?.[0] ?? 1);
  const vertices = Array.from(zs, (z, i) => {
    const x = xs[xs.length === zs.length ? i : i % columnCount];
    const y = ys[ys.length === zs.length ? i : Math.floor(i / columnCount)];
    const position = projection.normalizePoint({ count: 1, x: [x], y: [y], z: [z] }, 0);
    const [left, top, depth] = projection.projectPosition(position);
    const isVisible = projection.containsPosition(position);
    return { x, y, depth, isVisible, dx: left - pixel.x, dy: top - pixel.y };
  });
  let nearestPoint = null;
  let minDepth = Infinity;
  for (let i = 0; i + columnCount + 1 < vertices.length; i++) {
    if (i % columnCount === columnCount - 1) continue;
    for (const offset of [1, columnCount]) {
      const triangle = [i, i + offset, i + columnCount + 1].map((index) => vertices[index]);
      // Perspective-correct barycentric weights, which share a sign inside the triangle.
      const weights = triangle.map(({ depth }, k) => {
        const [b, c] = [triangle[(k + 1) % 3], triangle[(k + 2) % 3]];
        return (b.dx * c.dy - b.dy * c.dx) / depth;
      });
      const totalWeight = weights[0] + weights[1] + weights[2];
      const containsPixel = weights.every((weight) => weight / totalWeight >= 0);
      if (!containsPixel || !triangle.some(({ isVisible }) => isVisible)) continue;
      const interpolateField = (/** @type {"x" | "y" | "depth"} */ field) =>
        triangle.reduce((sum, vertex, k) => sum + (vertex[field] * weights[k]) / totalWeight, 0);
      const depth = interpolateField("depth");
      if (depth < minDepth) {
        minDepth = depth;
        nearestPoint = { x: interpolateField("x"), y: interpolateField("y") };
      }
    }
  }
  return nearestPoint;
}
