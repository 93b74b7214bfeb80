/** Reading and restoring of what a link stores of a player. See sharing/page_state.py. */

/** @import { Player } from "../player/js/player.js" */

/**
 * @typedef {object} LinkState
 * @property {string} [id] identifies one opening of a link
 * @property {ViewState["tabs"]} [tabs]
 * @property {ViewState["cameras"]} [cameras]
 * @property {ViewState["enlarged"]} [enlarged]
 * @property {number | null} [epoch] the epoch of a player that is paused before its end
 * @property {Record<string, object>} [zooms] the axis ranges of the zoomed panels, by panel id
 * @property {number} [choice] the index of a slide's Scene
 * @property {number} [slide] the index of a talk's slide
 */

/** @type {Set<string | undefined>} */
const takenIds = new Set();

/** @type {(player: Player) => LinkState} */
export function readLinkState(player) {
  const { epoch, ...viewState } = player.getViewState();
  const zooms = player.grid.visibleViews
    .map(({ panel, plot }) => [panel.id, plot.getZoomRanges()])
    .filter(([, ranges]) => ranges);
  return {
    ...viewState,
    epoch: player.isPlaying || player.hasEnded ? null : epoch,
    zooms: Object.fromEntries(zooms),
  };
}

/**
 * Return `state` the first time that it is passed, and then null, because each run repeats it.
 * @param {LinkState | null} state
 */
export function takeLinkState(state) {
  if (!state || takenIds.has(state.id)) return null;
  takenIds.add(state.id);
  return state;
}

/**
 * Show `scene` in `state`. Without an epoch, it plays if `autoplay`, and else shows its end.
 * @param {Player} player
 * @param {Scene | null} scene null for the choice of `state` among the player's current Scenes
 * @param {LinkState} state
 * @param {boolean} autoplay
 */
export async function showLinkState(player, scene, state, autoplay) {
  const { tabs, cameras, enlarged, epoch = null, zooms = {}, choice = 0 } = state;
  const options = {
    viewState: { tabs, cameras, enlarged },
    autoplay: autoplay && epoch === null,
    epoch: epoch ?? (autoplay ? 0 : Infinity),
  };
  if (scene) player.showScene(scene, options);
  else player.selectChoice(choice, options);
  if (epoch !== null && Number.isInteger(epoch) && !Number.isInteger(player.clock.frame)) {
    // A long run has no frame for most late epochs, and a step loads the missing one.
    player.seekToEpoch(epoch - 0.5);
    await player.stepFrame(1);
  }
  // A resize or a loaded frame may start another drawing before the first has ended.
  for (let draw; draw !== player.pendingDraw; ) await (draw = player.pendingDraw);
  for (const { panel, plot } of player.grid.visibleViews) {
    if (!zooms[panel.id] || plot.is3D) continue;
    plot.isZoomed = true;
    await plot.setZoomRanges(zooms[panel.id]);
  }
}
