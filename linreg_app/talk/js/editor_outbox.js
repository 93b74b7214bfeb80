/**
 * The hidden component of talk/ui/state.py, which delivers the editor's edits to the session. It is
 * on every page, and Python sends this script inline, so it imports nothing.
 */

const STORAGE_KEY = "linreg-undelivered-outlines";

/** @typedef {{kind: string, revision: number}} Outline */

/**
 * Sends each talk's last outline until a run acknowledges its revision. A page change, a reload or
 * a restart of the server can drop any one message.
 */
export class OutlineOutbox {
  /** @type {Map<string, Outline>} */
  #outlinesByKind = new Map();
  /** @type {Record<string, number>} */
  #appliedRevisions = {};
  /** @type {StreamlitComponent | null} */
  #component = null;
  /** The timeout of the scheduled delivery, or 0. */
  #timeoutId = 0;

  constructor() {
    for (const outline of takeStoredOutlines()) this.#outlinesByKind.set(outline.kind, outline);
    addEventListener("pagehide", () => storeOutlines(this.#listUndeliveredOutlines()));
    // A message would return to the previous page. The next page's run delivers the outlines.
    addEventListener("popstate", () => this.#cancelDelivery());
  }

  /** @param {TalkMessage} talk */
  addOutline({ id, kind, revision, title, slides }) {
    const entries = slides.map(({ id, layout, headline, text, notes, view_state }) => ({
      id,
      layout,
      headline: headline.toWellFormed(),
      text: text.toWellFormed(),
      notes: notes.toWellFormed(),
      view_state,
    }));
    const outline = { kind, draft_id: id, revision, title: title.toWellFormed(), slides: entries };
    this.#outlinesByKind.set(kind, outline);
  }

  /** @param {number} delayMs */
  scheduleDelivery(delayMs) {
    this.#cancelDelivery();
    this.#timeoutId = setTimeout(() => this.#sendOutlines(), delayMs);
  }

  /** Start the scheduled delivery at once, if there is one. */
  flushDelivery() {
    if (this.#timeoutId) this.#sendOutlines();
  }

  /** @param {StreamlitComponent} component */
  receiveAcknowledgment(component) {
    this.#component = component;
    this.#appliedRevisions = component.data.applied_revisions;
    if (!this.#timeoutId) this.#sendOutlines();
  }

  #sendOutlines() {
    this.#cancelDelivery();
    const outlines = this.#listUndeliveredOutlines();
    // Unlike a trigger, a state value is repeated in a later message that supersedes this one.
    if (outlines.length) this.#component?.setStateValue("outlines", outlines);
  }

  #cancelDelivery() {
    clearTimeout(this.#timeoutId);
    this.#timeoutId = 0;
  }

  #listUndeliveredOutlines() {
    return [...this.#outlinesByKind.values()].filter(
      ({ kind, revision }) => revision > (this.#appliedRevisions[kind] ?? 0),
    );
  }
}

/** @param {StreamlitComponent} component */
export default function mountComponent(component) {
  (window.linregOutlineOutbox ??= new OutlineOutbox()).receiveAcknowledgment(component);
}

/** @param {Outline[]} outlines */
function storeOutlines(outlines) {
  try {
    if (outlines.length) sessionStorage.setItem(STORAGE_KEY, JSON.stringify(outlines));
  } catch {
    // If storage is disabled, a reload starts a new session, which has no such drafts.
  }
}

/** @returns {Outline[]} */
function takeStoredOutlines() {
  try {
    const content = sessionStorage.getItem(STORAGE_KEY);
    sessionStorage.removeItem(STORAGE_KEY);
    return JSON.parse(content ?? "[]");
  } catch {
    return [];
  }
}
