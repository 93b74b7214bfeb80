import assert from "node:assert/strict";
import { test } from "node:test";

import { toNDArray } from "../../../linreg_app/player/js/deserialize.js";
import { FrameState, interpolateRow } from "../../../linreg_app/player/js/frame_state.js";
import vectors from "../../figures/mark_vectors.json" with { type: "json" };
import { assertAllClose } from "./assertions.js";

const SCENE = {
  timeline: { epochs: [0, 1, 11] },
  parameter_paths: [
    toNDArray([
      [0, 0],
      [2, 4],
      [4, 2],
    ]),
    toNDArray([[7, 9]]),
  ],
};

function buildLinear(matrix, fields = {}) {
  const defaults = { constant: 0, inverse: null, gain: 1, offset: 0, run_index: 0 };
  return { type: "Linear", matrix, ...defaults, ...fields };
}

function buildMark(fields) {
  return { kind: "points", z: null, x2: null, y2: null, first_visible_epochs: null, ...fields };
}

for (const { name, frame_index, coordinate, expected } of vectors.cases) {
  test(`evaluateCoordinate matches the vector shared with Python: ${name}`, () => {
    const scene = { timeline: null, parameter_paths: vectors.parameter_paths.map(toNDArray) };
    const values = new FrameState(scene, frame_index).evaluateCoordinate(coordinate);
    assertAllClose(values, expected, vectors.relative_tolerance);
  });
}

test("interpolateRow interpolates linearly between frames", () => {
  assert.deepEqual([...interpolateRow(SCENE.parameter_paths[0], 1.25)], [2.5, 3.5]);
});

test("interpolateRow returns the last row after the last frame", () => {
  assert.deepEqual([...interpolateRow(SCENE.parameter_paths[0], 7.5)], [4, 2]);
});

test("interpolateRow ignores an infinite next row at an integer frame", () => {
  assert.deepEqual([...interpolateRow(toNDArray([1, Infinity]), 0)], [1]);
});

test("FrameState interpolates the epoch", () => {
  assert.equal(new FrameState(SCENE, 1.5).epoch, 6);
});

test("evaluateCoordinate applies draggedTheta to the first run only", () => {
  const frameState = new FrameState(SCENE, 1, Float64Array.of(10, 20));
  const matrix = [[1, 1]];
  assert.deepEqual([...frameState.evaluateCoordinate(buildLinear(matrix))], [30]);
  assert.deepEqual([...frameState.evaluateCoordinate(buildLinear(matrix, { run_index: 1 }))], [16]);
});

test("computePoints ends a trail at the current frame, also after seeking backward", () => {
  const trail = buildMark({ kind: "trail", x: buildLinear([[1, 0]]), y: buildLinear([[0, 1]]) });
  const late = new FrameState(SCENE, 1.5).computePoints(trail);
  assert.deepEqual(late, { count: 3, x: [0, 2, 3], y: [0, 4, 3], z: [0, 0, 0] });
  const early = new FrameState(SCENE, 0.5).computePoints(trail);
  assert.deepEqual(early, { count: 2, x: [0, 1], y: [0, 2], z: [0, 0] });
});

test("computePoints hides a point before its first visible epoch", () => {
  const mark = buildMark({ x: [5, 6, 7], y: 1, first_visible_epochs: [0, 1, 2] });
  assert.deepEqual([...new FrameState(SCENE, 1).computePoints(mark).x], [5, 6, NaN]);
});

test("computePoints returns no points if a coordinate is empty", () => {
  assert.equal(new FrameState(SCENE, 0).computePoints(buildMark({ x: [], y: 1 })).count, 0);
});

test("computeEndPoints defaults x2 to x", () => {
  const mark = buildMark({ kind: "segments", x: [1, 2], y: [3, 4], y2: [5, 6] });
  const { x, y } = new FrameState(SCENE, 0).computeEndPoints(mark);
  assert.deepEqual([...x, ...y], [1, 2, 5, 6]);
});
