"""The forecast of the periods after the data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from linreg.validation import Array
from linreg_app.analysis.encoders import CategoricalEncoder, Encoder, NumericEncoder
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.analysis.prediction import (
    FeatureValue,
    Predictions,
    compute_predictions,
    format_range_note,
)
from linreg_app.analysis.study import Inference
from linreg_app.analysis.transforms import FitError, convert_days_to_dates
from linreg_app.common.caching import cache_last_result
from linreg_app.features.predict.forecast.series import (
    TimeSeries,
    find_series_levels,
    get_time_series,
)

type FutureValues = Mapping[str, Sequence[FeatureValue]]
"""The values of the other features in each future period. None repeats the previous value."""

MAX_FORECAST_PERIODS = 1_000


@dataclass(frozen=True, eq=False)
class Forecast:
    """The predictions for the future `times`, from the feature values in `inputs`."""

    series: TimeSeries
    times: Array
    inputs: pd.DataFrame
    predictions: Predictions
    notes: list[str]
    """The note of each prediction, except that its time is beyond the data."""
    assumed_names: list[str]
    """The features that have a typical value in the first period, as none was given."""
    series_levels: dict[str, str]
    """The levels that identify the series, if the data has several in parallel."""

    def to_dataframe(self, target: str) -> pd.DataFrame:
        """Return the inputs, with dates as timestamps, and the predictions of `target`."""
        results = self.predictions.to_dataframe(target).assign(note=self.notes)
        return pd.concat([self.inputs, results], axis="columns")


@cache_last_result
def compute_forecast(
    fitted_model: FittedModel,
    inference: Inference,
    period_count: int,
    future_values: FutureValues,
    confidence_level: float,
) -> Forecast:
    """Forecast the next `period_count` periods. Raise FitError if the model has no time series."""
    series = get_time_series(fitted_model)
    if not 1 <= period_count <= MAX_FORECAST_PERIODS:
        message = f"A forecast has 1 to {MAX_FORECAST_PERIODS:,} periods, not {period_count:,}."
        raise FitError(message, "invalid-option")
    times = series.spacing.compute_next_times(period_count)
    if not len(times):
        raise FitError(f"No date follows the last {series.name}.", "no-prediction")
    inputs, assumed_names = pd.DataFrame({series.name: times}), []
    for name, encoder in fitted_model.design.encoders.items():
        if name != series.name:
            values = _validate_values(encoder, future_values.get(name, ()), len(times))
            assumed_names += [name] * pd.isna(values.iloc[0])
            inputs[name] = values.ffill().fillna(_get_typical_value(encoder))
        if isinstance(encoder, NumericEncoder) and encoder.is_date:
            inputs[name] = convert_days_to_dates(inputs[name].to_numpy())
    predictions = compute_predictions(fitted_model, inference, inputs, confidence_level)
    range_note = format_range_note(series.encoder)
    notes = [" ".join(note.replace(range_note, "").split()) for note in predictions.notes]
    levels = find_series_levels(fitted_model, inputs)
    return Forecast(series, times, inputs, predictions, notes, assumed_names, levels)


def _validate_values(
    encoder: Encoder, values: Sequence[FeatureValue], period_count: int
) -> pd.Series[float] | pd.Series[str]:
    """Return `period_count` of `values`, of which those that `encoder` cannot use are missing."""
    if isinstance(encoder, CategoricalEncoder):
        levels = [value if value in encoder.levels else None for value in values]
        return pd.Series(levels, dtype="str").reindex(range(period_count))
    numbers = [None if isinstance(value, str) else value for value in values]
    return pd.Series(numbers, dtype=float).reindex(range(period_count))


def _get_typical_value(encoder: Encoder) -> float | str:
    return encoder.median if isinstance(encoder, NumericEncoder) else encoder.most_frequent_level
