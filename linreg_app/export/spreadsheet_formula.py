"""Export of the fitted model as one spreadsheet formula.

A spreadsheet stores 15 significant digits. In raw or truncated powers, cancellation could lose
them all, so a polynomial is centered on a point within its data and a spline is written piecewise.
"""

import math
import re
from collections.abc import Iterable, Sequence
from copy import replace
from dataclasses import dataclass
from itertools import batched

import numpy as np
import pandas as pd
lazy from scipy.interpolate import CubicSpline
lazy from xlsxwriter import utility

from linreg.basis_functions import Spline
from linreg.validation import Array
from linreg_app.analysis.encoders import CategoricalEncoder, Encoder, NumericEncoder
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.analysis.transforms import convert_days_to_dates, to_numeric_values
from linreg_app.tables import MISSING_LEVEL, ColumnKind, get_series_kind

MAX_FORMULA_LENGTH = 8_192
"""The maximum number of characters in the formula of a cell."""
_MAX_SWITCH_CASES = 100
_MAX_FUNCTION_ARGUMENTS = 250
_MAX_STRING_LITERAL_LENGTH = 120
"""Excel allows 255 characters in a string literal, and counts some characters twice."""
_MAX_OFFSET_TO_RANGE_RATIO = 100
"""A linear feature is centered on its median if that is at least this many ranges from 0."""
_UNIT_CONVERSIONS = {"year": "/365.25", "month": "/30.4375", "day": "", "hour": "*24"}
"""The operation that converts days to each unit of a trend."""
_SEASON_LEVEL_FORMULAS = {
    # 0.4 s is added, as a whole hour may be stored as a slightly smaller fraction of a day.
    "hour": "HOUR({}+0.4/86400)+1",
    "weekday": "WEEKDAY({},2)",
    "month": "MONTH({})",
    "quarter": "INT((MONTH({})+2)/3)",
}
"""The one-based level of a date in each season."""


@dataclass(frozen=True)
class SpreadsheetFormula:
    """A formula that computes a prediction from one row of cells."""

    text: str
    feature_cells: dict[str, str]
    """The cell reference of each feature, by feature name."""

    @property
    def length_error(self) -> str:
        """An error message if `text` is too long for a cell, else an empty string."""
        if len(self.text) <= MAX_FORMULA_LENGTH:
            return ""
        return (
            f"The formula would have {len(self.text):,} characters, "
            f"and a cell holds {MAX_FORMULA_LENGTH:,}. "
            "Use fewer terms, or predict a file of new rows on the Predict page."
        )


def build_spreadsheet_formula(
    fitted_model: FittedModel, row_number: int = 2, *, use_xlsx_prefixes: bool = False
) -> SpreadsheetFormula:
    """Return the formula of `fitted_model`, for features in columns A, B, ... of `row_number`.

    The formula gives #N/A where the app would give no prediction. `use_xlsx_prefixes` writes
    function names as an XLSX file stores them (`_xlfn.SWITCH`), instead of as a user types them.
    """
    design, estimator, model = fitted_model.design, fitted_model.fit.estimator, fitted_model.model
    references = {
        name: f"{utility.xl_col_to_name(index)}{row_number}"
        for index, name in enumerate(model.feature_names)
    }
    cells = {
        name: _FeatureCell(
            encoder,
            references[name],
            get_series_kind(fitted_model.frame[name]),
            use_xlsx_prefixes,
            model.intercept,
        )
        for name, encoder in design.encoders.items()
    }
    # Each feature adds its deviation from the mean row, whose prediction has full precision.
    x_mean = fitted_model.objective.moments.x_mean * model.intercept
    constant = float(estimator.predict(x_mean[None])[0]) * model.intercept
    summands: list[str] = []
    for name, cell in cells.items():
        indices = design.get_column_indices(name)
        offset, summand = cell.split_linear_combination(estimator.coef_[indices], x_mean[indices])
        constant += offset
        summands.append(summand)
    centers = design.interaction_centers
    for a, b in model.interactions:
        indices = design.get_column_indices(a, b)
        constant -= float(estimator.coef_[indices] @ x_mean[indices])
        slopes = estimator.coef_[indices].reshape(len(centers[a]), -1)
        summands += _format_interaction(cells[a], centers[a], cells[b], centers[b], slopes)
    total = _format_sum(constant, summands)
    inverses = {"none": total, "log": f"EXP({total})", "sqrt": f"MAX({total},0)^2"}
    expression = inverses[model.transform]
    if condition := _format_input_condition(cells.values()):
        expression = f"IF({condition},{expression},NA())"
    return SpreadsheetFormula(f"={expression}", references)


@dataclass(frozen=True)
class _FeatureCell:
    """The cell that holds a feature's value, and the expressions that depend on it."""

    encoder: Encoder
    reference: str
    kind: ColumnKind
    use_xlsx_prefixes: bool
    has_intercept: bool

    def split_linear_combination(self, slopes: Array, origin: Array) -> tuple[float, str]:
        """Return `slopes @ (encoded value - origin)` as a constant and an expression to add."""
        encoder, constant = self.encoder, -float(slopes @ origin)
        if isinstance(encoder, CategoricalEncoder):
            results = [_format_number(slope) for slope in (0.0, *slopes)]
            return constant, self._format_switch(encoder.levels, results)
        start = encoder.basis_term_count
        constant, trend = self._split_basis_combination(encoder, slopes[:start], origin[:start])
        constant -= float(slopes[start:] @ origin[start:])
        summands = [trend]
        for season_encoder in encoder.season_encoders:
            season_slopes = slopes[start : start + season_encoder.term_count]
            start += season_encoder.term_count
            if season_slopes.any():
                level = _SEASON_LEVEL_FORMULAS[season_encoder.season.name]
                effects = ",".join(map(_format_number, season_encoder.rows_by_code @ season_slopes))
                summands.append(f"CHOOSE({level.format(self._format_value(encoder))},{effects})")
        return constant, _format_sum(0.0, summands) if any(summands) else ""

    def _split_basis_combination(
        self, encoder: NumericEncoder, slopes: Array, origin: Array
    ) -> tuple[float, str]:
        constant = -float(slopes @ origin)
        if not slopes.any():
            return 0.0, ""
        if isinstance(encoder.basis, Spline):
            return constant, self._format_spline(encoder, encoder.basis, slopes)
        center = self._choose_center(encoder)
        variable = self._format_centered_value(encoder, center)
        if encoder.basis.degree == 1:
            constant = float(slopes[0] * (center - origin[0]))
            return constant, f"{_format_number(slopes[0])}*{variable}"
        centered_basis = replace(encoder.basis, center=encoder.basis.center - center)
        offset, *coefficients = centered_basis.to_powers @ slopes
        return constant + float(offset), _format_polynomial([0.0, *coefficients], variable)

    def format_linear_combination(self, slopes: Array, origin: Array) -> str:
        """Return `slopes @ (encoded value - origin)` as one expression."""
        constant, expression = self.split_linear_combination(slopes, origin)
        return _format_sum(constant, [expression])

    def _format_switch(self, levels: Sequence[str], results: Sequence[str]) -> str:
        """Return an expression that maps each of `levels` to its item of `results`."""
        cases = [
            f"{self._format_level(level)},{result}"
            for level, result in zip(levels, results, strict=True)
        ]
        if MISSING_LEVEL in levels:
            cases.append(f'"",{results[levels.index(MISSING_LEVEL)]}')
        # TRIM would also collapse repeated spaces inside a level.
        has_repeated_spaces = any("  " in level for level in levels)
        value = f'{self.reference}&""' if has_repeated_spaces else f"TRIM({self.reference})"
        # SWITCH ignores case, as the app does, and unlike MATCH it has no wildcards.
        function = "_xlfn.SWITCH" if self.use_xlsx_prefixes else "SWITCH"
        *calls, last_call = (
            f"{function}({value},{','.join(batch)})"
            for batch in batched(cases, _MAX_SWITCH_CASES, strict=False)
        )
        return "".join(f"IFERROR({call}," for call in calls) + last_call + ")" * len(calls)

    def _format_level(self, level: str) -> str:
        # The spreadsheet converts a date or decimal to text, so that it matches the cell's locale.
        if level != MISSING_LEVEL and self.kind == "date":
            return f'{_format_date(to_numeric_values(pd.Series(pd.to_datetime([level])))[0])}&""'
        if re.fullmatch(r"-?(0|[1-9]\d*)\.\d*[1-9]", level, re.ASCII):
            return f'{level}&""'
        return _format_string(level)

    def _choose_center(self, encoder: NumericEncoder) -> float:
        """Return a round number near the transformed median, or 0 if centering is not needed."""
        quantiles = np.array([encoder.minimum, encoder.median, encoder.maximum])
        low, median, high = encoder.transform_values(quantiles).tolist()
        is_linear = encoder.feature.degree == 1
        if encoder.is_date and encoder.feature.transform == "none" and not encoder.time_scale:
            return math.floor(median) if self.has_intercept or not is_linear else 0.0
        is_near_zero = abs(median) < _MAX_OFFSET_TO_RANGE_RATIO * (high - low)
        if high == low or (is_linear and (is_near_zero or not self.has_intercept)):
            return 0.0
        return round(float(median), 2 - math.floor(math.log10(high - low)))

    def _format_value(self, encoder: NumericEncoder) -> str:
        """Return an expression for the imputed value."""
        if not encoder.imputes_missing:
            return self.reference
        format_median = _format_date if encoder.is_date else _format_exact_number
        return f"IF(ISNUMBER({self.reference}),{self.reference},{format_median(encoder.median)})"

    def _format_centered_value(self, encoder: NumericEncoder, center: float) -> str:
        """Return an expression for the imputed and transformed value minus `center`."""
        value, transform = self._format_value(encoder), encoder.feature.transform
        if time_scale := encoder.time_scale:
            value = f"({value}-{_format_date(time_scale.origin)})"
            value += _UNIT_CONVERSIONS[time_scale.unit]
        elif encoder.is_date and transform == "none":
            return f"({value}-{_format_date(center)})"
        elif encoder.is_date:
            value = f"{value}-{_format_date(0.0)}"
        if transform != "none":
            value = f"{'LN' if transform == 'log' else 'SQRT'}({value})"
        return f"({_format_sum(0.0, [value, _format_exact_number(-center)])})" if center else value

    def _format_spline(self, encoder: NumericEncoder, basis: Spline, slopes: Array) -> str:
        """Return the spline as nested IF calls, with one polynomial for each interval."""
        knots, knot_values = basis.knots, basis.knot_values @ slopes
        if len(knots) == 1:
            return ""
        spline = CubicSpline(knots, knot_values, bc_type="natural")
        variables = [self._format_centered_value(encoder, float(knot)) for knot in knots]
        # A natural spline is linear beyond its outer knots.
        left_tail, right_tail = (
            _format_polynomial([knot_values[end], float(spline(knots[end], 1))], variables[end])
            for end in (0, -1)
        )
        cubics = map(_format_polynomial, spline.c[::-1].T.tolist(), variables, strict=False)
        branches = "".join(
            f"IF({variable}<0,{polynomial},"
            for variable, polynomial in zip(variables, [left_tail, *cubics], strict=True)
        )
        return branches + right_tail + ")" * len(knots)


def _format_interaction(
    a: _FeatureCell, a_center: Array, b: _FeatureCell, b_center: Array, slopes: Array
) -> list[str]:
    """Return the summands of `(a - a_center) @ slopes @ (b - b_center)`."""
    if not slopes.any():
        return []
    # There is one summand for each column of `a`, so `a` must be the feature with fewer columns.
    if len(a_center) > len(b_center):
        return _format_interaction(b, b_center, a, a_center, slopes.T)
    return [
        f"({a.format_linear_combination(unit_vector, a_center)})"
        f"*({b.format_linear_combination(row, b_center)})"
        for unit_vector, row in zip(np.eye(len(slopes)), slopes, strict=True)
        if row.any()
    ]


def _format_input_condition(cells: Iterable[_FeatureCell]) -> str:
    """Return a test that each required cell holds a number, as an empty cell would count as 0."""
    references = [
        cell.reference
        for cell in cells
        if isinstance(cell.encoder, NumericEncoder) and not cell.encoder.imputes_missing
    ]
    counts = (
        f"COUNT({','.join(batch)})"
        for batch in batched(references, _MAX_FUNCTION_ARGUMENTS, strict=False)
    )
    return f"{'+'.join(counts)}={len(references)}" if references else ""


def _format_polynomial(coefficients: Sequence[float], variable: str) -> str:
    """Return a polynomial in Horner form. `coefficients` start with the constant term."""
    constant, *middle_coefficients, leading_coefficient = coefficients
    expression = f"{_format_number(leading_coefficient)}*{variable}"
    for coefficient in reversed(middle_coefficients):
        expression = f"({_format_sum(coefficient, [expression])})*{variable}"
    return _format_sum(constant, [expression])


def _format_sum(constant: float, summands: Iterable[str]) -> str:
    """Return `constant` plus `summands`, omitting a zero constant and empty summands."""
    terms = [_format_number(constant) if constant else "", *summands]
    first, *others = list(filter(None, terms)) or ["0"]
    return first + "".join(term if term.startswith("-") else f"+{term}" for term in others)


def _format_number(value: float) -> str:
    # Adding 0.0 converts -0.0 to 0.0.
    return f"{value + 0.0:.15G}"


def _format_exact_number(value: float) -> str:
    return repr(float(value)).upper().removesuffix(".0")


def _format_date(days: float) -> str:
    """Return an expression for the time `days` after 1970-01-01."""
    whole_days = math.floor(days)
    date = convert_days_to_dates(np.array([float(whole_days)]))[0]
    # DATE works in both the 1900 and the 1904 date system, but not for years before their start.
    if date.year < 1905:
        return f"(DATE(1970,1,1){_format_exact_number(days)})"
    call = f"DATE({date.year},{date.month},{date.day})"
    return call if days == whole_days else f"({call}+{_format_exact_number(days - whole_days)})"


def _format_string(text: str) -> str:
    """Return `text` as a concatenation of string literals, with CHAR for control characters."""
    segments = re.findall(rf"[^\x00-\x1f]{{1,{_MAX_STRING_LITERAL_LENGTH}}}|[\x00-\x1f]", text)
    literals = (
        f"CHAR({ord(segment)})" if segment < " " else '"' + segment.replace('"', '""') + '"'
        for segment in segments
    )
    return "&".join(literals) or '""'
