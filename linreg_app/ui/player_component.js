/** The component of player_component.py. */

import { deserializeScenes } from "../player/js/index.js";
import { parseComponentData, readChunkHash } from "./component_data.js";
import { readLinkState, showLinkState, takeLinkState } from "./link_state.js";
import { PlotReusingPlayer } from "./plot_reuse.js";
import { SceneVariants, SliderPreview } from "./scene_variants.js";
import { detectTheme, findContentContainer, getPageScrollTop } from "./streamlit_dom.js";

/**
 * @typedef {object} PlayerMessage
 * @property {string} key
 * @property {SerializedScenes} dynamic_chunk the Scene, without the static chunks' store entries
 * @property {string[]} chunk_hashes the hashes of the static chunks that the Scene requires
 * @property {number | "fill"} height
 * @property {number} reserved_height the height to leave below the player, in pixels
 * @property {boolean} autoplay
 * @property {Record<string, string>} actions button labels by id
 * @property {string} action_notice the result of the action that caused this rerun, or ""
 * @property {number[]} selected_row_numbers
 * @property {import("./scene_variants.js").VariantsMessage | null} variants
 * @property {import("./link_state.js").LinkState | null} link_state from the last opened link
 * @property {string[]} triggers the trigger names that events use in rotation
 */

const MIN_ROW_HEIGHT = 190;
const TOOLBAR_HEIGHT = 70;
const BOTTOM_MARGIN = 8;
// Streamlit remounts an element that moves on the page. An unmounted player is kept this long.
const REMOUNT_TIMEOUT_MS = 150;

/** @type {Map<HTMLElement, {hash: string, store: object}>} */
const chunksByParent = new Map();
/** @type {Map<string, MountedPlayer>} */
const playersByKey = new Map();

/**
 * Receive a message or a static chunk. Streamlit calls this at every change of data or theme.
 * @param {StreamlitComponent} component
 */
export function mountComponent(component) {
  const { parentElement, data } = component;
  const hash = readChunkHash(data);
  if (hash === null) {
    /** @type {PlayerMessage} */
    const message = parseComponentData(data);
    const mountedPlayer = playersByKey.get(message.key) ?? new MountedPlayer(message.key);
    playersByKey.set(message.key, mountedPlayer);
    mountedPlayer.receiveMessage(component, message);
  } else if (chunksByParent.get(parentElement)?.hash !== hash) {
    chunksByParent.set(parentElement, { hash, store: parseComponentData(data) });
    for (const mountedPlayer of playersByKey.values()) mountedPlayer.showSceneIfComplete();
  }
  return () => setTimeout(removeUnmounted, REMOUNT_TIMEOUT_MS);
}

function removeUnmounted() {
  for (const parent of chunksByParent.keys())
    if (!parent.isConnected) chunksByParent.delete(parent);
  for (const [key, { host, player }] of playersByKey) {
    if (host.isConnected) continue;
    player.releaseResources();
    playersByKey.delete(key);
  }
}

/** A Player and its host element, which persist across reruns. */
class MountedPlayer {
  host = document.createElement("div");
  player;
  /** @type {PlayerMessage | null} */
  #message = null;
  /** @type {StreamlitComponent | null} */
  #component = null;
  #sliderPreview;
  /** The id of the last Scene from a rerun. The player may show a variant of it. */
  #sceneId = "";
  #hasPendingScene = false;
  #eventCount = 0;
  #gridRowCount = 1;
  #resizeObserver = new ResizeObserver(() => requestAnimationFrame(() => this.#updateHeight()));

  /** @param {string} key by which exports and links find this player */
  constructor(key) {
    this.player = new PlotReusingPlayer(this.host, key);
    this.#sliderPreview = new SliderPreview(this.player);
    const { abortSignal } = this.player;
    this.host.className = "lp-host";
    this.host.dataset.playerKey = key;
    Object.assign(this.host, { getLinkState: () => readLinkState(this.player) });
    addEventListener("resize", () => this.#updateHeight(), { signal: abortSignal });
    abortSignal.addEventListener("abort", () => this.#resizeObserver.disconnect());
    this.player.addEventListener("input", (event) => {
      const triggers = this.#message?.triggers ?? [];
      if (triggers.length === 0) return;
      const { detail } = /** @type {CustomEvent} */ (event);
      this.#component?.setTriggerValue(triggers[this.#eventCount++ % triggers.length], detail);
    });
  }

  /** @type {(component: StreamlitComponent, message: PlayerMessage) => void} */
  receiveMessage(component, message) {
    const { parentElement } = component;
    const { player } = this;
    if (!parentElement.isConnected) return;
    if (this.host.parentElement !== parentElement) {
      parentElement.append(this.host);
      // A resize of the content above the player moves the player's top edge.
      this.#resizeObserver.observe(findContentContainer(parentElement) ?? parentElement);
    }
    if (String(message.selected_row_numbers) !== String(this.#message?.selected_row_numbers)) {
      player.selection.setSelectedRows(message.selected_row_numbers);
    }
    this.#component = component;
    this.#message = message;
    this.#hasPendingScene = true;
    player.enlargesToWindow = message.height !== "fill";
    player.setTheme(detectTheme(parentElement));
    player.toolbar.setActions(message.actions);
    if (message.action_notice) player.toolbar.showActionNotice(message.action_notice);
    this.showSceneIfComplete();
  }

  /** Show the pending Scene once its static chunks have arrived, which they do in any order. */
  showSceneIfComplete() {
    if (!this.#message || !this.#hasPendingScene) return;
    const { dynamic_chunk: dynamicChunk, autoplay, variants: variantsMessage } = this.#message;
    const stores = this.#message.chunk_hashes.map(
      (hash) => [...chunksByParent.values()].find((chunk) => chunk.hash === hash)?.store,
    );
    const isChunkMissing = stores.includes(undefined);
    this.host.ariaBusy = String(isChunkMissing);
    if (isChunkMissing) return;
    this.#hasPendingScene = false;
    const store = Object.assign({}, ...stores, dynamicChunk.store);
    const [scene] = deserializeScenes({ scenes: dynamicChunk.scenes, store });
    const totalSpan = scene.slots.reduce((sum, [panel]) => sum + panel.column_span, 0);
    this.#gridRowCount = Math.ceil(totalSpan / scene.column_count);
    this.#updateHeight();
    const variants = variantsMessage && new SceneVariants(scene, store, variantsMessage);
    this.player.loadEpochWindow = variants && ((epoch) => this.#loadEpochWindow(variants, epoch));
    const isUnchanged = scene.id === this.#sceneId || scene.id === this.player.frameState?.scene.id;
    this.#sceneId = scene.id;
    const linkState = takeLinkState(this.#message.link_state);
    if (this.#sliderPreview.setVariants(variants) || (isUnchanged && !linkState)) return;
    if (linkState) showLinkState(this.player, scene, linkState, autoplay);
    else if (autoplay) this.player.showScene(scene);
    else this.#showSceneAtCurrentEpoch(scene);
  }

  /** @type {(variants: SceneVariants, epoch: number) => Promise<Scene | null>} */
  async #loadEpochWindow(variants, epoch) {
    const scene = await variants.loadEpochWindow(epoch);
    // The server may be disconnected, or its host may not serve the route.
    if (!scene) this.player.toolbar.showActionNotice("Skipped unavailable epochs");
    return scene;
  }

  /** @param {Scene} scene */
  #showSceneAtCurrentEpoch(scene) {
    const { frameState, hasEnded } = this.player;
    const epoch = frameState?.scene.timeline && !hasEnded ? frameState.epoch : Infinity;
    this.player.showScene(scene, { autoplay: false, epoch });
    this.player.pauseAtNearestFrame();
  }

  #updateHeight() {
    if (!this.#message || !this.host.isConnected) return;
    let { height } = this.#message;
    if (height === "fill") {
      const top = this.host.getBoundingClientRect().top + getPageScrollTop(this.host);
      const minHeight = TOOLBAR_HEIGHT + Math.max(this.#gridRowCount, 1.5) * MIN_ROW_HEIGHT;
      const availableHeight = innerHeight - top - this.#message.reserved_height - BOTTOM_MARGIN;
      height = Math.max(minHeight, Math.floor(availableHeight));
    }
    this.host.style.setProperty("--height", `${height}px`);
  }
}
