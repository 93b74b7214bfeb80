/** Fits text to its element through the CSS variable --fit, which multiplies the font size. */

import { setText } from "../../player/js/dom.js";

const BISECTION_STEP_COUNT = 8;
/** Text is not exactly proportional to its font size, so a fitted line leaves some space. */
const MAX_LINE_FRACTION = 0.99;

/**
 * Set `text`, and shrink it to one line. Return false if it needs a factor below `minScale`.
 * @type {(element: HTMLElement, text: string, minScale: number) => boolean}
 */
export function fitLine(element, text, minScale) {
  setText(element, text);
  element.style.cssText = "--fit: 1; white-space: nowrap";
  const { clientWidth, scrollWidth } = element;
  const scale = scrollWidth > clientWidth ? (MAX_LINE_FRACTION * clientWidth) / scrollWidth : 1;
  element.style.cssText = `--fit: ${Math.max(scale, minScale)}`;
  return scale >= minScale;
}

/**
 * Show the first of `sentences` that fit on one line, and return their count. Only a single
 * sentence is shrunk, by a factor of at least `minScale`.
 * @type {(element: HTMLElement, sentences: string[], minScale: number) => number}
 */
export function fitSentences(element, sentences, minScale) {
  let count = sentences.length;
  while (!fitLine(element, sentences.slice(0, count).join(" "), count > 1 ? 1 : minScale)) count--;
  return count;
}

/**
 * Shrink the content of `element` until it does not overflow, and return the factor.
 * @param {HTMLElement} element
 */
export function fitBlock(element) {
  const tryScale = (/** @type {number} */ scale) => {
    element.style.setProperty("--fit", String(scale));
    return element.scrollHeight <= element.clientHeight;
  };
  if (tryScale(1)) return 1;
  let [low, high] = [0, 1];
  for (let step = 0; step < BISECTION_STEP_COUNT; step++) {
    const scale = (low + high) / 2;
    if (tryScale(scale)) low = scale;
    else high = scale;
  }
  tryScale(low);
  return low;
}
