import { applyPalette } from "../../player/js/colors.js";
import { createButton, createElement, setText } from "../../player/js/dom.js";
import { Presenter } from "./presenter.js";
import { SlideList } from "./slide_list.js";
import { createTextSlide } from "./text_slide.js";

const DEBOUNCE_MS = 400;
const SHORTCUT_HINT = ["→ play, finish, next", "← back", "B blank", "Esc leave"]
  .map((hint) => hint.replaceAll(" ", "\u00a0"))
  .join("  ·  ");
const BULLET_HINT = "Start a line with “- ” for a bullet.";
const OFFLINE_MESSAGE =
  "The server is disconnected. The talk still plays, and edits are kept until it reconnects.";

/** The slide list, the preview and the text fields. Edits apply locally before they are sent. */
export class TalkEditor {
  /** @type {(triggerName: string, value: string) => void} */
  sendTrigger = () => {};
  /** The displayed talk, including local edits. @type {TalkMessage | null} */
  #talk = null;
  /** The server's last message, until it is applied. @type {[TalkMessage, SceneStore] | null} */
  #pendingUpdate = null;
  #isConnected = true;
  /** The highest revision that this editor has sent or received, for any talk. */
  #lastRevision = 0;
  /** @type {Theme | null} */
  #theme = null;
  #titleInput = createElement("input", "lte-title");
  #headlineInput = createElement("input", "lte-headline");
  #textInput = createElement("textarea", "lte-text");
  #hint = createElement("p", "lte-hint");
  #notesInput = createElement("textarea", "lte-notes");
  #status = createElement("span", "lte-status", SHORTCUT_HINT);
  #preview = createElement("div", "lte-preview");
  presenter = new Presenter(this.#preview);
  #slideList = new SlideList({
    onSelect: (index) => this.presenter.showSlide(index),
    onMove: (sourceIndex, targetIndex) => this.#moveSlide(sourceIndex, targetIndex),
  });
  #addButtons = [
    createEditorButton("Add title", "A title slide, after this scene.", () =>
      this.#addSlide(createTextSlide("title", this.#titleInput.value)),
    ),
    createEditorButton("Add text", "A slide of text or bullets, after this scene.", () =>
      this.#addSlide(createTextSlide("text", "")),
    ),
  ];
  #moveUpButton = createEditorButton("Move up", "Or drag it in the list.", () =>
    this.#moveCurrentSlide(-1),
  );
  #moveDownButton = createEditorButton("Move down", "Or drag it in the list.", () =>
    this.#moveCurrentSlide(1),
  );
  #saveViewButton = createEditorButton(
    "Keep this view",
    "Open the scene with the camera and tabs as they are now.",
    () => this.#saveViewState(),
  );
  #copyButton = createEditorButton("Add to my talk", "Copy this scene to your own talk.", () =>
    this.#copyCurrentSlide(),
  );

  constructor() {
    const { presenter } = this;
    const presentButton = createEditorButton("Present", "Full screen, from this scene.", () =>
      presenter.startPresentation(),
    );
    presentButton.classList.add("lte-primary");
    const notesButton = createEditorButton("Notes window", "Put it on your own screen.", () =>
      presenter.openNotes(),
    );
    const removeButton = createEditorButton("Remove", "Take this scene out of the talk.", () =>
      this.#commitEdit(presenter.talk.slides.toSpliced(presenter.slideIndex, 1)),
    );
    this.#status.role = "status";
    this.#titleInput.ariaLabel = this.#titleInput.title = "Title of the talk";
    this.#headlineInput.ariaLabel = this.#headlineInput.placeholder = "Headline";
    this.#textInput.ariaLabel = this.#textInput.placeholder = "Text on the slide";
    this.#notesInput.ariaLabel = "Notes";
    this.#notesInput.placeholder = "Notes show in the notes window, never on the slide.";
    for (const field of [this.#titleInput, this.#headlineInput, this.#textInput, this.#notesInput]) {
      field.oninput = () => this.#handleTextInput();
      // The text must precede the message of the button or link that takes the focus.
      field.onblur = () => window.linregOutlineOutbox.flushDelivery();
    }
    const fieldRow = createElement("div", "lte-field-row");
    fieldRow.append(this.#headlineInput, this.#saveViewButton, this.#copyButton);
    const textRow = createElement("div", "lte-field-row", this.#textInput, this.#notesInput);
    this.element = createElement(
      "div",
      "lte",
      this.#titleInput,
      createElement("div", "lte-top", presentButton, notesButton, this.#status),
      this.#slideList.element,
      createElement("div", "lte-add", ...this.#addButtons),
      createElement("div", "lte-order", this.#moveUpButton, this.#moveDownButton, removeButton),
      createElement("div", "lte-preview-area", this.#preview),
      createElement("div", "lte-fields", fieldRow, textRow, this.#hint),
    );
    this.element.dataset.testid = "talk-editor";
    presenter.slideView.addEventListener("notes", () => this.#updateHint());
    presenter.addEventListener("change", () => {
      this.#updateControls();
      if (this.#pendingUpdate) queueMicrotask(() => this.#applyPendingUpdate());
    });
  }

  /** @type {(message: TalkMessage, sceneStore: SceneStore) => void} */
  receiveMessage(message, sceneStore) {
    this.#pendingUpdate = [message, sceneStore];
    this.#applyPendingUpdate();
  }

  /**
   * Apply the app's theme if it has changed. Until then, a theme that the speaker toggled persists.
   * @param {Theme} theme
   */
  setTheme(theme) {
    if (theme === this.#theme) return;
    this.#theme = theme;
    this.presenter.slideView.setTheme(theme);
    applyPalette(this.element, theme);
  }

  /** @param {boolean} isConnected */
  setConnectionState(isConnected) {
    this.#isConnected = isConnected;
    this.#updateControls();
  }

  /** Apply the server's last message, unless a presentation is running or it lacks local edits. */
  #applyPendingUpdate() {
    if (!this.#pendingUpdate || this.presenter.isPresenting) return;
    const [serverTalk, sceneStore] = this.#pendingUpdate;
    this.#pendingUpdate = null;
    this.#lastRevision = Math.max(this.#lastRevision, serverTalk.revision);
    if (this.#talk?.id === serverTalk.id && serverTalk.revision < this.#talk.revision) return;
    this.#talk = serverTalk;
    this.#titleInput.maxLength = this.#headlineInput.maxLength = serverTalk.limits.headline;
    this.#textInput.maxLength = serverTalk.limits.text;
    this.#notesInput.maxLength = serverTalk.limits.notes;
    this.presenter.loadTalk(serverTalk, sceneStore);
  }

  #updateControls() {
    const { slide, slideIndex, talk } = this.presenter;
    this.#slideList.showSlides(talk.slides, slideIndex);
    setFieldValue(this.#titleInput, this.#talk?.title ?? "");
    setFieldValue(this.#headlineInput, slide?.headline ?? "");
    setFieldValue(this.#textInput, slide?.text ?? "");
    setFieldValue(this.#notesInput, slide?.notes ?? "");
    this.#textInput.hidden = slide?.layout === "view";
    this.#saveViewButton.hidden = slide?.layout !== "view";
    const isFull = talk.slides.length >= (this.#talk?.limits.slides ?? 0);
    for (const button of this.#addButtons) button.disabled = isFull;
    this.#moveUpButton.disabled = slideIndex === 0;
    this.#moveDownButton.disabled = slideIndex >= talk.slides.length - 1;
    this.#copyButton.hidden = this.#talk?.kind === "own";
    this.#copyButton.disabled = !this.#isConnected;
    setText(this.#status, this.#isConnected ? SHORTCUT_HINT : OFFLINE_MESSAGE);
    this.#status.classList.toggle("lte-error", !this.#isConnected);
    this.#updateHint();
  }

  /** Say what a view leaves to the notes, or whether the text of another slide is too long. */
  #updateHint() {
    const { hasView, omittedText, textSlide } = this.presenter.slideView;
    const { textLength, maxLength } = this.#textInput;
    const warnings = [
      textLength >= maxLength && `The text is at its limit of ${maxLength} characters.`,
      textSlide.isTooSmall && "The text is too small for a room: divide it among slides.",
    ].filter((warning) => warning && !hasView);
    const hint = hasView ? omittedText && `Also in the notes: ${omittedText}` : BULLET_HINT;
    this.#hint.title = warnings.join(" ") || hint;
    setText(this.#hint, this.#hint.title);
    this.#hint.classList.toggle("lte-error", warnings.length > 0);
  }

  /** @param {Slide} slide */
  #addSlide(slide) {
    const { talk, slideIndex } = this.presenter;
    this.#commitEdit(talk.slides.toSpliced(slideIndex + 1, 0, slide));
    this.presenter.showSlide(slideIndex + 1);
    this.#headlineInput.select();
    this.#headlineInput.focus();
  }

  #handleTextInput() {
    if (this.#talk) this.#talk.title = this.#titleInput.value;
    const changes = {
      headline: this.#headlineInput.value,
      text: this.#textInput.value,
      notes: this.#notesInput.value,
    };
    this.#editCurrentSlide(changes, DEBOUNCE_MS);
  }

  #copyCurrentSlide() {
    this.sendTrigger("copy", this.presenter.slide?.id ?? "");
  }

  #saveViewState() {
    const { tabs, cameras, enlarged } = this.presenter.player.getViewState();
    this.#editCurrentSlide({ view_state: { tabs, cameras, enlarged } });
    this.#saveViewButton.animate({ background: ["var(--lp-exact)", "transparent"] }, 700);
  }

  /** @type {(changes: Partial<Slide>, deliveryDelayMs?: number) => void} */
  #editCurrentSlide(changes, deliveryDelayMs = 0) {
    const { talk, slideIndex } = this.presenter;
    const slides = talk.slides.map((slide, index) =>
      index === slideIndex ? { ...slide, ...changes } : slide,
    );
    this.#commitEdit(slides, deliveryDelayMs);
  }

  /** @param {1 | -1} direction */
  #moveCurrentSlide(direction) {
    this.#moveSlide(this.presenter.slideIndex, this.presenter.slideIndex + direction);
  }

  /** @type {(sourceIndex: number, targetIndex: number) => void} */
  #moveSlide(sourceIndex, targetIndex) {
    const { slides } = this.presenter.talk;
    if (sourceIndex === targetIndex || !slides[sourceIndex] || !slides[targetIndex]) return;
    this.#commitEdit(
      slides.toSpliced(sourceIndex, 1).toSpliced(targetIndex, 0, slides[sourceIndex]),
    );
  }

  /** @type {(slides: Slide[], deliveryDelayMs?: number) => void} */
  #commitEdit(slides, deliveryDelayMs = 0) {
    if (!this.#talk) return;
    this.#talk = { ...this.#talk, slides, revision: ++this.#lastRevision };
    this.presenter.loadTalk(this.#talk, this.presenter.slideView.sceneStore);
    window.linregOutlineOutbox.addOutline(this.#talk);
    // After a disconnection, the first run makes the outbox deliver.
    if (this.#isConnected) window.linregOutlineOutbox.scheduleDelivery(deliveryDelayMs);
  }
}

/** @type {(label: string, title: string, onClick: () => void) => HTMLButtonElement} */
function createEditorButton(label, title, onClick) {
  // Unlike the player's buttons, these take the focus, so that typing in a field ends.
  return Object.assign(createButton(label, onClick, "lte-button"), { title, onmousedown: null });
}

/**
 * Set the value of `field` only if it differs, because an assignment moves the caret.
 * @type {(field: HTMLInputElement | HTMLTextAreaElement, value: string) => void}
 */
function setFieldValue(field, value) {
  if (field.value !== value) field.value = value;
}
