/** DOM helpers. Text is always added as text nodes, so it never passes through an HTML parser. */

const ICON_PATHS = {
  play: "M5 3v10l8.5-5z",
  pause: "M5.2 3.2h.6v9.6h-.6zM10.2 3.2h.6v9.6h-.6z",
  back: "M4 4v8M12 4v8L6.5 8z",
  forward: "M12 4v8M4 4v8l5.5-4z",
  restart: "M3 8a5 5 0 1 0 1.7-3.8L3 5.8M3 2.6v3.2h3.2",
  enlarge: "M9.5 3H13v3.5M13 3 9.2 6.8M6.5 13H3V9.5M3 13l3.8-3.8",
  shrink: "M13 6.8H9.2V3M9.2 6.8 13.2 2.8M3 9.2h3.8V13M6.8 9.2l-4 4",
};

/** @typedef {keyof typeof ICON_PATHS} IconName */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tagName
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function createElement(tagName, className, ...children) {
  const element = document.createElement(tagName);
  element.className = className;
  element.append(...children);
  return element;
}

/** @type {(label: string, onClick: () => void, className?: string) => HTMLButtonElement} */
export function createButton(label, onClick, className = "lp-text-button") {
  const button = createElement("button", className, label);
  button.type = "button";
  button.onclick = onClick;
  // A click leaves the focus on the player, so that Space still plays and pauses.
  button.onmousedown = (event) => event.preventDefault();
  return button;
}

/** @type {(iconName: IconName, label: string, onClick: () => void) => HTMLButtonElement} */
export function createIconButton(iconName, label, onClick) {
  const button = createButton("", onClick, "lp-icon");
  setIcon(button, iconName, label);
  return button;
}

/** @type {(element: HTMLElement, iconName: IconName, label: string) => void} */
export function setIcon(element, iconName, label) {
  if (element.dataset.icon === iconName && element.title === label) return;
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("aria-hidden", "true");
  const path = svg.appendChild(document.createElementNS(namespace, "path"));
  path.setAttribute("d", ICON_PATHS[iconName]);
  element.replaceChildren(svg);
  element.dataset.icon = iconName;
  element.title = element.ariaLabel = label;
}

/**
 * @param {string} label
 * @param {string[]} optionLabels
 * @param {(index: number) => void} onSelect
 */
export function createSelect(label, optionLabels, onSelect) {
  const options = optionLabels.map((text) => createElement("option", "", text));
  const select = createElement("select", "lp-select", ...options);
  select.title = select.ariaLabel = label;
  // A selection with the mouse releases the focus, so that the player's shortcuts work again.
  let isOpenedByPointer = false;
  select.onpointerdown = () => (isOpenedByPointer = true);
  select.onblur = () => (isOpenedByPointer = false);
  select.onchange = () => {
    if (isOpenedByPointer) select.blur();
    onSelect(select.selectedIndex);
  };
  return select;
}

/**
 * Set the text of `node` only if it differs, which avoids a needless layout.
 * @type {(node: Node, text: string) => void}
 */
export function setText(node, text) {
  if (node.textContent === text) return;
  // Replacing the text node would restyle the `:has` rules and notify each MutationObserver.
  const { firstChild, lastChild } = node;
  const target = text && firstChild instanceof Text && firstChild === lastChild ? firstChild : node;
  target.textContent = text;
}

/**
 * Set the children of `parent`, and restore the focus, which a child loses when it is moved.
 * @type {(parent: Element, children: Element[]) => void}
 */
export function syncChildren(parent, children) {
  const focusedElement = document.activeElement;
  for (const child of [...parent.children]) if (!children.includes(child)) child.remove();
  children.forEach((child, i) => {
    if (parent.children[i] !== child) parent.insertBefore(child, parent.children[i] ?? null);
  });
  if (focusedElement instanceof HTMLElement && focusedElement !== document.activeElement) {
    focusedElement.focus({ preventScroll: true });
  }
}

/** @param {HTMLCanvasElement} canvas */
export function getContext2D(canvas, willReadFrequently = false) {
  return /** @type {Context2D} */ (canvas.getContext("2d", { willReadFrequently }));
}
