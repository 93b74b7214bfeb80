import assert from "node:assert/strict";
import { test } from "node:test";

import { parseRgbChannels, resolveColor } from "../../../linreg_app/player/js/colors.js";

globalThis.PALETTES = { light: { model: "#0080ff" }, dark: { model: "#ffffff" } };

for (const [colorToken, theme, expected] of [
  ["model", "light", "#0080ff"],
  ["@model", "dark", "#ffffff"],
  ["@model/0.2", "light", "rgba(0,128,255,0.2)"],
  ["tomato", "light", "tomato"],
]) {
  test(`resolveColor resolves ${colorToken} in the ${theme} theme to ${expected}`, () => {
    assert.equal(resolveColor(colorToken, { theme }), expected);
  });
}

test("parseRgbChannels ignores the alpha channel", () => {
  assert.deepEqual(parseRgbChannels("rgba(1, 22, 133, 0.5)"), [1, 22, 133]);
});
