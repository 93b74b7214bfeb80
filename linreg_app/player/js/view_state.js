/** @import { PanelView } from "./panel.js" */

/** Holds the active tabs, the cameras and the enlarged panel, which persist across Scenes. */
export class ViewStateStore {
  /** The id of the panel that the user chose, by slot index. @type {Record<string, string>} */
  tabs = {};
  /** The cameras that the user moved, by panel id. @type {Record<string, object>} */
  cameras = {};
  /** @type {string | null} */
  enlargedPanelId = null;
  #canDrawPanel;

  /** @param {(panel: Panel) => boolean} canDrawPanel */
  constructor(canDrawPanel) {
    this.#canDrawPanel = canDrawPanel;
  }

  /**
   * Replace the whole state. A missing field is reset to its default.
   * @param {Partial<ViewState>} state
   */
  restoreSnapshot(state) {
    this.tabs = { ...state.tabs };
    this.cameras = { ...state.cameras };
    this.enlargedPanelId = state.enlarged ?? null;
  }

  /**
   * Return the part of the state that applies to `scene`.
   * @param {Scene | null} scene
   * @param {number} epoch
   * @returns {ViewState}
   */
  createSnapshot(scene, epoch) {
    const activePanels = scene ? this.getActivePanels(scene) : [];
    const panelIds = scene?.slots.flat().map(({ id }) => id) ?? [];
    const cameras = Object.entries(this.cameras).filter(([id]) => panelIds.includes(id));
    return {
      epoch,
      tabs: Object.fromEntries(activePanels.map(({ id }, slotIndex) => [slotIndex, id])),
      cameras: Object.fromEntries(cameras),
      enlarged: this.enlargedPanelId,
    };
  }

  /**
   * Return one panel for each slot of `scene`: the user's tab, else the initial tab, else the first
   * panel. Panels that cannot be drawn are skipped, unless the slot has no other.
   * @param {Scene} scene
   */
  getActivePanels(scene) {
    return scene.slots.map((slot, slotIndex) => {
      const preferredIds = [this.tabs[slotIndex], scene.initial_tabs[slotIndex]];
      const preferredPanels = preferredIds.flatMap((id) => slot.filter((panel) => panel.id === id));
      return [...preferredPanels, ...slot].find(this.#canDrawPanel) ?? slot[0];
    });
  }

  /**
   * Store the camera of each view that the user has rotated or zoomed.
   * @param {PanelView[]} views
   */
  saveCameras(views) {
    for (const { panel, plot, hasCustomCamera } of views) {
      if (hasCustomCamera && plot.camera) this.cameras[panel.id] = plot.camera;
    }
  }
}
