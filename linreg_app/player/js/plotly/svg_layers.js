/**
 * Paints the SVG layers of a Plotly figure on a canvas, element by element. Loading them as an SVG
 * image is several times slower, and an image cannot use the page's fonts.
 */

/** The elements that the app's figures draw. Plotly's drag areas are invisible. */
const DRAWN_ELEMENT_SELECTOR = ":is(path, rect, image, text):not(defs *, .draglayer *)";

/**
 * Paint the SVG layers of `plotElement` on `context`, whose origin is that element's corner.
 * @type {(context: Context2D, plotElement: HTMLElement) => Promise<void>}
 */
export async function paintSvgLayers(context, plotElement) {
  // The third layer holds only hover labels.
  const layers = [...plotElement.querySelectorAll(".main-svg")].slice(0, 2);
  if (layers.length === 0) return;
  const { left, top } = layers[0].getBoundingClientRect();
  const windowTransform = context.getTransform().translate(-left, -top);
  const applyTransform = (/** @type {SVGGraphicsElement} */ element) =>
    context.setTransform(windowTransform.multiply(element.getScreenCTM() ?? undefined));
  const elements = layers.flatMap((layer) => [...layer.querySelectorAll(DRAWN_ELEMENT_SELECTOR)]);
  for (const element of /** @type {SVGGraphicsElement[]} */ (elements)) {
    context.save();
    /** @type {Element | null} */
    let ancestor = element;
    for (; ancestor instanceof SVGGraphicsElement; ancestor = ancestor.parentElement) {
      const { display, opacity } = ancestor.style;
      context.globalAlpha *= display === "none" ? 0 : Number(opacity || 1);
      const clipRect = findClipRect(ancestor);
      if (!clipRect) continue;
      applyTransform(ancestor);
      context.clip(buildPath(clipRect));
    }
    applyTransform(element);
    if (element instanceof SVGTextElement) paintTextSpans(context, element);
    else if (element instanceof SVGImageElement) await paintImage(context, element);
    else paintShape(context, element);
    context.restore();
  }
}

/**
 * Return the outline of a `path` or `rect` element.
 * @param {SVGGraphicsElement} element
 */
function buildPath(element) {
  const path = new Path2D(element.getAttribute("d") ?? "");
  if (element instanceof SVGRectElement) path.rect(...getRectangle(element));
  return path;
}

/** @type {(element: SVGRectElement | SVGImageElement) => [number, number, number, number]} */
function getRectangle({ x, y, width, height }) {
  return [x.baseVal.value, y.baseVal.value, width.baseVal.value, height.baseVal.value];
}

/** @type {(context: Context2D, element: SVGGraphicsElement) => void} */
function paintShape(context, element) {
  const path = buildPath(element);
  const style = getComputedStyle(element);
  const opacity = context.globalAlpha;
  if (style.fill !== "none") {
    context.fillStyle = style.fill;
    context.globalAlpha = opacity * Number(style.fillOpacity);
    context.fill(path, /** @type {CanvasFillRule} */ (style.fillRule));
  }
  const lineWidth = parseFloat(style.strokeWidth);
  if (style.stroke === "none" || lineWidth === 0) return;
  Object.assign(context, { lineWidth, miterLimit: Number(style.strokeMiterlimit) });
  context.strokeStyle = style.stroke;
  context.globalAlpha = opacity * Number(style.strokeOpacity);
  context.setLineDash(style.strokeDasharray.match(/[\d.]+/g)?.map(Number) ?? []);
  context.stroke(path);
}

/**
 * Paint the image of a heatmap, without smoothing the edges of its cells.
 * @type {(context: Context2D, element: SVGImageElement) => Promise<void>}
 */
async function paintImage(context, element) {
  const image = new Image();
  // `decode` would wait for the page's next repaint.
  await new Promise((onload, onerror) =>
    Object.assign(image, { onload, onerror, src: element.href.baseVal }),
  );
  context.imageSmoothingEnabled = false;
  context.drawImage(image, ...getRectangle(element));
}

/**
 * Return the rectangle to which Plotly clips `element`, in that element's coordinates, if any.
 * @param {Element} element
 */
function findClipRect(element) {
  const selector = element.getAttribute("clip-path")?.match(/#[\w-]+(?='?\)$)/)?.[0];
  const rect = selector && document.querySelector(`${selector} > rect`);
  return rect instanceof SVGRectElement ? rect : null;
}

/**
 * Paint each text node of `text`, such as a line or an exponent, in its own font and position.
 * @type {(context: Context2D, text: SVGTextElement) => void}
 */
function paintTextSpans(context, text) {
  const opacity = context.globalAlpha;
  const characterCount = text.getNumberOfChars();
  const walker = document.createTreeWalker(text, NodeFilter.SHOW_TEXT);
  for (let startIndex = 0; walker.nextNode() && startIndex < characterCount; ) {
    const { data, parentElement } = /** @type {Text} */ (walker.currentNode);
    const endIndex = Math.min(startIndex + data.length, characterCount);
    // In right-to-left text, the first character is not the leftmost.
    let left = Infinity;
    for (let i = startIndex; i < endIndex; i++) left = Math.min(left, text.getExtentOfChar(i).x);
    const style = getComputedStyle(parentElement ?? text);
    context.font = `${style.fontStyle} ${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
    context.fillStyle = style.fill;
    context.globalAlpha = opacity * Number(style.fillOpacity);
    context.fillText(data, left, text.getStartPositionOfChar(startIndex).y);
    startIndex = endIndex;
  }
}
