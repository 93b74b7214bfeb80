"""The leverage of rows in the numeric terms alone, which detects unusual combinations.

In the full design, the only row of a level has leverage 1, and no new row stands out beside it.
"""

from copy import replace
from dataclasses import dataclass

import numpy as np

from linreg.linalg.training_data import compute_block_row_count, iter_slices
from linreg.validation import Array, IndexArray
from linreg_app.analysis.encoders import NumericEncoder
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.common.caching import cache_last_result

_MIN_EIGENVALUE = 1e-12


@dataclass(frozen=True, eq=False)
class NumericLeverage:
    """The whitening transform of the columns `column_indices` of a design matrix."""

    column_indices: IndexArray
    mean: Array
    whitener: Array
    training_maximum: float = np.inf

    def compute_leverages(self, X: Array) -> Array:
        """Return 1 plus the squared Mahalanobis distance of each row of the design matrix `X`."""
        whitened = (X[:, self.column_indices] - self.mean) @ self.whitener
        return np.asarray(1 + np.vecdot(whitened, whitened))


@cache_last_result
def fit_numeric_leverage(fitted_model: FittedModel) -> NumericLeverage | None:
    """Return the leverage in the terms of `fitted_model` that involve no category or 0/1 flag.

    Return None if fewer than two terms are such, or if all are.
    """
    design, moments, X = fitted_model.design, fitted_model.objective.moments, fitted_model.fit.X
    # The variance reaches this bound only if a column has at most two values (Bhatia and Davis).
    max_variances = (moments.x_max - moments.x_mean) * (moments.x_mean - moments.x_min)
    is_continuous = (moments.x_std > 0) & (moments.x_std**2 < 0.999 * max_variances)
    numeric_names = {
        name
        for name, encoder in design.encoders.items()
        if isinstance(encoder, NumericEncoder) and is_continuous[design.get_column_indices(name)[0]]
    }
    is_numeric = [numeric_names.issuperset(term.feature_names) for term in design.terms]
    indices = np.flatnonzero(is_continuous & is_numeric)
    if not 2 <= len(indices) < len(design.terms):
        return None
    eigenvalues, eigenvectors = np.linalg.eigh(moments.correlation[np.ix_(indices, indices)])
    is_nonzero = eigenvalues > _MIN_EIGENVALUE
    whitener = eigenvectors[:, is_nonzero] / np.sqrt(eigenvalues[is_nonzero])
    whitener /= moments.x_std[indices, None]
    leverage = NumericLeverage(indices, moments.x_mean[indices], whitener)
    chunks = iter_slices(len(X), compute_block_row_count(X.shape[1]))
    maximum = max(leverage.compute_leverages(X[chunk]).max() for chunk in chunks)
    return replace(leverage, training_maximum=float(maximum))
