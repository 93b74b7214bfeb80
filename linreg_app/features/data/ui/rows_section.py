"""The Rows section: filters, and the exclusion and restoration of single rows."""

import datetime
from collections.abc import Iterable
from copy import replace
from functools import partial

import numpy as np
import streamlit as st

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import MAX_SETTING_MAGNITUDE, Filter, Study
from linreg_app.analysis.transforms import convert_days_to_dates, to_numeric_values
from linreg_app.common.formatting import format_count, format_number
from linreg_app.features.data.column_summaries import count_rows_by_level
from linreg_app.features.data.ui.table_preview import (
    compute_preview_row_limit,
    render_table_preview,
)
from linreg_app.tables import Table
from linreg_app.ui.bindings import bind_option, bind_widget, resolve_option, set_option
from linreg_app.ui.messages import render_message
from linreg_app.ui.number_input import render_number_input
from linreg_app.ui.segmented_controls import render_option_control
from linreg_app.ui.session import get_study, get_workspace, set_study
from linreg_app.ui.streamlit_compat import Container

_MAX_FILTER_LEVELS = 5_000
_UNIX_EPOCH = datetime.date(1970, 1, 1)
_END_OF_DAY_FRACTION = 1 - 1e-9
"""Added to a date's upper bound, so that the filter includes that whole day."""


def render_rows_section(analysis: Analysis) -> None:
    """Render the Rows section for the table of `analysis`."""
    _render_filter_controls(analysis)
    with st.container(horizontal=True, vertical_alignment="center"):
        labels = {"all": "All rows", "left-out": "Left out"}
        row_subset = render_option_control("Show", "rows_shown", labels)
        start_row_number, row_limit = None, compute_preview_row_limit(analysis)
        if len(analysis.table.frame) > row_limit:
            last_row_number = int(analysis.table.frame.index[-1])
            start_row_number = render_number_input(
                "From row",
                min_value=1,
                max_value=last_row_number,
                is_optional=True,
                step=row_limit,
                placeholder="From row…",
                label_visibility="collapsed",
                width=170,
                **bind_option(
                    "from_row",
                    None,
                    lambda row: row is None or 1 <= row <= last_row_number,
                    int | None,
                ),
            )
        _render_exclusion_buttons(analysis.study)
    render_table_preview(
        analysis,
        "row_list",
        height=300,
        start_row_number=start_row_number or 0,
        only_omitted_rows=row_subset == "left-out",
    )


def _render_exclusion_buttons(study: Study) -> None:
    workspace = get_workspace()
    excluded_rows, selected_rows = set(study.rows.excluded), set(workspace.selected_row_numbers)

    def set_excluded_rows(row_numbers: set[int]) -> None:
        set_study(get_study().with_rows(excluded=tuple(sorted(row_numbers))))
        workspace.selected_row_numbers = ()

    exclude_count = len(selected_rows - excluded_rows)
    st.button(
        f"Exclude {format_count(exclude_count, 'row')}" if exclude_count else "Exclude",
        "exclude",
        "Tick rows in the table, or click points in any picture, and leave them out of the fit.",
        on_click=set_excluded_rows,
        args=(excluded_rows | selected_rows,),
        disabled=not exclude_count,
        size="small",
    )
    restore_count = len(selected_rows & excluded_rows)
    st.button(
        f"Bring back {format_count(restore_count, 'row')}" if restore_count else "Bring back",
        "bring_back",
        "Tick rows that you excluded, and put them in the fit again.",
        on_click=set_excluded_rows,
        args=(excluded_rows - selected_rows,),
        disabled=not restore_count,
        size="small",
    )
    value_edits = tuple(edit for edit in study.rows.edits if edit.values)
    restored_study = study.with_rows(filters=(), excluded=(), edits=value_edits)
    st.button(
        "Bring back all",
        "bring_back_all",
        "Remove every filter and exclusion.",
        on_click=set_study,
        args=(restored_study,),
        disabled=restored_study == study,
        size="small",
    )


def _render_filter_controls(analysis: Analysis) -> None:
    table, filters = analysis.table, analysis.study.rows.filters
    names = table.frame.columns.tolist()
    default_name = filters[-1].column if filters else analysis.study.model.target
    name_cell, *cells = st.columns([3, 2, 4], vertical_alignment="bottom")
    name = name_cell.selectbox(
        "Filter on",
        names,
        help="Keep only some values of a column. Filters on several columns all apply.",
        **bind_option("filter_on", default_name, names.__contains__),
    )
    row_filter = next((existing for existing in filters if existing.column == name), Filter(name))
    if table.get_column_kind(name) in ("number", "date"):
        _render_range_filter(table, row_filter, cells)
    else:
        _render_level_filter(table, row_filter, cells)


def _set_filter(row_filter: Filter) -> None:
    """Replace the filter on the column of `row_filter`, or remove it if it has no condition."""
    study = get_study()
    filters = tuple(other for other in study.rows.filters if other.column != row_filter.column)
    if row_filter != Filter(row_filter.column):
        filters += (row_filter,)
    set_study(study.with_rows(filters=filters))


def _render_range_filter(table: Table, row_filter: Filter, cells: list[Container]) -> None:
    values = to_numeric_values(table.frame[row_filter.column])
    extremes = np.nan_to_num([np.fmin.reduce(values), np.fmax.reduce(values)])

    def set_bound(bound: str, value: float | datetime.date | None) -> None:
        if isinstance(value, datetime.date):
            value = (value - _UNIX_EPOCH).days + _END_OF_DAY_FRACTION * (bound == "high")
        _set_filter(
            replace(row_filter, high=value) if bound == "high" else replace(row_filter, low=value)
        )

    bounds = [("low", "From", "least"), ("high", "To", "greatest")]
    for cell, (bound, label, adjective), extreme in zip(cells, bounds, extremes, strict=True):
        value, on_change = getattr(row_filter, bound), partial(set_bound, bound)
        help_text = f"The {adjective} value to keep. Empty is no limit."
        if table.get_column_kind(row_filter.column) == "date":
            date = None if value is None else _UNIX_EPOCH + datetime.timedelta(days=value // 1)
            min_date, max_date = convert_days_to_dates(extremes).date
            cell.date_input(
                label,
                value=None,
                min_value=min(min_date, date or min_date),
                max_value=max(max_date, date or max_date),
                format="YYYY-MM-DD",
                help=help_text,
                width=220,
                **bind_widget(f"filter_{bound}_date", date, on_change),
            )
        else:
            with cell:
                render_number_input(
                    label,
                    min_value=-MAX_SETTING_MAGNITUDE,
                    max_value=MAX_SETTING_MAGNITUDE,
                    is_optional=True,
                    step=1.0,
                    format="%.15g",
                    placeholder=format_number(extreme, 6),
                    help=help_text,
                    width=220,
                    **bind_widget(f"filter_{bound}", value, on_change),
                )


def _render_level_filter(table: Table, row_filter: Filter, cells: list[Container]) -> None:
    column, (mode_cell, levels_cell) = table.frame[row_filter.column], cells
    if column.nunique() > _MAX_FILTER_LEVELS:
        with levels_cell:
            text = f"A filter can choose among at most {_MAX_FILTER_LEVELS:,} values."
            render_message(text, "quiet")
        return
    all_levels = count_rows_by_level(column).index.tolist()
    includes_selection = resolve_option("filter_keeps", True)

    def convert_levels(levels: Iterable[str], is_included: bool) -> list[str]:
        """Return `levels` in display order if `is_included`, or else all other levels."""
        level_set = set(levels)
        return [level for level in all_levels if (level in level_set) == is_included]

    def set_levels(levels: list[str], is_included: bool = includes_selection) -> None:
        included_levels = tuple(convert_levels(levels, is_included)) if levels else None
        _set_filter(replace(row_filter, levels=included_levels))

    def set_rule(is_included: bool) -> None:
        set_option("filter_keeps", is_included)
        set_levels(selected_levels, is_included)

    selected_levels = []
    if row_filter.levels is not None:
        selected_levels = convert_levels(row_filter.levels, includes_selection)
    mode_cell.selectbox(
        "Rule",
        [True, False],
        format_func={True: "Keep only", False: "Leave out"}.__getitem__,
        help="Whether the levels that you pick are kept or left out.",
        **bind_widget("filter_keeps", includes_selection, set_rule),
    )
    levels_cell.multiselect(
        "Levels",
        all_levels,
        placeholder="Choose levels",
        help="With none picked, every row is kept.",
        **bind_widget("filter_levels", selected_levels, set_levels),
    )
