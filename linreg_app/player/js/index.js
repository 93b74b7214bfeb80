export { Player } from "./player.js";
export { deserializeScenes } from "./deserialize.js";
