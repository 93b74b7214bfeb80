"""The export menu, at the right end of the status bar."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from linreg_app.analysis.analysis import Analysis
from linreg_app.export.ui.media_export import VideoEndpoint
from linreg_app.export.ui.result_downloads import (
    render_cleaned_table_download,
    render_formula_export,
    render_model_downloads,
    render_result_downloads,
)
from linreg_app.export.ui.view_downloads import render_talk_download, render_view_downloads
from linreg_app.export.ui.worksheet_dialog import render_worksheet_button, render_worksheet_dialog
from linreg_app.sharing.ui.sending import copy_page_options, render_share_link
from linreg_app.ui.download_button import capture_fit_error_message, render_download_channel
from linreg_app.ui.messages import render_message
from linreg_app.ui.player_states import request_player_states
from linreg_app.ui.row_labels import list_label_columns, render_label_column_selector
from linreg_app.ui.session import get_analysis, get_workspace
from linreg_app.ui.streamlit_compat import Container
from linreg_app.ui.stylesheets import load_stylesheet
from linreg_app.ui.view_container import get_rendered_views

EXPORT_BUTTON_WIDTH = 92
"""The width in pixels that the status bar reserves, so that rendering the menu moves nothing."""


def render_export_menu(video_endpoints: Sequence[VideoEndpoint]) -> None:
    """Render the menu and the download channel, after the page's views and download buttons."""
    load_stylesheet("export/ui/menu.css")
    _render_menu(video_endpoints, copy_page_options())
    render_download_channel()


@st.fragment
def _render_menu(video_endpoints: Sequence[VideoEndpoint], page_options: dict[str, Any]) -> None:
    menu = st.popover(
        "Export", key="export", on_change="rerun", size="small", width="stretch", wrap=False
    )
    if not menu.open:
        render_worksheet_dialog()
        return
    with menu:
        player_states = request_player_states()
    with menu, st.container(key="export_menu", gap="xsmall", width=490):
        if get_workspace().document.current_dataset.is_file_missing:
            with _create_group("Talk"):
                render_talk_download()
            return
        if rendered_views := get_rendered_views():
            with _create_group("This view"):
                render_view_downloads(rendered_views, video_endpoints, player_states or {})
        if list_label_columns(table := get_analysis().table):
            with _create_group("Row labels"):
                render_label_column_selector(table)
        _render_result_groups(get_analysis())
        with _create_group("Talk"):
            render_talk_download()
        with _create_group("Link"), st.container(gap="xxsmall"):
            render_share_link(page_options, player_states)


def _render_result_groups(analysis: Analysis) -> None:
    if fit_error := capture_fit_error_message(lambda: analysis.fitted_model):
        with _create_group("Model"):
            render_message(f"There is no model to export. {fit_error}", "quiet", "no-model")
    else:
        with _create_group("Model"):
            render_model_downloads(analysis)
        with _create_group("Formula"):
            render_formula_export(analysis)
    with _create_group("CSV"):
        render_cleaned_table_download(analysis)
        if not fit_error:
            render_result_downloads(analysis)
    if not fit_error:
        with _create_group("Class"):
            render_worksheet_button(menu_key="export")


def _create_group(title: str) -> Container:
    """Render a row labeled `title`, and return the container for its controls."""
    row = st.container(horizontal=True, gap="xsmall", wrap=False, key=f"group_{title}")
    row.html(f'<p class="lr-group">{title}</p>', width=70)
    return row.container(horizontal=True, gap="xxsmall", vertical_alignment="center")
