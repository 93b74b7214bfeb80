"""The export menu's downloads of a view on the page, and of the talk."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import msgspec
import streamlit as st

from linreg_app.common.formatting import format_count, format_list
from linreg_app.export.html import view_html
from linreg_app.export.talk_html import talk_html
from linreg_app.export.ui.media_export import VideoEndpoint, render_media_export_buttons
from linreg_app.figures.axes import truncate_label
from linreg_app.talk import built_in
from linreg_app.talk.slides import ViewState
from linreg_app.talk.ui.state import create_talk_getter, get_current_talk, get_draft_store
from linreg_app.ui.download_button import build_file_name, render_download_button
from linreg_app.ui.messages import render_message
from linreg_app.ui.row_labels import get_export_label_column
from linreg_app.ui.session import get_analysis
from linreg_app.ui.view_container import RenderedView


def render_view_downloads(
    rendered_views: Sequence[RenderedView],
    video_endpoints: Sequence[VideoEndpoint],
    player_states: Mapping[str, Any],
) -> None:
    """Render the HTML and media downloads of one of `rendered_views`, which the user selects."""
    rendered_view = _render_view_selector(rendered_views)
    view, analysis = rendered_view.view, rendered_view.analysis
    view_state = msgspec.convert(player_states.get(rendered_view.key, {}), ViewState)
    label_column = get_export_label_column(analysis.table)
    rates_note = ", at a dozen other learning rates too" if view.uses_study_learning_rate else ""
    render_download_button(
        "Web page",
        build_file_name(analysis.table.name, f"{view.name}.html"),
        partial(view_html, view, analysis, rendered_view.options, view_state, label_column),
        f"One HTML file that plays offline{rates_note}. It holds the rows that are drawn.",
    )
    render_media_export_buttons(rendered_view, video_endpoints)


def render_talk_download() -> None:
    """Render the download of the selected talk, or of the built-in talk if that has no slides."""
    talk, get_talk = get_current_talk(), create_talk_getter()

    def build_html() -> str:
        latest_talk = get_talk()
        return talk_html(latest_talk if latest_talk.slides else built_in.on_examples())

    render_download_button(
        "Offline talk",
        build_file_name(talk.title if talk else "", "talk.html"),
        build_html,
        "One HTML file that plays every scene offline. It holds the notes and the drawn rows.",
    )
    description, table_names = "The built-in talk", []
    if talk:
        description = f"{truncate_label(talk.title, 24)}, {format_count(len(talk.slides), 'scene')}"
        table_names = [table.name for table in talk.tables]
    elif get_draft_store().selected_kind == "data":
        table_names = [get_analysis().table.name]
    # An edited talk keeps the data of earlier uploads, which the status bar does not name.
    if labels := [truncate_label(name, 32) for name in dict.fromkeys(table_names)]:
        description += f", with data from {format_list(labels, 3)}"
    render_message(description, "quiet", "which-talk")


def _render_view_selector(rendered_views: Sequence[RenderedView]) -> RenderedView:
    if len(rendered_views) == 1:
        return rendered_views[0]
    titles = [rendered_view.view.title for rendered_view in rendered_views]
    labels = [
        title if titles.count(title) == 1 else f"{title} ({number})"
        for number, title in enumerate(titles, 1)
    ]
    selected_label = st.selectbox("View to export", labels, label_visibility="collapsed")
    return rendered_views[labels.index(selected_label)]
