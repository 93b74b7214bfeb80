"""The status bar at the top of each page, and the import warnings below it."""

import html
from collections.abc import Callable, Sequence

import streamlit as st

from linreg_app.analysis.applied_changes import iter_applied_changes
from linreg_app.analysis.row_selection import get_model_column_names
from linreg_app.analysis.study import Study
from linreg_app.common.formatting import format_count, format_list
from linreg_app.features.data.ui.file_loading import request_file_reread
from linreg_app.figures.axes import truncate_label
from linreg_app.talk.ui.state import apply_pending_outlines
from linreg_app.ui.error_boundary import catch_errors
from linreg_app.ui.history import HistoryEntry
from linreg_app.ui.messages import escape_markdown, render_message
from linreg_app.ui.session import (
    get_analysis,
    get_study,
    get_workspace,
    redo_change,
    set_study,
    undo_change,
)
from linreg_app.ui.workspace import Document


def render_status_bar(page_title: str) -> None:
    """Render `page_title`, the data and model in use, the applied changes, Undo and Redo."""
    # The outer container does not wrap, so Undo stays beside Export when the inner one does.
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        with (
            st.container(horizontal=True, vertical_alignment="center", gap="xsmall"),
            catch_errors(),
        ):
            _render_study_summary(page_title)
            _render_study_actions()
        history = get_workspace().history
        _render_history_button("Undo", history.undo_entries, undo_change)
        _render_history_button("Redo", history.redo_entries, redo_change)


def _render_history_button(
    label: str, entries: Sequence[HistoryEntry[Document]], on_click: Callable[[], None]
) -> None:
    """Render the button `label`, whose tooltip names the last of `entries`."""

    def handle_click() -> None:
        # Text that was typed just before the click is the last change.
        apply_pending_outlines()
        on_click()

    st.button(
        label,
        key=label.lower(),
        icon=f":material/{label.lower()}:",
        type="tertiary",
        size="small",
        disabled=not entries,
        on_click=handle_click,
        help=escape_markdown(f"{label} {entries[-1].description}.") if entries else None,
    )


def render_import_warnings() -> None:
    """Render each ambiguity in the parsing of the model's columns, with its alternatives."""
    model_columns = set(get_model_column_names(get_study().model))
    for note_index, note in enumerate(get_analysis().table.notes):
        if note.kind == "doubt" and (not note.columns or model_columns & set(note.columns)):
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                render_message(note.text, "caution", "doubt")
                for choice_index, choice in enumerate(note.choices):
                    st.button(
                        escape_markdown(choice.label),
                        f"doubt_{note_index}_{choice_index}",
                        on_click=request_file_reread,
                        args=(choice.overrides,),
                        size="small",
                    )


def _render_study_summary(page_title: str) -> None:
    study, document = get_study(), get_workspace().document
    table_name = document.file_labels.get(document.current_id, get_analysis().table.name)
    summary = f'<p data-testid="strip">{format_study_summary(table_name, study)}</p>'
    st.html(f'<div class="lr-status-bar"><h1>{page_title}</h1>{summary}</div>')


def format_study_summary(table_name: str, study: Study) -> str:
    """Return HTML that names the data set, and the target and features of `study`."""
    dataset_name = f"{table_name} (edited)" if study.rows.edits else table_name
    dataset = html.escape(truncate_label(dataset_name, 40))
    target = html.escape(truncate_label(study.model.target, 40))
    feature_names = (truncate_label(name, 24) for name in study.model.feature_names)
    features = html.escape(format_list(feature_names, max_items=4) or "no feature yet")
    return f"<b>{dataset}</b> <span>{target} <i>from</i> {features}</span>"


def _render_study_actions() -> None:
    """Render buttons that revert a change, exclude the selected rows or return to the upload."""
    study, workspace = get_study(), get_workspace()
    for index, (label, reverted_study) in enumerate(iter_applied_changes(study)):
        _render_study_button(
            label, f"remedy_{index}", ":material/close:", reverted_study, "Remove this change."
        )
    if start := study.descent.start:
        label = "random start" if start == "random" else "custom start"
        zero_start_study = study.with_descent(start=None)
        _render_study_button(
            label, "remove_start", ":material/close:", zero_start_study, "Start from zeros."
        )
    if selection := workspace.selected_row_numbers:
        excluded_rows = tuple(sorted({*study.rows.excluded, *selection}))
        rows = f"row {selection[0]}" if len(selection) == 1 else format_count(len(selection), "row")
        st.button(f"Exclude {rows}", size="small", on_click=_exclude_rows, args=(excluded_rows,))
    document = workspace.document
    if not document.current_dataset.is_file and (file_labels := document.file_labels):
        dataset_id, label = file_labels.popitem()
        file_study = document.datasets[dataset_id].study
        icon = ":material/upload_file:"
        _render_study_button(
            f"Back to {label}", "back_to_upload", icon, file_study, "Your file is kept."
        )


def _render_study_button(label: str, key: str, icon: str, study: Study, help_text: str) -> None:
    """Render a button that makes `study` current."""
    label = escape_markdown(truncate_label(label, 36))
    st.button(label, key, help_text, on_click=set_study, args=(study,), icon=icon, size="small")


def _exclude_rows(row_numbers: tuple[int, ...]) -> None:
    set_study(get_study().with_rows(excluded=row_numbers))
    get_workspace().selected_row_numbers = ()
