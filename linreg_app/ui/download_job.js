/** Produces one file and hands it to the browser, with a notification of its progress or error. */

import { applyPalette } from "../player/js/colors.js";
import { createButton, createElement, setText } from "../player/js/dom.js";

const OBJECT_URL_LIFETIME_MS = 60_000;

export class DownloadJob {
  #statusText = createElement("span", "");
  #progressBar = createElement("progress", "");
  #abortController = new AbortController();
  #closeButton = createButton("Cancel", () => this.#closeJob(), "");
  #notification = createElement("div", "lr-job");
  /** Aborts when the job is canceled. */
  signal = this.#abortController.signal;

  /**
   * @param {string} fileName
   * @param {Theme} theme
   */
  constructor(fileName, theme) {
    this.fileName = fileName;
    this.#notification.append(this.#statusText, this.#closeButton, this.#progressBar);
    this.#notification.role = "status";
    this.#notification.dataset.testid = "download-job";
    applyPalette(this.#notification, theme);
    const container = document.querySelector(".lr-jobs") ?? createElement("div", "lr-jobs");
    document.body.appendChild(container).append(this.#notification);
    this.showProgress("Preparing");
  }

  /**
   * Download the result of `createBlob` as `this.fileName`, or show the error that it throws.
   * @param {() => Promise<Blob>} createBlob
   */
  async runDownload(createBlob) {
    try {
      const blob = await createBlob();
      this.signal.throwIfAborted();
      if (isSecureContext) saveBlob(blob, this.fileName, OBJECT_URL_LIFETIME_MS);
      else saveBlobFromSandbox(blob, this.fileName);
      this.#closeJob();
    } catch (error) {
      const { message } = /** @type {Error} */ (error);
      this.#statusText.textContent = `${this.fileName} was not saved. ${message}`;
      this.#notification.role = "alert";
      this.#closeButton.textContent = "Close";
      this.#progressBar.remove();
    }
  }

  /** @type {(phase: string, progress?: number) => void} */
  showProgress(phase, progress) {
    setText(this.#statusText, `${phase} ${this.fileName}…`);
    if (progress === undefined) this.#progressBar.removeAttribute("value");
    else this.#progressBar.value = progress;
  }

  /**
   * Return the body of a request to the app's server, or throw an Error that states the cause.
   * The `cause` of that Error is the response's status, if there is a response.
   * @param {string} url relative to the page
   * @param {RequestInit} [options]
   */
  async fetchBlob(url, options) {
    const absoluteUrl = new URL(url, performance.getEntriesByType("navigation")[0].name);
    const response = await fetch(absoluteUrl, { ...options, signal: this.signal }).catch(() => {
      throw new Error("The server did not answer.");
    });
    if (response.ok) return response.blob();
    // The app reports errors as plain text. Any other body comes from a proxy.
    const isPlainText = response.headers.get("Content-Type")?.startsWith("text/plain");
    const message = isPlainText ? await response.text() : `The server answered ${response.status}.`;
    throw new Error(message, { cause: response.status });
  }

  #closeJob() {
    this.#abortController.abort();
    this.#notification.remove();
  }
}

/**
 * The source of this function also runs in another frame, so it may use only its arguments.
 * @type {(blob: Blob, fileName: string, lifetimeMs: number) => void}
 */
function saveBlob(blob, fileName, lifetimeMs) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), lifetimeMs);
}

/**
 * Chromium blocks an HTML, Python or XLSX download that a plain HTTP origin starts, even from a
 * blob or data URL. A sandboxed frame has an opaque origin, to which that rule does not apply.
 * @type {(blob: Blob, fileName: string) => void}
 */
function saveBlobFromSandbox(blob, fileName) {
  const frame = Object.assign(createElement("iframe", ""), { hidden: true });
  frame.sandbox.add("allow-scripts", "allow-downloads");
  frame.srcdoc = `<script>onmessage = ({ data }) => (${saveBlob})(...data)</script>`;
  frame.onload = () =>
    frame.contentWindow?.postMessage([blob, fileName, OBJECT_URL_LIFETIME_MS], "*");
  document.body.append(frame);
  setTimeout(() => frame.remove(), OBJECT_URL_LIFETIME_MS);
}
