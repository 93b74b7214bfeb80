"""The time series of a fit: the feature that dates its rows, and their periods."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from linreg.validation import Array, IndexArray, Mask
from linreg_app.analysis.encoders import CategoricalEncoder, NumericEncoder
from linreg_app.analysis.feature_selection.column_roles import normalize_column_name
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.analysis.time_spacing import TimeSpacing, detect_time_spacing, list_distinct_periods
from linreg_app.analysis.transforms import FitError, convert_days_to_dates
from linreg_app.common.caching import cache_last_result

_DEFAULT_PERIOD_COUNTS = {"year": 5, "quarter": 8, "month": 12, "week": 26, "day": 28, "hour": 48}
_TIME_FORMATS = {"hour": " %H:%M", "minute": " %H:%M", "second": " %H:%M:%S"}
_YEAR_NAME_PATTERN = re.compile(r"\b(year|yyyy|yr)$")


@dataclass(frozen=True, eq=False)
class TimeSeries:
    """The feature that puts the rows of a fit in time, and the period of each row."""

    encoder: NumericEncoder
    spacing: TimeSpacing
    row_times: Array
    period_indices: IndexArray
    periods: IndexArray
    """The sorted distinct `period_indices`."""

    @property
    def name(self) -> str:
        """The feature's name."""
        return self.encoder.feature.name

    @property
    def max_holdout_count(self) -> int:
        """The number of periods that a backtest can hold out, which is a third of all."""
        return max(len(self.periods) // 3, 1)

    @property
    def default_period_count(self) -> int:
        """A forecast horizon that suits the spacing, and that a backtest can hold out."""
        return min(_DEFAULT_PERIOD_COUNTS.get(self.spacing.unit, 60), self.max_holdout_count)

    def format_times(self, times: Array) -> list[str]:
        """Format `times` as years or as ISO dates, with the time of day if periods are shorter."""
        if not self.encoder.is_date:
            return [f"{time:.0f}" for time in times]
        time_format = _TIME_FORMATS.get(self.spacing.unit, "")
        return list(convert_days_to_dates(times).strftime(f"%Y-%m-%d{time_format}"))


@cache_last_result
def detect_time_series(fitted_model: FittedModel) -> TimeSeries | None:
    """Return the series along the first date feature, or else a feature of years, or None."""
    encoders = [e for e in fitted_model.design.encoders.values() if isinstance(e, NumericEncoder)]
    for encoder in sorted(encoders, key=lambda encoder: not encoder.is_date):
        name = encoder.feature.name
        is_year = 1500 <= encoder.minimum <= encoder.maximum <= 2200 and _YEAR_NAME_PATTERN.search(
            normalize_column_name(name)
        )
        if not encoder.is_date and not is_year:
            continue
        times = encoder.impute_column(fitted_model.frame[name])
        if not encoder.is_date and (times % 1).any():
            continue
        if spacing := detect_time_spacing(times, is_date=encoder.is_date):
            indices = spacing.compute_period_indices(times)
            return TimeSeries(encoder, spacing, times, indices, list_distinct_periods(indices))
    return None


def get_time_series(fitted_model: FittedModel) -> TimeSeries:
    """Return the result of `detect_time_series`. Raise FitError if there is none."""
    if series := detect_time_series(fitted_model):
        return series
    raise FitError(
        "A forecast needs a feature of dates or years, with at least three distinct values.",
        "unsuitable-data",
    )


def compute_level_mask(fitted_model: FittedModel, levels: Mapping[str, str]) -> Mask:
    """Return the rows of `fitted_model` that have all of `levels`, which are by feature name."""
    mask = np.ones(fitted_model.row_count, dtype=bool)
    for name, level in levels.items():
        encoder = fitted_model.design.encoders[name]
        assert isinstance(encoder, CategoricalEncoder)
        mask &= encoder.compute_level_codes(fitted_model.frame[name]) == encoder.levels.index(level)
    return mask


def find_series_levels(fitted_model: FittedModel, inputs: pd.DataFrame) -> dict[str, str]:
    """Return the levels, by feature name, that identify the series that the rows `inputs` continue.

    A category identifies one of several parallel series if most periods with its level in `inputs`
    also have another level.
    """
    period_indices, levels = get_time_series(fitted_model).period_indices, dict[str, str]()
    for name, encoder in fitted_model.design.encoders.items():
        if isinstance(encoder, CategoricalEncoder) and inputs[name].nunique() == 1:
            candidate = levels | {name: inputs[name].iloc[0]}
            mask = compute_level_mask(fitted_model, candidate)
            other_periods = period_indices[compute_level_mask(fitted_model, levels) & ~mask]
            if mask.any() and np.isin(period_indices[mask], other_periods).mean() > 0.5:
                levels = candidate
    return levels
