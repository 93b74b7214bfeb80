import { Plot } from "./plot.js";

/**
 * @import { Projection } from "./projection.js"
 */

/**
 * A still copy of a 3D Plot at another size. It is rendered by the WebGL context of that Plot,
 * because a new context takes about a second to compile its shaders and upload its meshes.
 */
export class PlotSnapshot extends Plot {
  /** @type {{image: HTMLCanvasElement, projection: Projection} | null} */
  #snapshot = null;
  #sourcePlot;
  #pixelRatio;

  /**
   * @param {Plot} sourcePlot a Plot that has drawn a 3D figure
   * @param {number} pixelRatio image pixels per CSS pixel
   */
  constructor(sourcePlot, pixelRatio) {
    super(() => {});
    this.#sourcePlot = sourcePlot;
    this.#pixelRatio = pixelRatio;
  }

  /** @type {Plot["drawFigure"]} */
  async drawFigure(_panel, _appearance, size) {
    // The source may have changed since the first draw, so a later one only stretches the image.
    this.#snapshot ??= this.#sourcePlot.renderGlSnapshot(size, this.#pixelRatio);
    Object.assign(this.#snapshot.projection.plotArea, size);
    this.revision++;
  }

  getProjection() {
    return this.#snapshot?.projection ?? null;
  }

  /** @param {Context2D} context */
  async paintFigure(context) {
    if (!this.#snapshot) return;
    const { image, projection } = this.#snapshot;
    context.drawImage(image, 0, 0, projection.plotArea.width, projection.plotArea.height);
  }
}
