"""Drop-column importance: the rise in cross-validated RMSE when a whole feature is dropped."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np
import pandas as pd
lazy from scipy.sparse.csgraph import connected_components

from linreg.linalg.moments import Moments
from linreg.linalg.training_data import compute_block_row_count, iter_slices
from linreg.validation import Array, IndexArray
from linreg_app.analysis.encoders import CategoricalEncoder
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.analysis.folds import Folds, get_folds
from linreg_app.analysis.study import Inference
from linreg_app.analysis.transforms import invert_transform, to_numeric_values
from linreg_app.common.caching import cache_last_result
from linreg_app.common.progress import create_progress_callback
from linreg_app.features.model.importance.submodels import (
    NormalEquations,
    build_weighted_data,
    find_term_indices,
    fit_submodels,
)

MIN_MATERIAL_RISE = 0.01
"""The fraction of the RMSE from which a rise is reported even if the folds disagree."""
_MIN_GROUP_CORRELATION = 0.7
_MIN_JOINT_RISE_RATIO = 1.5
"""A group is redundant if its rise exceeds this multiple of the sum of its members' rises."""
_RELATIVE_TOLERANCE = 1e-7
"""A rise below this fraction of the target's standard deviation is rounding error."""
_MAX_RESIDUAL = 1e150
"""An extreme prediction of a log target would overflow when squared."""


@dataclass(frozen=True, eq=False)
class Importance:
    """The rise in validation RMSE, in the target's units, when `feature_names` are dropped."""

    feature_names: tuple[str, ...]
    rise: float
    """The rise over the validation rows of all folds, pooled."""
    rise_by_fold: Array

    @property
    def is_clear(self) -> bool:
        """Whether the rise is positive, and its mean over the folds exceeds two standard errors."""
        rises = self.rise_by_fold
        standard_error = rises.std(ddof=1) / np.sqrt(len(rises)) if len(rises) > 1 else 0.0
        return bool(self.rise > 0 and rises.mean() > 2 * standard_error)


@dataclass(frozen=True, eq=False)
class ImportanceRanking:
    """The importances of a model's features and redundant groups, each by descending rise."""

    rmse: float
    """The cross-validated RMSE with all features."""
    features: tuple[Importance, ...]
    redundant_groups: tuple[Importance, ...]
    """Correlated features that substitute for each other, so that each alone seems unimportant."""


@cache_last_result
def compute_importance_ranking(
    fitted_model: FittedModel, inference: Inference
) -> ImportanceRanking:
    """Rank the features of `fitted_model`. Raise FitError if its rows cannot be split into folds.

    Knots, medians, weights and the strength of a penalty are those of the fit to all rows.
    """
    folds, names = get_folds(fitted_model, inference), fitted_model.model.feature_names
    name_sets = [*((name,) for name in names), *_find_correlated_groups(fitted_model)]
    index_sets = [find_term_indices(fitted_model.design, dropped) for dropped in [(), *name_sets]]
    squared_errors = _compute_squared_errors(fitted_model, folds, index_sets)
    row_counts = np.bincount(folds.block_ids)[list(folds.validation_block_ids)]
    pooled_rmse = np.sqrt(squared_errors.sum(axis=0) / row_counts.sum())
    rmse = np.vstack([pooled_rmse, np.sqrt(squared_errors / row_counts[:, None])])
    rises = rmse[:, 1:] - rmse[:, :1]
    observed = to_numeric_values(fitted_model.frame[fitted_model.model.target])
    rises[np.abs(rises) <= _RELATIVE_TOLERANCE * observed.std() + 1e-13 * abs(observed[0])] = 0.0
    importances = [
        Importance(dropped, float(column[0]), column[1:])
        for dropped, column in zip(name_sets, rises.T, strict=True)
    ]
    single_rises = dict(zip(names, np.maximum(rises[0], 0.0), strict=False))
    importances.sort(key=lambda importance: -importance.rise)
    features = tuple(item for item in importances if len(item.feature_names) == 1)
    redundant_groups = tuple(
        item
        for item in importances
        if (item.is_clear or item.rise > MIN_MATERIAL_RISE * pooled_rmse[0])
        and item.rise
        > _MIN_JOINT_RISE_RATIO * sum(single_rises[name] for name in item.feature_names)
    )
    return ImportanceRanking(float(pooled_rmse[0]), features, redundant_groups)


def _find_correlated_groups(fitted_model: FittedModel) -> list[tuple[str, ...]]:
    """Return the sets of features that strong correlations between their terms connect.

    Partial correlations count too, as they reveal a total among its weakly correlated parts. A set
    starts with the features that correlate most with the target.
    """
    design, names = fitted_model.design, fitted_model.model.feature_names
    covariance = fitted_model.objective.moments.covariance
    equations = NormalEquations.from_products(covariance)
    inverse_scales = np.sqrt(equations.inverse_gram.diagonal())
    partial_correlations = equations.inverse_gram / np.outer(inverse_scales, inverse_scales)
    strengths = np.maximum(np.abs(equations.gram), np.abs(partial_correlations))
    membership = np.array(
        [[term.feature_names == (name,) for term in design.terms] for name in names], dtype=float
    )
    adjacency = membership @ (strengths >= _MIN_GROUP_CORRELATION) @ membership.T
    group_count, group_ids = connected_components(adjacency, directed=False)
    relevances = (membership * np.abs(covariance[-1, :-1] / equations.column_scales)).max(axis=1)
    order = np.argsort(-relevances, kind="stable")
    groups = (order[group_ids[order] == group_id] for group_id in range(group_count))
    return [tuple(names[index] for index in group) for group in groups if len(group) > 1]


def _compute_squared_errors(
    fitted_model: FittedModel, folds: Folds, dropped_index_sets: Sequence[IndexArray]
) -> Array:
    """Return the sum of squared validation errors, with shape (folds, submodels).

    One pass over the rows computes each block's moments, and another scores all submodels.
    """
    model, design, fit = fitted_model.model, fitted_model.design, fitted_model.fit
    report_progress, data = create_progress_callback("Ranking features"), build_weighted_data(fit)
    block_ids = np.flatnonzero(np.bincount(folds.block_ids)).astype(np.int8)
    block_moments = [
        Moments.from_training_data(data, np.flatnonzero(folds.block_ids == block_id))
        for block_id in block_ids
    ]
    squared_errors = np.zeros((len(folds.validation_block_ids), len(dropped_index_sets)))
    for fold_index, block_id in enumerate(folds.validation_block_ids):
        report_progress(fold_index / len(folds.validation_block_ids))
        training_blocks = np.flatnonzero(folds.compute_training_mask(block_ids, block_id))
        moments = reduce(add, (block_moments[index] for index in training_blocks))
        coefs = fit_submodels(fit.estimator, moments, dropped_index_sets)
        center = moments.mean * model.intercept
        frame = _select_validation_rows(fitted_model, *folds.split_indices(block_id))
        observed = to_numeric_values(frame[model.target])
        for chunk in iter_slices(len(frame), 4 * compute_block_row_count(len(design.terms))):
            X = design.build_matrix(frame.iloc[chunk]) - center[:-1]
            predicted = invert_transform(coefs @ X.T + center[-1], model.transform)
            residuals = (observed[chunk] - predicted).clip(-_MAX_RESIDUAL, _MAX_RESIDUAL)
            squared_errors[fold_index] += np.vecdot(residuals, residuals)
    return squared_errors


def _select_validation_rows(
    fitted_model: FittedModel, training_indices: IndexArray, validation_indices: IndexArray
) -> pd.DataFrame:
    """Return the validation rows, with each level that training lacks set to its most frequent."""
    frame = fitted_model.frame.take(validation_indices)
    for name, encoder in fitted_model.design.encoders.items():
        if isinstance(encoder, CategoricalEncoder):
            all_codes = encoder.compute_level_codes(fitted_model.frame[name])
            counts = np.bincount(all_codes[training_indices], minlength=len(encoder.levels))
            codes = all_codes[validation_indices]
            codes = np.where(counts[codes] > 0, codes, counts.argmax())
            frame[name] = pd.Categorical.from_codes(codes, pd.Index(encoder.levels))
    return frame
