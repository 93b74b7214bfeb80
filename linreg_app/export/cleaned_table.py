"""The cleaned table: each source row, the reason for its exclusion, and its model terms."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from linreg import basis_functions
from linreg.linalg.training_data import iter_slices
from linreg.validation import Array
from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.design import Design
from linreg_app.analysis.encoders import Encoder, NumericEncoder
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.analysis.folds import compute_row_order
from linreg_app.analysis.row_selection import RowSelection
from linreg_app.analysis.transforms import FitError
from linreg_app.export.column_names import ROW_NUMBER_COLUMN, UniqueColumnNames
from linreg_app.features.data.import_report import get_row_selection
from linreg_app.tables.csv_writer import encode_csv

EXCLUSION_REASON_COLUMN = "left out"
BASIS_COLUMN_PREFIX = "basis for "
MAX_CONDITION_NUMBER = 1e7
"""Above this, a standard solver loses more than half the digits of a coefficient."""
_CELLS_PER_CHUNK = 1_000_000


@dataclass(frozen=True)
class CleanedTableSchema:
    """The column names of the cleaned table."""

    source_columns: dict[str, str]
    """The exported name of each column of the source table."""
    target_column: str
    term_columns: list[str]
    basis_columns: dict[int, str]
    """By term index, the extra columns of terms that a refit must fit in the app's own basis."""
    weight_column: str | None
    order_column: str | None

    @property
    def design_columns(self) -> list[str]:
        """The columns that a refit uses as its design matrix."""
        return [self.basis_columns.get(index, name) for index, name in enumerate(self.term_columns)]


def build_cleaned_table_schema(analysis: Analysis) -> CleanedTableSchema:
    """Return the column names of the cleaned table of `analysis`, or raise FitError."""
    fitted_model = analysis.fitted_model
    model, design = fitted_model.model, fitted_model.design
    names, source_columns = _reserve_source_names(fitted_model.selection)

    def reserve_term_name(term_name: str, source_name: str, is_imputed: bool = False) -> str:
        if is_imputed:
            return names.reserve_name(f"{term_name} (filled)")
        # A term that equals its source column is not written twice.
        if term_name == source_name:
            return source_columns[source_name]
        return names.reserve_name(term_name)

    imputed_names = {
        name
        for name, encoder in design.encoders.items()
        if isinstance(encoder, NumericEncoder)
        and encoder.imputes_missing
        and fitted_model.frame[name].isna().any()
    }
    target_column = reserve_term_name(design.target_name, model.target)
    term_columns = [
        reserve_term_name(term.name, term.feature_names[0], term.name in imputed_names)
        for term in design.terms
    ]
    basis_columns = {
        index: names.reserve_name(BASIS_COLUMN_PREFIX + design.term_names[index])
        for index in _find_terms_needing_basis(fitted_model)
    }
    weight_column = source_columns[model.weights] if model.weights else None
    if fitted_model.fit.error_scale_model:
        weight_column = names.reserve_name("estimated weight")
    order_column = names.reserve_name("place in time") if analysis.resolved_inference.time else None
    return CleanedTableSchema(
        source_columns, target_column, term_columns, basis_columns, weight_column, order_column
    )


def build_cleaned_csv(analysis: Analysis) -> bytes:
    """Return the cleaned table of `analysis` as CSV, without terms if the model cannot be fitted.

    Raise FitError if the study names a column that the table lacks.
    """
    buffer = io.BytesIO()
    for chunk in _iter_chunks(analysis):
        skipped_header_length = len(encode_csv(chunk[:0])) if buffer.tell() else 0
        buffer.write(memoryview(encode_csv(chunk))[skipped_header_length:])
    return buffer.getvalue()


def compute_reported_terms(design: Design, frame: pd.DataFrame) -> Array:
    """Return the terms that the reported coefficients multiply, for each row of `frame`.

    For example, these are x and x² where `design` fits two orthogonal polynomials.
    """
    blocks = {
        name: _encode_reported_terms(encoder, frame[name])
        for name, encoder in design.encoders.items()
    }
    products = (
        basis_functions.products(blocks[first], blocks[second])
        for first, second in design.model.interactions
    )
    return np.vstack([block.T for block in (*blocks.values(), *products)]).T


def compute_design_condition_number(X: Array, has_intercept: bool) -> float:
    """Return the condition number of `X`, with a column of ones added if `has_intercept`."""
    matrix = np.column_stack([np.ones(len(X))] * has_intercept + [X])
    if len(matrix) < matrix.shape[1] or not np.isfinite(matrix).all():
        return np.inf
    return float(np.linalg.cond(matrix))


def _encode_reported_terms(encoder: Encoder, column: pd.Series[Any]) -> Array:
    """Encode `column` as `encoder` does, but with raw powers for a polynomial."""
    if (
        not isinstance(encoder, NumericEncoder)
        or encoder.feature.knots
        or encoder.feature.degree == 1
    ):
        return encoder.encode_column(column)
    columns, degree = encoder.encode_column(column), encoder.feature.degree
    transformed = encoder.transform_values(encoder.impute_column(column))
    columns[:, :degree] = np.vander(transformed, degree + 1, increasing=True)[:, 1:]
    return columns


def _find_terms_needing_basis(fitted_model: FittedModel) -> list[int]:
    """Return the indices of the terms that a refit cannot use in their reported form."""
    design, model = fitted_model.design, fitted_model.model
    identity = np.eye(len(design.reporting_matrix))
    is_reparameterized = (design.reporting_matrix != identity).any(axis=0)[1:]
    indices: list[int] = np.flatnonzero(is_reparameterized).tolist()
    # A penalty, and the choice among non-unique solutions, both depend on the basis.
    if not indices or model.loss in ("ridge", "lasso") or not fitted_model.objective.is_unique:
        return indices
    with np.errstate(over="ignore", invalid="ignore"):
        X = compute_reported_terms(design, fitted_model.frame.iloc[fitted_model.plotted_indices])
        X = (X - X.mean(axis=0) * model.intercept) / np.abs(X).max(axis=0)
    condition_number = compute_design_condition_number(X, has_intercept=False)
    return indices if condition_number > MAX_CONDITION_NUMBER else []


def _reserve_source_names(selection: RowSelection) -> tuple[UniqueColumnNames, dict[str, str]]:
    """Return the names reserved so far, and the exported name of each source column."""
    names = UniqueColumnNames()
    for name in ROW_NUMBER_COLUMN, EXCLUSION_REASON_COLUMN:
        names.reserve_name(name)
    return names, {name: names.reserve_name(name) for name in selection.edited_frame.columns}


def _iter_chunks(analysis: Analysis) -> Iterator[pd.DataFrame]:
    """Yield the table in chunks of rows, as the full term matrix can be far larger than its CSV."""
    study = analysis.study
    try:
        selection, schema = analysis.fitted_model.selection, build_cleaned_table_schema(analysis)
    except FitError:
        selection, schema = get_row_selection(analysis.table, study.rows, study.model), None
    frame, reasons = selection.edited_frame, _build_exclusion_reasons(selection)
    source_columns = schema.source_columns if schema else _reserve_source_names(selection)[1]
    fit_columns = _compute_fit_columns(analysis, schema) if schema else {}
    column_count = len(source_columns) + (len(schema.term_columns) if schema else 0)
    for row_slice in iter_slices(len(frame), max(1000, _CELLS_PER_CHUNK // column_count)):
        rows = frame.iloc[row_slice]
        columns: dict[str, Any] = {
            ROW_NUMBER_COLUMN: rows.index,
            EXCLUSION_REASON_COLUMN: reasons[row_slice],
        }
        columns |= {name: rows[source_name].array for source_name, name in source_columns.items()}
        if schema:
            term_columns = _compute_term_columns(analysis.fitted_model.design, schema, rows)
            for name, values in term_columns.items():
                columns.setdefault(name, values)
        columns |= {name: values[row_slice] for name, values in fit_columns.items()}
        yield pd.DataFrame(columns, copy=False)


def _compute_term_columns(
    design: Design, schema: CleanedTableSchema, rows: pd.DataFrame
) -> dict[str, Array]:
    with np.errstate(over="ignore", invalid="ignore"):
        columns = {schema.target_column: design.build_target_vector(rows)}
        columns |= zip(schema.term_columns, compute_reported_terms(design, rows).T, strict=True)
        if schema.basis_columns:
            X = design.build_matrix(rows)
            columns |= {name: X[:, index] for index, name in schema.basis_columns.items()}
    return columns


def _compute_fit_columns(analysis: Analysis, schema: CleanedTableSchema) -> dict[str, Array]:
    """Return the estimated weight and time rank columns, which are NaN in excluded rows."""
    fitted_model, columns = analysis.fitted_model, {}
    included_mask = fitted_model.selection.included_mask

    def expand_to_all_rows(values: Any) -> Array:
        column = np.full(len(included_mask), np.nan)
        column[included_mask] = values
        return column

    if schema.weight_column and fitted_model.fit.error_scale_model:
        columns[schema.weight_column] = expand_to_all_rows(fitted_model.fit.weights)
    if schema.order_column:
        ranks = np.argsort(compute_row_order(fitted_model, analysis.study.inference))
        columns[schema.order_column] = expand_to_all_rows(ranks + 1)
    return columns


def _build_exclusion_reasons(selection: RowSelection) -> pd.Categorical:
    rows_by_reason = selection.omitted_rows_by_reason
    codes = np.full(len(selection.included_mask), -1, dtype=np.int16)
    for code, row_numbers in enumerate(rows_by_reason.values()):
        codes[selection.edited_frame.index.isin(row_numbers)] = code
    reason_texts = [reason.text for reason in rows_by_reason]
    return pd.Categorical.from_codes(codes, pd.Index(reason_texts, dtype="str"))
