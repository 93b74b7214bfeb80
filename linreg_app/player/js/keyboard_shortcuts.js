import { SPEEDS } from "./clock.js";

/** @import { Player } from "./player.js" */

// Controls that handle every key, Space, or the navigation keys themselves.
const ALL_KEYS_SELECTOR = `textarea, select, [contenteditable], [role=combobox], [role=listbox],
  [role=menu], [role=grid], [role=dialog], input:not([type=range], [type=radio], [type=checkbox])`;
const SPACE_SELECTOR = "button, summary, [role=button], [role=tab], [type=radio], [type=checkbox]";
const NAVIGATION_SELECTOR = `[type=range]:not(.lp-scrubber), [type=radio], [role=slider],
  [role=radio], [role=tab], [role=application], [role=radiogroup] *, [role=toolbar] *`;

/** The registered players, with the most recently focused first. @type {Player[]} */
let players = [];

/** @type {Record<string, (player: Player) => void>} */
const COMMANDS_BY_KEY = {
  " ": (player) => player.togglePlayback(),
  ArrowLeft: (player) => player.stepFrame(-1),
  ArrowRight: (player) => player.stepFrame(1),
  Home: (player) => player.seekToEpoch(0),
  End: (player) => player.seekToEpoch(Infinity),
  "+": (player) => stepSpeed(player, 1),
  "=": (player) => stepSpeed(player, 1),
  "-": (player) => stepSpeed(player, -1),
};

/**
 * Send key presses anywhere in the document to `player`, unless the focused control handles them.
 * @param {Player} player
 */
export function registerPlayerShortcuts(player) {
  const { abortSignal, root, viewState } = player;
  const getOtherPlayers = () => players.filter((other) => other !== player);
  players.push(player);
  abortSignal.addEventListener("abort", () => (players = getOtherPlayers()));
  root.addEventListener("focusin", () => (players = [player, ...getOtherPlayers()]));
  const handleKeyDown = (/** @type {KeyboardEvent} */ event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    if (!(target instanceof Element) || target.closest(ALL_KEYS_SELECTOR)) return;
    if (key === "Escape" && viewState.enlargedPanelId) {
      return player.toggleEnlargedPanel(viewState.enlargedPanelId);
    }
    const selector = key === " " ? SPACE_SELECTOR : key.length > 1 ? NAVIGATION_SELECTOR : null;
    if (!COMMANDS_BY_KEY[key] || (selector && target.closest(selector))) return;
    if (players.find(isAnimatedAndVisible) !== player) return;
    event.preventDefault();
    COMMANDS_BY_KEY[key](player);
  };
  document.addEventListener("keydown", handleKeyDown, { signal: abortSignal, capture: true });
}

/** @type {(player: Player, direction: 1 | -1) => void} */
function stepSpeed(player, direction) {
  player.setSpeed(SPEEDS[SPEEDS.indexOf(player.clock.speed) + direction] ?? player.clock.speed);
}

/** @param {Player} player */
function isAnimatedAndVisible({ root, clock }) {
  const { top, bottom } = root.getBoundingClientRect();
  return clock.lastFrame > 0 && bottom > 0 && top < innerHeight;
}
