/** The script of the page that worksheet.py creates. */

import { ControlledView } from "./controlled_view.js";

const PRINT_SCALE = 0.9;

/**
 * Show each view in its section of the page.
 * @param {object} data
 * @param {import("./controlled_view.js").ControlledViewData[]} data.views
 * @param {Record<string, any>} data.store
 * @param {boolean} data.opens_at_end false if the end of a run would reveal the optimum
 */
export function showWorksheet({ views, store, opens_at_end }) {
  const sections = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".view"));
  const players = views.map((view, index) => {
    sections[index].toggleAttribute("data-is-static", !view.controls.length);
    const options = { epoch: opens_at_end ? Infinity : 0 };
    return new ControlledView(sections[index], view, store, options).player;
  });

  // The browser reports no resize for the printed layout, but a new scale redraws the charts.
  const setPrinting = (/** @type {boolean} */ isPrinting) => {
    document.documentElement.classList.toggle("printing", isPrinting);
    const isDark = !isPrinting && matchMedia("(prefers-color-scheme: dark)").matches;
    for (const player of players) {
      if (player.isPlaying) player.pauseAtNearestFrame();
      player.setTheme(isDark ? "dark" : "light");
      player.setScale(isPrinting ? PRINT_SCALE : 1);
    }
  };
  addEventListener("beforeprint", () => setPrinting(true));
  addEventListener("afterprint", () => setPrinting(false));
}
