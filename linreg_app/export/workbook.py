"""Export of the prediction formula to an XLSX workbook, which opens in any spreadsheet locale."""

import io
from typing import Any

import numpy as np
import pandas as pd
lazy from xlsxwriter import Workbook

from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.analysis.transforms import FitError, invert_transform, to_numeric_values
from linreg_app.export.spreadsheet_formula import build_spreadsheet_formula
from linreg_app.tables import get_series_kind

_DEFAULT_ROW_COUNT = 20
_UNIX_EPOCH_SERIAL_DATE = 25_569


def build_formula_workbook(fitted_model: FittedModel, frame: pd.DataFrame | None = None) -> bytes:
    """Return an XLSX file with the features of each row of `frame` and its prediction formula.

    `frame` defaults to the first rows of the fit. Raise FitError if the formula of any row is too
    long for a cell.
    """
    model = fitted_model.model
    if frame is None:
        frame = fitted_model.frame.head(_DEFAULT_ROW_COUNT)
    formulas = [
        build_spreadsheet_formula(fitted_model, row_number, use_xlsx_prefixes=True)
        for row_number in range(2, len(frame) + 2)
    ]
    # Each reference grows with the digits of its row number, so the last formula is the longest.
    if formulas and formulas[-1].length_error:
        raise FitError(formulas[-1].length_error, "too-large")
    features = frame[list(model.feature_names)]
    X = fitted_model.design.build_matrix(features)
    predictions = invert_transform(fitted_model.fit.predict(X), model.transform)
    buffer, formula_column = io.BytesIO(), len(model.feature_names)
    with Workbook(buffer, {"in_memory": True}) as workbook:
        sheet, bold = workbook.add_worksheet("Predictions"), workbook.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for index, name in enumerate([*model.feature_names, f"predicted {model.target}"]):
            sheet.write_string(0, index, name, bold)
            sheet.set_column(index, index, min(max(len(name) + 3, 18), 40))
        for index, name in enumerate(model.feature_names):
            _write_column(workbook, sheet, index, features[name])
        for row, (formula, prediction) in enumerate(zip(formulas, predictions, strict=True), 1):
            # Viewers that do not recalculate, such as previews, show the cached value.
            cached_value = prediction if np.isfinite(prediction) else "#N/A"
            # Write a placeholder and then replace it. XlsxWriter would edit the real text even
            # inside quotes, and make SWITCH an array formula, which LibreOffice does not fill down.
            sheet.write_formula(row, formula_column, "=0", bold, cached_value)
            cells = sheet.table[row]
            cells[formula_column] = cells[formula_column]._replace(formula=formula.text[1:])
    return buffer.getvalue()


def _write_column(workbook: Any, sheet: Any, column_index: int, column: pd.Series[Any]) -> None:
    kind, non_missing = get_series_kind(column), column.reset_index(drop=True).dropna()
    is_date = kind == "date"
    has_time = is_date and not non_missing.dt.normalize().equals(non_missing)
    date_format = workbook.add_format({"num_format": "yyyy-mm-dd" + " hh:mm:ss" * has_time})
    values = to_numeric_values(non_missing) + _UNIX_EPOCH_SERIAL_DATE if is_date else non_missing
    for row, value in zip(non_missing.index + 1, values, strict=True):
        if kind in ("date", "number"):
            sheet.write_number(row, column_index, value, date_format if is_date else None)
        else:
            sheet.write_string(row, column_index, value)
