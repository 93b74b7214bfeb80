"""Variants of a rendered Scene, which the browser fetches over HTTP without a rerun of the page."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

from linreg_app.analysis.analysis import Analysis
from linreg_app.common.caching import copy_without_last_results
from linreg_app.figures.animation import include_epochs_around
from linreg_app.figures.scene import Scene
from linreg_app.figures.views import View
from linreg_app.player import SerializedScenes, serialize_scenes

VARIANT_ROUTE_PATH = "linreg-scene-variant"
MAX_PREVIEW_CPU_SECONDS = 0.5
"""A Scene gets no more previews after one this slow, because all sessions share one thread."""

type ViewArguments = tuple[Analysis, dict[str, Any]]


@dataclass(frozen=True)
class LiveSlider:
    """The `st.select_slider` with the key `key`, whose options are `values`, and its effect."""

    key: str
    values: Sequence[Any]
    value: Any
    affects_view: Callable[[View, Analysis], bool]
    apply_value: Callable[[Analysis, dict[str, Any], Any], ViewArguments]
    """Returns a view's Analysis and options for a value. It runs outside the session's thread."""


@dataclass(eq=False)
class SceneVariants:
    """Builds the variants of the Scene of `view` for `analysis` and `options`."""

    view: View
    analysis: Analysis
    options: dict[str, Any]
    slider: LiveSlider | None = None
    _base_store: Mapping[str, Any] | None = None

    def publish_variants(self, variants_id: str, base_store: Mapping[str, Any]) -> None:
        """Serve the variants under the secret `variants_id`, while this object is referenced.

        Responses omit the entries of `base_store`, which the browser already has.
        """
        self._base_store = base_store
        _variants_by_id[variants_id] = self

    def serialize_slider_preview(self, index: int) -> SerializedScenes | None:
        """Return the Scene for the slider's value at `index`, or None if there is no preview."""
        if not (slider := self.slider) or index not in range(len(slider.values)):
            return None
        start_time = time.thread_time()
        analysis, options = slider.apply_value(self.analysis, self.options, slider.values[index])
        serialized = self._serialize_scene(
            self.view(copy_without_last_results(analysis), **options)
        )
        if time.thread_time() - start_time > MAX_PREVIEW_CPU_SECONDS:
            self.slider = None
        return serialized

    def serialize_epoch_window(self, epoch: int) -> SerializedScenes:
        """Return the Scene with a frame for every epoch near `epoch`."""
        with include_epochs_around(epoch):
            scene = self.view(copy_without_last_results(self.analysis), **self.options)
        return self._serialize_scene(scene)

    def _serialize_scene(self, scene: Scene) -> SerializedScenes:
        base_store = self._base_store or {}
        serialized = serialize_scenes([scene], base_store)
        store = {key: entry for key, entry in serialized["store"].items() if key not in base_store}
        return {"scenes": serialized["scenes"], "store": store}


_variants_by_id: WeakValueDictionary[str, SceneVariants] = WeakValueDictionary()


def get_scene_variants(variants_id: str) -> SceneVariants | None:
    """Return the variants that are published under `variants_id`, or None."""
    return _variants_by_id.get(variants_id)
