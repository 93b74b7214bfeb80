"""Cross-validation: the prediction error of a model on rows that it was not fitted to."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from linreg import LeastSquares
from linreg.linalg.training_data import compute_block_row_count, iter_slices, take_rows
from linreg.validation import MAX_MAGNITUDE, Array
from linreg_app.analysis.design import Design
from linreg_app.analysis.encoders import CategoricalEncoder
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.analysis.fitting import Fit, fit_model
from linreg_app.analysis.folds import Folds, get_folds
from linreg_app.analysis.row_selection import get_model_column_names, select_rows
from linreg_app.analysis.study import Inference, Model
from linreg_app.analysis.transforms import FitError, invert_transform, to_numeric_values
from linreg_app.common.caching import cache_last_result
from linreg_app.common.progress import create_progress_callback

_MIN_GRAM_EIGENVALUE = 1e-6
"""A fold is refitted from its rows if its whitened Gram matrix has a smaller eigenvalue.

Each eigenvalue is the fraction of the information in one direction that the training rows retain.
"""


@dataclass(frozen=True)
class ErrorMetrics:
    """Unweighted prediction errors, in the target's original units."""

    rmse: float
    mae: float

    @classmethod
    def from_residuals(cls, residuals: Array) -> ErrorMetrics:
        """Compute the root mean squared error and the mean absolute error of `residuals`."""
        magnitudes = np.abs(residuals)
        scale = float(magnitudes.max()) or 1.0
        magnitudes /= scale  # An extreme prediction of a log target would overflow when squared.
        rmse = scale * float(np.sqrt(magnitudes @ magnitudes / len(magnitudes)))
        return cls(rmse, scale * float(magnitudes.mean()))


@dataclass(frozen=True, eq=False)
class CrossValidationResult:
    """The training and validation errors of one model."""

    training_errors: ErrorMetrics
    """The errors of the fit to all rows, on those rows."""
    validation_errors: ErrorMetrics
    """The errors on the validation rows of all folds, pooled."""
    rmse_by_fold: Array

    @classmethod
    def from_residuals(
        cls, training_residuals: Array, residuals_by_fold: list[Array]
    ) -> CrossValidationResult:
        """Summarize `training_residuals` and the validation residuals in `residuals_by_fold`."""
        return cls(
            ErrorMetrics.from_residuals(training_residuals),
            ErrorMetrics.from_residuals(np.concatenate(residuals_by_fold)),
            np.array([ErrorMetrics.from_residuals(fold).rmse for fold in residuals_by_fold]),
        )


def cross_validate_model(
    fitted_model: FittedModel, inference: Inference, model: Model | None = None
) -> CrossValidationResult:
    """Cross-validate `model` on the rows and folds of `fitted_model`, whose model is the default.

    Raise FitError if the rows cannot be split into folds or `model` cannot use all of them.
    """
    if model is None or model == fitted_model.model:
        return _cross_validate_fitted_model(fitted_model, inference)
    usable_mask = select_rows(fitted_model.table, fitted_model.rows, model).included_mask
    if (fitted_model.selection.included_mask & ~usable_mask).any():
        raise FitError(
            "That model cannot use all of these rows, as some have missing values.",
            "missing-values",
        )
    frame = fitted_model.selection.get_columns(get_model_column_names(model))
    folds = get_folds(fitted_model, inference)
    return cross_validate_fit(frame, fit_model(frame, model, folds.alpha_times), folds)


@cache_last_result
def _cross_validate_fitted_model(
    fitted_model: FittedModel, inference: Inference
) -> CrossValidationResult:
    folds = get_folds(fitted_model, inference)
    return cross_validate_fit(fitted_model.frame, fitted_model.fit, folds)


def cross_validate_fit(frame: pd.DataFrame, full_fit: Fit, folds: Folds) -> CrossValidationResult:
    """Cross-validate the model of `full_fit`, the fit to all rows of `frame`, on `folds`.

    Nothing that `full_fit` learned from a validation row leaks into the prediction for that row.
    """
    model = full_fit.design.model
    report_progress = create_progress_callback("Cross-validating")
    observed = to_numeric_values(frame[model.target])
    predictions_by_block = _predict_by_downdate(frame, full_fit, folds)
    residuals_by_fold = []
    for fold_index, block_id in enumerate(folds.validation_block_ids):
        report_progress(fold_index / len(folds.validation_block_ids))
        indices = np.flatnonzero(folds.block_ids == block_id)
        if (predicted := predictions_by_block.get(block_id)) is None:
            predicted = _predict_by_refit(frame, full_fit, folds, block_id)
        residuals_by_fold.append(observed[indices] - invert_transform(predicted, model.transform))
    training_residuals = observed - invert_transform(full_fit.fitted_values, model.transform)
    return CrossValidationResult.from_residuals(training_residuals, residuals_by_fold)


def _predict_by_refit(frame: pd.DataFrame, full_fit: Fit, folds: Folds, block_id: int) -> Array:
    training_indices, validation_indices = folds.split_indices(block_id)
    alpha_times = folds.select_rows(training_indices).alpha_times
    try:
        fold_fit = fit_model(frame.take(training_indices), full_fit.design.model, alpha_times)
    except FitError:
        # The training rows have one level, or no value of a feature: only a mean can be fitted.
        return np.full(len(validation_indices), full_fit.y[training_indices].mean())
    validation_frame = _replace_unseen_levels(frame.take(validation_indices), fold_fit.design)
    design, predicted = fold_fit.design, np.empty(len(validation_frame))
    for chunk in iter_slices(len(predicted), 4 * compute_block_row_count(len(design.terms))):
        X = design.build_matrix(validation_frame.iloc[chunk])
        # High powers of an extreme value can exceed the magnitude that the estimators accept.
        predicted[chunk] = fold_fit.estimator.predict(X.clip(-MAX_MAGNITUDE, MAX_MAGNITUDE))
    return predicted


def _replace_unseen_levels(frame: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Replace, in place, each level that `design` lacks with its most frequent level."""
    for name, encoder in design.encoders.items():
        if not isinstance(encoder, CategoricalEncoder):
            continue
        codes = encoder.compute_level_codes(frame[name])
        if (codes < 0).any():
            codes = np.where(codes < 0, encoder.levels.index(encoder.most_frequent_level), codes)
            frame[name] = pd.Categorical.from_codes(codes, pd.Index(encoder.levels))
    return frame


def _predict_by_downdate(frame: pd.DataFrame, full_fit: Fit, folds: Folds) -> dict[int, Array]:
    """Return the predictions for each validation block that is exact without a refit.

    Least-squares predictions are invariant to scaling, centering and linear combination of the
    terms. So unless knots, medians or weights are learned, a fold's fit differs from `full_fit`
    only by the fit to the residuals of its training rows, which needs only per-block sums from one
    pass over the rows. A fold that is nearly rank deficient is omitted.
    """
    model, estimator, weights = full_fit.design.model, full_fit.estimator, full_fit.weights
    has_learned_preprocessing = (
        full_fit.error_scale_model is not None
        or any(feature.knots for feature in model.features)
        or (model.fill and any(frame[name].hasnans for name in model.feature_names))
    )
    if has_learned_preprocessing or not isinstance(estimator, LeastSquares):
        return {}
    fitted_values, solution = full_fit.fitted_values, estimator.objective_.solution
    rank, residuals = estimator.rank_, full_fit.y - fitted_values
    block_ids = np.arange(max(folds.validation_block_ids) + 1, dtype=np.int8)
    gram_by_block = np.zeros((len(block_ids), rank, rank))
    score_by_block = np.zeros((len(block_ids), rank))
    for chunk in iter_slices(len(fitted_values), 4 * compute_block_row_count(rank)):
        whitened = estimator.whiten(full_fit.X[chunk])
        for block_id in range(len(block_ids)):
            indices = np.flatnonzero(folds.block_ids[chunk] == block_id)
            X = take_rows(whitened, indices)
            weighted_transpose = X.T if weights is None else X.T * weights[chunk][indices]
            gram_by_block[block_id] += weighted_transpose @ X
            score_by_block[block_id] += weighted_transpose @ residuals[chunk][indices]
    whitened_updates = {}
    for block_id in folds.validation_block_ids:
        training_mask = folds.compute_training_mask(block_ids, block_id)
        gram, score = gram_by_block[training_mask].sum(0), score_by_block[training_mask].sum(0)
        if np.linalg.eigvalsh(gram).min(initial=1.0) >= _MIN_GRAM_EIGENVALUE:
            whitened_updates[block_id] = np.linalg.solve(gram, score)
    if not whitened_updates:
        return {}
    updates = solution.gram_root_inverse @ np.column_stack(list(whitened_updates.values()))
    corrections = solution.centered_matrix.multiply_by(
        updates / np.sqrt(solution.moments.total_weight)
    )
    return {
        block_id: (fitted_values + correction).compress(folds.block_ids == block_id)
        for block_id, correction in zip(whitened_updates, corrections.T, strict=True)
    }
