import assert from "node:assert/strict";

/** Assert that two arrays have equal lengths and agree within a relative `tolerance`. */
export function assertAllClose(actual, expected, tolerance = 1e-12) {
  const message = `Expected [${expected}], got [${actual}].`;
  assert.equal(actual.length, expected.length, message);
  expected.forEach((value, i) => {
    assert.ok(Math.abs(actual[i] - value) <= tolerance * Math.abs(value), message);
  });
}
