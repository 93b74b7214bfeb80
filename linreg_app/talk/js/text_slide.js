import { createElement } from "../../player/js/dom.js";
import { fitBlock } from "./text_fitting.js";

const BULLET_PATTERN = /^(\s*)[-*•](?:\s+|$)/;
/** Text that is shrunk by a smaller factor cannot be read from the back of a room. */
const MIN_LEGIBLE_SCALE = 0.6;

/**
 * Return a title slide or a text slide that has only `headline`.
 * @type {(layout: "title" | "text", headline: string) => Slide}
 */
export function createTextSlide(layout, headline) {
  return {
    id: crypto.getRandomValues(new Uint32Array(2)).join("-"),
    layout,
    headline,
    text: "",
    notes: "",
    view_state: { tabs: {}, cameras: {}, enlarged: null },
    scenes: [],
    labels: [],
    selected_index: 0,
    credit: "",
  };
}

/** Displays a title slide or a text slide. */
export class TextSlide {
  element = createElement("div", "lt-text-slide");
  /** Whether the text has been shrunk too far to be read in a room. */
  isTooSmall = false;

  /** @param {Slide} slide */
  showText({ headline, text }) {
    this.element.replaceChildren(createElement("h1", "", headline), ...buildTextElements(text));
    this.isTooSmall = fitBlock(this.element) < MIN_LEGIBLE_SCALE;
  }
}

/**
 * Return a paragraph for each line of `text`, and a list for each run of bullets. Apart from the
 * bullets, the text has no markup.
 * @param {string} text
 */
function buildTextElements(text) {
  /** @type {HTMLElement[]} */
  const elements = [];
  for (const line of text.split("\n").filter((line) => line.trim())) {
    const bullet = BULLET_PATTERN.exec(line);
    if (!bullet) {
      elements.push(createElement("p", "", line));
      continue;
    }
    if (elements.at(-1)?.localName !== "ul") elements.push(createElement("ul", ""));
    const className = bullet[1] ? "lt-indented" : "";
    elements.at(-1)?.append(createElement("li", className, line.slice(bullet[0].length)));
  }
  return elements;
}
