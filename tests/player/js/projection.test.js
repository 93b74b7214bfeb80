import assert from "node:assert/strict";
import { test } from "node:test";

import { toNDArray } from "../../../linreg_app/player/js/deserialize.js";
import { Projection } from "../../../linreg_app/player/js/plotly/projection.js";
import { pickSurfacePoint } from "../../../linreg_app/player/js/surface_picking.js";
import { assertAllClose } from "./assertions.js";

const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];

const buildAxis = (range, fields = {}) => ({ type: "linear", range, r2l: Number, ...fields });

/** Return a projection whose plot area has its corner at (50, 20) and a size of 200 by 100. */
function buildProjection2D(yAxis = buildAxis([0, 10])) {
  return new Projection({
    xaxis: buildAxis([0, 10], { _offset: 50, _length: 200 }),
    yaxis: { ...yAxis, _offset: 20, _length: 100 },
  });
}

/** Return a projection of [-1, 1]³ whose camera looks down from z = `distance` with a 90° view. */
function buildProjection3D(distance = 3) {
  const view = IDENTITY.with(14, -distance);
  const projection = IDENTITY.with(11, -1).with(15, 0);
  const glplot = {
    cameraParams: { model: IDENTITY, view, projection },
    bounds: [
      [-1, -1, -1],
      [1, 1, 1],
    ],
  };
  const container = { offsetLeft: 0, offsetTop: 0, offsetWidth: 200, offsetHeight: 200 };
  const axis = buildAxis([-1, 1]);
  const _scene = { glplot, container, axesOptions: { ticks: [[], [], []] } };
  const scene = { xaxis: axis, yaxis: axis, zaxis: axis, _scene };
  return new Projection({ scene });
}

const projectPoint = (projection, x, y, z = 0) => [
  ...projection.projectPoints({ count: 1, x: [x], y: [y], z: [z] }),
];

test("projectPoints maps linear axes to the plot area with y pointing up", () => {
  assert.deepEqual(projectPoint(buildProjection2D(), 2.5, 7.5), [100, 45]);
});

test("projectPoints supports a reversed axis", () => {
  assert.deepEqual(projectPoint(buildProjection2D(buildAxis([10, 0])), 2.5, 7.5), [100, 95]);
});

test("projectPoints supports a log axis, whose range is in decades", () => {
  const projection = buildProjection2D(buildAxis([0, 4], { type: "log" }));
  assertAllClose(projectPoint(projection, 0, 1000), [50, 45]);
});

test("projectPoints returns NaN outside the axes", () => {
  assert.deepEqual(projectPoint(buildProjection2D(), 5, 11), [NaN, NaN]);
});

test("projectPoints divides by the distance from the camera in 3D", () => {
  assert.deepEqual(projectPoint(buildProjection3D(), 1, 1, 1), [150, 50]);
  assert.deepEqual(projectPoint(buildProjection3D(), 1, 1, -1), [125, 75]);
});

test("projectPoints returns NaN behind the camera", () => {
  assert.deepEqual(projectPoint(buildProjection3D(0.5), 0, 0, 1), [NaN, NaN]);
});

test("containsPixel includes the edges of the plot area", () => {
  const projection = buildProjection2D();
  assert.ok(projection.containsPixel(50, 20) && projection.containsPixel(250, 120));
  assert.ok(!projection.containsPixel(49, 20) && !projection.containsPixel(250, 121));
});

test("clipShape keeps the slope of a segment with a distant end", () => {
  const vertices = buildProjection2D().clipShape([
    [0.5, 0.5, 0],
    [2e200, 1e200, 0],
  ]);
  assertAllClose(vertices.flat(), [0.5, 0.5, 0, 1.05, 0.775, 0]);
});

test("clipShape removes a segment that is outside the axes or has NaN", () => {
  const projection = buildProjection2D();
  assert.deepEqual(
    projection.clipShape([
      [2, 0, 0],
      [3, 1, 0],
    ]),
    [],
  );
  assert.deepEqual(
    projection.clipShape([
      [0.5, 0.5, 0],
      [NaN, 1, 0],
    ]),
    [],
  );
});

test("clipShape clips the closing edge of a polygon", () => {
  const vertices = buildProjection2D().clipShape([
    [0.05, 0, 0],
    [0.05, 1, 0],
    [2.05, 0.5, 0],
  ]);
  assertAllClose(vertices.flat(), [0.05, 0, 0, 0.05, 1, 0, 1.05, 0.75, 0, 1.05, 0.25, 0]);
});

test("pickSurfacePoint inverts the perspective projection of the plane z = x", () => {
  const surface = {
    type: "surface",
    x: [-1, 1],
    y: [-1, 1],
    z: toNDArray([
      [-1, 1],
      [-1, 1],
    ]),
  };
  const pickPixel = (x, y) => pickSurfacePoint({ data: [surface] }, buildProjection3D(), { x, y });
  // The point (0.5, 0.25, 0.5) is at a depth of 2.5.
  const { x, y } = pickPixel(120, 90);
  assertAllClose([x, y], [0.5, 0.25]);
  assert.equal(pickPixel(199, 100), null);
});
