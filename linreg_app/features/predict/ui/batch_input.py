"""An input file of the Predict page: its upload, reader notes and column mapping."""

from collections.abc import Callable, Mapping, Sequence
from copy import replace
from functools import partial
from typing import Any

import streamlit as st

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import FileSource
from linreg_app.common.caching import cache_last_result
from linreg_app.common.formatting import format_count, format_list
from linreg_app.common.memory_budget import MemoryBudgetError
from linreg_app.features.data.ui.file_loading import render_file_uploader
from linreg_app.features.data.ui.reader_options import render_choice_buttons
from linreg_app.features.predict.batch import (
    PredictionInput,
    TrainingColumn,
    read_prediction_input,
)
from linreg_app.features.predict.ui.state import InputFileState, PredictionInputFile
from linreg_app.figures.axes import truncate_label
from linreg_app.tables import merge_overrides
from linreg_app.ui.bindings import bind_widget, report_unshared_item
from linreg_app.ui.messages import escape_markdown, render_message
from linreg_app.ui.session import get_study, set_study

_MAX_VISIBLE_INFO_NOTES = 3
_MAX_MAPPING_CONTROLS = 12


def render_input_uploader(state: InputFileState, key: str, label: str) -> None:
    """Render the uploader `key`, which sets the pending file of `state`."""

    def set_pending_file(data: bytes, name: str) -> None:
        state.pending_file = PredictionInputFile(data, name, get_dataset_id())

    render_file_uploader(label, key, set_pending_file, label_visibility="collapsed")


def get_dataset_id() -> str:
    """Identify the current data set, whatever its reader overrides or generator settings."""
    source = get_study().source
    return source.sha256 if isinstance(source, FileSource) else source.name


def _request_reread(state: InputFileState, overrides: Mapping[str, Any]) -> None:
    if file := state.current_file:
        state.pending_file = replace(file, overrides=merge_overrides(file.overrides, overrides))


def load_prediction_input(
    state: InputFileState,
    training_columns: dict[str, TrainingColumn],
    required_names: Sequence[str],
) -> PredictionInput | None:
    """Read the pending file of `state`, falling back to the current file, then to None.

    A pending file that can be read becomes the current file. A failure sets the error message. A
    file that was uploaded for another data set is used only if it has all `required_names`.
    """
    dataset_id = get_dataset_id()
    if state.error_dataset_id != dataset_id:
        _clear_error(state)
    for file in filter(None, [state.pending_file, state.current_file]):
        try:
            prediction_input = _read_file(file, training_columns, file.column_by_feature)
        except (ValueError, MemoryBudgetError) as error:
            if file is state.pending_file:
                state.pending_file, state.error_dataset_id = None, dataset_id
                state.error_message = f"{file.name} could not be read. {error}"
            elif isinstance(error, MemoryBudgetError):
                raise
            continue
        if file is state.pending_file:
            state.current_file, state.pending_file, state.error_message = file, None, ""
        if file.dataset_id == dataset_id or not prediction_input.find_missing_columns(
            required_names
        ):
            report_unshared_item(f"the file {file.name} and its results. Send that file too.")
            return prediction_input
    return None


@cache_last_result
def _read_file(
    file: PredictionInputFile, columns: dict[str, TrainingColumn], manual_mapping: dict[str, str]
) -> PredictionInput:
    return read_prediction_input(file.data, file.name, columns, file.overrides, manual_mapping)


def render_read_error(state: InputFileState) -> None:
    """Render the error of a file that could not be read, if any, with a button to dismiss it."""
    if error_message := state.error_message:
        _render_dismissible_error(
            error_message, "bad-file", "Dismiss", partial(_clear_error, state)
        )


def render_missing_columns_error(state: InputFileState, error_message: str) -> None:
    """Render `error_message` about the current file, with a button to remove that file."""
    _render_dismissible_error(
        error_message, "missing-column", "Remove file", partial(_remove_file, state)
    )


def _render_dismissible_error(
    text: str, test_id: str, label: str, on_click: Callable[[], None]
) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        render_message(text, "trouble", test_id)
        st.button(label, f"dismiss_{test_id}", type="tertiary", size="small", on_click=on_click)


def _clear_error(state: InputFileState) -> None:
    state.error_message = ""


def _remove_file(state: InputFileState) -> None:
    state.current_file = None


def render_reader_notes(state: InputFileState, prediction_input: PredictionInput) -> None:
    """Render the sheet selector of `prediction_input`, and its notes with their choices."""
    file_format = prediction_input.table.format
    if len(file_format.sheet_names) > 1:
        st.sidebar.selectbox(
            "Sheet",
            file_format.sheet_names,
            help="The sheet that holds the new rows.",
            **bind_widget(
                "new_rows_sheet",
                file_format.sheet,
                lambda name: _request_reread(state, {"sheet": name}),
            ),
        )
    notes = sorted(prediction_input.notes, key=lambda note: note.kind != "doubt")
    if not notes:
        return
    visible_count = sum(note.kind == "doubt" for note in notes) + _MAX_VISIBLE_INFO_NOTES
    container = st.container(gap="xxsmall")
    for index, note in enumerate(notes):
        if index == visible_count:
            container = st.expander(format_count(len(notes) - index, "more note"), type="compact")
        with container.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            if note.kind == "doubt":
                render_message(note.text, "caution", "new-doubt")
            else:
                render_message(note.text, "quiet", "receipt")
            render_choice_buttons(
                f"new_choice_{index}", note.choices, partial(_request_reread, state)
            )


def render_column_mapping_controls(
    analysis: Analysis, file: PredictionInputFile, prediction_input: PredictionInput
) -> None:
    """Render a column selector for each feature that is missing from `file` or mapped manually.

    If only some features are missing, also render a button that fits the model without them.
    """
    study, feature_names = analysis.study, analysis.study.model.feature_names
    missing_names = prediction_input.find_missing_columns(feature_names)
    if not (missing_names or file.column_by_feature):
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        render_column_selectors(file, prediction_input, feature_names)
        present_names = tuple(name for name in feature_names if name not in missing_names)
        if missing_names and present_names:
            reduced_model = study.model.with_features(present_names)
            st.button(
                escape_markdown(f"Fit without {truncate_label(format_list(missing_names, 2), 36)}"),
                "fit_without",
                "Changes the model on every page. Undo takes it back.",
                on_click=set_study,
                args=(study.with_model_and_default_descent(reduced_model),),
            )


def render_column_selectors(
    file: PredictionInputFile, prediction_input: PredictionInput, required_names: Sequence[str]
) -> None:
    """Render a selector for each of `required_names` that `file` lacks or has mapped manually."""
    mapping = prediction_input.column_mapping
    manual_mapping = dict(file.column_by_feature.items() & mapping.items())
    names = [name for name in required_names if name not in mapping or name in manual_mapping]
    columns = prediction_input.table.frame.columns
    unmapped_columns = [column for column in columns if column not in mapping.values()]
    for index, name in enumerate(names[:_MAX_MAPPING_CONTROLS]):
        column = mapping.get(name)
        if options := [*filter(None, [column]), *unmapped_columns]:
            st.selectbox(
                f"{escape_markdown(truncate_label(name, 24))} is in",
                options,
                index=None,
                placeholder="Choose a column",
                width=210,
                **bind_widget(f"match_{index}", column, partial(_map_column, file, name)),
            )


def _map_column(file: PredictionInputFile, feature_name: str, column: str | None) -> None:
    # The old dict is part of the cache key of `_read_file`, so it must not be modified.
    mapping = file.column_by_feature.copy()
    mapping.pop(feature_name, None)
    file.column_by_feature = mapping | ({feature_name: column} if column else {})
