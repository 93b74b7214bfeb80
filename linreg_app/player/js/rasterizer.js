/**
 * Rasterizes thousands of points or rectangles of one color into an ImageData buffer. Without a
 * GPU, that is many times faster than one canvas call for each shape.
 */

import { parseRgbChannels } from "./colors.js";
import { getContext2D } from "./dom.js";

/** Above this number of shapes, callers use the rasterizer. */
export const RASTERIZE_THRESHOLD = 300;

// Rectangles are painted over their points, which must remain visible.
const MAX_RECTANGLE_OPACITY = 0.6;

const bufferContext = getContext2D(document.createElement("canvas"));
const spriteContext = getContext2D(document.createElement("canvas"), true);
let buffer = new ImageData(1, 1);

/**
 * Paint the same shape at each of `pixels`.
 * @param {Context2D} context the target, which also provides the fill color and opacity
 * @param {Float64Array} pixels x, y pairs
 * @param {number} radius the maximum extent of the shape from its center
 * @param {(context: Context2D) => void} traceShape traces the shape around the origin
 */
export function rasterizePoints(context, pixels, radius, traceShape) {
  const pixelRatio = context.getTransform().a;
  const margin = Math.ceil(radius * pixelRatio);
  const spriteSize = 2 * margin + 1;
  spriteContext.canvas.width = spriteContext.canvas.height = spriteSize;
  spriteContext.setTransform(pixelRatio, 0, 0, pixelRatio, spriteSize / 2, spriteSize / 2);
  traceShape(spriteContext);
  spriteContext.fill();
  const sprite = spriteContext.getImageData(0, 0, spriteSize, spriteSize).data;

  compositeBuffer(context, pixels, margin, (positions) => {
    const { data } = buffer;
    const stride = buffer.width;
    // For each visible sprite pixel: the offset of its alpha byte, and its opacity out of 256.
    const offsets = [];
    const coverages = [];
    for (let i = 0; i < spriteSize * spriteSize; i++) {
      if (!sprite[4 * i + 3]) continue;
      const [dx, dy] = [(i % spriteSize) - margin, Math.floor(i / spriteSize) - margin];
      offsets.push(4 * (dy * stride + dx) + 3);
      coverages.push(Math.round((256 * context.globalAlpha * sprite[4 * i + 3]) / 255));
    }
    for (let i = 0; i < positions.length; i += 2) {
      const centerIndex = 4 * (positions[i + 1] * stride + positions[i]);
      for (let k = 0; k < offsets.length; k++) {
        const alphaIndex = centerIndex + offsets[k];
        data[alphaIndex] += ((255 - data[alphaIndex]) * coverages[k]) >> 8;
      }
    }
  });
}

/**
 * Paint rectangles in a time that is independent of their areas. A 2D prefix sum over their corners
 * counts the rectangles that cover each pixel.
 * @param {Context2D} context the target, which also provides the fill color and opacity
 * @param {number[]} corners the x and y of two opposite corners of each rectangle
 */
export function rasterizeRectangles(context, corners) {
  const alphaByCount = Uint8Array.from(
    { length: 256 },
    (_, count) => 255 * MAX_RECTANGLE_OPACITY * (1 - (1 - context.globalAlpha) ** count),
  );
  compositeBuffer(context, corners, 1, (positions, width, height) => {
    const differences = new Int16Array(width * height);
    for (let i = 0; i < positions.length; i += 4) {
      const [x1, y1, x2, y2] = [positions[i], positions[i + 1], positions[i + 2], positions[i + 3]];
      const sign = Math.sign((x2 - x1) * (y2 - y1));
      differences[y1 * width + x1] += sign;
      differences[y1 * width + x2] -= sign;
      differences[y2 * width + x1] -= sign;
      differences[y2 * width + x2] += sign;
    }
    const { data } = buffer;
    const stride = buffer.width;
    const counts = new Int32Array(width);
    for (let y = 0; y < height; y++) {
      for (let x = 0, rowSum = 0; x < width; x++) {
        rowSum += differences[y * width + x];
        data[4 * (y * stride + x) + 3] = alphaByCount[Math.min((counts[x] += rowSum), 255)];
      }
    }
  });
}

/**
 * Let `writeAlpha` fill the buffer for the bounding box of `pixels`, and draw it on `context`.
 * @param {Context2D} context
 * @param {ArrayLike<number>} pixels x, y pairs
 * @param {number} margin the padding of the bounding box, in device pixels
 * @param {(positions: Int32Array, width: number, height: number) => void} writeAlpha receives
 *   `pixels` in buffer coordinates, without those that are NaN, and the size of the bounding box
 */
function compositeBuffer(context, pixels, margin, writeAlpha) {
  const { a: pixelRatio, e: offsetX, f: offsetY } = context.getTransform();
  const positions = new Int32Array(pixels.length);
  let [length, left, top, right, bottom] = [0, Infinity, Infinity, -Infinity, -Infinity];
  for (let i = 0; i < pixels.length; i += 2) {
    if (Number.isNaN(pixels[i])) continue;
    const x = (positions[length++] = Math.floor(pixels[i] * pixelRatio + offsetX));
    const y = (positions[length++] = Math.floor(pixels[i + 1] * pixelRatio + offsetY));
    left = Math.min(left, x - margin);
    top = Math.min(top, y - margin);
    right = Math.max(right, x + margin);
    bottom = Math.max(bottom, y + margin);
  }
  if (length === 0) return;
  for (let i = 0; i < length; i++) positions[i] -= i % 2 ? top : left;
  const [width, height] = [right - left + 1, bottom - top + 1];
  if (buffer.width < width || buffer.height < height) {
    buffer = new ImageData(
      Math.max(width + 64, buffer.width),
      Math.max(height + 64, buffer.height),
    );
    Object.assign(bufferContext.canvas, { width: buffer.width, height: buffer.height });
  }
  const transparentRgba = Uint8Array.of(...parseRgbChannels(String(context.fillStyle)), 0);
  const [transparentPixel] = new Uint32Array(transparentRgba.buffer);
  new Uint32Array(buffer.data.buffer).fill(transparentPixel, 0, buffer.width * height);
  writeAlpha(positions.subarray(0, length), width, height);
  bufferContext.putImageData(buffer, 0, 0, 0, 0, width, height);
  context.save();
  context.resetTransform();
  context.globalAlpha = 1;
  context.drawImage(bufferContext.canvas, 0, 0, width, height, left, top, width, height);
  context.restore();
}
