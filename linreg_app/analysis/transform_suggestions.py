"""The transforms that are valid for a column, and suggestions that reduce its skewness."""

from copy import replace
from dataclasses import dataclass
from typing import get_args

import numpy as np
import pandas as pd

from linreg.validation import Array
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.analysis.study import Model, Transform
from linreg_app.analysis.transforms import (
    apply_transform,
    compute_out_of_domain_mask,
    get_domain_error,
    is_category,
    to_numeric_values,
)
from linreg_app.common.caching import cache_last_result
from linreg_app.tables import get_series_kind

MIN_SKEWNESS_TO_TRANSFORM = 1.5
_MIN_DISTINCT_VALUES = 20
_SKEWNESS_SAMPLE_SIZE = 20_000
_CANDIDATE_TRANSFORMS: tuple[Transform, ...] = ("log", "sqrt")


@dataclass(frozen=True)
class TransformSuggestion:
    """A suggested transform of one column. `model` is the model with that transform applied."""

    column_name: str
    transform: Transform
    model: Model


def get_domain_errors_by_transform(frame: pd.DataFrame, column_name: str) -> dict[Transform, str]:
    """Return an error message for each transform that is invalid for `frame[column_name]`."""
    values = to_numeric_values(frame[column_name])
    return {
        transform: message
        for transform in get_args(Transform)
        if (message := get_domain_error(values, transform, column_name))
    }


def choose_transform(values: Array) -> Transform | None:
    """Return the transform that minimizes the absolute skewness of right-skewed `values`.

    Return None if `values` is not strongly right-skewed or no valid transform halves its skewness.
    """
    sample = values[:: max(1, len(values) // _SKEWNESS_SAMPLE_SIZE)]
    sample = sample[~np.isnan(sample)]
    if len(np.unique(sample)) < _MIN_DISTINCT_VALUES:
        return None
    if (original_skewness := _compute_skewness(sample)) < MIN_SKEWNESS_TO_TRANSFORM:
        return None
    skewness_by_transform = {
        transform: abs(_compute_skewness(apply_transform(sample, transform)))
        for transform in _CANDIDATE_TRANSFORMS
        if not compute_out_of_domain_mask(values, transform).any()
    }
    best = min(skewness_by_transform, key=skewness_by_transform.__getitem__, default=None)
    return best if best and skewness_by_transform[best] < original_skewness / 2 else None


@cache_last_result
def suggest_transforms(fitted_model: FittedModel) -> list[TransformSuggestion]:
    """Suggest a transform for each skewed target or numeric feature that still enters linearly."""
    model, frame, suggestions = fitted_model.model, fitted_model.frame, []
    target_values = to_numeric_values(frame[model.target])
    if model.transform == "none" and (transform := choose_transform(target_values)):
        transformed_model = replace(model, transform=transform)
        suggestions.append(TransformSuggestion(model.target, transform, transformed_model))
    for feature in model.features:
        column = frame[feature.name]
        is_nonlinear = feature.transform != "none" or feature.degree > 1 or feature.knots
        if is_nonlinear or is_category(column, feature) or get_series_kind(column) == "date":
            continue
        if transform := choose_transform(to_numeric_values(column)):
            transformed_model = model.with_feature(feature.name, transform=transform)
            suggestions.append(TransformSuggestion(feature.name, transform, transformed_model))
    return suggestions


def _compute_skewness(values: Array) -> float:
    deviations = values - values.mean()
    if not (max_deviation := np.abs(deviations).max()):
        return 0.0
    deviations /= max_deviation
    squares = deviations * deviations
    return float((squares * deviations).mean() / squares.mean() ** 1.5)
