import assert from "node:assert/strict";
import { test } from "node:test";

import { toNDArray, deserializeScenes } from "../../../linreg_app/player/js/deserialize.js";

const encodeBase64 = (typedArray) => Buffer.from(typedArray.buffer).toString("base64");
const decodeEntry = (entry) => deserializeScenes({ scenes: [{ $: "a" }], store: { a: entry } })[0];

test("deserializeScenes decodes float64 data exactly", () => {
  const values = Float64Array.of(Math.PI, -1e300, Infinity, NaN);
  const decoded = decodeEntry({ shape: [2, 2], data: encodeBase64(values) });
  assert.deepEqual([...decoded], [...values]);
  assert.deepEqual(decoded.shape, [2, 2]);
});

test("deserializeScenes applies the center and the scale of each float32 column", () => {
  const data = encodeBase64(Float32Array.of(0, 1, 0.5, -1));
  const decoded = decodeEntry({ shape: [2, 2], data, center: [1.7e12, 3], scale: [4, 0.25] });
  assert.deepEqual([...decoded], [1.7e12, 3.25, 1.7e12 + 2, 2.75]);
});

test("deserializeScenes resolves nested references and gives a JSON entry its id", () => {
  const store = {
    figureHash: { json: { data: [{ x: { $: "arrayHash" }, name: null }] } },
    arrayHash: { shape: [1], data: encodeBase64(Float64Array.of(7)) },
  };
  const [{ figure }] = deserializeScenes({ scenes: [{ figure: { $: "figureHash" } }], store });
  assert.deepEqual([figure.id, figure.data[0].x[0], figure.data[0].name], ["figureHash", 7, null]);
});

test("deserializeScenes decodes a shared entry once", () => {
  const entry = { shape: [1], data: encodeBase64(Float64Array.of(7)) };
  assert.equal(decodeEntry(entry), decodeEntry(entry));
});

test("toNDArray flattens rows and converts null to NaN", () => {
  const values = toNDArray([
    [1, null],
    [3, 4],
  ]);
  assert.deepEqual([...values], [1, NaN, 3, 4]);
  assert.equal(values.shape[0], 2);
});

test("toNDArray converts a scalar to an array of length 1", () => {
  assert.deepEqual([...toNDArray(2.5)], [2.5]);
});
