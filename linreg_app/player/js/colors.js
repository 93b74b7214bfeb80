/**
 * Return the CSS color of a token such as "model", "@model" or "model/0.2", which has an opacity.
 * A string that names no palette entry is returned unchanged.
 * @param {string} colorToken
 * @param {{theme: Theme}} appearance
 */
export function resolveColor(colorToken, { theme }) {
  const [name, opacity] = colorToken.replace(/^@/, "").split("/");
  const hexColor = PALETTES[theme][name];
  if (!hexColor || !opacity) return hexColor ?? colorToken;
  return `rgba(${parseRgbChannels(hexColor).join(",")},${opacity})`;
}

/**
 * Return the red, green and blue channels of a color.
 * @param {string} cssColor as a canvas serializes it: "#rrggbb" or "rgba(…)"
 */
export function parseRgbChannels(cssColor) {
  if (cssColor.startsWith("#")) {
    return [1, 3, 5].map((start) => parseInt(cssColor.slice(start, start + 2), 16));
  }
  return (cssColor.match(/\d+/g) ?? []).slice(0, 3).map(Number);
}

/**
 * Define the palette of `theme` on `element`, as the CSS variables `--lp-<color token>`.
 * @param {HTMLElement} element
 * @param {Theme} theme
 */
export function applyPalette({ style }, theme) {
  for (const [colorToken, cssColor] of Object.entries(PALETTES[theme])) {
    style.setProperty(`--lp-${colorToken}`, cssColor);
  }
  style.colorScheme = theme;
}
