"""A preview of a range of the table's rows, with their row numbers in the file."""

import numpy as np
import pandas as pd
import streamlit as st

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.row_selection import get_model_column_names
from linreg_app.analysis.study import FileSource
from linreg_app.common.formatting import format_count
from linreg_app.features.data.import_report import get_row_selection
from linreg_app.features.data.row_sorting import (
    REASON_KEY,
    ROW_NUMBER_KEY,
    SortKey,
    SortOrder,
    compute_sorted_indices,
    format_sorted_heading,
    get_omission_reasons,
    slice_from_row,
)
from linreg_app.features.data.ui.table_selection import HIDDEN_COLUMN_ID, bind_table_selection
from linreg_app.tables import get_series_kind
from linreg_app.ui.bindings import resolve_option
from linreg_app.ui.messages import render_message
from linreg_app.ui.session import get_workspace

_PREVIEW_CELL_COUNT = 30_000
_ROW_LIMIT_BOUNDS = (20, 1_000)
_MAX_CELL_LENGTH = 200


def compute_preview_row_limit(analysis: Analysis) -> int:
    """Return the maximum number of rows in a preview of the table of `analysis`."""
    return int(np.clip(_PREVIEW_CELL_COUNT // analysis.table.frame.shape[1], *_ROW_LIMIT_BOUNDS))


def convert_dates_to_strings(frame: pd.DataFrame) -> pd.DataFrame:
    """Return `frame` with dates as strings, since `st.dataframe` would append 00:00:00 to each."""
    date_names = [name for name, column in frame.items() if get_series_kind(column) == "date"]
    return frame.astype(dict.fromkeys(date_names, "str"))


def render_table_preview(
    analysis: Analysis,
    key: str,
    *,
    height: int,
    start_row_number: int = 0,
    only_omitted_rows: bool = False,
    model_columns_first: bool = True,
) -> None:
    """Render the rows of `analysis` from `start_row_number`, at most `height` pixels high.

    The checked rows are the workspace's selected rows. A click on a heading sorts the whole table.
    """
    study = analysis.study
    selection = get_row_selection(analysis.table, study.rows, study.model)
    frame, workspace = selection.edited_frame, get_workspace()
    sort_order: SortOrder | None = resolve_option(f"{key}_sort", None, value_type=SortOrder | None)
    indices = compute_sorted_indices(selection, sort_order)
    if only_omitted_rows:
        indices = indices[~selection.included_mask[indices]]
    total_count = len(indices)
    if start_row_number:
        indices = slice_from_row(indices, frame.index.to_numpy()[indices], start_row_number)
    preview = frame.iloc[indices[: compute_preview_row_limit(analysis)]]
    number_format = "%.15g" if isinstance(study.source, FileSource) else "%.6g"

    # Streamlit reserves some column names, so columns are keyed by index and given a label.
    sort_keys: dict[str, SortKey] = {"row": ROW_NUMBER_KEY}

    def format_heading(column_id: str, name: str) -> str:
        return format_sorted_heading(name, sort_keys[column_id], sort_order)

    columns = {"row": preview.index.to_numpy()}
    config = {
        "row": st.column_config.NumberColumn(format_heading("row", "Row"), format="%d", pinned=True)
    }
    if selection.omitted_rows_by_reason:
        sort_keys["reason"] = REASON_KEY
        columns["reason"] = get_omission_reasons(selection, preview.index).to_numpy()
        heading = format_heading("reason", "Left out")
        config["reason"] = st.column_config.TextColumn(heading, width=130)
    leading_names = get_model_column_names(study.model) if model_columns_first else []
    for index, name in enumerate(dict.fromkeys([*leading_names, *frame.columns])):
        column, column_id = preview[name], f"c{index}"
        sort_keys[column_id] = name
        heading = format_heading(column_id, name)
        if get_series_kind(column) == "number":
            config[column_id] = st.column_config.NumberColumn(heading, format=number_format)
        else:
            config[column_id] = st.column_config.TextColumn(heading)
            column = column.astype("str").str.slice(0, _MAX_CELL_LENGTH)
        columns[column_id] = column.to_numpy()

    columns[HIDDEN_COLUMN_ID] = columns["row"]
    config[HIDDEN_COLUMN_ID] = {"label": "Row", "hidden": True}

    def select_rows(row_numbers: tuple[int, ...]) -> None:
        workspace.selected_row_numbers = row_numbers

    st.dataframe(
        pd.DataFrame(columns),
        height=min(height, 30 * len(preview) + 38),
        row_height=30,
        hide_index=True,
        column_config=config,
        placeholder="",
        alt="The rows of the table",
        selection_mode=["multi-row", "single-column"],
        **bind_table_selection(
            key, preview.index.tolist(), workspace.selected_row_numbers, select_rows, sort_keys
        ),
    )
    if len(preview) < total_count:
        text = f"Showing {len(preview):,} of {format_count(total_count, 'row')}."
        render_message(text, "quiet", "window")
