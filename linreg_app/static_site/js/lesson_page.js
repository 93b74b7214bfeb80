/** A recorded section of a lesson. Its controls select among states that Python has computed. */

import { createElement, setText } from "../../player/js/dom.js";
import { Player, deserializeScenes } from "../../player/js/index.js";

/**
 * @typedef {object} Control the fields of controls.py's Control that the page reads
 * @property {string} key
 * @property {"segments" | "slider" | "counter"} kind
 * @property {string[]} choice_labels
 * @property {number} default_index
 * @property {(number | null)[] | null} values
 */
/**
 * @typedef {object} LessonData
 * @property {Control[]} controls
 * @property {string[]} markups
 * @property {{markup_index: number, summary: string}[]} states the last control varies fastest
 * @property {SerializedScenes} serialized_scenes one Scene for each state, or none
 */

export class LessonPage {
  #playerHost = createElement("div", "ls-player-host");
  /** @type {Player | null} */
  #player = null;

  /**
   * @param {HTMLElement} main
   * @param {LessonData} data
   */
  constructor(main, data) {
    this.main = main;
    this.data = data;
    this.choiceIndices = data.controls.map((control) => control.default_index);
    main.addEventListener("input", ({ target }) => {
      if (!(target instanceof HTMLInputElement)) return;
      // A slider shows each finished run while it moves, as in the app.
      this.#selectChoice(this.#findControlIndex(target), +target.value, target.type !== "range");
    });
    main.addEventListener("click", ({ target }) => {
      if (target instanceof HTMLButtonElement) this.#handleButtonClick(target);
    });
  }

  /** @param {boolean} autoplay if false, the Scene is shown at its end */
  showSelectedState(autoplay) {
    const { controls, markups, states, serialized_scenes: serializedScenes } = this.data;
    const stateIndex = controls.reduce(
      (offset, { choice_labels }, i) => offset * choice_labels.length + this.choiceIndices[i],
      0,
    );
    const { markup_index: markupIndex, summary } = states[stateIndex];
    this.#getElement("[data-testid=strip]").innerHTML = summary;
    const content = createElement("div", "ls-content");
    content.innerHTML = markups[markupIndex];
    patchNode(this.#getElement(".ls-content"), content);
    controls.forEach((control, index) => this.#updateControl(control, this.choiceIndices[index]));

    const serializedScene = serializedScenes.scenes[stateIndex];
    if (!serializedScene) return;
    const slot = this.#getElement(".ls-player");
    if (this.#playerHost.parentElement !== slot) slot.append(this.#playerHost);
    this.#player ??= this.#createPlayer(!slot.matches(".ls-fill"));
    const [scene] = deserializeScenes({ ...serializedScenes, scenes: [serializedScene] });
    if (scene.id === this.#player.frameState?.scene.id) return;
    this.#player.showScene(scene, { autoplay, epoch: autoplay ? 0 : Infinity });
  }

  /** @param {boolean} enlargesToWindow */
  #createPlayer(enlargesToWindow) {
    const player = new Player(this.#playerHost, { enlargesToWindow });
    player.addEventListener("input", (event) => {
      const { detail } = /** @type {CustomEvent} */ (event);
      if (detail?.type === "rate") this.#selectNearestRate(detail.x);
    });
    return player;
  }

  /** @param {number} rate the position of a click on the learning-rate sweep */
  #selectNearestRate(rate) {
    const controlIndex = this.data.controls.findIndex(({ values }) => values);
    const distances = (this.data.controls[controlIndex].values ?? []).map((value) =>
      value ? Math.abs(Math.log(value / rate)) : Infinity,
    );
    this.#selectChoice(controlIndex, distances.indexOf(Math.min(...distances)), false);
  }

  /** @param {HTMLButtonElement} button */
  #handleButtonClick(button) {
    if (button.matches(".ls-copy")) {
      getSelection()?.selectAllChildren(this.#getElement(".ls-code pre"));
      // Unlike the Clipboard API, this also works over plain HTTP.
      if (document.execCommand("copy")) getSelection()?.removeAllRanges();
    } else if (button.matches(".ls-reset")) {
      this.choiceIndices = this.data.controls.map((control) => control.default_index);
      this.showSelectedState(true);
    } else if (button.dataset.control) {
      const index = this.#findControlIndex(button);
      const choiceCount = this.data.controls[index].choice_labels.length;
      this.#selectChoice(index, (this.choiceIndices[index] + 1) % choiceCount, true);
    }
  }

  /** @type {(controlIndex: number, choiceIndex: number, autoplay: boolean) => void} */
  #selectChoice(controlIndex, choiceIndex, autoplay) {
    if (controlIndex < 0) return;
    this.choiceIndices[controlIndex] = choiceIndex;
    this.showSelectedState(autoplay);
  }

  /** @type {(control: Control, choiceIndex: number) => void} */
  #updateControl({ key, kind, choice_labels: labels }, choiceIndex) {
    const element = this.#getElement(`[data-control="${CSS.escape(key)}"]`);
    const inputs = element.querySelectorAll("input");
    if (kind === "segments") inputs[choiceIndex].checked = true;
    // A counter starts again after its last choice, unless another button does that.
    if (kind === "counter" && this.main.querySelector(".ls-reset"))
      element.toggleAttribute("disabled", choiceIndex === labels.length - 1);
    if (kind !== "slider") return;
    inputs[0].valueAsNumber = choiceIndex;
    inputs[0].ariaValueText = labels[choiceIndex];
    setText(/** @type {HTMLElement} */ (element.lastElementChild), labels[choiceIndex]);
  }

  /** @param {HTMLElement} element */
  #findControlIndex(element) {
    const key = element.closest("[data-control]")?.getAttribute("data-control");
    return this.data.controls.findIndex((control) => control.key === key);
  }

  /** @param {string} selector */
  #getElement(selector) {
    return /** @type {HTMLElement} */ (this.main.querySelector(selector));
  }
}

/**
 * Make `node` equal to `target`. The player and the controls stay, so a drag or the focus continues.
 * @type {(node: ChildNode, target: ChildNode) => void}
 */
function patchNode(node, target) {
  const isSameElement = node.cloneNode().isEqualNode(target.cloneNode());
  if (isSameElement && node instanceof Element && node.matches(".ls-player, [data-control]")) return;
  if (!isSameElement || node.childNodes.length !== target.childNodes.length) {
    node.replaceWith(target);
    return;
  }
  const targetChildren = [...target.childNodes];
  [...node.childNodes].forEach((child, index) => patchNode(child, targetChildren[index]));
}
