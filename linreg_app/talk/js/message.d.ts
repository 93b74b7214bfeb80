/** The message that talk/ui/editor.py sends. */
interface TalkMessage extends Talk {
  title: string;
  /** The revision of the last edit that the server has applied. */
  revision: number;
  kind: "examples" | "data" | "statistics" | "own";
  /** The hash of the static chunk that holds the talk's SceneStore. */
  chunk_hash: string;
  /** The slide and its state in the last opened link. */
  link_state: import("../../ui/link_state.js").LinkState | null;
  /** The maximum text lengths and slide count. */
  limits: { headline: number; text: number; notes: number; slides: number };
}

interface Window {
  linregOutlineOutbox: import("./editor_outbox.js").OutlineOutbox;
}
