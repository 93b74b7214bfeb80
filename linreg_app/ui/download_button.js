/** The components of download_button.py: the buttons, and the channel that sends their requests. */

import { createElement } from "../player/js/dom.js";
import { DownloadJob } from "./download_job.js";
import { detectTheme, observeConnection } from "./streamlit_dom.js";

/** @typedef {{file_name: string, url: string, error: string}} DownloadResponse */

/**
 * The requests whose files have not arrived, by request id.
 * @type {Map<string, {key: string} & PromiseWithResolvers<DownloadResponse>>}
 */
const pendingRequests = new Map();
/** @type {StreamlitComponent | null} */
let channel = null;
let isConnected = true;

observeConnection(
  (connectionState) => {
    isConnected = connectionState;
    if (!isConnected) for (const { reject } of pendingRequests.values()) reject(createOfflineError());
  },
  () => false,
);

/** @param {StreamlitComponent} component */
export function mountComponent(component) {
  if (component.data.responses) mountChannel(component);
  else mountButton(component);
}

/** @param {StreamlitComponent} component */
function mountChannel(component) {
  channel = component;
  const { responses } = component.data;
  for (const [id, { resolve }] of pendingRequests) if (responses[id]) resolve(responses[id]);
  // A click can precede the channel, and a page change can reset the channel's state.
  if (pendingRequests.keys().some((id) => !responses[id])) sendRequests();
}

/** @param {StreamlitComponent} component */
function mountButton({ parentElement, data }) {
  // The element is reused, as replacing it between mouse-down and mouse-up would lose the click.
  const button =
    parentElement.querySelector("button") ?? parentElement.appendChild(createElement("button", ""));
  if (button.textContent !== data.label) button.textContent = data.label;
  button.className = `lr-download lr-download-${data.appearance}`;
  button.title = data.help_text;
  button.disabled = data.is_disabled;
  button.onclick = () => {
    const job = new DownloadJob(data.file_name, detectTheme(parentElement));
    job.runDownload(() => requestFile(data.key, job));
  };
}

/** @type {(key: string, job: DownloadJob) => Promise<Blob>} */
async function requestFile(key, job) {
  if (!isConnected) throw createOfflineError();
  const id = Math.random().toString(36).slice(2);
  /** @type {PromiseWithResolvers<DownloadResponse>} */
  const resolvers = Promise.withResolvers();
  job.signal.onabort = resolvers.reject;
  pendingRequests.set(id, { key, ...resolvers });
  sendRequests();
  try {
    const { file_name: fileName, url, error } = await resolvers.promise;
    if (error) throw new Error(error);
    job.fileName = fileName;
    return await job.fetchBlob(url);
  } finally {
    pendingRequests.delete(id);
    sendRequests();
  }
}

function sendRequests() {
  const keysById = Object.fromEntries(pendingRequests.entries().map(([id, { key }]) => [id, key]));
  channel?.setStateValue("requests", keysById);
}

function createOfflineError() {
  return new Error("The server is not connected. Try again when it is back.");
}
