/** Reuse of drawn figures when the user returns to a page, which saves WebGL's start-up. */

import { Player } from "../player/js/player.js";
import { is3DFigure } from "../player/js/plotly/figure_style.js";

/** @import { Plot } from "../player/js/plotly/plot.js" */

/** The Plots of the last released player that showed a 3D figure, by player key and panel id. */
const retainedPlots = /** @type {Map<string, Plot>} */ (new Map());

/** A Player that passes its Plots, but none of its state, to the next one with the same key. */
export class PlotReusingPlayer extends Player {
  #key;

  /**
   * @param {HTMLElement} host
   * @param {string} key
   */
  constructor(host, key) {
    super(host, { theme: "light" });
    this.#key = key;
  }

  /** @type {Player["createPlot"]} */
  createPlot(panel, onRender) {
    const plotId = this.#getPlotId(panel);
    const plot = retainedPlots.get(plotId);
    if (!plot || plot.isContextLost) return super.createPlot(panel, onRender);
    retainedPlots.delete(plotId);
    plot.resumeRendering(onRender);
    return plot;
  }

  releaseResources() {
    if (this.grid.visibleViews.some(({ plot }) => plot.is3D)) {
      for (const plot of retainedPlots.values()) plot.releaseResources();
      retainedPlots.clear();
      for (const { panel, plot } of this.grid.visibleViews.splice(0)) {
        plot.suspendRendering();
        retainedPlots.set(this.#getPlotId(panel), plot);
      }
    }
    super.releaseResources();
  }

  /** @param {Panel} panel */
  #getPlotId({ id, figure }) {
    return JSON.stringify([this.#key, id, is3DFigure(figure)]);
  }
}
