import { createElement, setText, syncChildren } from "../../player/js/dom.js";

/** The ordered list of slides. A click or an arrow key selects one, and a drag reorders them. */
export class SlideList {
  element = createElement("ol", "lte-list");
  /** @type {Map<string, HTMLLIElement>} */
  #itemsById = new Map();
  #draggedIndex = -1;

  /**
   * @param {object} callbacks
   * @param {(index: number) => void} callbacks.onSelect
   * @param {(sourceIndex: number, targetIndex: number) => void} callbacks.onMove
   */
  constructor({ onSelect, onMove }) {
    this.onSelect = onSelect;
    this.onMove = onMove;
    this.element.ariaLabel = "Scenes";
  }

  /** @type {(slides: Slide[], currentIndex: number) => void} */
  showSlides(slides, currentIndex) {
    const hadFocus = this.element.contains(document.activeElement);
    this.#itemsById = new Map(
      slides.map(({ id }) => [id, this.#itemsById.get(id) ?? this.#createItem()]),
    );
    const items = [...this.#itemsById.values()];
    syncChildren(this.element, items);
    items.forEach((item, index) => {
      const button = /** @type {HTMLElement} */ (item.firstElementChild);
      const wasCurrent = button.ariaCurrent === "true";
      const isCurrent = index === currentIndex;
      button.title = slides[index].headline || "No headline";
      setText(button.children[0], String(index + 1));
      setText(button.children[1], button.title);
      button.ariaCurrent = String(isCurrent);
      button.tabIndex = isCurrent ? 0 : -1;
      if (!isCurrent) return;
      if (hadFocus) button.focus();
      else if (!wasCurrent) button.scrollIntoView({ block: "nearest" });
    });
  }

  #createItem() {
    const slideNumber = createElement("span", "lte-slide-number");
    const button = createElement("button", "lte-row", slideNumber, createElement("span", ""));
    const item = createElement("li", "", button);
    const getIndex = () => [...this.element.children].indexOf(item);
    button.onclick = () => {
      // Safari does not focus a button when it is clicked.
      button.focus();
      this.onSelect(getIndex());
    };
    button.onkeydown = (event) => {
      const direction = { ArrowUp: -1, ArrowDown: 1 }[event.key];
      if (!direction) return;
      event.preventDefault();
      if (event.altKey) this.onMove(getIndex(), getIndex() + direction);
      else this.onSelect(getIndex() + direction);
    };
    item.draggable = true;
    item.ondragstart = () => (this.#draggedIndex = getIndex());
    item.ondragover = (event) => {
      if (this.#draggedIndex < 0) return;
      event.preventDefault();
      item.dataset.drop = getIndex() > this.#draggedIndex ? "after" : "before";
    };
    item.ondragleave = () => delete item.dataset.drop;
    item.ondragend = () => (this.#draggedIndex = -1);
    item.ondrop = (event) => {
      event.preventDefault();
      delete item.dataset.drop;
      this.onMove(this.#draggedIndex, getIndex());
    };
    return item;
  }
}
