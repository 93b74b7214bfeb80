// A talk as `build_talk_payload` in talk/rendering.py serializes it.

interface Slide {
  id: string;
  layout: "view" | "title" | "text";
  headline: string;
  /** The plain text of a title or text slide. */
  text: string;
  notes: string;
  /** The view state with which the slide opens. */
  view_state: Omit<ViewState, "epoch">;
  /** The ids of the slide's Scenes, one for each of `labels`. A title or text slide has none. */
  scenes: string[];
  labels: string[];
  /** The index of the Scene with which the slide opens. */
  selected_index: number;
  credit: string;
}
interface Talk {
  id: string;
  slides: Slide[];
}
/** The serialized Scenes of a talk, by id, and the arrays and figures that they reference. */
interface SceneStore {
  scenes: Record<string, object>;
  /** The sentences of each Scene's caption. */
  captions: Record<string, string[]>;
  store: Record<string, any>;
}
