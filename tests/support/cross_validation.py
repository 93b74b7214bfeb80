"""Helpers that recompute cross-validation errors on the app's own folds."""

import numpy as np

from linreg_app.analysis.folds import get_folds


def get_fold_splits(fitted_model, inference):
    """Return the training and validation row indices of each fold of `fitted_model`."""
    folds = get_folds(fitted_model, inference)
    return [folds.split_indices(block_id) for block_id in folds.validation_block_ids]


def compute_rmse(residuals):
    """Return the root mean square of `residuals`."""
    return np.sqrt(np.mean(np.square(residuals)))
