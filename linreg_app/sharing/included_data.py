"""Reduction of a file to the columns and rows that a link includes."""

import hashlib
from collections.abc import Callable, Collection
from copy import replace
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.row_selection import compute_filter_mask, get_model_column_names
from linreg_app.analysis.study import Feature, FileSource, Groups, Inference, Model, Rows
from linreg_app.sharing.page_state import PageState
from linreg_app.tables import Table
from linreg_app.talk.table_serialization import StoredTable

MAX_INCLUDED_CELLS = 100_000
"""A larger table is refused before it is serialized."""


def reduce_to_used_data(
    analysis: Analysis, page_state: PageState, view_columns: Collection[str | None]
) -> tuple[Analysis, PageState] | None:
    """Return copies that give the same numbers with the least data, or None if that is too large.

    The columns are those of the Study without its filters, of the models and features in
    `page_state`, and `view_columns`. The rows are those that pass the filters, and keep their
    numbers. Excluded rows remain, so that the recipient can restore them.
    """
    table, study = analysis.table, analysis.study
    mask = np.ones(len(table.frame), dtype=bool)
    for row_filter in study.rows.filters:
        if row_filter.column in table.frame:
            mask &= compute_filter_mask(table.frame[row_filter.column], row_filter)
    filtered_rows = table.frame.index[~mask]
    used_names = set(view_columns)

    def reduce_settings(settings: Any) -> Any:
        match settings:
            case Rows():
                settings = _remove_filters(settings, filtered_rows)
                used_names.update(name for edit in settings.edits for name in edit.values)
            case Model():
                used_names.update(get_model_column_names(settings))
            case Feature(name=name) | Inference(time=name) | Groups(column=name):
                used_names.add(name)
        return settings

    study = _map_settings(study, reduce_settings)
    records = {
        key: _map_settings(record, reduce_settings) for key, record in page_state.records.items()
    }
    column_names = [name for name in table.frame.columns if name in used_names]
    if np.count_nonzero(mask) * len(column_names) > MAX_INCLUDED_CELLS:
        return None
    frame = table.frame.loc[mask, column_names]
    for name in frame.select_dtypes("category").columns:
        frame[name] = frame[name].cat.remove_unused_categories()
    index_columns = tuple(name for name in table.index_columns if name in frame)
    reduced_table = Table(table.name, frame, index_columns=index_columns)
    return Analysis(reduced_table, study), replace(page_state, records=records)


def build_included_source(table: StoredTable) -> FileSource:
    """Return the source of an included `table`. Its digest differs from that of the whole file."""
    return FileSource(hashlib.sha256(msgspec.json.encode(table)).hexdigest(), table.name)


def _remove_filters(rows: Rows, filtered_rows: pd.Index[int]) -> Rows:
    """Return `rows` for a table without `filtered_rows`. An edit would add such a row again."""
    excluded = tuple(row for row in rows.excluded if row not in filtered_rows)
    return Rows((), excluded, tuple(edit for edit in rows.edits if edit.row not in filtered_rows))


def _map_settings(value: Any, convert: Callable[[Any], Any]) -> Any:
    """Return the Study or record `value` with `convert` applied to each struct, innermost first."""
    if isinstance(value, tuple):
        return tuple(_map_settings(item, convert) for item in value)
    if not isinstance(value, msgspec.Struct):
        return value
    fields = msgspec.structs.asdict(value).items()
    changes = {name: _map_settings(item, convert) for name, item in fields}
    return convert(msgspec.structs.replace(value, **changes))
