"""The FittedModel: the results that depend on the rows and the model, but not on the descent."""

from functools import cached_property

import numpy as np
import pandas as pd

from linreg.linalg.training_data import compute_block_row_count, iter_slices
from linreg.validation import Array, IndexArray, Matrix
from linreg_app.analysis.encoders import NumericEncoder
from linreg_app.analysis.fitting import fit_model
from linreg_app.analysis.folds import compute_alpha_times
from linreg_app.analysis.row_selection import get_model_column_names, select_rows
from linreg_app.analysis.study import Inference, Model, Rows
from linreg_app.common.progress import create_progress_callback
from linreg_app.tables import Table

MAX_PLOTTED_ROWS = 5_000
_PLOTTED_RESIDUALS_PER_TAIL = 50
_MAX_ROW_LABEL_LENGTH = 60
_DEFAULT_INFERENCE = Inference()


class FittedModel:
    """The exact fit of `model` to the rows of `table` that `rows` selects.

    The folds of `inference` choose an automatic α. The constructor raises FitError if there is no
    such fit. Functions of a FittedModel cache their results on it with `cache_last_result`.
    """

    def __init__(
        self, table: Table, rows: Rows, model: Model, inference: Inference = _DEFAULT_INFERENCE
    ) -> None:
        report_progress = create_progress_callback("Fitting")
        self.table, self.rows, self.model = table, rows, model
        self.selection = select_rows(table, rows, model)
        self.frame = self.selection.get_columns(get_model_column_names(model))
        report_progress(0.2)
        alpha_times = None
        if model.has_automatic_alpha:
            alpha_times = compute_alpha_times(self.selection, model, inference)
        self.fit = fit_model(self.frame, model, alpha_times)
        report_progress(1.0)
        self.design = self.fit.design
        self.objective = self.fit.estimator.objective_

    @property
    def row_count(self) -> int:
        """The number of rows in the fit."""
        return len(self.frame)

    @property
    def free_parameter_indices(self) -> range:
        """The indices of θ that are fitted. Index 0 is fixed at zero without an intercept."""
        return range(not self.model.intercept, len(self.objective.optimum))

    @property
    def fitted_values(self) -> Array:
        """The prediction for each row of the fit, on the target's transformed scale."""
        return self.fit.fitted_values

    @cached_property
    def residuals(self) -> Array:
        """The observed minus the fitted values, on the target's transformed scale."""
        return np.asarray(self.fit.y - self.fitted_values)

    @property
    def single_numeric_encoder(self) -> NumericEncoder | None:
        """The encoder of the only feature, or None if there are several or it is a category."""
        encoder, *other_encoders = self.design.encoders.values()
        return encoder if isinstance(encoder, NumericEncoder) and not other_encoders else None

    @cached_property
    def plotted_indices(self) -> IndexArray:
        """The sorted indices of the rows that plots draw, at most `MAX_PLOTTED_ROWS`.

        A larger fit is sampled. The sample always has the edited rows and the extreme rows.
        """
        if self.row_count <= MAX_PLOTTED_ROWS:
            return np.arange(self.row_count)
        tail_size = _PLOTTED_RESIDUALS_PER_TAIL
        edited_rows = [edit.row for edit in self.rows.edits]
        required = [np.flatnonzero(self.frame.index.isin(edited_rows))] if edited_rows else []
        required += _find_extreme_rows(self.fit.X)
        required += [np.array([y.argmin(), y.argmax()]) for y in (self.fit.y, self.fitted_values)]
        residual_order = np.argpartition(self.residuals, [tail_size, -tail_size])
        required += [residual_order[:tail_size], residual_order[-tail_size:]]
        sample = np.random.default_rng(0).choice(self.row_count, MAX_PLOTTED_ROWS, replace=False)
        candidates = np.concatenate([*required, sample])
        first_occurrences = np.sort(np.unique(candidates, return_index=True)[1])
        return np.sort(candidates[first_occurrences[:MAX_PLOTTED_ROWS]])

    def get_row_labels(self, indices: IndexArray) -> tuple[str, ...]:
        """Return the labels of the fit's rows at `indices`, or () if the table has no labels."""
        return get_table_row_labels(self.table, self.frame.index[indices])


def _find_extreme_rows(X: Matrix) -> list[IndexArray]:
    """Return the first row of each column's minimum, and of its maximum, reading `X` once."""
    columns, indices, extremes = np.arange(X.shape[1]), [], []
    for rows in iter_slices(len(X), 8 * compute_block_row_count(X.shape[1])):
        block = X[rows]
        block_indices = np.array([block.argmin(axis=0), block.argmax(axis=0)])
        indices.append(rows.start + block_indices)
        extremes.append(block[block_indices, columns] * [[-1], [1]])
    return list(np.take_along_axis(np.array(indices), np.argmax(extremes, axis=0)[None], 0)[0])


def detect_label_column(table: Table) -> str | None:
    """Return the column of `table` that best identifies a row, such as a city, or None.

    Unless `table.label_column` decides, it is the text column with the most distinct values, if
    that has more than 10. Otherwise it is the non-numeric column with the most, if they number more
    than half of the rows.
    """
    if table.label_column is not None:
        return table.label_column or None
    head = table.frame.head(MAX_PLOTTED_ROWS)
    kinds = {name: table.get_column_kind(name) for name in head.columns}
    counts = {name: head[name].nunique() for name, kind in kinds.items() if kind != "number"}
    candidates = [name for name, count in counts.items() if kinds[name] != "date" and count > 10]
    candidates = candidates or [name for name, count in counts.items() if count > len(head) / 2]
    return max(candidates, key=counts.__getitem__, default=None)


def get_table_row_labels(table: Table, row_numbers: pd.Index[int]) -> tuple[str, ...]:
    """Return the label of each of `row_numbers`, or () if `table` has no label column."""
    if (column_name := detect_label_column(table)) is None:
        return ()
    labels = table.frame[column_name].reindex(row_numbers).astype("str").fillna("")
    return tuple(labels.str.slice(0, _MAX_ROW_LABEL_LENGTH))
