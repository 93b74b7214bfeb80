"""The encoders, which each turn one feature into columns of the design matrix."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from linreg.basis_functions import Powers, Spline
from linreg.validation import Array, IndexArray
from linreg_app.analysis.magnitude_limits import validate_fitted_magnitude
from linreg_app.analysis.seasons import SEASONS, SeasonEncoder, TimeScale
from linreg_app.analysis.study import Feature, Model
from linreg_app.analysis.transforms import (
    FitError,
    apply_transform,
    format_transformed_name,
    get_domain_error,
    is_category,
    to_categorical,
    to_numeric_values,
)
from linreg_app.common.formatting import format_superscript
from linreg_app.tables import get_series_kind


@dataclass(frozen=True, eq=False)
class NumericEncoder:
    """Encodes a number or date column as basis columns, followed by any seasonal indicators.

    `minimum`, `median` and `maximum` are untransformed, with dates in days since 1970-01-01.
    """

    feature: Feature
    training_column: pd.Series[Any]
    basis: Powers | Spline
    minimum: float
    maximum: float
    is_date: bool
    imputes_missing: bool
    time_scale: TimeScale | None = None
    """The unit and origin of a date. If None, a date is in days since 1970-01-01."""
    season_encoders: tuple[SeasonEncoder, ...] = ()

    @cached_property
    def median(self) -> float:
        """The median of the training values. It is lazy because most folds do not need it."""
        values = to_numeric_values(self.training_column)
        return float(np.median(values[~np.isnan(values)]))

    @property
    def label(self) -> str:
        """The feature's name with its transform, such as "log(price)"."""
        unit = self.time_scale.label if self.time_scale else "days"
        name = f"{self.feature.name} ({unit})" if self.is_date else self.feature.name
        return format_transformed_name(name, self.feature.transform)

    @property
    def basis_term_count(self) -> int:
        """The number of powers or spline terms."""
        basis = self.basis
        return int(basis.to_truncated.shape[1]) if isinstance(basis, Spline) else basis.degree

    @property
    def term_count(self) -> int:
        """The number of basis columns and seasonal indicators."""
        return self.basis_term_count + sum(encoder.term_count for encoder in self.season_encoders)

    @property
    def term_names(self) -> list[str]:
        """The name of each power or spline term, and of each seasonal indicator."""
        label, term_numbers = self.label, range(1, self.basis_term_count + 1)
        if isinstance(self.basis, Spline):
            names = [f"{label} spline {number}" for number in term_numbers]
        else:
            names = [label, *(label + format_superscript(power) for power in term_numbers[1:])]
        return names + [
            f"[{self.feature.name} {phrase}]"
            for encoder in self.season_encoders
            for phrase in encoder.level_phrases[1:]
        ]

    @property
    def indicator_flags(self) -> list[bool]:
        """Whether each term is an indicator."""
        return [index >= self.basis_term_count for index in range(self.term_count)]

    @property
    def reporting_matrix(self) -> Array:
        """The matrix whose column j expresses encoded column j in 1 and the named terms."""
        matrix = _build_identity_reporting_matrix(self.term_count)
        if isinstance(self.basis, Powers):
            matrix[: self.basis.degree + 1, : self.basis.degree] = self.basis.to_powers
        return matrix

    def encode_column(self, column: pd.Series[Any]) -> Array:
        """Impute and transform `column`, and return its encoded columns."""
        columns = np.empty((len(column), self.term_count), order="F")
        self.write_columns(column, columns)
        return columns

    def write_columns(self, column: pd.Series[Any], output: Array) -> None:
        """Write the result of `encode_column` to `output`."""
        values, start = self.impute_column(column), self.basis_term_count
        output[:, :start] = self.basis.columns(self.transform_values(values))
        for encoder in self.season_encoders:
            encoder.write_indicators(values, output[:, start : start + encoder.term_count])
            start += encoder.term_count

    def compute_means(self, column: pd.Series[Any]) -> Array:
        """Return the mean of each encoded column of `column`."""
        return np.asarray(self.encode_column(column).mean(axis=0))

    def compute_support_codes(self, column: pd.Series[Any]) -> IndexArray:
        """Return 0 for each row of `column` in which all named terms are zero, else 1."""
        is_always_nonzero = isinstance(self.basis, Spline) or bool(self.season_encoders)
        is_nonzero = (self.transform_values(self.impute_column(column)) != 0) | is_always_nonzero
        return is_nonzero.astype(np.intp)

    @property
    def term_support_codes(self) -> IndexArray:
        """The support code of the rows in which each term is nonzero."""
        return np.ones(self.term_count, dtype=np.intp)

    def impute_column(self, column: pd.Series[Any]) -> Array:
        """Return `column` as numbers, with the median for a missing one if `imputes_missing`."""
        values = to_numeric_values(column)
        if self.imputes_missing and (is_missing := np.isnan(values)).any():
            return np.where(is_missing, self.median, values)
        return values

    def transform_values(self, values: Array) -> Array:
        """Return the untransformed `values` on the scale of `label`."""
        if self.time_scale:
            return self.time_scale.convert_days(values)
        return apply_transform(values, self.feature.transform)


@dataclass(frozen=True, eq=False)
class CategoricalEncoder:
    """Encodes a category as one indicator for each of `levels` but the first, the baseline."""

    feature: Feature
    levels: tuple[str, ...]
    most_frequent_level: str

    @property
    def term_count(self) -> int:
        """The number of indicators."""
        return len(self.levels) - 1

    @property
    def term_names(self) -> list[str]:
        """The name of each indicator."""
        return [f"[{self.feature.name} = {level}]" for level in self.levels[1:]]

    @property
    def indicator_flags(self) -> list[bool]:
        """Whether each term is an indicator, which all are."""
        return [True] * self.term_count

    @property
    def reporting_matrix(self) -> Array:
        """The matrix whose column j expresses indicator j in 1 and the named terms."""
        return _build_identity_reporting_matrix(self.term_count)

    def compute_level_codes(self, column: pd.Series[Any]) -> Any:
        """Return the index in `levels` of each value of `column`, or -1 for an unseen level."""
        categorical = to_categorical(column)
        codes = [self._codes_by_level.get(level, -1) for level in categorical.categories.tolist()]
        # The last element serves the missing values, whose code is -1.
        return np.array([*codes, -1], dtype=np.int32).take(categorical.codes)

    @cached_property
    def _codes_by_level(self) -> dict[str, int]:
        return {level: code for code, level in enumerate(self.levels)}

    def encode_column(self, column: pd.Series[Any]) -> Array:
        """Return the indicator columns of `column`, with NaN in the rows of unseen levels."""
        indicators = np.zeros((len(column), self.term_count), order="F")
        self.write_columns(column, indicators)
        return indicators

    def write_columns(self, column: pd.Series[Any], output: Array) -> None:
        """Write the result of `encode_column` to `output`, which must hold zeros."""
        codes = self.compute_level_codes(column)
        row_indices = np.flatnonzero(codes > 0)
        output[row_indices, codes[row_indices] - 1] = 1.0
        output[codes < 0] = np.nan

    def compute_means(self, column: pd.Series[Any]) -> Array:
        """Return the mean of each indicator of `column`, which has no unseen level."""
        counts = np.bincount(self.compute_level_codes(column), minlength=len(self.levels))
        return counts[1:] / len(column)

    def compute_support_codes(self, column: pd.Series[Any]) -> IndexArray:
        """Return the level code of each row of `column`."""
        return np.asarray(self.compute_level_codes(column), dtype=np.intp)

    @property
    def term_support_codes(self) -> IndexArray:
        """The support code of the rows in which each indicator is nonzero."""
        return np.arange(1, len(self.levels))


type Encoder = NumericEncoder | CategoricalEncoder


def fit_encoder(column: pd.Series[Any], feature: Feature, model: Model) -> Encoder:
    """Learn the encoder of `feature` from `column`. Raise FitError if `model` cannot use it."""
    is_date = get_series_kind(column) == "date"
    seasons = [season for name, season in SEASONS.items() if is_date and name in feature.seasons]
    if not model.intercept and (is_category(column, feature) or feature.knots or seasons):
        raise FitError(
            f"{feature.name} needs an intercept, to carry its baseline value.", "needs-intercept"
        )
    if is_category(column, feature):
        counts = to_categorical(column).value_counts()
        levels = sorted(counts.index[counts > 0], key=lambda level: level != feature.baseline)
        return CategoricalEncoder(feature, tuple(levels), str(counts.idxmax()))
    values = to_numeric_values(column)
    if model.fill and (is_missing := np.isnan(values)).any():
        values = values[~is_missing]
    if not len(values):
        raise FitError(f"{feature.name} has no values in these rows.", "missing-values")
    if message := get_domain_error(values, feature.transform, feature.name):
        raise FitError(message, "outside-domain")
    validate_fitted_magnitude(column, feature.transform)
    transformed = apply_transform(values, feature.transform)
    minimum, maximum = float(values.min()), float(values.max())
    time_scale = None
    # Another origin would change a model that has a transform or no intercept.
    if is_date and model.intercept and feature.transform == "none" and not feature.epoch_days:
        time_scale = TimeScale.from_range(minimum, maximum)
        transformed = time_scale.convert_days(values)
    basis: Powers | Spline
    if feature.knots:
        basis = Spline.learn(transformed, feature.knots)
    else:
        basis = Powers.learn(transformed, feature.degree, through_origin=not model.intercept)
    season_encoders = tuple(SeasonEncoder.learn(season, values) for season in seasons)
    return NumericEncoder(
        feature, column, basis, minimum, maximum, is_date, model.fill, time_scale, season_encoders
    )


def _build_identity_reporting_matrix(term_count: int) -> Array:
    """Return the reporting matrix of an encoder whose columns are already the named terms."""
    return np.eye(term_count + 1, term_count, k=-1)
