"""The dialog in which a worksheet is composed, built and downloaded."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.transforms import FitError
from linreg_app.common.formatting import format_count
from linreg_app.common.memory_budget import MemoryBudgetError, reserve_memory
from linreg_app.common.progress import use_progress_listener
from linreg_app.export.worksheet import (
    MAX_QUESTIONS_LENGTH,
    MAX_TITLE_LENGTH,
    MAX_WORKSHEET_EPOCHS,
    Worksheet,
    build_worksheet_html,
    list_worksheet_views,
    resolve_worksheet_epochs,
)
from linreg_app.figures.views import find
from linreg_app.ui.bindings import bind_option, bind_widget, get_option, set_option
from linreg_app.ui.download_button import build_file_name, render_download_button
from linreg_app.ui.live_text_area import render_live_text_area
from linreg_app.ui.messages import render_message
from linreg_app.ui.number_input import render_number_input
from linreg_app.ui.row_labels import get_export_label_column
from linreg_app.ui.session import get_analysis, get_transient_state

_BUILD_MEMORY_BYTES = 100_000_000
_QUESTIONS_PLACEHOLDER = (
    "1. Without scaling, what is the largest learning rate that converges?\n"
    "2. At a rate of 0.1, what is the cost at epoch 10?"
)


@dataclass
class _DialogState:
    is_open: bool = False
    built_worksheet: Worksheet | None = None
    page: str = ""
    """The HTML of `built_worksheet`. The data cannot change while the dialog is open."""


def render_worksheet_button(menu_key: str) -> None:
    """Render the button that opens the dialog, and closes the popover `menu_key`."""

    def open_dialog() -> None:
        state = get_transient_state(_DialogState)
        state.is_open, state.built_worksheet = True, None
        st.session_state[menu_key] = False

    st.button("Worksheet", key="worksheet", size="small", on_click=open_dialog)
    render_message("Your questions and a learning-rate slider, in one file", "quiet")


def render_worksheet_dialog() -> None:
    """Render the dialog if it is open."""
    if get_transient_state(_DialogState).is_open:
        _render_dialog()


def _close_dialog() -> None:
    state = get_transient_state(_DialogState)
    state.is_open, state.built_worksheet, state.page = False, None, ""


@st.dialog("Worksheet", width="medium", on_dismiss=_close_dialog)
def _render_dialog() -> None:
    analysis = get_analysis()
    try:
        with st.container(key="worksheet_form", gap="xsmall"):
            worksheet = _render_form(analysis)
        _render_build_controls(worksheet, analysis)
    except FitError as error:
        render_message(str(error), "trouble", "worksheet-error", error.cause)
    except MemoryBudgetError as error:
        render_message(str(error), "trouble", "worksheet-error", "out-of-memory")


def _render_form(analysis: Analysis) -> Worksheet:
    """Render the inputs, whose values are options of the Workspace, and return their Worksheet."""
    defaults = Worksheet()
    title = st.text_input(
        "Title",
        max_chars=MAX_TITLE_LENGTH,
        placeholder="Worksheet",
        live=True,
        **bind_option("worksheet_title", defaults.title),
    )
    questions = get_option("worksheet_questions", defaults.questions)
    render_live_text_area(
        "Questions",
        questions,
        partial(set_option, "worksheet_questions"),
        key="worksheet_questions",
        placeholder=_QUESTIONS_PLACEHOLDER,
        max_length=MAX_QUESTIONS_LENGTH,
    )
    hides_answers = get_option("worksheet_hides_answers", defaults.hides_answers)
    views = list_worksheet_views(analysis, hides_answers=hides_answers)
    # The names are stored as one string, because a session's backup has only scalar options.
    stored_names = get_option("worksheet_views", " ".join(defaults.view_names)).split()
    row = st.container(horizontal=True)
    view_names = row.multiselect(
        "Views",
        list(views),
        format_func=lambda name: views[name].title,
        **bind_widget(
            "worksheet_views",
            [name for name in stored_names if name in views],
            lambda names: set_option("worksheet_views", " ".join(names)),
        ),
    )
    epochs, has_optimizer_control = None, False
    checkbox_row = st.container(horizontal=True, gap="medium")
    checkbox_row.checkbox(
        "Hide answers",
        help="Leaves out the stable rate, whether a run converges, and the least-squares fit.",
        **bind_option("worksheet_hides_answers", defaults.hides_answers),
    )
    if any(views[name].uses_study_learning_rate for name in view_names):
        with row:
            epochs = render_number_input(
                "Epochs",
                min_value=1,
                max_value=MAX_WORKSHEET_EPOCHS,
                is_optional=True,
                placeholder="Auto",
                width=130,
                **bind_option("worksheet_epochs", defaults.epochs),
            )
        has_optimizer_control = checkbox_row.checkbox(
            "Let students choose the optimizer",
            **bind_option("worksheet_has_optimizer", defaults.has_optimizer_control),
        )
    return Worksheet(
        title or "", questions, view_names, has_optimizer_control, hides_answers, epochs
    )


def _render_build_controls(worksheet: Worksheet, analysis: Analysis) -> None:
    """Render the Build button, then the progress, then the download. Raise FitError if refused."""
    state = get_transient_state(_DialogState)
    epochs = resolve_worksheet_epochs(worksheet, analysis)
    placeholder = st.empty()
    if state.built_worksheet != worksheet:
        with placeholder.container(horizontal=True, vertical_alignment="center"):
            is_requested = st.button("Build worksheet", key="worksheet_build", type="primary")
            render_message(_format_summary(worksheet, analysis, epochs), "quiet")
        if not is_requested:
            return
        shown_percent = -1

        def show_progress(task_name: str, fraction: float) -> None:
            nonlocal shown_percent
            if (percent := int(100 * fraction)) != shown_percent:
                placeholder.progress(shown_percent := percent, f"{task_name}…")

        label_column = get_export_label_column(analysis.table)
        try:
            with (
                use_progress_listener(show_progress),
                reserve_memory(_BUILD_MEMORY_BYTES, "computation"),
            ):
                state.page = build_worksheet_html(worksheet, analysis, label_column)
        finally:
            placeholder.empty()
        state.built_worksheet = worksheet
    page = state.page
    with placeholder.container(horizontal=True, vertical_alignment="center"):
        render_download_button(
            "Download worksheet",
            build_file_name(worksheet.title, "worksheet.html"),
            lambda: page,
            "One HTML file that needs no server or network.",
            appearance="primary",
        )
        render_message(f"Ready: {len(page) / 1e6:.1f} MB.", "good", "worksheet-ready")


def _format_summary(worksheet: Worksheet, analysis: Analysis, epochs: int) -> str:
    row_count = len(analysis.fitted_model.plotted_indices)
    summary = f"The file holds {format_count(row_count, 'row')} of the model's columns"
    if any(find(name).uses_study_learning_rate for name in worksheet.view_names):
        summary += f", and runs of {format_count(epochs, 'epoch')}"
    return f"{summary}."
