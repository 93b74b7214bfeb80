/**
 * The component of talk/ui/editor.py. The editor lives as long as the browser tab, because
 * Streamlit clears the page when it reconnects, which must not end a presentation or lose an edit.
 */

import { parseComponentData, readChunkHash } from "../../ui/component_data.js";
import { readLinkState, showLinkState, takeLinkState } from "../../ui/link_state.js";
import { detectTheme, observeConnection } from "../../ui/streamlit_dom.js";
import { TalkEditor } from "./editor.js";

/** @import { LinkState } from "../../ui/link_state.js" */

/** @type {TalkEditor | null} */
let editor = null;
/** @type {{hash: string, sceneStore: SceneStore} | null} */
let chunk = null;
/** @type {TalkMessage | null} */
let message = null;

/**
 * Receive the talk's message or its static chunk. They are two elements and arrive in either order.
 * @param {StreamlitComponent} component
 */
export function mountComponent(component) {
  const { parentElement, data } = component;
  const hash = readChunkHash(data);
  if (hash !== null) {
    if (chunk?.hash !== hash) chunk = { hash, sceneStore: parseComponentData(data) };
  } else if (parentElement.isConnected) {
    message = parseComponentData(data);
    editor ??= createEditor();
    if (editor.element.parentElement !== parentElement) parentElement.append(editor.element);
    editor.sendTrigger = (triggerName, value) => component.setTriggerValue(triggerName, value);
    editor.setTheme(detectTheme(parentElement));
  }
  if (editor && message && message.chunk_hash === chunk?.hash) {
    editor.receiveMessage(message, chunk.sceneStore);
    const linkState = takeLinkState(message.link_state);
    if (linkState) showLinkedSlide(editor.presenter, linkState);
  }
  return () => {
    if (editor && !editor.presenter.root.isConnected) editor.presenter.player.pausePlayback();
  };
}

/** @type {(presenter: TalkEditor["presenter"], state: LinkState) => void} */
function showLinkedSlide(presenter, state) {
  const { slide = 0, choice = 0 } = state;
  presenter.showSlide(slide);
  if (presenter.slideIndex !== slide || !presenter.slide?.scenes[choice]) return;
  showLinkState(presenter.player, null, state, false);
}

/** @type {(presenter: TalkEditor["presenter"]) => LinkState} */
function readSlideState({ player, slide, slideIndex }) {
  const playerState = slide?.scenes[0] && { ...readLinkState(player), choice: player.choiceIndex };
  return { ...playerState, slide: slideIndex };
}

function createEditor() {
  const talkEditor = new TalkEditor();
  talkEditor.element.dataset.playerKey = "talk";
  Object.assign(talkEditor.element, { getLinkState: () => readSlideState(talkEditor.presenter) });
  observeConnection(
    (isConnected) => talkEditor.setConnectionState(isConnected),
    () => talkEditor.presenter.root.isConnected,
  );
  return talkEditor;
}
