import { applyPalette } from "../../player/js/colors.js";
import { deserializeScenes } from "../../player/js/deserialize.js";
import { createElement, setText } from "../../player/js/dom.js";
import { is3DFigure } from "../../player/js/plotly/figure_style.js";
import { SlidePlayer } from "./slide_player.js";
import { fitLine, fitSentences } from "./text_fitting.js";
import { TextSlide } from "./text_slide.js";

/** @typedef {{viewState: Partial<ViewState>, choiceIndex: number}} SlideState */

const POINTER_IDLE_TIMEOUT_MS = 2500;
const TOAST_DURATION_MS = 5000;
const SHORTCUT_HINT = "→ next  ·  ← back  ·  F full screen  ·  N notes  ·  B blank";
// The smallest factors by which a text is shrunk to fit on one line.
const MIN_HEADLINE_SCALE = 0.7;
const MIN_CAPTION_SCALE = 0.8;
// The slide size, in pixels, at which the CSS variable --unit is 1px.
const REFERENCE_WIDTH = 1150;
const REFERENCE_HEIGHT = 720;

/**
 * Displays one slide at a time: its text, or its headline, caption and Scene, in a shared Player.
 * It dispatches "notes" when `omittedText` may have changed.
 */
export class SlideView extends EventTarget {
  /** @type {SceneStore} */
  sceneStore = { scenes: {}, captions: {}, store: {} };
  textSlide = new TextSlide();
  /** @type {Slide | undefined} */
  #slide;
  /** The sentences of the caption that do not fit on its line. @type {string[]} */
  #omittedSentences = [];
  #headline = createElement("h1", "lt-headline");
  #caption = createElement("p", "lt-caption");
  #credit = createElement("span", "lt-credit");
  #progress = createElement("span", "lt-progress");
  #slideNumber = createElement("span", "lt-number");
  #playerHost = createElement("div", "lt-player");
  #toast = createElement("p", "lt-toast");
  player = new SlidePlayer(this.#playerHost, { theme: "light", hasShortcuts: false });

  /** @param {HTMLElement[]} toolButtons shown while the pointer moves */
  constructor(toolButtons) {
    super();
    const { player } = this;
    const tools = createElement("span", "lt-tools", ...toolButtons);
    const hint = createElement("span", "lt-hint", SHORTCUT_HINT);
    const footerItems = [hint, this.#credit, this.#progress, this.#slideNumber, tools];
    const footer = createElement("footer", "lt-footer", ...footerItems);
    const viewSlide = createElement("div", "lt-slide", this.#headline, this.#caption);
    viewSlide.append(this.#playerHost);
    this.root = createElement("div", "lt", viewSlide, this.textSlide.element, footer, this.#toast);
    this.root.tabIndex = -1;
    this.#headline.ariaLive = this.textSlide.element.ariaLive = "polite";
    this.setTheme(matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
    player.addEventListener("scene", () => this.#updateCaption());
    // The player sets this attribute whenever its Scene, its tabs or its enlarged panel change.
    new MutationObserver(() => this.dispatchEvent(new Event("notes"))).observe(player.root, {
      attributeFilter: ["aria-busy"],
    });
    new MutationObserver(() => this.#updateProgress()).observe(player.toolbar.scrubber, {
      attributeFilter: ["aria-valuetext"],
    });
    new ResizeObserver(() => {
      const scale = this.#updateScale();
      if (this.#slide) this.updateTexts(this.#slide);
      player.setScale(scale);
      this.dispatchEvent(new Event("notes"));
    }).observe(this.root);
    this.#trackPointerActivity();
  }

  /** Whether the slide shows a view, and not text. */
  get hasView() {
    return this.#slide?.layout === "view";
  }

  /** The part of the caption that is on the slide. */
  get caption() {
    return this.hasView ? this.#caption.textContent : "";
  }

  /** What the slide leaves to the speaker: the rest of the caption, and the panels' notes. */
  get omittedText() {
    if (!this.hasView) return "";
    const panelNotes = this.player.grid.visibleViews
      .filter(({ panel }) => panel.note)
      .map(({ panel }) => `${panel.title}: ${panel.note}`);
    return [this.#omittedSentences.join(" "), ...panelNotes].filter(Boolean).join("\n");
  }

  /** @returns {SlideState} */
  getSlideState() {
    return { viewState: this.player.getViewState(), choiceIndex: this.player.choiceIndex };
  }

  /**
   * Show `slide` paused, in `slideState` or else in its initial state.
   * @type {(slide: Slide, slideState?: SlideState) => void}
   */
  showSlide(
    slide,
    slideState = { viewState: slide.view_state, choiceIndex: slide.selected_index },
  ) {
    const { viewState, choiceIndex } = slideState;
    const scenes = this.#loadScenes(slide.scenes);
    const scene = scenes[choiceIndex];
    if (scene) {
      this.root.classList.toggle("lt-many-panels", !viewState.enlarged && scene.slots.length > 2);
    }
    this.root.dataset.layout = slide.layout;
    const scale = this.#updateScale();
    // The texts are set first, because they determine the player's size.
    this.updateTexts(slide);
    // Under a text slide, the player is hidden but keeps its size, so that it stays drawn.
    if (!scene) return this.player.pausePlayback();
    const choices = scenes.map((scene, index) => ({ label: slide.labels[index], scene }));
    this.player.selection.selectedRows.clear();
    this.player.grid.ownerId = slide.id;
    this.player.showScene(choices, { autoplay: false, viewState, choiceIndex, scale });
    // The player paints its frame only after every figure, and the 2D panels must not wait.
    if (this.player.findVisiblePendingPlot()) this.player.pausePlayback();
  }

  /** @param {Slide} slide */
  updateTexts(slide) {
    this.#slide = slide;
    setText(this.#credit, slide.credit);
    if (!this.hasView) return this.textSlide.showText(slide);
    fitLine(this.#headline, slide.headline, MIN_HEADLINE_SCALE);
    this.#updateCaption();
  }

  /** @type {(slideIndex: number, slideCount: number) => void} */
  setSlideNumber(slideIndex, slideCount) {
    Object.assign(this.root.dataset, { scene: slideIndex, scenes: slideCount });
    setText(this.#slideNumber, `${slideIndex + 1} / ${slideCount}`);
  }

  /**
   * Return whether `slide` shows a 3D figure in its initial state.
   * @param {Slide} slide
   */
  has3DPanel(slide) {
    if (slide.layout !== "view") return false;
    const [scene] = this.#loadScenes([slide.scenes[slide.selected_index]]);
    return scene.slots.some((slot, slotIndex) => {
      const activeId = slide.view_state.tabs[slotIndex] ?? scene.initial_tabs[slotIndex];
      return is3DFigure((slot.find(({ id }) => id === activeId) ?? slot[0]).figure);
    });
  }

  /** @param {Theme} theme */
  setTheme(theme) {
    applyPalette(this.root, theme);
    this.player.setTheme(theme);
  }

  /** @param {string} text */
  showToast(text) {
    setText(this.#toast, text);
    this.#toast.animate({ opacity: [1, 1, 0], offset: [0, 0.9, 1] }, TOAST_DURATION_MS);
  }

  #updateCaption() {
    const sceneId = this.#slide?.scenes[this.player.choiceIndex] ?? "";
    const sentences = this.sceneStore.captions[sceneId] ?? [];
    const visibleCount = fitSentences(this.#caption, sentences, MIN_CAPTION_SCALE);
    this.#omittedSentences = sentences.slice(visibleCount);
  }

  /** Repeat the epoch and the rate in the footer, as the audience does not see the play bar. */
  #updateProgress() {
    const { toolbar, choiceIndex } = this.player;
    const rateLabel = this.#slide?.labels[choiceIndex];
    const epochText = !toolbar.transport.hidden && toolbar.scrubber.ariaValueText;
    const texts = [epochText, rateLabel && `Rate ${rateLabel}`];
    setText(this.#progress, texts.filter(Boolean).join(" · "));
  }

  /** @param {string[]} sceneIds */
  #loadScenes(sceneIds) {
    const { scenes, store } = this.sceneStore;
    return deserializeScenes({ scenes: sceneIds.map((id) => scenes[id]), store });
  }

  /**
   * Set `--unit` from the slide's size, and return the matching scale for the Player. The layout is
   * then the same in the preview and on any screen.
   * @returns {number}
   */
  #updateScale() {
    const { clientWidth, clientHeight, classList, style } = this.root;
    if (!clientWidth || !clientHeight) return this.player.appearance.scale;
    const unit = Math.min(clientWidth / REFERENCE_WIDTH, clientHeight / REFERENCE_HEIGHT);
    const scale = unit * (classList.contains("lt-many-panels") ? 1.2 : 1.5);
    style.setProperty("--unit", `${unit}px`);
    return Math.round(100 * scale) / 100;
  }

  #trackPointerActivity() {
    const { classList } = this.root;
    let idleTimer = 0;
    const handleActivity = () => {
      classList.add("lt-pointer-active");
      clearTimeout(idleTimer);
      idleTimer = setTimeout(() => classList.remove("lt-pointer-active"), POINTER_IDLE_TIMEOUT_MS);
    };
    this.root.addEventListener("pointermove", handleActivity, true);
    this.root.addEventListener("pointerdown", handleActivity, true);
  }
}
