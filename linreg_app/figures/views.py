"""The view registry. Saved talks store view names and option names, so neither may change."""

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import field, structs

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import FrozenStruct
from linreg_app.analysis.transforms import FitError
from linreg_app.common.caching import cache_last_result
from linreg_app.figures.scene import Scene

type SceneBuilder = Callable[..., Scene]


class ViewOptions(FrozenStruct, frozen=True):
    """Base class of a view's options.

    Declare each option as `field(name=..., default=...)` with a JSON-serializable type. Callers
    and saved talks use that `name`, so the attribute can be renamed freely.
    """


class SlotOptions(ViewOptions, frozen=True):
    """The options of a view that can show a subset of its slots."""

    slot_ids: Sequence[str] = field(name="slots", default=())


@dataclass(frozen=True, eq=False)
class View:
    """A named function from an Analysis and keyword options to a Scene."""

    name: str
    title: str
    build_scene: SceneBuilder
    options_type: type[ViewOptions]
    uses_study_learning_rate: bool
    """Whether the Scene depends on the Study's learning rate, so that a talk can offer others."""

    @cached_property
    def option_fields(self) -> dict[str, structs.FieldInfo]:
        """The fields of `options_type`, by stored name."""
        return {option.encode_name: option for option in structs.fields(self.options_type)}

    def __call__(self, analysis: Analysis, **options: Any) -> Scene:
        """Return the Scene of `analysis`. The keys of `options` are the stored names."""
        if unknown_names := sorted(options.keys() - self.option_fields.keys()):
            raise TypeError(f"View {self.name!r} got unknown options {unknown_names}.")
        if not self.option_fields:
            return self.build_scene(analysis)
        attributes = {self.option_fields[name].name: value for name, value in options.items()}
        return self.build_scene(analysis, self.options_type(**attributes))


_VIEWS: dict[str, View] = {}


def register_view(
    name: str,
    title: str,
    options_type: type[ViewOptions] = ViewOptions,
    *,
    uses_study_learning_rate: bool = False,
) -> Callable[[SceneBuilder], View]:
    """Return a decorator that registers a function as the view `name`.

    The function takes an Analysis and, if `options_type` has fields, an instance of that type.
    """

    def register_builder(build_scene: SceneBuilder) -> View:
        cached_builder = cache_last_result(build_scene)
        _VIEWS[name] = View(name, title, cached_builder, options_type, uses_study_learning_rate)
        return _VIEWS[name]

    return register_builder


def every_view() -> dict[str, View]:
    """Import the view modules of all features, and return all views by name."""
    package_root = Path(__file__).parents[1]
    for pattern in ("features/**/views.py", "features/**/views/*.py"):
        for path in sorted(package_root.glob(pattern)):
            parts = path.relative_to(package_root.parent).with_suffix("").parts
            importlib.import_module(".".join(parts).removesuffix(".__init__"))
    return dict(_VIEWS)


def find(name: str) -> View:
    """Return the view registered as `name`, or raise FitError."""
    view = _VIEWS.get(name) or every_view().get(name)
    if view is None:
        raise FitError(f"There is no view named {name}.", "unknown-view")
    return view


def render(name: str, analysis: Analysis, **options: Any) -> Scene:
    """Return the Scene that the view `name` builds from `analysis` and `options`."""
    return find(name)(analysis, **options)
