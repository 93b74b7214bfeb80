import { createButton, createElement, setText } from "../../player/js/dom.js";
import { registerPresenterShortcuts } from "./presenter_shortcuts.js";

const STYLE_SHEET = `
body { display: flex; flex-direction: column; gap: 0.7em; box-sizing: border-box; height: 100vh;
  margin: 0; padding: 1em 1.3em; font: clamp(15px, 2.6vw, 26px)/1.4 system-ui, sans-serif;
  background: ${PALETTES.dark.background}; color: ${PALETTES.dark.text};
  color-scheme: dark; overflow-wrap: anywhere; }
h1, p { margin: 0; }
h1 { font-size: 1.35em; line-height: 1.2; }
header, footer { display: flex; align-items: center; gap: 0.7em; }
header, footer, .caption, .omitted { color: ${PALETTES.dark.muted}; font-size: 0.85em; }
.caption { max-height: 30vh; overflow: auto; white-space: pre-line; }
.position, .next-headline { flex: 1; }
main { flex: 1; overflow: auto; white-space: pre-wrap; }
.notes { margin-bottom: 0.7em; font-size: 1.15em; }
button { flex: none; padding: 0.35em 0.9em; border: 0; border-radius: 0.4em; font: inherit;
  background: ${PALETTES.dark.grid}; font-variant-numeric: tabular-nums; cursor: pointer; }`;

/** The speaker's notes in a second window. This page builds its DOM, so it needs no server. */
export class NotesWindow {
  /** @type {Window | null} */
  #window = null;
  /** @type {Record<string, HTMLElement>} */
  #fields = {};

  /** @param {import("./presenter.js").Presenter} presenter */
  constructor(presenter) {
    this.presenter = presenter;
    // Without this page, the window would show stale notes.
    addEventListener("pagehide", () => this.#window?.close());
  }

  /** Open or focus the window. Return false if the browser blocked it. */
  openWindow() {
    if (this.#window && !this.#window.closed) {
      this.#window.focus();
      return true;
    }
    const popup = (this.#window = window.open("", "_blank", "popup,width=760,height=560"));
    if (!popup) return false;
    const { presenter } = this;
    const fields = (this.#fields = {
      position: createElement("p", "position"),
      headline: createElement("h1", ""),
      caption: createElement("p", "caption"),
      notes: createElement("p", "notes"),
      omitted: createElement("p", "omitted"),
      nextHeadline: createElement("p", "next-headline"),
    });
    const backButton = createButton("Back", () => presenter.showPreviousSlide());
    const nextButton = createButton("Next", () => presenter.advanceTalk());
    popup.document.title = "Notes";
    popup.document.documentElement.lang = "en";
    popup.document.head.append(createElement("style", "", STYLE_SHEET));
    popup.document.body.append(
      createElement("header", "", fields.position, createStopwatch(popup)),
      fields.headline,
      fields.caption,
      createElement("main", "", fields.notes, fields.omitted),
      createElement("footer", "", fields.nextHeadline, backButton, nextButton),
    );
    registerPresenterShortcuts(popup, presenter);
    this.updateContent();
    return true;
  }

  updateContent() {
    const { slide, slideIndex, talk, isBlank, slideView } = this.presenter;
    if (!slide || !this.#window || this.#window.closed) return;
    const nextSlide = talk.slides[slideIndex + 1];
    const blankSuffix = isBlank ? " · the screen is blank" : "";
    const texts = {
      position: `Scene ${slideIndex + 1} of ${talk.slides.length}${blankSuffix}`,
      headline: slide.headline,
      caption: slideView.hasView ? slideView.caption : slide.text,
      notes: slide.notes,
      omitted: slideView.omittedText,
      nextHeadline: nextSlide ? `Coming: ${nextSlide.headline}` : "This is the last scene.",
    };
    for (const [name, text] of Object.entries(texts)) setText(this.#fields[name], text);
  }
}

/**
 * Return a button that shows the elapsed time and resets it when clicked.
 * @param {Window} ownerWindow runs the timer, which stops when it closes
 */
function createStopwatch(ownerWindow) {
  let startTimeMs = Date.now();
  const updateLabel = () => {
    const seconds = Math.floor((Date.now() - startTimeMs) / 1000);
    setText(button, `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`);
  };
  const button = createButton("0:00", () => {
    startTimeMs = Date.now();
    updateLabel();
  });
  button.title = "Time so far. Click to start it again.";
  ownerWindow.setInterval(updateLabel, 500);
  return button;
}
