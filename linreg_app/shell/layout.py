"""The layout around every page: navigation, status bar, progress bar and error messages."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from copy import replace
from pathlib import Path

import streamlit as st

from linreg_app.analysis.descent_runner import BudgetExceededError
from linreg_app.analysis.transforms import FitError
from linreg_app.common.memory_budget import MemoryBudgetError, reserve_memory
from linreg_app.common.progress import use_progress_listener
from linreg_app.export.ui.media_export import VideoEndpoint
from linreg_app.export.ui.menu import EXPORT_BUTTON_WIDTH, render_export_menu
from linreg_app.features.data.ui.file_loading import clear_read_request, process_pending_upload
from linreg_app.features.data.ui.missing_file import (
    render_missing_file_notice,
    render_missing_file_page,
)
from linreg_app.sharing.ui.opening import process_share_link
from linreg_app.shell.status_bar import render_import_warnings, render_status_bar
from linreg_app.talk.ui.state import add_view_to_talk, render_outline_channel
from linreg_app.ui.bindings import reset_widget_bindings
from linreg_app.ui.error_boundary import catch_errors, pop_pending_error
from linreg_app.ui.messages import render_message
from linreg_app.ui.navigation import register_pages, render_page_link
from linreg_app.ui.session import get_study, get_workspace, set_study, undo_change
from linreg_app.ui.stylesheets import load_stylesheet
from linreg_app.ui.view_container import reset_page_views

_LOGO = Path(__file__).with_name("logo.svg").read_text(encoding="utf-8")
_WORDMARK = _LOGO.replace("0 0 32 32", "0 0 196 32").replace(
    "</svg>",
    '<text x="42" y="23" font-family="system-ui, sans-serif" font-size="20" font-weight="600" '
    'fill="#2f86df" textLength="152" lengthAdjust="spacingAndGlyphs">Linreg Explorer</text></svg>',
)
_FOCUS_SCRIPT = Path(__file__).with_name("focus_recovery.js").read_text(encoding="utf-8")
_SIDEBAR_WIDTH = 280
_PROGRESS_DELAY_SECONDS = 0.4
_TABLE_COPIES_PER_PAGE = 4


def run_app(
    root_directory: Path,
    *,
    restore_workspace: Callable[[], None],
    video_endpoints: Sequence[VideoEndpoint],
) -> None:
    """Run the open page inside the layout.

    `root_directory` holds `pages/`. The server provides the other arguments: `restore_workspace` is
    called before anything reads the Workspace, and the export menu offers `video_endpoints`.
    """
    page = register_pages(root_directory)
    st.set_page_config(f"{page.title} · Linreg Explorer", _LOGO, "wide", _SIDEBAR_WIDTH)
    st.logo(_WORDMARK, icon_image=_LOGO)
    load_stylesheet("ui/streamlit_overrides.css")
    load_stylesheet("shell/layout.css")
    with st.container(key="focus_recovery"):
        st.components.v2.component("linreg_focus_recovery", js=_FOCUS_SCRIPT)()
    restore_workspace()
    with catch_errors():
        render_outline_channel()
    reset_page_views(on_add_to_talk=add_view_to_talk)
    reset_widget_bindings(page.url_path)
    with _show_progress_bar():
        with st.container(
            horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False, key="header"
        ):
            status_area = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
            export_area = st.container(width=EXPORT_BUTTON_WIDTH)
        notice_area = st.container(key="notices")
        with notice_area:
            with catch_errors(on_error=clear_read_request):
                process_pending_upload()
            with catch_errors():
                process_share_link()
                render_import_warnings()
            if is_file_missing := get_workspace().document.current_dataset.is_file_missing:
                render_missing_file_notice(has_link=page.url_path == "talk")
        with status_area:
            render_status_bar(page.title)
        with st.container(key="page", gap="xsmall"), catch_errors():
            try:
                # A talk has its own copy of the data, so its page needs no upload.
                if is_file_missing and page.url_path != "talk":
                    render_missing_file_page()
                else:
                    _run_page(page)
            except FitError as error:
                _render_fit_error(error)
        with export_area, catch_errors():
            render_export_menu(video_endpoints)
        if pending_error := pop_pending_error():
            message, case_id = pending_error
            with notice_area:
                render_message(message, "trouble", "error", case_id)


def _run_page(page: st.Page) -> None:
    """Run `page`, after waiting for memory if many sessions are computing on large tables."""
    byte_count = get_workspace().analysis.table.estimate_work_bytes(_TABLE_COPIES_PER_PAGE)
    with ExitStack() as stack:
        # A page is never refused, because it has the controls that reduce or remove the data.
        with suppress(MemoryBudgetError):
            stack.enter_context(reserve_memory(byte_count, "computation"))
        page.run()


@contextmanager
def _show_progress_bar() -> Iterator[None]:
    """Show progress after a delay. Each update also lets a newer run interrupt this one."""
    placeholder, start_time = st.container(key="progress").empty(), time.monotonic()

    def update_progress(task: str, fraction: float) -> None:
        if time.monotonic() - start_time > _PROGRESS_DELAY_SECONDS:
            placeholder.progress(min(fraction, 1.0), f"{task}…")

    with use_progress_listener(update_progress):
        yield
    placeholder.empty()


def _render_fit_error(error: FitError) -> None:
    render_message(str(error), "trouble", "refusal", error.cause)
    with st.container(horizontal=True):
        if isinstance(error, BudgetExceededError):
            study = replace(get_study(), descent=error.suggested_descent)
            st.button(
                error.action_label, "fitting", type="primary", on_click=set_study, args=(study,)
            )
        elif get_workspace().history.undo_entries:
            st.button("Undo the last change", type="primary", on_click=undo_change)
        render_page_link("data", "Choose the data and columns")
