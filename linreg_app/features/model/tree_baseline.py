"""The cross-validated error of boosted trees on the untransformed features."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits
lazy from sklearn.ensemble import HistGradientBoostingRegressor

from linreg.linalg.training_data import take_rows
from linreg.validation import Array, IndexArray
from linreg_app.analysis.cross_validation import CrossValidationResult
from linreg_app.analysis.encoders import CategoricalEncoder
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.analysis.folds import Folds
from linreg_app.analysis.transforms import to_numeric_values
from linreg_app.common.progress import create_progress_callback
from linreg_app.features.model.tree_prediction import MAX_TREE_BINS, predict_with_trees

MAX_TREE_ROWS = 20_000
_MAX_TREE_CELLS = 400_000


def compute_max_tree_rows(fitted_model: FittedModel) -> int:
    """Return the size of the sample that trees are trained on, if there are more rows."""
    return min(MAX_TREE_ROWS, max(2000, _MAX_TREE_CELLS // len(fitted_model.model.features)))


@contextmanager
def start_tree_baseline(
    fitted_model: FittedModel, y: Array, folds: Folds
) -> Iterator[Callable[[], CrossValidationResult]]:
    """Fit trees to `y` in a worker thread, and yield a function that returns their errors.

    Leaving the block cancels the fits that have not started.
    """
    report_progress = create_progress_callback("Fitting boosted trees")
    report_progress(0.0)
    X, categorical_mask = _build_tree_inputs(fitted_model)
    # The trees store their gradients as float32, which a target near 1e18 would overflow.
    y_mean, y_scale = y.mean(), y.std() or 1.0
    rng, max_rows = np.random.default_rng(0), compute_max_tree_rows(fitted_model)
    # This resolves the lazy import: `threadpool_limits` only sees libraries that are loaded.
    regressor_class = HistGradientBoostingRegressor

    def fit_trees(block_id: int | None) -> tuple[Any, IndexArray]:
        """Return the trees of a fold, or of all rows for None, and the rows to score them on."""
        if block_id is None:
            indices, validation_indices = np.arange(len(y)), None
        else:
            indices, validation_indices = folds.split_indices(block_id)
        if len(indices) > max_rows:
            indices = rng.choice(indices, max_rows, replace=False)
        regressor = regressor_class(
            learning_rate=0.15,
            max_iter=50,
            max_leaf_nodes=int(np.clip(len(indices) // 60, 4, 24)),
            min_samples_leaf=int(np.clip(len(indices) // 25, 2, 20)),
            max_bins=MAX_TREE_BINS,
            categorical_features=categorical_mask,
            early_stopping=False,
            random_state=0,
        )
        X_train = X[indices]
        X_train[:, np.isnan(X_train).all(axis=0)] = 0.0
        regressor.fit(X_train, (y[indices] - y_mean) / y_scale)
        return regressor, indices if validation_indices is None else validation_indices

    def compute_residuals(fit: Future[tuple[Any, IndexArray]]) -> Array:
        regressor, indices = fit.result()
        predicted = predict_with_trees(regressor, take_rows(X, indices))
        return np.asarray(y[indices] - y_mean - y_scale * predicted)

    def compute_errors() -> CrossValidationResult:
        residuals: list[Array] = []
        for fit, scoring in zip(fits, scorings, strict=True):
            report_progress(len(residuals) / len(fits))
            # This thread takes over each scoring that the worker has not reached.
            residuals.append(compute_residuals(fit) if scoring.cancel() else scoring.result())
        return CrossValidationResult.from_residuals(residuals.pop(), residuals)

    # OpenMP's threads are slower than one on few rows. The limit applies to the calling thread.
    executor = ThreadPoolExecutor(1, initializer=threadpool_limits, initargs=(1, "openmp"))
    try:
        block_ids = (*folds.validation_block_ids, None)
        fits = [executor.submit(fit_trees, block_id) for block_id in block_ids]
        scorings = [executor.submit(compute_residuals, fit) for fit in fits]
        yield compute_errors
    finally:
        executor.shutdown(cancel_futures=True)


def _build_tree_inputs(fitted_model: FittedModel) -> tuple[Array, list[bool]]:
    """Return one column per feature, and which are categorical (ordinal if levels exceed bins)."""
    encoders = fitted_model.design.encoders
    X, categorical_mask = np.empty((fitted_model.row_count, len(encoders)), order="F"), []
    for index, (name, encoder) in enumerate(encoders.items()):
        if isinstance(encoder, CategoricalEncoder):
            X[:, index] = encoder.compute_level_codes(fitted_model.frame[name])
            categorical_mask.append(len(encoder.levels) <= MAX_TREE_BINS)
        else:
            X[:, index] = to_numeric_values(fitted_model.frame[name])
            categorical_mask.append(False)
    return X, categorical_mask
