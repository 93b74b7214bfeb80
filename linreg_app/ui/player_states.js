/**
 * Send the state of each player on the page to Python. Python sends this script inline, so it
 * cannot import.
 * @param {StreamlitComponent} component
 */
export default function sendPlayerStates({ setStateValue }) {
  /** @type {NodeListOf<HTMLElement & {getLinkState: () => object}>} */
  const hosts = document.querySelectorAll("[data-player-key]");
  const entries = [...hosts].map((host) => [host.dataset.playerKey, host.getLinkState()]);
  setStateValue("states", Object.fromEntries(entries));
}
