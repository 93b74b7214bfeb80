/** @import { Presenter } from "./presenter.js" */

/** @typedef {(presenter: Presenter) => void} Command */

/** @type {Command} */
const advanceTalk = (presenter) => presenter.advanceTalk();
/** @type {Command} */
const showPreviousSlide = (presenter) => presenter.showPreviousSlide();
/** @type {Command} */
const toggleBlank = (presenter) => (presenter.isBlank = !presenter.isBlank);

/** The commands that also work in the preview, by lowercase key. @type {Record<string, Command>} */
const NAVIGATION_COMMANDS = {
  pagedown: advanceTalk,
  arrowright: advanceTalk,
  arrowdown: advanceTalk,
  " ": advanceTalk,
  pageup: showPreviousSlide,
  arrowleft: showPreviousSlide,
  arrowup: showPreviousSlide,
};
/** @type {Record<string, Command>} */
const ALL_COMMANDS = {
  ...NAVIGATION_COMMANDS,
  home: (presenter) => presenter.showSlide(0),
  end: (presenter) => presenter.showSlide(presenter.talk.slides.length - 1),
  b: toggleBlank,
  ".": toggleBlank,
  p: (presenter) => presenter.togglePlayback(),
  "+": (presenter) => presenter.stepLearningRate(1),
  "=": (presenter) => presenter.stepLearningRate(1),
  "-": (presenter) => presenter.stepLearningRate(-1),
  t: (presenter) => presenter.toggleTheme(),
  n: (presenter) => presenter.openNotes(),
  f: (presenter) => presenter.startPresentation(),
  // The start button of a presentation remote sends F5, and an offline reload would end the talk.
  f5: (presenter) => presenter.startPresentation(),
  escape: (presenter) => presenter.stopPresentation(),
};

/**
 * Handle the presenter's keys in the capture phase, so that they work whichever control has focus.
 * @param {Window} sourceWindow the talk's window or the notes window
 * @param {Presenter} presenter
 */
export function registerPresenterShortcuts(sourceWindow, presenter) {
  const isMainWindow = sourceWindow === window;
  const handleKeyDown = (/** @type {KeyboardEvent} */ event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !presenter.root.isConnected) return;
    const key = event.key?.toLowerCase();
    const target = /** @type {Element} */ (event.target);
    // Block Streamlit's own shortcuts, such as C, which opens a dialog to clear its caches.
    if (presenter.isPresenting && key !== "tab") event.stopImmediatePropagation();
    const isForPreview =
      !isMainWindow ||
      target === document.body ||
      presenter.root.contains(target) ||
      isUnusedByEditor(target, key);
    if (presenter.isPreview && !isForPreview) return;
    const command = (presenter.isPreview ? NAVIGATION_COMMANDS : ALL_COMMANDS)[key];
    if (!command || (/^arrow(up|down)$/.test(key) && target.localName === "select")) return;
    event.preventDefault();
    // Auto-repeat from a held button must not skip through the slides.
    if (event.repeat) return;
    const { needsFullscreenRetry } = presenter.fullscreenDialog;
    if (needsFullscreenRetry && isMainWindow && key in NAVIGATION_COMMANDS) {
      presenter.startPresentation();
    }
    if (presenter.isBlank && command !== toggleBlank && key !== "escape") presenter.isBlank = false;
    else command(presenter);
    // Another key is likely to follow, and must not wait for a step of drawing.
    presenter.scheduleDrawing();
  };
  sourceWindow.addEventListener("keydown", handleKeyDown, true);
}

/**
 * Return whether `target` is a control of the editor that has no use of its own for `key`.
 * @type {(target: Element, key: string) => boolean}
 */
function isUnusedByEditor(target, key) {
  if (target.matches(".lte-row")) return !/^arrow(up|down)$/.test(key);
  return target.matches(".lte-button") && key !== " ";
}
