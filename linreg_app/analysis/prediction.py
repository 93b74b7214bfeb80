"""Predictions for new rows in the target's original units, with intervals and per-row notes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from linreg.linalg.training_data import compute_block_row_count, iter_slices
from linreg.validation import MAX_MAGNITUDE, Array, Mask
from linreg_app.analysis.covariance import compute_covariance, get_least_squares_estimator
from linreg_app.analysis.design import Design
from linreg_app.analysis.encoders import CategoricalEncoder, NumericEncoder
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.analysis.inference import (
    DEFAULT_CONFIDENCE_LEVEL,
    compute_estimable_mask,
    format_confidence_level,
)
from linreg_app.analysis.interpretation import format_feature_value
from linreg_app.analysis.leverage import fit_numeric_leverage
from linreg_app.analysis.noise_margin import compute_noise_margin
from linreg_app.analysis.study import Inference
from linreg_app.analysis.transforms import (
    FitError,
    compute_out_of_domain_mask,
    invert_transform,
    to_categorical,
    to_numeric_values,
)
from linreg_app.common.caching import cache_last_result
from linreg_app.common.formatting import format_list
from linreg_app.common.progress import create_progress_callback
from linreg_app.tables import MISSING_LEVEL

type IntervalBounds = tuple[Array, Array]
type RowNote = tuple[Mask, str]
"""The rows that a note applies to, and its text."""
FeatureValue = float | str | None

EXTRAPOLATION_LEVERAGE_RATIO = 2.0
"""A row is an extrapolation if its leverage exceeds this multiple of the training maximum."""
HIGH_LEVERAGE_NOTE = (
    "Extrapolation: each value is in range, but no row of the data combines them so."
)
NOT_ESTIMABLE_NOTE = (
    "Extrapolation: this row breaks a relation between features that held exactly in the data, "
    "so other equally good fits predict it differently."
)
OVERFLOW_NOTE = "A value is too large to predict from."
_MAX_CHUNK_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class Predictions:
    """Predictions by row. A row that cannot be predicted has NaN, and the reason in `notes`."""

    point_estimates: Array
    """If the target is transformed, these estimate its median and not its mean."""
    smearing_estimates: Array | None
    """Duan's estimates of the mean, if the target is transformed and the fit is unweighted."""
    confidence_interval: IntervalBounds | None
    prediction_interval: IntervalBounds | None
    extrapolation_mask: Mask
    notes: pd.Categorical
    confidence_level: float

    def to_dataframe(self, target: str) -> pd.DataFrame:
        """Return the available estimates, bounds and notes as columns named after `target`."""
        columns: dict[str, Array | pd.Categorical] = {f"predicted {target}": self.point_estimates}
        if self.smearing_estimates is not None:
            columns[f"predicted mean {target}"] = self.smearing_estimates
        percentage = format_confidence_level(self.confidence_level)
        intervals = {"confidence": self.confidence_interval, "prediction": self.prediction_interval}
        for kind, bounds in intervals.items():
            if bounds:
                columns[f"{percentage} {kind} low"], columns[f"{percentage} {kind} high"] = bounds
        return pd.DataFrame(columns | {"note": self.notes}, copy=False)


def compute_predictions(
    fitted_model: FittedModel,
    inference: Inference,
    frame: pd.DataFrame,
    confidence_level: float = DEFAULT_CONFIDENCE_LEVEL,
    *,
    checks_leverage: bool = True,
) -> Predictions:
    """Predict the target for each row of `frame`, with `confidence_level` intervals where valid.

    The weights column is optional. Raise FitError, naming them, if `frame` lacks any features.
    Without `checks_leverage`, a high leverage is not reported as an extrapolation.
    """
    model, design, fit = fitted_model.model, fitted_model.design, fitted_model.fit
    if missing_names := [name for name in model.feature_names if name not in frame]:
        raise FitError(
            f"The new rows have no column named {format_list(missing_names)}.", "missing-column"
        )
    covariance = compute_covariance(fitted_model, inference)
    least_squares = get_least_squares_estimator(fitted_model)
    all_range_notes, max_leverage = list(_iter_range_notes(design, frame)), np.inf
    # The limit takes a pass over the training rows, which rows that are out of range do not need.
    if checks_leverage and not _combine_note_masks(all_range_notes, len(frame)).all():
        max_leverage = EXTRAPOLATION_LEVERAGE_RATIO * _compute_max_training_leverage(fitted_model)
    center, scale_model = fitted_model.objective.solution.center, fit.error_scale_model
    report_progress = create_progress_callback("Predicting")
    predicted, standard_errors, weights = np.full((3, len(frame)), np.nan)
    has_high_leverage, is_inestimable = np.zeros((2, len(frame)), dtype=bool)
    for chunk in iter_slices(len(frame), max(1, _MAX_CHUNK_CELLS // len(design.terms))):
        report_progress(chunk.start / len(frame))
        with np.errstate(over="ignore", invalid="ignore"):
            X = design.build_matrix(frame.iloc[chunk])
            valid_indices = np.flatnonzero((np.abs(X) <= MAX_MAGNITUDE).all(axis=1))
        if len(valid_indices) < len(X):
            X = X[valid_indices]
        indices, whitened = chunk.start + valid_indices, least_squares.whiten(X)
        predicted[indices] = fit.estimator.predict(X)
        has_high_leverage[indices] = _compute_squared_row_norms(whitened) > max_leverage
        if checks_leverage and (numeric_leverage := fit_numeric_leverage(fitted_model)):
            limit = EXTRAPOLATION_LEVERAGE_RATIO * numeric_leverage.training_maximum
            has_high_leverage[indices] |= numeric_leverage.compute_leverages(X) > limit
        is_inestimable[indices] = ~compute_estimable_mask(fitted_model, X - center)
        weights[indices] = scale_model.compute_weights(X) if scale_model else 1.0
        if covariance:
            variances = _compute_squared_row_norms(whitened @ covariance.root)
            standard_errors[indices] = np.sqrt(variances)
    standard_errors[is_inestimable] = np.nan

    is_predicted = ~np.isnan(predicted)
    notes = list(_iter_invalid_value_notes(design, frame))
    has_invalid_value = _combine_note_masks(notes, len(frame))
    range_notes = [(mask & is_predicted, text) for mask, text in all_range_notes]
    is_out_of_range = _combine_note_masks(range_notes, len(frame))
    notes += [
        (~is_predicted & ~has_invalid_value, OVERFLOW_NOTE),
        *range_notes,
        (is_inestimable, NOT_ESTIMABLE_NOTE),
        (has_high_leverage & ~is_inestimable & ~is_out_of_range, HIGH_LEVERAGE_NOTE),
    ]

    def compute_bounds(margins: Array) -> IntervalBounds:
        lower, upper = predicted - margins, predicted + margins
        return invert_transform(lower, model.transform), invert_transform(upper, model.transform)

    confidence_interval = prediction_interval = None
    if covariance:
        critical_value = covariance.compute_critical_value(confidence_level)
        confidence_interval = compute_bounds(critical_value * standard_errors)
        if model.weights:
            weights, is_imputed = _impute_weights(fitted_model, frame)
            weight_note = f"The interval takes a median {model.weights}."
            notes.append((is_imputed & is_predicted, weight_note))
        noise_margins = compute_noise_margin(fitted_model, confidence_level) / np.sqrt(weights)
        prediction_interval = compute_bounds(
            np.hypot(critical_value * standard_errors, noise_margins)
        )
    return Predictions(
        point_estimates=invert_transform(predicted, model.transform),
        smearing_estimates=_compute_smearing_estimates(fitted_model, predicted),
        confidence_interval=confidence_interval,
        prediction_interval=prediction_interval,
        extrapolation_mask=is_out_of_range | has_high_leverage | is_inestimable,
        notes=join_notes(notes, len(frame)),
        confidence_level=confidence_level,
    )


def build_input_row(fitted_model: FittedModel, values: Mapping[str, FeatureValue]) -> pd.DataFrame:
    """Return a one-row frame of `values` by column name, with dates in days and None as missing.

    A feature that `values` omits, or gives the wrong type, takes its typical training value.
    """
    frame, encoders = fitted_model.design.build_typical_rows(), fitted_model.design.encoders
    for name, value in values.items():
        is_model_input = name in encoders or name == fitted_model.model.weights
        if isinstance(encoders.get(name), CategoricalEncoder):
            if value is None or isinstance(value, str):
                frame[name] = pd.Categorical([value or MISSING_LEVEL])
        elif is_model_input and not isinstance(value, str):
            frame[name] = np.nan if value is None else float(value)
    return frame


def compute_feature_contributions(
    fitted_model: FittedModel, row: pd.DataFrame
) -> tuple[float, dict[str, float]]:
    """Return the mean prediction, and what each feature or interaction adds to it for `row`.

    Both are on the target's transformed scale.
    """
    design, estimator = fitted_model.design, fitted_model.fit.estimator
    x_mean = fitted_model.objective.moments.x_mean
    term_contributions = (design.build_matrix(row)[0] - x_mean) * estimator.coef_
    contributions: dict[str, float] = {}
    for term, contribution in zip(design.terms, term_contributions, strict=True):
        name = " × ".join(term.feature_names)
        contributions[name] = contributions.get(name, 0.0) + float(contribution)
    return float(estimator.predict(x_mean[None])[0]), contributions


@cache_last_result
def compute_median_weight(fitted_model: FittedModel) -> float:
    """Return the median training weight of `fitted_model`, or 1 if it is unweighted."""
    weights = fitted_model.fit.weights
    return 1.0 if weights is None else float(np.median(weights))


def _impute_weights(fitted_model: FittedModel, frame: pd.DataFrame) -> tuple[Array, Mask]:
    """Return the weights of `frame`, and which took the median for lack of a positive value."""
    name = str(fitted_model.model.weights)
    weights = to_numeric_values(frame[name]) if name in frame else np.full(len(frame), np.nan)
    is_imputed = ~(weights > 0)
    return np.where(is_imputed, compute_median_weight(fitted_model), weights), is_imputed


def _compute_squared_row_norms(matrix: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->i", matrix, matrix))


@cache_last_result
def _compute_max_training_leverage(fitted_model: FittedModel) -> float:
    """Return the largest training leverage, without the factor of each row's own weight."""
    least_squares, X = get_least_squares_estimator(fitted_model), fitted_model.fit.X
    return max(
        float(_compute_squared_row_norms(least_squares.whiten(X[chunk])).max())
        for chunk in iter_slices(len(X), 4 * compute_block_row_count(X.shape[1]))
    )


def _compute_smearing_estimates(fitted_model: FittedModel, predicted: Array) -> Array | None:
    transform = fitted_model.model.transform
    if transform == "none" or fitted_model.fit.weights is not None:
        return None
    shift, offset = _compute_smearing_corrections(fitted_model)
    return np.asarray(invert_transform(predicted + shift, transform) + offset)


@cache_last_result
def _compute_smearing_corrections(fitted_model: FittedModel) -> tuple[float, float]:
    """Return the terms to add before and after the inverse transform to estimate the mean."""
    residuals = fitted_model.residuals
    if fitted_model.model.transform == "log":
        return float(np.log(invert_transform(residuals, "log").mean())), 0.0
    return float(residuals.mean()), float(residuals.var())


def _iter_invalid_value_notes(design: Design, frame: pd.DataFrame) -> Iterator[RowNote]:
    """Yield notes for missing values, unseen levels and values outside a transform's domain."""
    for name, encoder in design.encoders.items():
        if isinstance(encoder, CategoricalEncoder):
            levels = to_categorical(frame[name])
            is_unseen = encoder.compute_level_codes(frame[name]) < 0
            is_missing = levels.isin([MISSING_LEVEL]) | levels.isna()
            yield is_unseen & is_missing, f"No {name}."
            yield is_unseen & ~is_missing, f"The model has not seen this level of {name}."
        else:
            values, transform = to_numeric_values(frame[name]), encoder.feature.transform
            imputation_clause = "; its median was used" if encoder.imputes_missing else ""
            yield np.isnan(values), f"No {name}{imputation_clause}."
            function_name = "log" if transform == "log" else "square root"
            is_out_of_domain = compute_out_of_domain_mask(values, transform)
            yield is_out_of_domain, f"This {name} has no {function_name}."


def _iter_range_notes(design: Design, frame: pd.DataFrame) -> Iterator[RowNote]:
    """Yield notes for numeric values outside the training range, and for unseen seasons."""
    for name, encoder in design.encoders.items():
        if isinstance(encoder, NumericEncoder):
            values = to_numeric_values(frame[name])
            is_outside = (values < encoder.minimum) | (values > encoder.maximum)
            yield is_outside, format_range_note(encoder)
            for season_encoder in encoder.season_encoders:
                text = f"No row has this {season_encoder.season.name}, so the mean effect is used."
                yield season_encoder.compute_unseen_mask(values), text


def format_range_note(encoder: NumericEncoder) -> str:
    """Return the note for a value outside the training range of `encoder`."""
    name = encoder.feature.name
    minimum = format_feature_value(encoder, encoder.minimum)
    maximum = format_feature_value(encoder, encoder.maximum)
    return f"Extrapolation: {name} is outside the data's range, {minimum} to {maximum}."


def _combine_note_masks(notes: list[RowNote], row_count: int) -> Mask:
    """Return the rows that any of `notes` applies to."""
    masks = [mask for mask, _ in notes] or [np.zeros(row_count, dtype=bool)]
    return np.asarray(np.any(masks, axis=0))


def join_notes(notes: list[RowNote], row_count: int) -> pd.Categorical[Any]:
    """Join each row's notes, building one string for each distinct combination and not each row."""
    codes, texts = np.zeros(row_count, dtype=np.intp), [""]
    for mask, text in notes:
        if mask.any():
            # A key holds the row's previous code, and in its lowest bit whether this note applies.
            codes, keys = pd.factorize(2 * codes + mask)
            texts = [f"{texts[key // 2]} {text * (key % 2)}".strip() for key in keys.tolist()]
    return pd.Categorical.from_codes(codes, pd.Index(texts))
