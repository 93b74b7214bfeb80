/** A player with controls that switch between the Scenes from controlled_view.py. */

import { createElement, setText } from "../../player/js/dom.js";
import { formatInteger } from "../../player/js/format.js";
import { Player, deserializeScenes } from "../../player/js/index.js";
import { REST_DELAY_MS, copyWith3DFigures } from "../../player/js/scene_preview.js";

/**
 * @typedef {object} ControlData
 * @property {string} name
 * @property {string} label
 * @property {"slider" | "radio"} widget
 * @property {string[]} value_labels
 * @property {number} selected_index
 */

/** @typedef {{controls: ControlData[], scenes: object[]}} ControlledViewData */

let radioGroupCount = 0;

/** Shows the controls, the caption and the player of one view, at the end of `host`. */
export class ControlledView {
  #caption = createElement("span", "lv-caption");
  #epochInput = Object.assign(createElement("input", ""), { type: "number", name: "epoch", min: 0 });
  #epochNote = createElement("span", "lv-note");
  /** The epoch at which to show the next Scene. Infinity is its last. */
  #requestedEpoch = Infinity;
  /** The epoch at which this class left the player. Any other was selected in the player. */
  #shownEpoch = NaN;
  /** The update that waits for a draw in progress. @type {{isMoving: boolean} | null} */
  #pendingUpdate = null;
  #isDrawing = false;
  #restTimeoutId = 0;

  /**
   * @param {HTMLElement} host
   * @param {ControlledViewData} data
   * @param {Record<string, any>} store the arrays and figures that the Scenes refer to
   * @param {object} [options]
   * @param {boolean} [options.autoplay]
   * @param {number} [options.epoch] the epoch of the first Scene. Infinity is its last
   * @param {Partial<ViewState>} [options.viewState]
   */
  constructor(host, data, store, { autoplay = false, epoch = 0, viewState } = {}) {
    this.data = data;
    this.store = store;
    this.selectedIndices = data.controls.map((control) => control.selected_index);
    const scene = this.#getSelectedScene();
    const { slider = [], radio = [] } = Object.groupBy(
      data.controls.keys(),
      (index) => data.controls[index].widget,
    );
    /** @type {HTMLElement[]} */
    const fields = slider.map((index) => this.#createSlider(index));
    if (data.controls.length && scene.timeline) fields.push(this.#createEpochField(scene.timeline));
    const radioGroups = radio.map((index) => this.#createRadioGroup(index));
    if (radio.length) fields.push(createElement("div", "lv-groups", ...radioGroups));
    const playerHost = createElement("div", "lv-player");
    const controls = createElement("div", "lv-controls", ...fields);
    const status = createElement("p", "lv-status", this.#caption, " ", this.#epochNote);
    status.role = "status";
    this.element = createElement("div", "lv", controls, status, playerHost);
    host.append(this.element);

    this.player = new Player(playerHost);
    const observer = new MutationObserver(() => this.#syncEpochWithPlayer());
    observer.observe(this.player.root, { attributeFilter: ["data-epoch"] });
    this.#drawScene(scene, { autoplay, epoch, viewState });
  }

  #getSelectedScene() {
    const sceneIndex = this.data.controls.reduceRight(
      (index, control, i) => index * control.value_labels.length + this.selectedIndices[i],
      0,
    );
    return deserializeScenes({ scenes: [this.data.scenes[sceneIndex]], store: this.store })[0];
  }

  /** @param {number} controlIndex */
  #createSlider(controlIndex) {
    const { name, label, value_labels, selected_index } = this.data.controls[controlIndex];
    const input = createElement("input", "lv-slider");
    const lastIndex = value_labels.length - 1;
    Object.assign(input, { type: "range", name, max: lastIndex, value: selected_index });
    input.ariaLabel = label;
    const valueElement = createElement("span", "lv-value");
    valueElement.dataset.testid = `value-${name}`;
    const showValue = () => {
      setText(valueElement, (input.ariaValueText = value_labels[input.valueAsNumber]));
      input.style.setProperty("--progress", String(input.valueAsNumber / lastIndex));
    };
    input.oninput = () => {
      showValue();
      this.#selectValue(controlIndex, input.valueAsNumber, true);
    };
    showValue();
    const heading = createElement("span", "lv-label", label, valueElement);
    return createElement("label", "lv-field lv-wide", heading, input);
  }

  /** @param {number} controlIndex */
  #createRadioGroup(controlIndex) {
    const { label, value_labels, selected_index } = this.data.controls[controlIndex];
    const name = `lv-group-${radioGroupCount++}`;
    const options = value_labels.map((text, index) => {
      const input = createElement("input", "");
      Object.assign(input, { type: "radio", name, checked: index === selected_index });
      input.onchange = () => this.#selectValue(controlIndex, index, false);
      return createElement("label", "", input, text);
    });
    const group = createElement("div", "lv-options", ...options);
    Object.assign(group, { role: "radiogroup", ariaLabel: label });
    return createElement("div", "lv-field", createElement("span", "lv-label", label), group);
  }

  /** @param {Timeline} timeline */
  #createEpochField({ step_label }) {
    const input = this.#epochInput;
    input.ariaLabel = step_label;
    input.oninput = () => {
      if (Number.isNaN(input.valueAsNumber)) return;
      this.#requestedEpoch = Math.max(0, Math.round(input.valueAsNumber));
      this.player.seekToEpoch(this.#requestedEpoch);
      this.#pauseAtStoredFrame();
    };
    input.onchange = input.onblur = () => (input.valueAsNumber = this.#getPlayerEpoch());
    const heading = createElement("span", "lv-label", step_label);
    return createElement("label", "lv-field lv-epoch", heading, input);
  }

  /** @type {(controlIndex: number, valueIndex: number, isMoving: boolean) => void} */
  #selectValue(controlIndex, valueIndex, isMoving) {
    this.selectedIndices[controlIndex] = valueIndex;
    clearTimeout(this.#restTimeoutId);
    if (isMoving) this.#restTimeoutId = setTimeout(() => this.#updateScene(false), REST_DELAY_MS);
    this.#updateScene(isMoving);
  }

  /**
   * Draw one Scene at a time, and skip the values that a slider passes meanwhile.
   * @param {boolean} isMoving if true, the marks change but the 3D figures do not
   */
  async #updateScene(isMoving) {
    this.#pendingUpdate = { isMoving };
    if (this.#isDrawing) return;
    this.#isDrawing = true;
    try {
      while (this.#pendingUpdate) {
        const shownScene = this.player.frameState?.scene;
        let scene = this.#getSelectedScene();
        const { isMoving } = this.#pendingUpdate;
        this.#pendingUpdate = null;
        if (isMoving && shownScene) scene = copyWith3DFigures(scene, shownScene);
        if (scene.id === shownScene?.id) continue;
        await this.#drawScene(scene, { autoplay: false, epoch: this.#requestedEpoch });
      }
    } finally {
      this.#isDrawing = false;
    }
  }

  /** @type {(scene: Scene, options: Parameters<Player["showScene"]>[1]) => Promise<void>} */
  #drawScene(scene, options) {
    setText(this.#caption, scene.caption);
    const pendingDraw = this.player.showScene(scene, options);
    if (!this.player.isPlaying) this.#pauseAtStoredFrame();
    return pendingDraw;
  }

  /** Move to a stored frame, whose numbers are exact, and say if it is not the requested epoch. */
  #pauseAtStoredFrame() {
    const { clock } = this.player;
    if (!Number.isInteger(clock.frame)) this.player.pauseAtNearestFrame();
    const epoch = (this.#shownEpoch = this.#getPlayerEpoch());
    const position = `${clock.stepLabel.toLowerCase()} ${formatInteger(epoch)}`;
    const note = this.player.hasEnded ? `The chart ends at ${position}.` : `Showing ${position}.`;
    setText(this.#epochNote, [epoch, Infinity].includes(this.#requestedEpoch) ? "" : note);
    if (document.activeElement !== this.#epochInput) this.#epochInput.valueAsNumber = epoch;
  }

  /** Keep an epoch that was selected in the player for the next Scene, unless it is the last. */
  #syncEpochWithPlayer() {
    const { isPlaying, hasEnded } = this.player;
    const epoch = this.#getPlayerEpoch();
    if (epoch === this.#shownEpoch && !isPlaying) return;
    this.#shownEpoch = isPlaying ? NaN : epoch;
    this.#requestedEpoch = isPlaying || hasEnded ? Infinity : epoch;
    this.#epochInput.valueAsNumber = epoch;
    setText(this.#epochNote, "");
  }

  /** Return the epoch of the readouts. */
  #getPlayerEpoch() {
    const { epochs, frame } = this.player.clock;
    return epochs[Math.floor(frame)];
  }
}
