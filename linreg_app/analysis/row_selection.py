"""Selection of the rows that a fit uses, with the reason that each other row is omitted."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from linreg.validation import Mask
from linreg_app.analysis.study import Edit, Filter, Model, Rows
from linreg_app.analysis.transforms import (
    FitError,
    convert_days_to_dates,
    is_category,
    to_categorical,
    to_numeric_values,
)
from linreg_app.tables import Table, get_series_kind

type OmissionKind = Literal["removed", "excluded", "filtered", "invalid_value"]


@dataclass(frozen=True)
class OmissionReason:
    """The reason that a fit omits a row. The app displays `text`."""

    kind: OmissionKind
    """An invalid value is a missing value, or a weight that is not positive."""
    text: str


@dataclass(frozen=True, eq=False)
class RowSelection:
    """The edited rows of a table, and which of them a fit includes."""

    edited_frame: pd.DataFrame
    """Every row and column of the table, with the manual edits applied."""
    included_mask: Mask
    omitted_rows_by_reason: dict[OmissionReason, NDArray[np.int64]]
    """The omitted row numbers. A row is listed only under the first reason that applies."""

    def get_columns(self, names: list[str]) -> pd.DataFrame:
        """Return the included rows of the columns in `names`, without duplicate columns."""
        frame = self.edited_frame[list(dict.fromkeys(names))]
        return frame if self.included_mask.all() else frame[self.included_mask]

    def get_column(self, name: str) -> pd.Series[Any]:
        """Return the included rows of the column `name`."""
        return self.get_columns([name])[name]


def get_model_column_names(model: Model) -> list[str]:
    """Return the names of the target, feature and weights columns of `model`."""
    return [model.target, *model.feature_names, *([model.weights] if model.weights else [])]


def select_rows(table: Table, rows: Rows, model: Model) -> RowSelection:
    """Apply the settings in `rows` to `table`, and omit the rows that `model` cannot use.

    Raise FitError if `rows` or `model` names a column that `table` lacks.
    """
    required_names = [
        *get_model_column_names(model),
        *(row_filter.column for row_filter in rows.filters),
        *(name for edit in rows.edits for name in edit.values),
    ]
    for name in required_names:
        if name not in table.frame:
            raise FitError(f"{table.name} has no column named {name}.", "missing-column")
    frame = _apply_edits(table.frame, rows.edits)
    included_mask = np.ones(len(frame), dtype=bool)
    omitted_rows_by_reason: dict[OmissionReason, NDArray[np.int64]] = {}

    def omit_rows(kind: OmissionKind, text: str, mask: Mask) -> None:
        if (newly_omitted := included_mask & mask).any():
            row_numbers = frame.index.to_numpy(dtype=np.int64)[newly_omitted]
            reason = OmissionReason(kind, text)
            # Filters on the same column share a reason.
            if reason in omitted_rows_by_reason:
                row_numbers = np.union1d(omitted_rows_by_reason[reason], row_numbers)
            omitted_rows_by_reason[reason] = row_numbers
            included_mask[newly_omitted] = False

    removed_rows = [edit.row for edit in rows.edits if not edit.values]
    omit_rows("removed", "removed by hand", frame.index.isin(removed_rows))
    omit_rows("excluded", "excluded", frame.index.isin(rows.excluded))
    # Manually added rows come last, and no filter applies to them.
    added_row_count = len(frame) - len(table.frame)
    for row_filter in rows.filters:
        matches = compute_filter_mask(table.frame[row_filter.column], row_filter)
        is_filtered = np.pad(~matches, (0, added_row_count))
        omit_rows("filtered", f"filtered on {row_filter.column}", is_filtered)
    target_values = to_numeric_values(frame[model.target])
    omit_rows("invalid_value", f"no {model.target}", np.isnan(target_values))
    for feature in model.features:
        column = frame[feature.name]
        if is_category(column, feature):
            omit_rows("invalid_value", f"no {feature.name}", to_categorical(column).codes < 0)
        elif not model.fill:
            omit_rows("invalid_value", f"no {feature.name}", np.isnan(to_numeric_values(column)))
    if model.weights:
        is_positive = to_numeric_values(frame[model.weights]) > 0
        omit_rows("invalid_value", f"no positive {model.weights}", ~is_positive)
    return RowSelection(frame, included_mask, omitted_rows_by_reason)


def compute_filter_mask(column: pd.Series[Any], row_filter: Filter) -> Mask:
    """Return the rows of `column` that `row_filter` keeps."""
    if row_filter.levels is not None:
        return to_categorical(column).isin(row_filter.levels)
    values = to_numeric_values(column)
    lower = -np.inf if row_filter.low is None else row_filter.low
    upper = np.inf if row_filter.high is None else row_filter.high
    return (values >= lower) & (values <= upper)


def _apply_edits(frame: pd.DataFrame, edits: tuple[Edit, ...]) -> pd.DataFrame:
    """Return `frame` with the edited values and added rows, without modifying it."""
    updates = [edit for edit in edits if edit.values]
    if not updates:
        return frame
    if added_rows := sorted({edit.row for edit in updates if edit.row not in frame.index}):
        frame = frame.reindex(frame.index.append(pd.Index(added_rows)))
    else:
        frame = frame.copy(deep=False)
    for name in {name for edit in updates for name in edit.values}:
        values_by_row = {edit.row: edit.values[name] for edit in updates if name in edit.values}
        values = to_numeric_values(frame[name]).copy()
        values[frame.index.get_indexer(pd.Index(values_by_row))] = list(values_by_row.values())
        is_date = get_series_kind(frame[name]) == "date"
        frame[name] = convert_days_to_dates(values) if is_date else values
    return frame
