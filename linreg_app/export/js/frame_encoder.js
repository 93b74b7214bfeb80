import { FRAME_CANVAS_COUNT } from "../../player/js/capture.js";

/**
 * Encodes the body of a request to server/video_route.py, in the format that
 * server/frame_sequence.py defines. A worker encodes each frame while the next ones are drawn.
 */
export class FrameEncoder {
  /** The size of the frames that have been encoded so far. */
  byteCount = 0;
  /** @type {BlobPart[]} */
  #blobParts = [];
  #pendingFrameCount = 0;
  /** Settles with the worker's next message or error. @type {PromiseWithResolvers<void>} */
  #nextResponse = Promise.withResolvers();
  #workerUrl = URL.createObjectURL(new Blob([`(${runWorker})()`], { type: "text/javascript" }));
  #worker = new Worker(this.#workerUrl);

  constructor() {
    this.#worker.onmessage = (/** @type {MessageEvent<(ArrayBuffer | Blob)[]>} */ { data }) => {
      for (const part of data) {
        const partLength = part instanceof Blob ? part.size : part.byteLength;
        const lengthPrefix = new DataView(new ArrayBuffer(4));
        lengthPrefix.setUint32(0, partLength);
        this.#blobParts.push(lengthPrefix, part);
        this.byteCount += lengthPrefix.byteLength + partLength;
      }
      this.#pendingFrameCount--;
      this.#nextResponse.resolve();
      this.#nextResponse = Promise.withResolvers();
    };
    this.#worker.onerror = () =>
      this.#nextResponse.reject(new Error("The browser could not encode a frame."));
  }

  /**
   * Queue `frame`. If no canvas is free, wait until several are, because the page may handle input
   * and repaint during each wait.
   * @param {ImageBitmap} frame
   */
  async addFrame(frame) {
    this.#worker.postMessage(frame, [frame]);
    if (++this.#pendingFrameCount < FRAME_CANVAS_COUNT) return;
    while (this.#pendingFrameCount > FRAME_CANVAS_COUNT / 2) await this.#nextResponse.promise;
  }

  /**
   * Return the request body, once every frame is encoded.
   * @param {string} mediaType
   */
  async buildBody(mediaType) {
    while (this.#pendingFrameCount > 0) await this.#nextResponse.promise;
    return new Blob(this.#blobParts, { type: mediaType });
  }

  releaseResources() {
    this.#worker.terminate();
    URL.revokeObjectURL(this.#workerUrl);
  }
}

/**
 * Answer each posted ImageBitmap with the two parts of its frame, in order. The source of this
 * function runs in the worker, so it may use nothing else in this module.
 */
function runWorker() {
  const BLOCK_LENGTH = 32;
  const blockContext = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
  );
  /** @type {{image: ImageData, previousPixels: Int32Array} | undefined} */
  let buffers;
  let lastCompletion = Promise.resolve();

  /**
   * Move the blocks of `pixels` that differ from `previous` to the start of `pixels`, as RGBA with
   * their unchanged pixels transparent. Update `previous`, and return the indices of those blocks.
   * @type {(pixels: Int32Array, previous: Int32Array, isBgr: boolean) => number[]}
   */
  function packChangedBlocks(pixels, previous, isBgr) {
    const blockIndices = [];
    // Comparing two pixels at a time is twice as fast.
    const pairs = new BigInt64Array(pixels.buffer);
    const previousPairs = new BigInt64Array(previous.buffer);
    for (let pairIndex = 0; pairIndex < pairs.length; pairIndex++) {
      if (pairs[pairIndex] === previousPairs[pairIndex]) continue;
      const blockIndex = Math.floor((2 * pairIndex) / BLOCK_LENGTH);
      const end = (blockIndex + 1) * BLOCK_LENGTH;
      const offset = (blockIndex - blockIndices.length) * BLOCK_LENGTH;
      for (let i = end - BLOCK_LENGTH; i < end; i++) {
        const pixel = pixels[i];
        const rgb = isBgr ? (pixel << 16) | (pixel & 0xff00) | ((pixel >> 16) & 0xff) : pixel;
        pixels[i - offset] = pixel === previous[i] ? 0 : rgb | 0xff000000;
        previous[i] = pixel;
      }
      blockIndices.push(blockIndex);
      pairIndex = end / 2 - 1;
    }
    return blockIndices;
  }

  /** @param {ImageBitmap} bitmap */
  async function encodeFrame(bitmap) {
    const { width, height } = bitmap;
    const { image, previousPixels } = (buffers ??= {
      image: new ImageData(width, height),
      previousPixels: new Int32Array(width * height),
    });
    // `getImageData` would convert every pixel to RGBA, which takes 15 times as long as this copy.
    const frame = new VideoFrame(bitmap, { timestamp: 0 });
    const isBgr = Boolean(frame.format?.startsWith("BGR"));
    await frame.copyTo(image.data);
    frame.close();
    bitmap.close();
    const indices = packChangedBlocks(new Int32Array(image.data.buffer), previousPixels, isBgr);
    const rowCount = Math.max(1, Math.ceil((indices.length * BLOCK_LENGTH) / width));
    // Without this, the stale pixels after the last block would be compressed too.
    image.data.fill(0, 4 * indices.length * BLOCK_LENGTH, 4 * rowCount * width);
    Object.assign(blockContext.canvas, { width, height: rowCount });
    blockContext.putImageData(image, 0, 0);
    postMessage([Uint16Array.from(indices).buffer, await blockContext.canvas.convertToBlob()]);
  }

  onmessage = ({ data: frame }) => {
    lastCompletion = lastCompletion.then(() => encodeFrame(frame));
    lastCompletion.catch(reportError);
  };
}
