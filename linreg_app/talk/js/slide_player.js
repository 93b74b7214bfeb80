import { Player } from "../../player/js/player.js";
import { is3DFigure } from "../../player/js/plotly/figure_style.js";
import { IncrementalPlot } from "./incremental_plot.js";

/**
 * A Player whose `showScene` leaves each new 3D figure to `drawNextStep`, so that a slide changes
 * at once. A change within a slide, such as another rate, is drawn directly and does not flicker.
 */
export class SlidePlayer extends Player {
  /** Whether `showScene` is running. */
  isChangingSlide = false;
  /** @type {Set<IncrementalPlot>} */
  pendingPlots = new Set();
  #isStepRunning = false;

  /** @type {Player["showScene"]} */
  showScene(content, options) {
    this.isChangingSlide = true;
    const pendingDraw = super.showScene(content, options);
    this.isChangingSlide = false;
    return pendingDraw;
  }

  /** @type {Player["createPlot"]} */
  createPlot(panel, onRender) {
    if (!is3DFigure(panel.figure)) return super.createPlot(panel, onRender);
    return new IncrementalPlot(this, onRender);
  }

  /** Return a visible plot that is not drawn yet, if there is one. */
  findVisiblePendingPlot() {
    const { visibleViews } = this.grid;
    return [...this.pendingPlots].find((plot) => visibleViews.some((view) => view.plot === plot));
  }

  /** Return a plot of a reserved slide that is not drawn yet, if there is one. */
  findReservedPendingPlot() {
    const { reservedOwnerIds } = this.grid;
    return [...this.pendingPlots].find(({ ownerId }) => reservedOwnerIds.includes(ownerId));
  }

  /**
   * Draw one step of `plot`, unless the GPU is busy with the last step, on which it would block.
   * @param {IncrementalPlot} plot
   */
  drawNextStep(plot) {
    if (this.#isStepRunning) return;
    this.#isStepRunning = true;
    plot.drawNextStep().finally(() => (this.#isStepRunning = false));
  }
}
