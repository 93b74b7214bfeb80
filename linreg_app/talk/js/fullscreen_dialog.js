import { createElement } from "../../player/js/dom.js";
import { markAsTopLayer } from "../../ui/streamlit_dom.js";

// A browser exits fullscreen when a window opens. Within this time, that does not close the dialog.
const POPUP_GRACE_PERIOD_MS = 2000;

/**
 * Moves an element into a modal dialog and shows it in fullscreen. Because the dialog is modal,
 * nothing that the page opens later can cover the element or take its key events.
 */
export class FullscreenDialog {
  /** Whether fullscreen was denied or interrupted, so that the next key should request it. */
  needsFullscreenRetry = false;
  #dialog = createElement("dialog", "lt-fullscreen-dialog");
  /** @type {HTMLElement | null} */
  #originalParent = null;
  #gracePeriodEndMs = 0;

  /**
   * @param {HTMLElement} content
   * @param {() => void} onClose
   */
  constructor(content, onClose) {
    this.content = content;
    this.onClose = onClose;
    this.#dialog.ariaLabel = "Talk";
    markAsTopLayer(this.#dialog);
    this.#dialog.onclose = () => {
      if (!this.#dialog.open) this.closeDialog();
    };
    // In fullscreen, the browser consumes Esc, so only this event reports it.
    content.onfullscreenchange = () => {
      if (document.fullscreenElement || !this.isOpen) return;
      if (performance.now() < this.#gracePeriodEndMs) this.needsFullscreenRetry = true;
      else this.closeDialog();
    };
  }

  get isOpen() {
    return this.#dialog.isConnected;
  }

  /** Open the dialog if it is closed, and request fullscreen. */
  openDialog() {
    if (!this.isOpen) {
      this.#originalParent = this.content.parentElement;
      this.#dialog.append(this.content);
      document.body.append(this.#dialog);
      this.#dialog.showModal();
    }
    this.content.focus();
    this.needsFullscreenRetry = false;
    if (!document.fullscreenEnabled || document.fullscreenElement) return;
    this.content.requestFullscreen().catch(() => (this.needsFullscreenRetry = this.isOpen));
  }

  closeDialog() {
    if (!this.isOpen) return;
    this.needsFullscreenRetry = false;
    // Closing first restores the focus. Moving the element then exits fullscreen.
    this.#dialog.close();
    this.#originalParent?.append(this.content);
    this.#dialog.remove();
    this.onClose();
  }

  /** Keep the dialog open through the fullscreen exit that opening a window causes. */
  expectPopup() {
    this.#gracePeriodEndMs = performance.now() + POPUP_GRACE_PERIOD_MS;
  }
}
