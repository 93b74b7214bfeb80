"""The exact least squares solution, from which every estimator and objective is built.

Parameters are in centered coordinates: the fitted value at the mean of the features, then the
coefficients. This avoids cancellation between the intercept and the slopes for data far from zero.
"""

from collections.abc import Callable, Iterator
from copy import replace
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from linreg.linalg.double_double import DoubleDouble, compute_two_sum
from linreg.linalg.factorization import MAX_CHOLESKY_VIF, GramFactorization, factorize_gram_matrix
from linreg.linalg.moments import Moments
from linreg.linalg.training_data import CenteredMatrix, TrainingData, iter_slices
from linreg.validation import Array, Matrix

# Double-double refinement is slow. It runs if float64 would lose more than two digits and X.size is
# within the first limit, or more than four digits and X.size is within the second.
SMALL_DATA_MAX_SIZE = 1000
DOUBLE_DOUBLE_MAX_SIZE = 250_000
# Features whose mean exceeds this many standard deviations are centered before multiplication.
CENTERING_THRESHOLD_STDS = 1000

# For each block of rows: the weighted residual sum of squares, and [1, X - center]ᵀ W residuals.
type _ResidualSums = Iterator[tuple[float, DoubleDouble]]


@dataclass(frozen=True, eq=False)
class LeastSquaresSolution:
    """The minimizer of the weighted squared error on `training_data`.

    At any parameters c in centered coordinates::

        MSE(c) = mse + |gram_root @ (c - centered_parameters)|²
    """

    data: TrainingData | None
    row_count: int
    moments: Moments
    fit_intercept: bool
    factorization: GramFactorization
    precise_parameters: DoubleDouble
    mse: float

    @property
    def training_data(self) -> TrainingData:
        """The training rows. Access raises `ValueError` if a pickle has omitted them."""
        if self.data is None:
            raise ValueError(
                "This needs the training rows, which a pickled model does not store; call fit again"
            )
        return self.data

    @property
    def centered_parameters(self) -> Array:
        """`precise_parameters` rounded to float64, of shape (n_parameters,)."""
        return self.precise_parameters.value

    @cached_property
    def center(self) -> Array:
        """The means of the features, or zeros without an intercept."""
        return self.moments.x_mean if self.fit_intercept else np.zeros_like(self.moments.x_mean)

    @cached_property
    def centered_matrix(self) -> CenteredMatrix:
        """The design matrix of the training rows."""
        return self.build_centered_matrix(self.training_data.X)

    def build_centered_matrix(self, X: Matrix) -> CenteredMatrix:
        """Return the design matrix [1, X - center]."""
        thresholds = CENTERING_THRESHOLD_STDS * self.factorization.column_scales
        needs_explicit_centering = bool((np.abs(self.center) > thresholds).any())
        return CenteredMatrix(X, self.center, needs_explicit_centering)

    @property
    def rank(self) -> int:
        """The rank of the design matrix, including the intercept."""
        return len(self.factorization.root) + self.fit_intercept

    @cached_property
    def gram_root(self) -> Array:
        """A root of the mean products of `centered_matrix`, of shape (rank, n_parameters)."""
        factorization = self.factorization
        root = np.zeros((self.rank, len(self.center) + 1))
        root[int(self.fit_intercept) :, 1:] = factorization.root * factorization.column_scales
        if self.fit_intercept:
            root[0, 0], root[0, 1:] = 1.0, self.moments.mean_error[:-1]
        return root

    @cached_property
    def gram_root_inverse(self) -> Array:
        """The right inverse of `gram_root` that has minimum norm in standardized units."""
        scales = self.factorization.column_scales[:, None]
        inverse = np.zeros((len(self.center) + 1, self.rank))
        inverse[1:, int(self.fit_intercept) :] = self.factorization.root_inverse / scales
        if self.fit_intercept:
            inverse[0] = -self.moments.mean_error[:-1].dot(inverse[1:])
            inverse[0, 0] = 1.0
        return inverse

    def prepend_centered_intercept(self, coef: Array) -> Array:
        """Return `coef` preceded by the centered intercept that minimizes its squared error."""
        return _prepend_centered_intercept(coef, self.moments, self.fit_intercept)

    def to_uncentered(self, centered_parameters: DoubleDouble) -> DoubleDouble:
        """Convert `centered_parameters` to (intercept, *coef), without cancellation."""
        value, error = centered_parameters.value.copy(), centered_parameters.error.copy()
        value[0], error[0] = centered_parameters.compute_dot_product(
            [1.0, *(-self.center).tolist()]
        )
        return DoubleDouble(value, error)


def _prepend_centered_intercept(coef: Array, moments: Moments, fit_intercept: bool) -> Array:
    parameters, mean_error = np.zeros(len(coef) + 1), moments.mean_error
    parameters[1:] = coef
    if fit_intercept:
        parameters[0] = moments.y_mean + (mean_error[-1] - mean_error[:-1].dot(coef))
    return parameters


def solve_least_squares(
    data: TrainingData,
    fit_intercept: bool,
    moments: Moments | None = None,
    get_precise_columns: Callable[[slice], DoubleDouble] | None = None,
) -> LeastSquaresSolution:
    """Solve the normal equations, and refine the result if rounding has cost it digits.

    Parameters
    ----------
    data : TrainingData
    fit_intercept : bool
    moments : Moments, optional
        The moments of `data`, if they are already computed.
    get_precise_columns : callable, optional
        Maps a slice of rows to ``data.X[rows].T``, if that is known beyond float64 precision.
    """
    if not isinstance(fit_intercept, (bool, np.bool_)):
        raise ValueError(f"fit_intercept must be True or False, not {fit_intercept!r}")
    fit_intercept = bool(fit_intercept)
    moments = moments or Moments.from_training_data(data)
    factorization = factorize_gram_matrix(data, moments, fit_intercept)
    products = moments.compute_mean_products(fit_intercept)
    scales, root_inverse = factorization.column_scales, factorization.root_inverse
    whitened_coef = (products[-1, :-1] / scales).dot(root_inverse)
    coef = root_inverse.dot(whitened_coef) / scales
    null_mse = float(products[-1, -1])
    mse = max(null_mse - float(whitened_coef.dot(whitened_coef)), 0.0)
    parameters = DoubleDouble.from_value(_prepend_centered_intercept(coef, moments, fit_intercept))
    solution = LeastSquaresSolution(
        data, len(data.y), moments, fit_intercept, factorization, parameters, mse
    )

    if null_mse == 0:
        return solution
    loses_four_digits = factorization.max_vif > MAX_CHOLESKY_VIF or mse < 1e-4 * null_mse
    needs_precision = loses_four_digits or get_precise_columns is not None
    if (needs_precision and data.X.size <= DOUBLE_DOUBLE_MAX_SIZE) or (
        data.X.size <= SMALL_DATA_MAX_SIZE and _needs_refinement(solution, null_mse)
    ):
        iter_sums = partial(_iter_precise_residual_sums, solution, get_precise_columns)
        return _refine_solution(solution, iter_sums)
    if loses_four_digits:
        return _refine_solution(solution, partial(_iter_residual_sums, solution))
    return solution


def _needs_refinement(solution: LeastSquaresSolution, null_mse: float) -> bool:
    """Return whether the MSE or a parameter is under 1% of the terms that cancel to produce it."""
    max_vif, scales = solution.factorization.max_vif, solution.factorization.column_scales
    intercept, *coefs = solution.centered_parameters.tolist()
    intercept_magnitude = abs(intercept) + null_mse**0.5
    for coef, scale, center in zip(coefs, scales.tolist(), solution.center.tolist(), strict=True):
        coef_magnitude = max_vif * null_mse**0.5 / scale
        if 100 * abs(coef) < coef_magnitude:
            return True
        intercept -= coef * center
        intercept_magnitude += coef_magnitude * abs(center)
    if solution.fit_intercept and 100 * abs(intercept) < intercept_magnitude:
        return True
    return 100 * solution.mse < max_vif * null_mse


def _refine_solution(
    solution: LeastSquaresSolution, iter_residual_sums: Callable[[DoubleDouble], _ResidualSums]
) -> LeastSquaresSolution:
    """Apply iterative refinement. Each iteration gains as many digits as the factorization has."""
    parameters, total_weight = solution.precise_parameters, solution.moments.total_weight
    for _ in range(1 if solution.factorization.max_vif < 1e8 else 3):
        rss, products = 0.0, DoubleDouble.from_value(0.0)
        for block_rss, block_products in iter_residual_sums(parameters):
            rss, products = rss + block_rss, products + block_products
        correction = products.value / total_weight @ solution.gram_root_inverse
        parameters += solution.gram_root_inverse @ correction
    mse = max(float(rss / total_weight - correction @ correction), 0.0)
    return replace(solution, precise_parameters=parameters, mse=mse)


def _iter_residual_sums(solution: LeastSquaresSolution, parameters: DoubleDouble) -> _ResidualSums:
    """Yield the sums over all rows as a single block, in float64."""
    data, rss, products = solution.training_data, 0.0, np.zeros_like(parameters.value)
    for rows, block in solution.centered_matrix.iter_blocks():
        residuals = (data.y[rows] - parameters.value[0]) - block[:, 1:] @ parameters.value[1:]
        weighted = data.apply_weights(residuals, rows)
        rss += float(weighted @ residuals)
        products += weighted @ block
    yield rss, DoubleDouble.from_value(products)


def _iter_precise_residual_sums(
    solution: LeastSquaresSolution,
    get_precise_columns: Callable[[slice], DoubleDouble] | None,
    parameters: DoubleDouble,
) -> _ResidualSums:
    """Yield the sums over each block of rows, in double-double precision."""
    data, center = solution.training_data, solution.center[:, None]
    for rows in iter_slices(len(data.y), max(16, 12_000 // len(parameters.value))):
        if get_precise_columns:
            features = get_precise_columns(rows) - center
        else:
            features = DoubleDouble(*compute_two_sum(np.ascontiguousarray(data.X[rows].T), -center))
        ones = DoubleDouble.from_value(np.ones((1, rows.stop - rows.start)))
        block = DoubleDouble.concatenate([ones, features])
        residuals = DoubleDouble.from_value(data.y[rows]) - (block * parameters[:, None]).sum(0)
        weighted = residuals if data.weights is None else residuals * data.weights[rows]
        yield float(weighted.value @ residuals.value), (block * weighted).sum(1)
