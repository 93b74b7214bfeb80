"""Inverse prediction (calibration): the feature value that explains a measured target value.

The interval is the range of x whose prediction interval contains the measurement. For a straight
line, that is Fieller's interval.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from linreg.validation import MAX_MAGNITUDE, Array, Mask
from linreg_app.analysis.covariance import compute_covariance, get_least_squares_estimator
from linreg_app.analysis.encoders import NumericEncoder
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.analysis.inference import DEFAULT_CONFIDENCE_LEVEL, format_confidence_level
from linreg_app.analysis.noise_margin import compute_noise_margin
from linreg_app.analysis.prediction import IntervalBounds, format_range_note, join_notes
from linreg_app.analysis.study import Inference
from linreg_app.analysis.transforms import FitError, apply_transform, invert_transform
from linreg_app.common.caching import cache_last_result

MAX_READING_COUNT = 100
_GRID_SIZE = 16_385
"""Interpolating a curve on this grid is accurate to about 1e-9 of its range."""
_OUTER_OFFSETS = np.geomspace(1e-4, 1e6, _GRID_SIZE // 2)
"""The distances of the grid's outer points from the training range, in widths of that range."""
_MAX_WEIGHT_BINS = 30


@dataclass(frozen=True, eq=False)
class InversePredictions:
    """The feature value for each reading. It is NaN, with the reason in `notes`, if none exists."""

    estimates: Array
    interval: IntervalBounds | None
    """An unbounded end is infinite, or 0 where the feature's transform has no lower values."""
    unbounded_mask: Mask
    extrapolation_mask: Mask
    notes: pd.Categorical
    confidence_level: float

    def to_dataframe(self, feature_name: str) -> pd.DataFrame:
        """Return the estimates, bounds and notes as columns. An infinite bound is left empty."""
        columns: dict[str, Array | pd.Categorical] = {f"estimated {feature_name}": self.estimates}
        percentage = format_confidence_level(self.confidence_level)
        for end, bounds in zip(("low", "high"), self.interval or (), strict=False):
            columns[f"{percentage} {end}"] = np.where(np.isinf(bounds), np.nan, bounds)
        return pd.DataFrame(columns | {"note": self.notes}, copy=False)


@dataclass(frozen=True, eq=False)
class CalibrationCurve:
    """The monotone part of a fit that covers the training range, with x and y transformed."""

    encoder: NumericEncoder
    x: Array
    X: Array
    """The design matrix of `x`."""
    y: Array

    @classmethod
    def from_fitted_model(cls, fitted_model: FittedModel) -> Self | None:
        """Return the curve, or None unless there is one numeric feature and a monotone fit."""
        encoder = fitted_model.single_numeric_encoder
        if encoder is None or encoder.is_date:
            return None
        limits = np.array([encoder.minimum, encoder.maximum])
        low, high = apply_transform(limits, encoder.feature.transform)
        offsets = (high - low) * _OUTER_OFFSETS
        x = np.unique(np.r_[low - offsets, np.linspace(low, high, _GRID_SIZE), high + offsets])
        X = encoder.basis.columns(x)
        is_representable = (np.abs(X) <= MAX_MAGNITUDE).all(axis=1)
        x, X = x[is_representable], X[is_representable]
        y, (first, last) = fitted_model.fit.predict(X), np.searchsorted(x, [low, high])
        rise, tolerance = y[last] - y[first], fitted_model.objective.moments.y_rounding_error
        turns = np.flatnonzero(np.sign(rise) * np.diff(y) < -tolerance)
        if abs(rise) <= 100 * tolerance or ((first <= turns) & (turns < last)).any():
            return None
        start = turns[turns < first].max(initial=-1) + 1
        part = slice(start, turns[turns >= last].min(initial=len(x)) + 1)
        return cls(encoder, x[part], X[part], y[part])

    def compute_margins(
        self, fitted_model: FittedModel, inference: Inference, level: float, reading_count: int
    ) -> Array | None:
        """Return the half-width at each x of the prediction interval for a mean of readings."""
        if not (covariance := compute_covariance(fitted_model, inference)):
            return None
        whitened = get_least_squares_estimator(fitted_model).whiten(self.X) @ covariance.root
        fit_margins = covariance.compute_critical_value(level) * np.linalg.norm(whitened, axis=1)
        noise_margin = compute_noise_margin(fitted_model, level, reading_count)
        return np.hypot(fit_margins, noise_margin * self._compute_error_scales(fitted_model))

    def _compute_error_scales(self, fitted_model: FittedModel) -> Array:
        """Return 1 / √weight at each x, which is interpolated for a weights column."""
        fit, rows = fitted_model.fit, fitted_model.plotted_indices
        if fit.error_scale_model:
            return fit.error_scale_model.compute_weights(self.X) ** -0.5
        if fit.weights is None:
            return np.ones(1)
        feature = self.encoder.feature
        column = fitted_model.frame[feature.name].iloc[rows].fillna(self.encoder.median)
        row_x = apply_transform(column.to_numpy(), feature.transform)
        distinct_x, ranks = np.unique(row_x, return_inverse=True)
        bins = ranks * min(len(distinct_x), _MAX_WEIGHT_BINS) // len(distinct_x)
        means = pd.DataFrame({"x": row_x, "variance": 1 / fit.weights[rows]}).groupby(bins).mean()
        return np.asarray(np.interp(self.x, means["x"], np.sqrt(means["variance"])))


@cache_last_result
def find_calibration_curve(fitted_model: FittedModel) -> CalibrationCurve | None:
    """Return the cached result of `CalibrationCurve.from_fitted_model`."""
    return CalibrationCurve.from_fitted_model(fitted_model)


def get_calibration_curve(fitted_model: FittedModel) -> CalibrationCurve:
    """Return the curve of `fitted_model`. Raise FitError if the fit has no inverse."""
    if curve := find_calibration_curve(fitted_model):
        return curve
    raise FitError(
        "Inverse prediction needs one numeric feature, and a fit that only rises or only falls.",
        "unsuitable-data",
    )


def compute_inverse_predictions(
    fitted_model: FittedModel,
    inference: Inference,
    readings: Array,
    confidence_level: float = DEFAULT_CONFIDENCE_LEVEL,
    reading_count: int = 1,
) -> InversePredictions:
    """Estimate the feature for each of `readings`, which are means of `reading_count` targets.

    Raise FitError if `fitted_model` has no inverse.
    """
    curve, model = get_calibration_curve(fitted_model), fitted_model.model
    encoder, transform = curve.encoder, curve.encoder.feature.transform
    # A falling curve is negated, so that it can be interpolated as a rising one.
    sign = np.sign(curve.y[-1] - curve.y[0])
    curve_y, y = sign * curve.y, sign * apply_transform(readings, model.transform)
    x = np.interp(y, curve_y, curve.x, left=np.nan, right=np.nan)
    if transform == "sqrt":
        x[x < 0] = np.nan
    estimates, interval, is_unbounded = invert_transform(x, transform), None, np.zeros(len(x), bool)
    margins = curve.compute_margins(fitted_model, inference, confidence_level, reading_count)
    if margins is not None:
        # Each end is the nearest x at which the reading leaves the prediction band.
        upper_edge = np.minimum.accumulate((curve_y + margins)[::-1])[::-1]
        lower_edge = np.maximum.accumulate(curve_y - margins)
        lower = np.interp(y, upper_edge, curve.x, left=-np.inf)
        upper = np.interp(y, lower_edge, curve.x, right=np.inf)
        is_unbounded = (np.isinf(lower) | np.isinf(upper)) & ~np.isnan(x)
        if encoder.term_count == 1:
            # A line whose slope could be zero also admits distant values on the other side.
            lower[is_unbounded], upper[is_unbounded] = -np.inf, np.inf
        lower[np.isnan(x)] = upper[np.isnan(x)] = np.nan
        upper = np.where(np.isinf(upper), np.inf, invert_transform(upper, transform))
        interval = invert_transform(lower, transform), upper
    tolerance = 1e-9 * (encoder.maximum - encoder.minimum)
    is_outside = (estimates < encoder.minimum - tolerance) | (
        estimates > encoder.maximum + tolerance
    )
    target = model.target
    notes = [
        (np.isnan(readings), f"No {target}."),
        (np.isnan(x) & ~np.isnan(readings), f"The fitted curve does not reach this {target}."),
        (is_outside, format_range_note(encoder)),
        (is_unbounded, "The interval is unbounded: the slope is too uncertain here."),
    ]
    return InversePredictions(
        estimates, interval, is_unbounded, is_outside, join_notes(notes, len(x)), confidence_level
    )
