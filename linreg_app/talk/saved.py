"""Save and load a talk as one JSON file that holds only data: texts, settings and columns.

Every later release must load what this one saves. To change the format, increment
`TALK_FORMAT_VERSION`, keep reading the earlier versions, and add a file to tests/talk/saved.
"""

import codecs
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import replace
from typing import Annotated, Any, Literal

import msgspec
import pandas as pd
from msgspec import UNSET, Meta, Raw, UnsetType

from linreg_app.analysis.fitted_model import detect_label_column
from linreg_app.analysis.serialization import decode_study, encode_study
from linreg_app.analysis.study import FileSource, FrozenStruct, Study
from linreg_app.analysis.transforms import FitError
from linreg_app.common.memory_budget import MemoryBudgetError, extend_reservation, reserve_memory
from linreg_app.features.diagnostics.registry import CHECKS
from linreg_app.figures.views import find
from linreg_app.tables import MAX_BYTES, Table
from linreg_app.talk.rendering import iter_rendered_slides
from linreg_app.talk.slides import (
    MAX_SLIDES,
    Headline,
    Slide,
    SlideLayout,
    SlideText,
    SpeakerNotes,
    Talk,
    ViewSnapshot,
    ViewState,
)
from linreg_app.talk.snapshot_pruning import prune_snapshot
from linreg_app.talk.table_serialization import StoredTable, deserialize_table, serialize_table

TALK_FORMAT_NAME = "linreg-talk"
TALK_FORMAT_VERSION = 2

_MAX_SCENE_TOKENS = 1_000_000
"""The maximum count of JSON punctuation in the scenes, which bounds the memory to decode them."""
_EXCLUDED_ROWS_REGEX = re.compile(rb'"excluded":\s*\[[\d,\s]*+\]')
"""Matches a list of row numbers. It grows with the data, so only the memory budget limits it."""
_BYTES_PER_EXCLUDED_ROW = 48
_MAX_HEADER_VALUE_BYTES = 100
_LOAD_BYTES_PER_FILE_BYTE = 8

type LoadErrorId = Literal[
    "too-large",
    "invalid-json",
    "unknown-format",
    "missing-version",
    "newer-version",
    "invalid-field",
    "invalid-table",
    "invalid-study",
    "source-mismatch",
    "missing-data",
    "unknown-view",
    "unknown-option",
    "invalid-option",
    "render-failed",
]


class TalkLoadError(ValueError):
    """A saved talk cannot be loaded. `id` identifies the cause, and the message is for the user."""

    def __init__(self, error_id: LoadErrorId, message: str, slide_index: int | None = None) -> None:
        super().__init__(message if slide_index is None else f"Scene {slide_index + 1}: {message}")
        self.id, self.slide_index = error_id, slide_index


# The field names of these structs are the keys in the file.
class _StoredHeader(msgspec.Struct):
    format: Raw = Raw(b"null")
    version: Raw = Raw(b"null")


class _TableReference(FrozenStruct, frozen=True):
    table: Annotated[int, Meta(ge=0)]
    columns: list[str]
    label: str | UnsetType | None = UNSET
    """The column that labels the rows. If it is unset, a check that names rows detects one."""


class _StoredViewSlide(FrozenStruct, frozen=True, tag_field="layout", tag="view"):
    headline: Headline
    notes: SpeakerNotes
    view: str
    options: dict[str, Any]
    view_state: ViewState = msgspec.field(name="pose")
    study: dict[str, Any]
    data: _TableReference | None


class _StoredTextSlide(FrozenStruct, frozen=True, tag_field="layout", tag="text"):
    headline: Headline
    notes: SpeakerNotes
    text: SlideText


class _StoredTitleSlide(_StoredTextSlide, frozen=True, tag="title"):
    pass


type _StoredSlide = _StoredViewSlide | _StoredTextSlide | _StoredTitleSlide


class _StoredTalk(FrozenStruct, frozen=True):
    format: str
    version: int
    title: Headline
    scenes: Raw
    tables: Annotated[list[StoredTable], Meta(max_length=MAX_SLIDES)]


class _StoredSlideList[T](msgspec.Struct):
    scenes: Annotated[list[T], Meta(min_length=1, max_length=MAX_SLIDES)]


_SLIDE_LIST_TYPES: dict[int, type[_StoredSlideList[Any]]] = {
    # Version 1 has only views, and no "layout" key. Outside a union, msgspec requires no tag.
    1: _StoredSlideList[_StoredViewSlide],
    2: _StoredSlideList[_StoredSlide],
}


def save(talk: Talk) -> bytes:
    """Return `talk` as the content of a JSON file, with only the data that its slides use.

    Raise FitError, which is a ValueError, if the file would be too large to load.
    """
    tables: list[Table] = []
    scenes = Raw(msgspec.json.encode([_serialize_slide(slide, tables) for slide in talk.slides]))
    stored_tables = [serialize_table(table) for table in tables]
    content = msgspec.json.encode(
        _StoredTalk(TALK_FORMAT_NAME, TALK_FORMAT_VERSION, talk.title, scenes, stored_tables)
    )
    if len(content) > MAX_BYTES or _count_tokens(scenes) > _MAX_SCENE_TOKENS:
        raise FitError(
            f"It is over the size limit of a saved talk ({MAX_BYTES >> 20} MB). "
            "Remove scenes that use many columns, or export the offline talk.",
            "too-large",
        )
    return content


def _serialize_slide(slide: Slide, tables: list[Table]) -> _StoredSlide:
    """Return the stored form of `slide`, and add its data to `tables`."""
    if not slide.snapshot:
        stored_type = _StoredTitleSlide if slide.layout == "title" else _StoredTextSlide
        return stored_type(slide.headline, slide.notes, slide.text)
    snapshot, reference = prune_snapshot(slide.snapshot), None
    if table := snapshot.table:
        table_index = _merge_table(tables, table)
        reference = _TableReference(
            table_index, table.frame.columns.tolist(), table.label_column or None
        )
    # Defaults are stored too, so that changing one in a later release cannot alter a saved slide.
    default_options = msgspec.to_builtins(find(snapshot.view_name).options_type())
    return _StoredViewSlide(
        slide.headline,
        slide.notes,
        snapshot.view_name,
        default_options | dict(snapshot.options),
        slide.view_state,
        encode_study(snapshot.study),
        reference,
    )


def _merge_table(tables: list[Table], subset: Table) -> int:
    """Join `subset` to the table in `tables` with the same rows, or append it. Return its index."""
    matches = (index for index, table in enumerate(tables) if _can_merge(table, subset))
    index = next(matches, len(tables))
    sources = [*tables[index : index + 1], subset]
    columns = {name: source.frame[name] for source in sources for name in source.frame}
    tables[index : index + 1] = [Table(subset.name, pd.DataFrame(columns, copy=False))]
    return index


def _can_merge(first: Table, second: Table) -> bool:
    left, right = first.frame, second.frame
    return (
        first.name == second.name
        and left.index.equals(right.index)
        and all(left[name].equals(right[name]) for name in left if name in right)
    )


def load(content: bytes) -> Talk:
    """Return the talk saved in `content`, with every slide rendered.

    Raise TalkLoadError, which is a ValueError, if it cannot be decoded or rendered.
    """
    if len(content) > MAX_BYTES:
        raise TalkLoadError("too-large", f"It is larger than the limit of {MAX_BYTES >> 20} MB.")
    try:
        with reserve_memory(_LOAD_BYTES_PER_FILE_BYTE * len(content), "new-data"):
            return _build_talk(content)
    except MemoryBudgetError as error:
        raise TalkLoadError("too-large", str(error)) from None


def _build_talk(content: bytes) -> Talk:
    stored_talk, stored_slides = _decode_talk(content.removeprefix(codecs.BOM_UTF8))
    # The settings are validated first, as they are far smaller than the tables.
    studies = {
        index: _validate_slide(stored, index)
        for index, stored in enumerate(stored_slides)
        if isinstance(stored, _StoredViewSlide)
    }
    try:
        tables = [deserialize_table(table) for table in stored_talk.tables]
    except ValueError as error:
        raise TalkLoadError("invalid-table", str(error)) from None
    subsets: dict[tuple[int, tuple[str, ...], str], Table] = {}

    def resolve_table(stored: _StoredViewSlide, reference: _TableReference) -> Table:
        index, names, label = reference.table, tuple(reference.columns), reference.label
        is_label_missing = label and label not in names
        if index >= len(tables) or not set(names) <= set(tables[index].frame) or is_label_missing:
            raise TalkLoadError("missing-data", "Some of its data is not in the file.")
        frame = pd.DataFrame({name: tables[index].frame[name] for name in names}, copy=False)
        subset = Table(tables[index].name, frame)
        if label is UNSET:
            check = CHECKS.get(stored.options.get("check", stored.view.removeprefix("check-")))
            label = detect_label_column(subset) if check and check.shows_row_labels else None
        label = label or ""
        return subsets.setdefault((index, names, label), replace(subset, label_column=label))

    def build_slide(slide_index: int, stored: _StoredSlide) -> Slide:
        if isinstance(stored, _StoredTextSlide):
            layout: SlideLayout = "title" if isinstance(stored, _StoredTitleSlide) else "text"
            return Slide(stored.headline, notes=stored.notes, layout=layout, text=stored.text)
        with _convert_slide_errors(slide_index, "render-failed"):
            table = resolve_table(stored, stored.data) if stored.data else None
        snapshot = ViewSnapshot(stored.view, stored.options, studies[slide_index], table)
        return Slide(stored.headline, snapshot, stored.notes, stored.view_state)

    slides = tuple(build_slide(index, stored) for index, stored in enumerate(stored_slides))
    talk = Talk(stored_talk.title, slides)
    rendered_slides = iter_rendered_slides(talk)
    for slide_index in range(len(slides)):
        with _convert_slide_errors(slide_index, "render-failed"):
            next(rendered_slides)
    return talk


def _decode_talk(content: bytes) -> tuple[_StoredTalk, list[_StoredSlide]]:
    try:
        header = msgspec.json.decode(content, type=_StoredHeader)
    except msgspec.ValidationError:
        header = _StoredHeader()
    except ValueError, RecursionError:
        message = "It is not JSON, or it was cut short or damaged."
        raise TalkLoadError("invalid-json", message) from None
    format_name, version = map(_decode_header_value, (header.format, header.version))
    if format_name != TALK_FORMAT_NAME:
        raise TalkLoadError("unknown-format", "It is not a talk saved by Linreg Explorer.")
    if type(version) is not int or version < 1:
        raise TalkLoadError("missing-version", "It is damaged: it has no format version.")
    if version > TALK_FORMAT_VERSION:
        raise TalkLoadError(
            "newer-version",
            f"It is in format version {version}, from a newer release. This one reads "
            f"up to version {TALK_FORMAT_VERSION}: upgrade Linreg Explorer to open it.",
        )
    try:
        stored_talk = msgspec.json.decode(content, type=_StoredTalk)
        if _count_tokens(stored_talk.scenes) > _MAX_SCENE_TOKENS:
            raise ValueError(f"Its scenes have over {_MAX_SCENE_TOKENS:,} settings")
        max_excluded_count = bytes(stored_talk.scenes).count(b",")
        extend_reservation(_BYTES_PER_EXCLUDED_ROW * max_excluded_count, "new-data")
        return stored_talk, msgspec.json.decode(content, type=_SLIDE_LIST_TYPES[version]).scenes
    except (ValueError, RecursionError) as error:
        raise TalkLoadError("invalid-field", f"It is damaged: {error}.") from None


def _decode_header_value(value: Raw) -> Any:
    """Return the decoded `value`, or None if it is too long or cannot be represented."""
    with suppress(ValueError):
        return msgspec.json.decode(value) if len(value) <= _MAX_HEADER_VALUE_BYTES else None
    return None


def _count_tokens(value: Raw) -> int:
    """Return an upper bound on the number of values and keys in `value`, except excluded rows."""
    content = bytes(value)
    spans = (match.span() for match in _EXCLUDED_ROWS_REGEX.finditer(content))
    return sum(map(content.count, b",:[{")) - sum(content.count(b",", *span) for span in spans)


def _validate_slide(stored: _StoredViewSlide, slide_index: int) -> Study:
    """Return the Study of `stored`, or raise TalkLoadError if it or an option is not valid."""
    with _convert_slide_errors(slide_index, "invalid-study"):
        study = decode_study(stored.study)
        if isinstance(study.source, FileSource) != bool(stored.data):
            raise TalkLoadError("source-mismatch", "Its data is not what its settings name.")
    with _convert_slide_errors(slide_index, "unknown-view"):
        _validate_options(stored.view, stored.options)
    return study


def _validate_options(view_name: str, options: Mapping[str, Any]) -> None:
    """Raise TalkLoadError for the first option that does not match the view's options struct."""
    option_fields = find(view_name).option_fields
    for name, value in options.items():
        if name not in option_fields:
            message = f"The view {view_name} has no option named {name}."
            raise TalkLoadError("unknown-option", message)
        try:
            msgspec.convert(value, option_fields[name].type)
        except msgspec.ValidationError as error:
            message = f"The option {name} is not valid: {error}."
            raise TalkLoadError("invalid-option", message) from None


@contextmanager
def _convert_slide_errors(slide_index: int, default_id: LoadErrorId) -> Iterator[None]:
    """Re-raise an error as a TalkLoadError of that slide, with `default_id` if it has no id."""
    try:
        yield
    except ValueError as error:
        error_id = error.id if isinstance(error, TalkLoadError) else default_id
        raise TalkLoadError(error_id, str(error), slide_index) from None
    # An option of the right type can still have a value that no page produces.
    except ArithmeticError, LookupError, TypeError, RecursionError:
        message = "It cannot be drawn with its settings."
        raise TalkLoadError("render-failed", message, slide_index) from None
