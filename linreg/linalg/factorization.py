"""A square root of the features' Gram matrix, and its inverse, at any condition number."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linreg.linalg.moments import Moments
from linreg.linalg.training_data import CenteredMatrix, TrainingData
from linreg.validation import EPSILON, Array

# Cholesky factorization loses about log10 of the largest variance inflation factor in digits.
MAX_CHOLESKY_VIF = 1e4
# A linear combination of columns counts as zero if it is within both tolerances: a multiple of the
# columns' rounding error, and a fraction of their scale.
RANK_TOLERANCE_ULPS = 100
MAX_RANK_TOLERANCE = 1e-6
# The same tolerances for the rounding error of float32 input. Its multiple is small because real
# differences, such as between a year and its square, are not far above that error.
INPUT_RANK_TOLERANCE_ULPS = 4
MAX_INPUT_RANK_TOLERANCE = 0.01

# The `root`, `root_inverse` and `max_vif` of the nonzero columns.
type _Factors = tuple[Array, Array, float]


@dataclass(frozen=True, eq=False)
class GramFactorization:
    """A factorization of the Gram matrix of Z = (X - center) / column_scales, with weights W.

    Attributes
    ----------
    column_scales : ndarray of shape (n_features,)
        The root mean square of each centered feature, or 1 where that is 0.
    root : ndarray of shape (rank, n_features)
        rootᵀ root = Zᵀ W Z / sum(W).
    root_inverse : ndarray of shape (n_features, rank)
        The right inverse of `root`.
    max_vif : float
        The largest variance inflation factor.
    null_tolerance : float
        The magnitude below which an entry of the projection onto the null space is rounding error.
    """

    column_scales: Array
    root: Array
    root_inverse: Array
    max_vif: float
    null_tolerance: float

    @cached_property
    def dependent_groups(self) -> tuple[tuple[int, ...], ...]:
        """The groups of linearly dependent column indices."""
        rank, feature_count = self.root.shape
        if rank == feature_count:
            return ()
        # The groups are the connected components of the projection onto the null space.
        null_projection = np.eye(feature_count) - self.root_inverse @ self.root
        adjacency = np.abs(null_projection) > self.null_tolerance
        unvisited, groups = adjacency.any(axis=1), []
        while unvisited.any():
            group = np.arange(feature_count) == unvisited.argmax()
            while ((expanded := group | adjacency[group].any(axis=0)) != group).any():
                group = expanded
            groups.append(tuple(np.flatnonzero(group).tolist()))
            unvisited &= ~group
        return tuple(groups)


def standardize_products(products: Array) -> tuple[Array, Array]:
    """Return the scales s = sqrt(diag(products)), with 1 for 0, and ``products / outer(s, s)``."""
    scales = np.sqrt(products.diagonal())
    if np.count_nonzero(scales) < len(scales):
        scales[scales == 0] = 1.0
    standardized = products / scales
    standardized /= scales[:, None]
    return scales, standardized


def factorize_gram_matrix(
    data: TrainingData, moments: Moments, fit_intercept: bool
) -> GramFactorization:
    """Factorize the Gram matrix of `data`, which is centered if `fit_intercept` is true.

    Use only `moments` if that is accurate, and otherwise make a second pass over the rows.
    """
    scales, gram = standardize_products(moments.compute_mean_products(fit_intercept)[:-1, :-1])
    (nonzero_columns,) = gram.diagonal().nonzero()
    feature_count, nonzero_count = len(scales), len(nonzero_columns)
    if nonzero_count < feature_count:
        gram = gram[np.ix_(nonzero_columns, nonzero_columns)]
    max_rank = moments.count - fit_intercept
    factors = _factorize_cholesky(gram) if nonzero_count <= max_rank else None
    null_tolerance = MAX_RANK_TOLERANCE
    if factors is None:
        center = moments.x_mean * fit_intercept
        # This maps [1, X - center] to the nonzero columns of Z.
        standardizer = np.zeros((feature_count + 1, nonzero_count))
        standardizer[0] = -(moments.mean_error[:-1] / scales)[nonzero_columns] * fit_intercept
        standardizer[nonzero_columns + 1, np.arange(nonzero_count)] = 1 / scales[nonzero_columns]
        matrix = CenteredMatrix(data.X, center)
        if len(data.y) <= nonzero_count:
            relative_weights = data.apply_weights(np.full(len(data.y), 1 / moments.total_weight))
            root = matrix.multiply_by(standardizer) * np.sqrt(relative_weights)[:, None]
        else:
            root = _compute_root_from_rows(data, matrix, standardizer, gram)
            root = root / np.sqrt(moments.total_weight)
        magnitudes = 1 + np.abs(center) / scales
        input_errors = (moments.input_epsilons * magnitudes)[nonzero_columns]
        factors, null_tolerance = _truncate_to_numerical_rank(
            root, EPSILON * magnitudes[nonzero_columns], input_errors, max_rank
        )
    root, root_inverse, max_vif = factors
    if nonzero_count < feature_count:
        root, root_inverse = (
            np.zeros((len(root), feature_count)),
            np.zeros((feature_count, len(root))),
        )
        root[:, nonzero_columns], root_inverse[nonzero_columns], _ = factors
    return GramFactorization(scales, root, root_inverse, max_vif, null_tolerance)


def _compute_max_vif(root_inverse: Array) -> float:
    return float(max([1.0, *np.vecdot(root_inverse, root_inverse).tolist()]))


def _factorize_cholesky(gram: Array) -> _Factors | None:
    """Return the factors from Cholesky's method, or None if `gram` is ill-conditioned."""
    try:
        root = np.asarray(np.linalg.cholesky(gram).T)
    except np.linalg.LinAlgError:
        return None
    if min(root.diagonal().tolist(), default=1.0) ** 2 < 1 / MAX_CHOLESKY_VIF:
        return None
    root_inverse = _invert_upper_triangular(root)
    max_vif = _compute_max_vif(root_inverse)
    return (root, root_inverse, max_vif) if max_vif <= MAX_CHOLESKY_VIF else None


def _invert_upper_triangular(matrix: Array) -> Array:
    # `np.linalg.inv` ignores the triangular structure, and does eight times the work.
    half = len(matrix) // 2
    if half < 32:
        return np.asarray(np.linalg.inv(matrix))
    inverse = np.zeros(matrix.shape)
    inverse[:half, :half] = top_left = _invert_upper_triangular(matrix[:half, :half])
    inverse[half:, half:] = bottom_right = _invert_upper_triangular(matrix[half:, half:])
    inverse[:half, half:] = -top_left @ matrix[:half, half:] @ bottom_right
    return inverse


def _compute_root_from_rows(
    data: TrainingData, matrix: CenteredMatrix, standardizer: Array, gram: Array
) -> Array:
    """Return a root of Zᵀ W Z that is as accurate as QR's, using only matrix products."""
    # `gram` resolves singular values down to 1e-8 of the largest. The Gram matrix of the rows after
    # whitening by that estimate resolves a further factor of 1e-8.
    eigenvalues, eigenvectors = np.linalg.eigh(gram)
    singular_values = np.sqrt(np.maximum(eigenvalues, EPSILON * eigenvalues[-1]))
    whitener = standardizer @ (eigenvectors / singular_values)
    products = np.zeros_like(gram)
    for rows, block in matrix.iter_blocks():
        whitened = whitener.T @ block.T
        products += data.apply_weights(whitened, rows) @ whitened.T
    scales, products = standardize_products(products)
    eigenvalues, rotation = np.linalg.eigh(products)
    whitened_root = np.sqrt(np.maximum(eigenvalues, 0.0))[:, None] * rotation.T * scales
    root: Array = (whitened_root * singular_values) @ eigenvectors.T
    return root


def _truncate_to_numerical_rank(
    root: Array, rounding_errors: Array, input_errors: Array, max_rank: int
) -> tuple[_Factors, float]:
    """Remove from `root` the directions that are only rounding error.

    Return the remaining factors, and the `null_tolerance`.
    """
    vectors, singular_values, _ = np.linalg.svd(root.T, full_matrices=False)
    noise = np.sqrt(rounding_errors**2 @ vectors**2) + EPSILON * singular_values[0]
    is_significant = singular_values > np.minimum(RANK_TOLERANCE_ULPS * noise, MAX_RANK_TOLERANCE)
    input_noise = np.sqrt(input_errors**2 @ vectors**2)
    input_tolerances = np.minimum(INPUT_RANK_TOLERANCE_ULPS * input_noise, MAX_INPUT_RANK_TOLERANCE)
    is_significant &= singular_values > input_tolerances
    is_significant[max_rank:] = False
    null_tolerance = float(input_tolerances[~is_significant].max(initial=MAX_RANK_TOLERANCE))
    vectors, singular_values = vectors[:, is_significant], singular_values[is_significant]
    root, root_inverse = (vectors * singular_values).T, vectors / singular_values
    return (root, root_inverse, _compute_max_vif(root_inverse)), null_tolerance
