"""Rendering of a talk's slides at every learning rate, so that presenting needs no server."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from copy import deepcopy, replace
from dataclasses import dataclass
from typing import Any

import msgspec

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import FileSource, Study
from linreg_app.analysis.transforms import FitError
from linreg_app.common.caching import cache_last_result
from linreg_app.common.formatting import format_list
from linreg_app.common.progress import create_progress_callback, use_progress_listener
from linreg_app.figures.axes import truncate_label
from linreg_app.figures.scene import DragLine, EditPoints, Panel, Scene, SingleRow
from linreg_app.figures.views import find
from linreg_app.player import SerializedScenes, serialize_scenes
from linreg_app.tables import Table
from linreg_app.talk.captions import list_abbreviations, split_sentences
from linreg_app.talk.learning_rate_variants import build_view_variants
from linreg_app.talk.slides import Slide, Talk, ViewSnapshot

_MAX_FOOTER_LENGTH = 140
_SURFACE_HEIGHT_FACTOR = 0.6
_CAMERA_HEIGHT_FACTOR = 0.7

# The renderer is not an argument of `_render_cached`, because the snapshot's cache would then
# keep it, and its fitted model, in memory.
_active_renderer: ContextVar[_SlideRenderer] = ContextVar("active_renderer")


@dataclass(frozen=True)
class RenderedSlide:
    """The serialized Scenes of a ViewSnapshot, one for each of `rate_labels`."""

    serialized_scenes: SerializedScenes
    rate_labels: list[str]
    selected_index: int
    """The index of the Scene at the snapshot's own learning rate."""
    footer: str
    """A line that names the data and the model."""
    caption_sentences: list[list[str]]
    """The sentences of each Scene's caption."""


_RENDERED_TEXT_SLIDE = RenderedSlide({"scenes": [], "store": {}}, [], 0, "", [])


class _SlideRenderer:
    """Renders consecutive snapshots, which share fitted models and serialized arrays.

    No fitted model outlives the renderer.
    """

    def __init__(self) -> None:
        self._array_store: dict[str, Any] = {}

    def render_snapshot(self, snapshot: ViewSnapshot | None) -> RenderedSlide:
        """Return the rendering of `snapshot`, which is cached on it, or raise FitError."""
        if not snapshot:
            return _RENDERED_TEXT_SLIDE
        with _active_renderer.set(self):
            rendered_slide = _render_cached(snapshot)
        self._array_store |= rendered_slide.serialized_scenes["store"]
        return rendered_slide

    def render_uncached(self, snapshot: ViewSnapshot) -> RenderedSlide:
        """Build and serialize the Scenes of `snapshot`, or raise FitError."""
        view = find(snapshot.view_name)
        with _track_step_progress(0, 2):
            analysis = self._get_analysis(snapshot.table, snapshot.study)
            variants, selected_index = build_view_variants(view, analysis)

        def iter_scenes() -> Iterator[Scene]:
            for index, (_, variant) in enumerate(variants):
                with _track_step_progress(index, len(variants)):
                    scene = view(variant, **snapshot.options)
                yield adapt_scene_to_slide(scene)

        with _track_step_progress(1, 2):
            serialized_scenes = serialize_scenes(iter_scenes(), self._array_store)
        labels = [label for label, _ in variants]
        footer = _format_footer(analysis.table.name, snapshot.study)
        abbreviations = list_abbreviations(analysis.table)
        captions = [scene["caption"] for scene in serialized_scenes["scenes"]]
        sentences = [split_sentences(caption, abbreviations) for caption in captions]
        return RenderedSlide(serialized_scenes, labels, selected_index, footer, sentences)

    @cache_last_result
    def _get_analysis(self, table: Table | None, study: Study) -> Analysis:
        base_study = Study(study.source, *study.fit_settings)
        return self._get_fitted_analysis(table, base_study).with_study(study)

    @cache_last_result
    def _get_fitted_analysis(self, table: Table | None, study: Study) -> Analysis:
        analysis = Analysis(table, study) if table else Analysis.of(study)
        # Fit now, so that `with_study` can share the fit. A view that needs it raises the error.
        with suppress(FitError):
            _ = analysis.fitted_model
        return analysis


@cache_last_result
def _render_cached(snapshot: ViewSnapshot) -> RenderedSlide:
    return _active_renderer.get().render_uncached(snapshot)


def adapt_scene_to_slide(scene: Scene) -> Scene:
    """Return `scene` as a slide plays it: without a server, and in a wide frame."""
    scene = remove_server_inputs(scene)
    if len(scene.slots) > 1:
        return scene
    return replace(scene, slots=(tuple(map(_widen_surface, scene.slots[0])),))


def _widen_surface(panel: Panel) -> Panel:
    """Lower the box and the camera of a 3D cost surface. Fitted to the height, it is then wider."""
    if panel.id != "surface":
        return panel
    layout = deepcopy(panel.figure["layout"])
    layout["scene"]["aspectratio"]["z"] *= _SURFACE_HEIGHT_FACTOR
    layout["scene"]["camera"]["eye"]["z"] *= _CAMERA_HEIGHT_FACTOR
    return replace(panel, figure=panel.figure | {"layout": layout})


def remove_server_inputs(scene: Scene) -> Scene:
    """Return `scene` without the panel inputs that need a server."""
    slots = tuple(tuple(map(_remove_server_input, slot)) for slot in scene.slots)
    return replace(scene, slots=slots)


def _remove_server_input(panel: Panel) -> Panel:
    match panel.input:
        case DragLine() | EditPoints(single_row=SingleRow()):
            return panel
    return replace(panel, input=None)


def _format_footer(table_name: str, study: Study) -> str:
    """Return "table · target from features", listing fewer features if the line is too long."""
    prefix = "" if isinstance(study.source, FileSource) else "Example: "
    prefix += f"{truncate_label(table_name, 40)} · {truncate_label(study.model.target, 44)} from "
    names = [truncate_label(name, 44) for name in study.model.feature_names]
    footers = [prefix + format_list(names, max_items) for max_items in (4, 3, 2)]
    return next((footer for footer in footers if len(footer) <= _MAX_FOOTER_LENGTH), footers[-1])


@contextmanager
def _track_step_progress(step_index: int, step_count: int) -> Iterator[None]:
    """Rescale the progress reported inside the block to one of `step_count` equal steps."""
    report = create_progress_callback("Preparing the talk")
    report(step_index / step_count)
    with use_progress_listener(lambda _, fraction: report((step_index + fraction) / step_count)):
        yield


def iter_rendered_slides(talk: Talk) -> Iterator[RenderedSlide]:
    """Yield the rendering of each slide of `talk`, or raise FitError."""
    renderer = _SlideRenderer()
    for index, slide in enumerate(talk.slides):
        with _track_step_progress(index, len(talk.slides)):
            rendered_slide = renderer.render_snapshot(slide.snapshot)
        yield rendered_slide


def iter_slide_errors(slides: Sequence[Slide]) -> Iterator[tuple[Slide, FitError]]:
    """Render `slides`, and yield each one that fails with its error."""
    renderer = _SlideRenderer()
    for index, slide in enumerate(slides):
        try:
            with _track_step_progress(index, len(slides)):
                renderer.render_snapshot(slide.snapshot)
        except FitError as error:
            yield slide, error


def build_talk_payload(talk: Talk) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """Return the browser's data for `talk`: the slides, and the Scenes, captions and arrays by id.

    The slides are small, as they refer to their Scenes only by id.
    """
    slides = []
    scenes_by_id: dict[str, Any] = {}
    captions_by_id: dict[str, list[str]] = {}
    array_store: dict[str, Any] = {}
    for slide, rendered_slide in zip(talk.slides, iter_rendered_slides(talk), strict=True):
        scenes = rendered_slide.serialized_scenes["scenes"]
        scene_ids = [scene["id"] for scene in scenes]
        scenes_by_id.update(zip(scene_ids, scenes, strict=True))
        captions_by_id.update(zip(scene_ids, rendered_slide.caption_sentences, strict=True))
        array_store |= rendered_slide.serialized_scenes["store"]
        slides.append(
            {
                "id": slide.id,
                "headline": slide.headline,
                "layout": slide.layout,
                "text": slide.text,
                "notes": slide.notes,
                "view_state": msgspec.to_builtins(slide.view_state),
                "scenes": scene_ids,
                "labels": rendered_slide.rate_labels,
                "selected_index": rendered_slide.selected_index,
                "credit": rendered_slide.footer,
            }
        )
    return slides, {"scenes": scenes_by_id, "captions": captions_by_id, "store": array_store}
