import { is3DFigure } from "./plotly/figure_style.js";

/** A 3D figure takes several frames to redraw, so it waits until a slider rests this long. */
export const REST_DELAY_MS = 200;

/**
 * Return `scene` with the 3D figures of `source`. Marks are in data units, so they stay correct.
 * @type {(scene: Scene, source: Scene) => Scene}
 */
export function copyWith3DFigures(scene, source) {
  const figuresByPanelId = new Map(source.slots.flat().map(({ id, figure }) => [id, figure]));
  let { id } = scene;
  const slots = scene.slots.map((slot) =>
    slot.map((panel) => {
      const figure = figuresByPanelId.get(panel.id);
      if (!figure || figure.id === panel.figure.id || !is3DFigure(panel.figure)) return panel;
      id += `-${figure.id}`;
      return { ...panel, figure };
    }),
  );
  return { ...scene, id, slots };
}
