"""The data model of a talk: slides that each hold text, or a snapshot of a view and its data."""

from collections.abc import Iterable, Mapping
from copy import replace
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal
from uuid import uuid4

import msgspec
import pandas as pd
from msgspec import Meta

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.row_selection import get_model_column_names
from linreg_app.analysis.study import FileSource, FiniteFloat, FrozenStruct, Model, Study
from linreg_app.tables import Table

MAX_SLIDES = 60
MAX_HEADLINE_LENGTH = 200
MAX_TEXT_LENGTH = 800
MAX_NOTES_LENGTH = 5_000

type SlideLayout = Literal["view", "title", "text"]

Headline = Annotated[str, Meta(max_length=MAX_HEADLINE_LENGTH)]
SlideText = Annotated[str, Meta(max_length=MAX_TEXT_LENGTH)]
SpeakerNotes = Annotated[str, Meta(max_length=MAX_NOTES_LENGTH)]
_PanelId = Annotated[str, Meta(max_length=100)]


class Vector3D(FrozenStruct, frozen=True):
    """A point or direction in a 3D plot."""

    x: FiniteFloat
    y: FiniteFloat
    z: FiniteFloat


class Camera(msgspec.Struct, frozen=True):
    """The camera of a Plotly 3D plot. Its other fields are ignored on decoding."""

    eye: Vector3D
    center: Vector3D = Vector3D(0, 0, 0)
    up: Vector3D = Vector3D(0, 0, 1)


class ViewState(msgspec.Struct, frozen=True):
    """The player's state without the epoch: selected tabs, cameras and the enlarged panel."""

    tabs: Annotated[dict[_PanelId, _PanelId], Meta(max_length=32)] = {}
    cameras: Annotated[dict[_PanelId, Camera], Meta(max_length=32)] = {}
    enlarged: _PanelId | None = None


@dataclass(frozen=True, eq=False)
class ViewSnapshot:
    """The inputs of a Scene. `table` is None for an example, which `study` can reload."""

    view_name: str
    options: Mapping[str, Any]
    study: Study
    table: Table | None = None


def generate_id() -> str:
    """Return a random id of 12 hexadecimal digits."""
    return uuid4().hex[:12]


@dataclass(frozen=True)
class Slide:
    """A view or text, with its headline and speaker notes. The app's text calls it a scene."""

    headline: str
    snapshot: ViewSnapshot | None = None
    """None unless `layout` is "view"."""
    notes: str = ""
    view_state: ViewState = field(default_factory=ViewState)
    id: str = field(default_factory=generate_id)
    layout: SlideLayout = "view"
    text: str = ""
    """The plain text of a title or text slide. A line that starts with "- " is a bullet."""

    @property
    def table(self) -> Table | None:
        """The columns of a user's file that the slide shows, if any."""
        return self.snapshot.table if self.snapshot else None


@dataclass(frozen=True)
class Talk:
    """A titled sequence of slides."""

    title: str
    slides: tuple[Slide, ...] = ()

    @property
    def tables(self) -> list[Table]:
        """The table of each slide that shows data from a user's file."""
        return [slide.table for slide in self.slides if slide.table]


def capture_view_snapshot(
    view_name: str,
    analysis: Analysis,
    options: Mapping[str, Any],
    captured_tables: Iterable[Table] = (),
    label_column: str | None = None,
) -> ViewSnapshot:
    """Return a snapshot of a view of `analysis`, with a copy of the file columns that it needs.

    Columns that are already in `captured_tables` are shared instead of copied. The file's rows are
    identified by their numbers, and also by `label_column` if it is given.
    """
    json_options = msgspec.json.decode(msgspec.json.encode(options))
    # A slide's rows cannot be edited, as there is no server to refit the model.
    json_options.pop("editing", None)
    if not isinstance(analysis.study.source, FileSource):
        return ViewSnapshot(view_name, json_options, analysis.study)
    required_names = {label_column, get_group_column(json_options)}
    for study in list_view_studies(analysis.study, json_options):
        required_names.update(get_model_column_names(study.model), [study.inference.time])
        required_names.update(row_filter.column for row_filter in study.rows.filters)
        required_names.update(name for edit in study.rows.edits for name in edit.values)
    column_names = [str(name) for name in analysis.table.frame.columns if name in required_names]
    table = _copy_columns(analysis.table, column_names, label_column or "", captured_tables)
    return ViewSnapshot(view_name, json_options, analysis.study, table)


def get_group_column(options: Mapping[str, Any]) -> str | None:
    """Return the column by which the view `options` group the rows. It may not be in the model."""
    return name if isinstance(name := options.get("group"), str) else None


def list_view_studies(study: Study, options: Mapping[str, Any]) -> list[Study]:
    """Return `study`, followed by its variants that the view `options` name."""
    pinned_models = msgspec.convert(options.get("models", []), list[Model])
    studies = [study, *(replace(study, model=model) for model in pinned_models)]
    if sections := options.get("before"):
        studies.append(msgspec.convert(msgspec.structs.asdict(study) | sections, Study))
    return studies


def _copy_columns(
    table: Table, column_names: list[str], label_column: str, captured_tables: Iterable[Table]
) -> Table:
    """Return `column_names` of `table` in separate memory, so that `table` can be freed."""
    candidates = [other for other in dict.fromkeys(captured_tables) if other.name == table.name]

    def has_equal_column(candidate: Table, name: str) -> bool:
        return name in candidate.frame and candidate.frame[name].equals(table.frame[name])

    for candidate in candidates:
        if (list(candidate.frame), candidate.label_column) == (column_names, label_column) and all(
            has_equal_column(candidate, name) for name in column_names
        ):
            return candidate
    columns = {}
    for name in column_names:
        owner = next((other for other in candidates if has_equal_column(other, name)), None)
        columns[name] = owner.frame[name] if owner else table.frame[name].copy()
    return Table(table.name, pd.DataFrame(columns, copy=False), label_column=label_column)
