/** The client of scene_variants.py. */

import { deserializeScenes } from "../player/js/index.js";
import { REST_DELAY_MS, copyWith3DFigures } from "../player/js/scene_preview.js";
import { findKeyedSlider, observeSliderIndex, readSliderIndex } from "./streamlit_dom.js";

/**
 * @typedef {object} VariantsMessage
 * @property {string} id
 * @property {string} url relative to the page
 * @property {{key: string, index: number} | null} slider the live slider and its committed index
 */

/** @typedef {{variants: SceneVariants, index: number, isMoving: boolean}} PreviewRequest */

const REQUEST_TIMEOUT_MS = 10_000;
const SLIDER_KEYS = /^(Arrow.+|Page.+|Home|End)$/;

/** The Scene of a run of the page, and its variants. */
export class SceneVariants {
  /** @type {Map<number, Scene>} */
  #previewsByIndex = new Map();

  /**
   * @param {Scene} scene
   * @param {Record<string, any>} store the store of `scene`, to which a variant may refer
   * @param {VariantsMessage} message
   */
  constructor(scene, store, message) {
    this.store = store;
    this.message = message;
    if (message.slider) this.#previewsByIndex.set(message.slider.index, scene);
  }

  /**
   * Return the Scene for the slider's value at `index`, or null if the server has none.
   * @param {number} index
   */
  async loadSliderPreview(index) {
    const scene = this.#previewsByIndex.get(index) ?? (await this.#fetchScene("slider", index));
    if (scene) this.#previewsByIndex.set(index, scene);
    return scene;
  }

  /**
   * Return the Scene with a frame for every epoch near `epoch`, or null if the server has none.
   * @param {number} epoch
   */
  loadEpochWindow(epoch) {
    return this.#fetchScene("epoch", epoch);
  }

  /** @type {(kind: "slider" | "epoch", value: number) => Promise<Scene | null>} */
  async #fetchScene(kind, value) {
    const url = new URL(this.message.url, performance.getEntriesByType("navigation")[0].name);
    const body = JSON.stringify({ id: this.message.id, kind, value });
    const signal = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
    /** @type {SerializedScenes | null} */
    const serialized = await fetch(url, { method: "POST", body, signal })
      .then((response) => (response.status === 200 ? response.json() : null))
      .catch(() => null);
    if (!serialized) return null;
    const store = { ...this.store, ...serialized.store };
    return deserializeScenes({ scenes: serialized.scenes, store })[0];
  }
}

/** Shows the Scene for a slider's position while it moves. Streamlit reruns only on release. */
export class SliderPreview {
  /** @type {SceneVariants | null} */
  #variants = null;
  /** The slider that the user is moving. @type {HTMLElement | null} */
  #slider = null;
  /** The slider's index when the pointer pressed it, or null. @type {number | null} */
  #pressedIndex = null;
  /** The next preview to load. @type {PreviewRequest | null} */
  #request = null;
  #restTimeoutId = 0;
  #isUpdating = false;
  #stopObserving = () => {};

  /** @param {import("../player/js/player.js").Player} player */
  constructor(player) {
    this.player = player;
    const options = { capture: true, signal: player.abortSignal };
    addEventListener("pointerdown", (event) => this.#handleInputStart(event), options);
    addEventListener("keydown", (event) => this.#handleInputStart(event), options);
    addEventListener("pointerup", () => this.#handlePointerEnd(), options);
    addEventListener("pointercancel", () => this.#handlePointerEnd(), options);
    player.abortSignal.addEventListener("abort", () => this.setVariants(null));
  }

  /**
   * Switch to the `variants` of a new run. Return true if the slider is in use, in which case this
   * shows their Scene: a replay would take away the finished run that the preview has just shown.
   * @param {SceneVariants | null} variants
   */
  setVariants(variants) {
    const slider = variants?.message.slider ? this.#slider : null;
    this.#variants = variants;
    this.#request = null;
    clearTimeout(this.#restTimeoutId);
    if (slider) this.#showPreview(readSliderIndex(slider), false);
    if (!slider || (!this.#isAheadOfPage() && this.#pressedIndex === null)) this.#stopPreview();
    return slider !== null;
  }

  #isAheadOfPage() {
    const committed = this.#variants?.message.slider;
    return Boolean(committed && this.#slider && readSliderIndex(this.#slider) !== committed.index);
  }

  /** @param {PointerEvent | KeyboardEvent} event */
  #handleInputStart(event) {
    const key = this.#variants?.message.slider?.key;
    const slider = key ? findKeyedSlider(event.target, key) : null;
    if (event instanceof KeyboardEvent && slider && !SLIDER_KEYS.test(event.key)) return;
    if (event instanceof KeyboardEvent && this.#pressedIndex !== null) return;
    this.#stopPreview();
    if (!slider) return;
    this.#slider = slider;
    if (event instanceof PointerEvent) this.#pressedIndex = readSliderIndex(slider);
    this.#stopObserving = observeSliderIndex(slider, (index) => {
      this.#showPreview(index, true);
      clearTimeout(this.#restTimeoutId);
      this.#restTimeoutId = setTimeout(() => this.#showPreview(index, false), REST_DELAY_MS);
    });
    this.#updateStaleClass();
  }

  #handlePointerEnd() {
    const [slider, pressedIndex] = [this.#slider, this.#pressedIndex];
    this.#pressedIndex = null;
    if (!slider || pressedIndex === null || pressedIndex === readSliderIndex(slider)) return;
    // After a drag, the arrow keys go to the player. After a click on the thumb, to the slider.
    setTimeout(() => this.player.root.focus({ preventScroll: true }));
  }

  #stopPreview() {
    this.#stopObserving();
    this.#slider = this.#pressedIndex = null;
    this.#updateStaleClass();
  }

  #updateStaleClass() {
    document.documentElement.classList.toggle("lp-previewing", this.#isAheadOfPage());
  }

  /**
   * Load one Scene at a time, and skip the positions that the slider passes meanwhile.
   * @param {number} index
   * @param {boolean} isMoving if true, the marks change but the 3D figures do not
   */
  async #showPreview(index, isMoving) {
    this.#updateStaleClass();
    this.#request = this.#variants && { variants: this.#variants, index, isMoving };
    if (this.#isUpdating) return;
    this.#isUpdating = true;
    try {
      let pendingLoad = this.#loadRequestedPreview();
      while (pendingLoad) {
        const preview = await pendingLoad;
        // The server builds the next Scene while this one is drawn.
        pendingLoad = this.#loadRequestedPreview();
        await this.#drawPreview(preview);
        pendingLoad ??= this.#loadRequestedPreview();
      }
    } finally {
      this.#isUpdating = false;
    }
  }

  #loadRequestedPreview() {
    const request = this.#request;
    this.#request = null;
    return request?.variants
      .loadSliderPreview(request.index)
      .then((scene) => ({ ...request, scene }));
  }

  /** @param {PreviewRequest & {scene: Scene | null}} preview */
  async #drawPreview({ variants, isMoving, scene }) {
    const shownScene = this.player.frameState?.scene;
    if (!scene || scene.id === shownScene?.id || variants !== this.#variants) return;
    if (isMoving && shownScene) scene = copyWith3DFigures(scene, shownScene);
    await this.player.showScene(scene, { autoplay: false, epoch: Infinity });
  }
}
