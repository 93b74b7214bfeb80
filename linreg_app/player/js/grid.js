import { createElement, syncChildren } from "./dom.js";
import { PanelView } from "./panel.js";
import { is3DFigure } from "./plotly/figure_style.js";

// Hidden views stay drawn, so that showing one again is instant. A 3D view holds a WebGL context.
const MAX_CACHED_2D_VIEWS = 8;
const MAX_CACHED_3D_VIEWS = 1;

/** Lays out the active panel of each slot of a Scene, and reuses PanelViews across Scenes. */
export class PanelGrid {
  element = createElement("div", "lp-grid");
  /** @type {PanelView[]} */
  visibleViews = [];
  columnCount = 1;
  /** The id of what owns the next Scene to be shown, such as a slide. */
  ownerId = "";
  /** Owners whose views stay drawn and are not reused by another owner. @type {string[]} */
  reservedOwnerIds = [];
  /** Hidden views, with the most recently shown first. @type {PanelView[]} */
  #cachedViews = [];
  #lastDrawId = 0;

  /** @param {import("./player.js").Player} player */
  constructor(player) {
    this.player = player;
  }

  /** @param {Scene} scene */
  showScene(scene) {
    const { viewState } = this.player;
    const cells = viewState
      .getActivePanels(scene)
      .map((panel, slotIndex) => ({ panel, slotIndex, slot: scene.slots[slotIndex] }));
    const enlargedCell = cells.find(({ slot }) =>
      slot.some(({ id }) => id === viewState.enlargedPanelId),
    );
    viewState.enlargedPanelId = enlargedCell?.panel.id ?? null;
    const visibleCells = enlargedCell ? [enlargedCell] : cells;
    this.#assignViews(visibleCells.map(({ panel }) => panel));

    let totalSpan = 0;
    visibleCells.forEach(({ panel, slot, slotIndex }, viewIndex) => {
      const view = this.visibleViews[viewIndex];
      view.showPanel(panel, slot, (panelId) => {
        const hadFocus = this.element.contains(document.activeElement);
        this.player.setTab(slotIndex, panelId);
        if (hadFocus) this.visibleViews[viewIndex].focusActiveTab();
      });
      view.pointer.resetDrag();
      const span = visibleCells.length > 1 ? panel.column_span : 1;
      view.element.style.setProperty("--span", String(span));
      view.element.style.setProperty("--area", `slot${slotIndex}`);
      totalSpan += span;
    });
    this.columnCount = Math.max(1, Math.min(scene.column_count, totalSpan));
    const areaRows = enlargedCell ? [] : scene.grid_areas;
    this.element.style.setProperty("--columns", String(areaRows[0]?.length ?? this.columnCount));
    const template = areaRows.map((row) => `"${row.map((index) => `slot${index}`).join(" ")}"`);
    this.element.style.setProperty("--areas", template.join(" "));
    this.element.classList.toggle("lp-has-areas", areaRows.length > 0);
    const viewElements = [...this.visibleViews, ...this.#cachedViews].map((view) => view.element);
    syncChildren(this.element, viewElements);
  }

  /**
   * Draw each visible figure. A view's first figure is slow, above all in 3D, so during playback
   * such views are drawn one at a time, with the 3D views last, while the others already move.
   */
  async drawFigures() {
    const views = this.visibleViews;
    for (const view of views) view.layoutLegend();
    const isAnimating = this.player.isPlaying && !document.hidden;
    const newViews = views
      .filter(({ plot }) => isAnimating && plot.revision === 0)
      .sort((a, b) => Number(is3DFigure(a.panel.figure)) - Number(is3DFigure(b.panel.figure)));
    const deferredViews = newViews.slice(newViews.length === views.length ? 1 : 0);
    // All are measured first, as drawing one invalidates the layout.
    const sizedViews = views
      .filter((view) => !deferredViews.includes(view))
      .map((view) => ({ view, size: view.size }));
    const drawId = ++this.#lastDrawId;
    await Promise.all(sizedViews.map(({ view, size }) => view.drawFigure(size)));
    for (const view of deferredViews) {
      await waitForMotion();
      if (drawId !== this.#lastDrawId) return this.player.pendingDraw;
      if (views === this.visibleViews) await view.drawFigure(view.size);
    }
  }

  releaseResources() {
    for (const view of [...this.visibleViews, ...this.#cachedViews]) view.releaseResources();
    this.visibleViews = [];
    this.#cachedViews = [];
  }

  /**
   * Set `visibleViews` to one view for each of `panels`, and cache or release the other views.
   * @param {Panel[]} panels
   */
  #assignViews(panels) {
    const {
      own = [],
      reserved = [],
      free = [],
    } = Object.groupBy([...this.visibleViews, ...this.#cachedViews], ({ ownerId }) => {
      if (ownerId === this.ownerId) return "own";
      return this.reservedOwnerIds.includes(ownerId) ? "reserved" : "free";
    });
    const pool = [...own, ...free];
    const takeView = (/** @type {(panel: Panel) => boolean} */ isMatch) => {
      const index = pool.findIndex((view) => isMatch(view.panel));
      return index < 0 ? undefined : pool.splice(index, 1)[0];
    };
    const is3D = (/** @type {Panel} */ panel) => is3DFigure(panel.figure);
    const matchingViews = panels.map((panel) =>
      takeView((other) => other.id === panel.id && is3D(other) === is3D(panel)),
    );
    this.visibleViews = panels.map((panel, index) => {
      // Creating a WebGL context takes far longer than drawing a new figure in an existing one.
      const reusedView = matchingViews[index] ?? (is3D(panel) ? takeView(is3D) : undefined);
      return reusedView ?? new PanelView(this.player, panel);
    });
    for (const view of this.visibleViews) view.ownerId = this.ownerId;
    for (const view of [...pool, ...reserved]) view.hidePanel();

    const views3D = pool.filter(({ panel }) => is3D(panel));
    const views2D = pool.filter(({ panel }) => !is3D(panel));
    for (const view of views3D.splice(MAX_CACHED_3D_VIEWS)) view.releaseResources();
    for (const view of views2D.splice(MAX_CACHED_2D_VIEWS)) view.releaseResources();
    this.#cachedViews = [...reserved, ...views3D, ...views2D];
  }
}

/** Resolve after two frames have been painted, which is the least that shows motion. */
async function waitForMotion() {
  await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
  await new Promise((resolve) => setTimeout(resolve));
}
