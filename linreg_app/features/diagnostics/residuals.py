"""The residuals and leverages that the checks test.

Under ridge and lasso, the residuals are those of least squares on the same terms: a penalty
deliberately leaves a trend in its own residuals, and none of the tests accounts for that.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from linreg.linalg.solver import LeastSquaresSolution
from linreg.validation import Array
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.common.caching import cache_last_result
from linreg_app.common.progress import create_progress_callback

MIN_DOF_TO_PASS = 20
"""With fewer residual degrees of freedom, a check can fail but cannot pass."""
SIGNIFICANCE_LEVEL = 0.005
SMALL_SAMPLE_SIGNIFICANCE_LEVEL = 0.001
NORMAL_MAD = 0.6744897501960817
"""The median absolute deviation of the standard normal distribution."""
UNIT_LEVERAGE_THRESHOLD = 1 - 1e-9
"""The leverage from which the fit is considered to interpolate a row."""


@dataclass(frozen=True, eq=False)
class ResidualDiagnostics:
    """The fitted values, scaled residuals and leverages of a fit, with one entry per row."""

    fitted_values: Array
    standardized: Array
    """Each residual times the square root of its weight, divided by `sigma`."""
    sigma: float
    """The residual standard deviation of a row of average weight."""
    scores: Array
    """The input of the tests: `standardized` or, under Huber, the scaled clipped residuals."""
    leverage: Array
    rank: int
    is_perfect_fit: bool
    """Whether `scores` contains only rounding error."""

    @property
    def row_count(self) -> int:
        return len(self.standardized)

    @property
    def dof(self) -> int:
        """The residual degrees of freedom."""
        return self.row_count - self.rank

    @property
    def is_small_sample(self) -> bool:
        return self.dof < MIN_DOF_TO_PASS

    @property
    def significance_level(self) -> float:
        return SMALL_SAMPLE_SIGNIFICANCE_LEVEL if self.is_small_sample else SIGNIFICANCE_LEVEL

    @property
    def is_robust(self) -> bool:
        """Whether the fit uses the Huber loss."""
        return self.scores is not self.standardized

    def drop_unit_leverage_rows(self, values: Array) -> Array:
        """Return `values` without the interpolated rows, whose zeros would form a spurious mode."""
        if self.leverage.max() < UNIT_LEVERAGE_THRESHOLD:
            return values
        return values[self.leverage < UNIT_LEVERAGE_THRESHOLD]


@cache_last_result
def compute_residual_diagnostics(fitted_model: FittedModel) -> ResidualDiagnostics:
    """Return the standardized residuals, scores and leverages of `fitted_model`."""
    objective, y = fitted_model.objective, fitted_model.fit.y
    solution, huber_threshold = objective.solution, objective.huber_threshold
    moments = solution.moments
    theta = solution.centered_parameters if huber_threshold is None else objective.centered_optimum
    fitted_values = solution.centered_matrix.multiply_by(theta)
    sqrt_weights = compute_sqrt_weights(fitted_model)
    dof = max(fitted_model.row_count - solution.rank, 1)
    tolerance = max(10 * moments.y_rounding_error, 1e-11 * moments.y_std)

    def standardize_residuals(residuals: Array) -> tuple[Array, float]:
        weighted = residuals if sqrt_weights is None else residuals * sqrt_weights
        sigma = math.sqrt(weighted @ weighted / dof)
        return (weighted / sigma, sigma) if sigma > tolerance else (np.zeros(len(weighted)), 0.0)

    standardized, sigma = scores, score_sigma = standardize_residuals(y - fitted_values)
    if huber_threshold is not None:
        scores, score_sigma = standardize_residuals(
            np.clip(y - fitted_values, -huber_threshold, huber_threshold)
        )
    leverage = np.empty(fitted_model.row_count)
    for row_slice, block in iter_design_blocks(solution, "Measuring leverage"):
        whitened = solution.gram_root_inverse.T @ block.T
        squared_norms = np.einsum("ij,ij->j", whitened, whitened)
        leverage[row_slice] = solution.training_data.apply_weights(squared_norms, row_slice)
    np.minimum(leverage / moments.total_weight, 1.0, out=leverage)
    return ResidualDiagnostics(
        fitted_values, standardized, sigma, scores, leverage, solution.rank, score_sigma == 0
    )


def compute_sqrt_weights(fitted_model: FittedModel) -> Array | None:
    """Return the square roots of the weights after scaling them to mean 1; None if unweighted."""
    weights = fitted_model.fit.weights
    return None if weights is None else np.sqrt(weights / weights.mean())


def iter_design_blocks(
    solution: LeastSquaresSolution, progress_label: str
) -> Iterator[tuple[slice, Array]]:
    """Yield the centered design of `solution` in row blocks, so that no check copies all of it."""
    report_progress = create_progress_callback(progress_label)
    for block_index, (row_slice, block) in enumerate(solution.centered_matrix.iter_blocks()):
        if block_index % 32 == 31:
            report_progress(row_slice.start / solution.moments.count)
        yield row_slice, block


@dataclass(frozen=True, eq=False)
class Terciles:
    """The rows grouped by fitted value. Ties share a tercile, so one can be small or empty."""

    row_terciles: NDArray[np.int8]
    """The tercile of each row: 0, 1 or 2."""
    row_counts: NDArray[np.intp]
    robust_stds: Array
    """The residual standard deviation in each tercile, estimated from the MAD."""


@cache_last_result
def compute_terciles(fitted_model: FittedModel) -> Terciles:
    """Group the rows of `fitted_model` by fitted value. The statistics omit unit-leverage rows."""
    residuals = compute_residual_diagnostics(fitted_model)
    fitted_values, tercile_size = residuals.fitted_values, max(residuals.row_count // 3, 1)
    lower, upper = np.sort(fitted_values)[[tercile_size - 1, -tercile_size]]
    is_above_lowest = fitted_values > lower if lower < upper else fitted_values >= lower
    is_in_highest = fitted_values >= upper if lower < upper else fitted_values > upper
    row_terciles = is_above_lowest.astype(np.int8) + is_in_highest
    has_residual = residuals.leverage < UNIT_LEVERAGE_THRESHOLD
    groups = [
        residuals.standardized.compress(has_residual & (row_terciles == tercile))
        for tercile in range(3)
    ]
    stds = [compute_median_and_robust_std(group)[1] if len(group) else 0.0 for group in groups]
    return Terciles(row_terciles, np.array([len(group) for group in groups]), np.array(stds))


def compute_median_and_robust_std(values: Array) -> tuple[float, float]:
    """Return the median of `values`, and their MAD scaled to a normal standard deviation."""
    median = _compute_median(values)
    return median, _compute_median(np.abs(values - median)) / NORMAL_MAD


def _compute_median(values: Array) -> float:
    # `np.median` also selects the largest value, to detect NaN, and takes five times as long.
    middle_index = len(values) // 2
    partitioned = np.partition(values, middle_index)
    return float(partitioned[middle_index] + partitioned[: len(values) - middle_index].max()) / 2
