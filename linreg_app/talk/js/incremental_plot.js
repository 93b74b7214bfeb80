import { Plot } from "../../player/js/plotly/plot.js";

/** @typedef {Parameters<Plot["drawFigure"]>} DrawArguments */

const POINTS = { type: "scatter3d", x: [0, 1], y: [0, 1], z: [0, 1] };
const NOTHING = { ...POINTS, mode: "none" };
const LINE = { ...POINTS, mode: "lines" };
const SURFACE = { type: "surface", z: [POINTS.x, POINTS.x], showscale: false, opacity: 0.5 };
const WARM_UP_SIZE = { width: 40, height: 40 };
/**
 * These tiny figures create the WebGL context and compile the shaders, one part each. Plotly reuses
 * a trace that keeps its index and type, so the order and the translucency are a cost surface's.
 */
const WARM_UP_PANELS = [[], [NOTHING], [NOTHING, LINE, LINE], [SURFACE, LINE, LINE]].map(
  (data, index) => {
    const figure = { id: `warm-up-${index}`, data, layout: { scene: {} } };
    return /** @type {Panel} */ ({ id: "", figure });
  },
);

/**
 * A 3D Plot that can be drawn in short tasks, one for each call of `drawNextStep`. It is hidden
 * until the last one, because compositing its canvas blocks the main thread while the GPU renders.
 */
export class IncrementalPlot extends Plot {
  /** The grid's `ownerId` at the last call of `drawFigure`. */
  ownerId = "";
  /** The arguments of that call, until they are drawn. @type {DrawArguments | null} */
  #request = null;
  #requestKey = "";
  /** @type {PromiseWithResolvers<void>} */
  #completion = Promise.withResolvers();
  #warmUpPanels = [...WARM_UP_PANELS];
  #player;

  /**
   * @param {import("./slide_player.js").SlidePlayer} player
   * @param {() => void} onRender
   */
  constructor(player, onRender) {
    super(onRender);
    this.#player = player;
  }

  get camera() {
    return this.#request ? this.#request[3] : super.camera;
  }

  /** @type {Plot["getProjection"]} */
  getProjection(trace) {
    return this.#request ? null : super.getProjection(trace);
  }

  /** @type {Plot["drawFigure"]} */
  drawFigure(panel, appearance, size, camera) {
    const requestKey = JSON.stringify([panel.figure.id, appearance, size]);
    const isDeferred = this.#player.isChangingSlide && requestKey !== this.#requestKey;
    this.#requestKey = requestKey;
    this.ownerId = this.#player.grid.ownerId;
    if (!isDeferred && !this.#request) {
      this.#warmUpPanels = [];
      return super.drawFigure(panel, appearance, size, camera);
    }
    this.#request = [panel, appearance, size, camera];
    this.element.style.visibility = "hidden";
    this.#player.pendingPlots.add(this);
    return this.#completion.promise;
  }

  /** Draw the next warm-up figure or else the requested one, and resolve when the GPU is idle. */
  async drawNextStep() {
    const request = this.#request;
    if (!request) return;
    const warmUpPanel = this.#warmUpPanels.shift();
    if (warmUpPanel) await super.drawFigure(warmUpPanel, request[1], WARM_UP_SIZE);
    else await super.drawFigure(...request);
    // Plotly may render again in the next frames.
    for (let revision; revision !== this.revision; ) {
      revision = this.revision;
      this.element.querySelector("canvas")?.getContext("webgl")?.flush();
      await waitForGpu();
    }
    if (!warmUpPanel && request === this.#request) this.#completeRequest();
  }

  releaseResources() {
    this.#completeRequest();
    super.releaseResources();
  }

  #completeRequest() {
    this.#request = null;
    this.element.style.visibility = "";
    this.#player.pendingPlots.delete(this);
    this.#completion.resolve();
    this.#completion = Promise.withResolvers();
  }
}

/** @type {WebGL2RenderingContext | null | undefined} */
let fenceContext;

/**
 * Resolve when the GPU has executed the flushed commands of every context, without blocking.
 * Plotly's WebGL 1 has no fences, so the fence is in another context, which shares its queue.
 */
async function waitForGpu() {
  const gl = (fenceContext ??= document.createElement("canvas").getContext("webgl2"));
  // Without a command before it, the fence is signaled at once.
  gl?.clear(gl.COLOR_BUFFER_BIT);
  const fence = gl?.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
  if (!gl || !fence) return;
  gl.flush();
  do await new Promise(requestAnimationFrame);
  while (gl.getSyncParameter(fence, gl.SYNC_STATUS) === gl.UNSIGNALED);
  gl.deleteSync(fence);
}
