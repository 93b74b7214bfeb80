import { createButton } from "../../player/js/dom.js";
import { FullscreenDialog } from "./fullscreen_dialog.js";
import { NotesWindow } from "./notes_window.js";
import { registerPresenterShortcuts } from "./presenter_shortcuts.js";
import { SlideView } from "./slide_view.js";

/** @import { SlideState } from "./slide_view.js" */

const POSITION_STORAGE_KEY = `linreg-talk ${location.pathname}`;
/** The times without a key before the current slide's 3D figure and other slides are drawn. */
const VISIBLE_DRAW_DELAY_MS = 250;
const PRERENDER_DELAY_MS = 400;
const DRAW_STEP_DELAY_MS = 20;

/**
 * Presents a talk inside a host element or in fullscreen, without any request to a server.
 * It dispatches "change" when the slide or `isPresenting` changes.
 */
export class Presenter extends EventTarget {
  /** @type {Talk} */
  talk = { id: "", slides: [] };
  slideIndex = 0;
  slideView = new SlideView([
    createToolButton("Back", "←", () => this.showPreviousSlide()),
    createToolButton("Next", "→", () => this.advanceTalk()),
    createToolButton("Notes", "N", () => this.openNotes()),
    createToolButton("Light or dark", "T", () => this.toggleTheme()),
    createToolButton("Full screen", "F", () => this.startPresentation(), "lt-enter"),
    createToolButton("Leave", "Esc", () => this.stopPresentation(), "lt-exit"),
  ]);
  player = this.slideView.player;
  root = this.slideView.root;
  fullscreenDialog = new FullscreenDialog(this.root, () => this.#handleDialogClose());
  #notesWindow = new NotesWindow(this);
  /** The state of each slide when it was last hidden, by id. @type {Map<string, SlideState>} */
  #savedStates = new Map();
  /** Identifies the slide and the Scenes that the slide view shows. */
  #currentSlideKey = "";
  /** The render key with which each reserved slide was drawn, by id. @type {Map<string, string>} */
  #renderKeys = new Map();
  #drawTimer = 0;

  /**
   * @param {HTMLElement} host
   * @param {{isStandalone?: boolean}} [options] a standalone page contains only the talk
   */
  constructor(host, { isStandalone = false } = {}) {
    super();
    const { root } = this;
    this.isStandalone = isStandalone;
    root.dataset.testid = "talk";
    root.classList.toggle("lt-standalone", this.isStandalone);
    root.addEventListener("click", (event) => this.#handleClick(event));
    host.append(Object.assign(root, { presenter: this }));
    this.slideView.addEventListener("notes", () => this.#notesWindow.updateContent());
    new ResizeObserver(() => this.scheduleDrawing()).observe(root);
    registerPresenterShortcuts(window, this);
  }

  /** @returns {Slide | undefined} */
  get slide() {
    return this.talk.slides[this.slideIndex];
  }

  get isPresenting() {
    return this.fullscreenDialog.isOpen;
  }

  /** Whether this is the editor's preview, which no audience sees. */
  get isPreview() {
    return !this.isPresenting && !this.isStandalone;
  }

  get isBlank() {
    return this.root.hasAttribute("data-blank");
  }

  set isBlank(isBlank) {
    this.root.toggleAttribute("data-blank", isBlank);
    if (isBlank) this.player.pausePlayback();
    this.#notesWindow.updateContent();
  }

  /**
   * Load a new talk, or a revision of the current one, in which case the current slide persists.
   * @param {Talk} talk
   * @param {SceneStore} sceneStore
   */
  loadTalk(talk, sceneStore) {
    const savedPosition = readSavedPosition();
    const isNewTalk = talk.id !== this.talk.id;
    const targetSlideId = isNewTalk ? savedPosition.slide : this.slide?.id;
    const targetIndex = talk.slides.findIndex(({ id }) => id === targetSlideId);
    const fallbackIndex = isNewTalk ? 0 : Math.min(this.slideIndex, talk.slides.length - 1);
    if (isNewTalk) this.#savedStates.clear();
    this.talk = talk;
    this.slideIndex = Math.max(0, targetIndex < 0 ? fallbackIndex : targetIndex);
    this.slideView.sceneStore = sceneStore;
    const wasPresenting = isNewTalk && savedPosition.presenting && savedPosition.talk === talk.id;
    if (wasPresenting) this.startPresentation();
    else this.#renderCurrentSlide();
  }

  /** Play the slide if it is paused, skip to its end if it is playing, else show the next slide. */
  advanceTalk() {
    if (this.player.isPlaying) this.player.seekToEpoch(Infinity);
    else if (this.slideView.hasView && !this.player.hasEnded) this.player.startPlayback();
    else this.showSlide(this.slideIndex + 1);
  }

  togglePlayback() {
    if (this.slideView.hasView) this.player.togglePlayback();
  }

  showPreviousSlide() {
    this.showSlide(this.slideIndex - 1, { restoresState: true });
  }

  /**
   * Show the slide at `index` in its initial state or, with `restoresState`, as it was last shown.
   * @type {(index: number, options?: {restoresState?: boolean}) => void}
   */
  showSlide(index, { restoresState = false } = {}) {
    const [currentSlide, targetSlide] = [this.slide, this.talk.slides[index]];
    if (!currentSlide || !targetSlide || targetSlide === currentSlide) return;
    this.#savedStates.set(currentSlide.id, this.slideView.getSlideState());
    if (!restoresState) this.#savedStates.delete(targetSlide.id);
    this.#renderKeys.set(currentSlide.id, this.#computeRenderKey(currentSlide));
    this.slideIndex = index;
    // A control that kept the focus would keep the play bar visible.
    if (this.player.root.contains(document.activeElement)) this.root.focus();
    this.#renderCurrentSlide();
  }

  /**
   * Play the slide at the next higher or lower learning rate, if it has one.
   * @param {1 | -1} direction
   */
  stepLearningRate(direction) {
    const choiceIndex = this.player.choiceIndex + direction;
    if (this.slide?.scenes[choiceIndex]) this.player.selectChoice(choiceIndex);
  }

  /** Open the fullscreen dialog. Without a user gesture, fullscreen waits for the next one. */
  startPresentation() {
    if (!this.slide) return;
    const wasPreview = this.isPreview;
    this.fullscreenDialog.openDialog();
    this.#savePosition();
    if (!wasPreview) return;
    // Discard the state of the preview.
    this.#savedStates.clear();
    this.#currentSlideKey = "";
    this.#renderCurrentSlide();
  }

  stopPresentation() {
    this.fullscreenDialog.closeDialog();
  }

  openNotes() {
    this.fullscreenDialog.expectPopup();
    if (this.#notesWindow.openWindow()) return;
    this.slideView.showToast("The browser blocked the notes window: allow pop-ups.");
  }

  toggleTheme() {
    this.slideView.setTheme(this.player.appearance.theme === "dark" ? "light" : "dark");
    this.scheduleDrawing();
  }

  /** Start the next step of drawing after `delayMs`, instead of the time that was scheduled. */
  scheduleDrawing(
    delayMs = this.player.findVisiblePendingPlot() ? VISIBLE_DRAW_DELAY_MS : PRERENDER_DELAY_MS,
  ) {
    clearTimeout(this.#drawTimer);
    this.#drawTimer = setTimeout(() => this.#drawNextStep(), delayMs);
  }

  #renderCurrentSlide() {
    const { slide, slideView } = this;
    const slideKey = JSON.stringify([slide?.id, slide?.scenes]);
    this.root.hidden = !slide;
    this.#reserveViews();
    slideView.setSlideNumber(this.slideIndex, this.talk.slides.length);
    if (slide && slideKey !== this.#currentSlideKey) {
      slideView.showSlide(slide, this.#savedStates.get(slide.id));
    } else if (slide) {
      slideView.updateTexts(slide);
    }
    this.#currentSlideKey = slideKey;
    this.#savePosition();
    this.scheduleDrawing();
    this.#notesWindow.updateContent();
    this.dispatchEvent(new Event("change"));
  }

  /**
   * Return the adjacent slides and the nearest 3D slides, which are slow to draw. With the next two
   * 3D slides included, most WebGL contexts are created while the first slide is shown.
   */
  #getSlidesToPrerender() {
    if (this.isPreview) return [];
    const hasView = (/** @type {Slide} */ slide) => slide.layout === "view";
    const laterSlides = this.talk.slides.slice(this.slideIndex + 1).filter(hasView);
    const earlierSlides = this.talk.slides.slice(0, this.slideIndex).filter(hasView).reverse();
    const is3D = (/** @type {Slide} */ slide) => this.slideView.has3DPanel(slide);
    const next3DIndex = laterSlides.findIndex(is3D);
    return [
      laterSlides[0],
      earlierSlides[0],
      laterSlides[next3DIndex],
      earlierSlides.find(is3D),
      laterSlides.slice(next3DIndex + 1).find(is3D),
    ].filter((slide) => slide !== undefined);
  }

  /**
   * Return a key that changes whenever `slide` must be redrawn.
   * @param {Slide} slide
   */
  #computeRenderKey({ scenes }) {
    const { clientWidth, clientHeight } = this.root;
    return [scenes, clientWidth, clientHeight, this.player.appearance.theme].join();
  }

  /**
   * Do the most urgent step of drawing, and schedule the next. A key waits for the task that is
   * running, so each step is short.
   */
  #drawNextStep() {
    const { player } = this;
    let plot = player.findVisiblePendingPlot();
    if (!plot) {
      if (player.isPlaying || this.root.matches(":active")) return this.scheduleDrawing();
      if (this.#prerenderStaleSlide()) return this.scheduleDrawing(DRAW_STEP_DELAY_MS);
      plot = player.findReservedPendingPlot();
    }
    if (!plot) return;
    player.drawNextStep(plot);
    this.scheduleDrawing(DRAW_STEP_DELAY_MS);
  }

  /**
   * Draw one stale slide, by showing it and restoring the current slide before the next paint.
   * Return false if no slide is stale.
   */
  #prerenderStaleSlide() {
    const { slideView, slide: currentSlide } = this;
    const staleSlide = this.#getSlidesToPrerender().find(
      (slide) => this.#renderKeys.get(slide.id) !== this.#computeRenderKey(slide),
    );
    if (!currentSlide || !staleSlide) return false;
    this.#renderKeys.set(staleSlide.id, this.#computeRenderKey(staleSlide));
    const currentState = slideView.getSlideState();
    const isEarlier = this.talk.slides.indexOf(staleSlide) < this.slideIndex;
    slideView.showSlide(staleSlide, isEarlier ? this.#savedStates.get(staleSlide.id) : undefined);
    slideView.showSlide(currentSlide, currentState);
    return true;
  }

  /** Reserve the panel views of the current and the prerendered slides, and free all others. */
  #reserveViews() {
    const ids = [this.slide, ...this.#getSlidesToPrerender()].flatMap((slide) => slide?.id ?? []);
    this.player.grid.reservedOwnerIds = ids;
    this.#renderKeys = new Map([...this.#renderKeys].filter(([id]) => ids.includes(id)));
  }

  /** @param {MouseEvent} event */
  #handleClick({ target }) {
    const isOnButton = target instanceof Element && target.closest("button");
    if (this.isBlank) this.isBlank = false;
    else if (!this.slideView.hasView && !this.isPreview && !isOnButton) this.advanceTalk();
  }

  #handleDialogClose() {
    this.#reserveViews();
    this.isBlank = false;
    this.player.pausePlayback();
    this.#savePosition();
    this.dispatchEvent(new Event("change"));
  }

  #savePosition() {
    const presenting = this.isPresenting && !this.isStandalone;
    const position = { talk: this.talk.id, slide: this.slide?.id, presenting };
    try {
      sessionStorage.setItem(POSITION_STORAGE_KEY, JSON.stringify(position));
    } catch {
      // If storage is disabled, a reload starts at the first slide.
    }
  }
}

/**
 * Return a button that shows `label` and the `key` that does the same.
 * @type {(label: string, key: string, onClick: () => void, className?: string) => HTMLElement}
 */
function createToolButton(label, key, onClick, className = "") {
  const button = createButton(label, onClick, `lt-tool ${className}`);
  button.dataset.key = key;
  return button;
}

/**
 * Return the ids of the talk and the slide that this tab showed before a reload.
 * @returns {{talk?: string, slide?: string, presenting?: boolean}}
 */
function readSavedPosition() {
  try {
    return JSON.parse(sessionStorage.getItem(POSITION_STORAGE_KEY) ?? "{}");
  } catch {
    return {};
  }
}
