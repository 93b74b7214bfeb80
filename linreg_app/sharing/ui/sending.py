"""The link to the current page, with a statement of what it holds and what it lacks."""

from dataclasses import dataclass
from typing import Any

import msgspec
import streamlit as st

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import FileSource
from linreg_app.common.formatting import format_count, format_list
from linreg_app.sharing.fragment import MAX_FRAGMENT_LENGTH
from linreg_app.sharing.included_data import MAX_INCLUDED_CELLS, reduce_to_used_data
from linreg_app.sharing.page_state import PageState, PlayerState
from linreg_app.sharing.ui.records import get_record_types
from linreg_app.sharing.url import build_data_suffix, build_settings_suffix
from linreg_app.talk.slides import get_group_column
from linreg_app.ui.bindings import BindingState, get_shareable_options
from linreg_app.ui.copy_button import render_copyable_text
from linreg_app.ui.messages import render_message
from linreg_app.ui.session import (
    get_analysis,
    get_dataset_record,
    get_page_record_types,
    get_transient_state,
    get_workspace,
)
from linreg_app.ui.view_container import get_rendered_views

_WHOLE_TABLE_PAGE_ID = "data"
"""This page shows every column and row."""


@dataclass(frozen=True)
class _IncludedData:
    analysis: Analysis
    url_suffix: str


def copy_page_options() -> dict[str, Any]:
    """Return the options of the page. Call this before the export menu binds its own."""
    return dict(get_shareable_options())


def render_share_link(options: dict[str, Any], player_states: dict[str, Any] | None) -> None:
    """Render the URL that reopens the current page with its `options` and `player_states`.

    Until the browser has sent `player_states`, a link would be incomplete, so there is none.
    """
    if player_states is None:
        return
    analysis, page_state = get_analysis(), _build_page_state(options, player_states)
    link_container, included_data = st.container(), None
    if isinstance(analysis.study.source, FileSource):
        included_data = _render_data_control(analysis, page_state)
    if unshared_items := get_transient_state(BindingState).unshared_items:
        render_message(f"Not in the link: {' '.join(unshared_items)}", "caution", "link-omissions")
    suffix = (
        included_data.url_suffix if included_data else build_settings_suffix(analysis, page_state)
    )
    with link_container:
        if suffix:
            render_copyable_text(f"{st.context.url or ''}{suffix}", "link")
        else:
            text = "These settings are too long for a link. A saved talk can hold them."
            render_message(text, "caution", "link-too-long")


def _build_page_state(options: dict[str, Any], player_states: dict[str, Any]) -> PageState:
    ids_by_type = {record_type: record_id for record_id, record_type in get_record_types().items()}
    records = {
        ids_by_type[record_type]: get_dataset_record(record_type)
        for record_type in get_page_record_types()
    }
    players = msgspec.convert(player_states, dict[str, PlayerState])
    return PageState(options, records, players, get_workspace().selected_row_numbers)


def _render_data_control(analysis: Analysis, page_state: PageState) -> _IncludedData | None:
    """Offer to include the data if it fits, and return it if the user accepts."""
    included_data = _build_included_data(analysis, page_state)
    limit = f"{MAX_FRAGMENT_LENGTH:,} characters"
    if included_data:
        length = len(included_data.url_suffix.partition("#")[2])
        # The widget is not bound, so it is off again whenever the menu opens.
        if st.checkbox(f"Include the data ({length:,} of at most {limit})", key="link_data"):
            text = _format_included_data(included_data.analysis, analysis)
            render_message(text, "caution", "link-content", "data")
            return included_data
    name = analysis.study.source.name
    text = f"The recipient will need the file {name}."
    if not get_workspace().can_reread_file:
        text = f"The recipient must first open the link from which you have {name}."
    text += " The link holds its name, its columns' names and your settings, but none of its data."
    if not included_data:
        text += f" The data is too large to include: the limit is {limit}, compressed."
    render_message(text, "quiet", "link-content", "settings" if included_data else "too-large")
    return None


def _build_included_data(analysis: Analysis, page_state: PageState) -> _IncludedData | None:
    if get_transient_state(BindingState).page_id == _WHOLE_TABLE_PAGE_ID:
        is_small = analysis.table.frame.size <= MAX_INCLUDED_CELLS
        reduction = (analysis, page_state) if is_small else None
    else:
        view_columns = [get_group_column(view.options) for view in get_rendered_views()]
        reduction = reduce_to_used_data(analysis, page_state, view_columns)
    if reduction and (suffix := build_data_suffix(*reduction)):
        return _IncludedData(reduction[0], suffix)
    return None


def _format_included_data(included: Analysis, original: Analysis) -> str:
    frame, row_count = included.table.frame, len(original.table.frame)
    rows = f"all {format_count(row_count, 'row')}"
    if len(frame) < row_count:
        rows = f"the {len(frame):,} of {row_count:,} rows that pass your filters"
    if included.study.rows.excluded or included.study.rows.edits:
        rows += ", also those that you excluded or edited,"
    columns = format_list(frame.columns, max_items=len(frame.columns))
    if 1 < len(frame.columns) == len(original.table.frame.columns):
        columns = "every column"
    return f"Anyone with the link can read {rows} of {columns}."
