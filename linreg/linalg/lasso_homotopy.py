"""An exact lasso solver that follows the solution as the penalty decreases."""

from collections.abc import Iterator
from copy import copy

import numpy as np

from linreg.validation import Array, IndexArray

# A column is collinear with others if they leave less than this fraction of its variance.
COLLINEARITY_TOLERANCE = 1e-13
# A real path has few knots for each feature. The limit ends a cycle caused by rounding error.
MAX_KNOTS_PER_FEATURE = 50
# NumPy converts a float operand on every call, but not a 0-D array.
_MIN_CLOSING_RATE = np.array(1e-150)


class LassoHomotopy:
    """The minimizer of ``coef @ gram @ coef / 2 - target @ coef + penalty * weights @ |coef|``.

    This is the homotopy method, also called LARS. Unlike coordinate descent, it is not slowed by
    correlation. Each feature has a value: its coefficient if it is active, and otherwise its mean
    product with the residuals. Between two knots, the values are ``offsets - penalty * slopes``.
    At a knot, either a coefficient reaches zero and its feature is removed, or a mean product
    reaches ``±penalty * weight`` and its feature is added.

    Parameters
    ----------
    gram : ndarray of shape (n_features, n_features)
        Its diagonal is 1, or 0 for a constant feature.
    target, weights : ndarray of shape (n_features,)
    """

    def __init__(self, gram: Array, target: Array, weights: Array) -> None:
        self._gram, self._weights = gram, weights
        # The target is also linear in the penalty, but only `solve_submodel` gives it a slope.
        self._target_offsets, self._target_slopes = target, np.zeros_like(target)
        self._offsets, self._slopes = target.copy(), np.zeros_like(target)
        self._signs, self._is_inactive = np.zeros_like(target), np.ones_like(target)
        self._inactive_weights = weights.copy()
        # Let Wᵀ W be the inverse Gram matrix of the active features. The first `_active_count` rows
        # hold -W in the active columns and W @ gram in the others, so one product updates both.
        self._factor, self._active_count = np.empty_like(gram), 0
        self._tolerance = np.array(1e-12 * np.abs(target).max(initial=0.0))

    def solve_path(self, penalties: Array) -> Array:
        """Return the coef at each of `penalties`, with shape (n_penalties, n_features)."""
        offsets, slopes, signs = np.empty((3, len(penalties), len(self._weights)))
        knots = self._iter_knots()
        knot = next(knots, 0.0)
        for index in np.argsort(-penalties).tolist():
            while knot > penalties.item(index):
                knot = next(knots, 0.0)
            offsets[index], slopes[index], signs[index] = self._offsets, self._slopes, self._signs
        values = offsets - penalties[:, None] * slopes
        return np.where(values * signs > 0, values, 0.0)

    def solve_submodel(self, coef: Array, dropped_indices: IndexArray) -> Array:
        """Return the solution at penalty 1 without the features at `dropped_indices`.

        `coef` is the solution with all features, from the last call ``solve_path([1])``.
        """
        submodel = copy(self)
        for name in "_signs", "_is_inactive", "_inactive_weights", "_factor":
            setattr(submodel, name, getattr(self, name).copy())
        remaining_coef = coef.copy()
        remaining_coef[dropped_indices] = 0.0
        # With this target, `remaining_coef` is optimal at penalty 2, so the path can start there.
        target = self._target_offsets
        start_target = self._gram @ remaining_coef + 2 * (target - self._gram @ coef)
        submodel._target_slopes = target - start_target
        submodel._target_offsets = target + submodel._target_slopes
        for feature in dropped_indices[self._signs[dropped_indices] != 0]:
            submodel._remove_feature(feature)
        submodel._inactive_weights[dropped_indices] = np.inf
        submodel._recompute_values()
        return np.asarray(submodel.solve_path(np.ones(1))[0])

    def _iter_knots(self) -> Iterator[float]:
        """Yield the penalty of the next knot, and pass that knot when resumed."""
        for _ in range(MAX_KNOTS_PER_FEATURE * len(self._weights)):
            # The sign that a value would have beyond its knot. A feature that is collinear with the
            # active ones has the offset 0, so it has no knot.
            sides = np.copysign(self._is_inactive, self._offsets) - self._signs
            violations_at_zero = sides * self._offsets - self._tolerance
            closing_rates = sides * self._slopes + self._inactive_weights
            knots = violations_at_zero / np.maximum(closing_rates, _MIN_CLOSING_RATE)
            feature = int(knots.argmax())
            yield knots.item(feature)
            if self._signs.item(feature):
                self._remove_feature(feature)
                self._recompute_values()
            else:
                self._add_feature(feature, sides.item(feature))

    def _add_feature(self, feature: int, sign: float) -> None:
        """Extend the factor by one step of Cholesky's method, and update the values."""
        factor, row = self._factor[: self._active_count], self._factor[self._active_count]
        projection = factor[:, feature].copy()
        np.subtract(self._gram[feature] * self._is_inactive, projection.dot(factor), out=row)
        variance = row.item(feature)
        factor[:, feature], row[feature] = 0.0, -1.0
        # The rounding error of `variance` grows with the coefficients of the projection.
        std = max(variance, COLLINEARITY_TOLERANCE * row.dot(row)) ** 0.5
        row /= std
        offset = self._offsets.item(feature)
        slope = self._slopes.item(feature) + sign * self._weights.item(feature)
        self._offsets[feature] = self._slopes[feature] = 0.0
        self._offsets -= offset / std * row
        self._slopes -= slope / std * row
        self._signs[feature] = sign
        self._is_inactive[feature] = self._inactive_weights[feature] = 0.0
        self._active_count += 1

    def _remove_feature(self, feature: int) -> None:
        # A Householder reflection confines `feature` to the last row, which is then dropped.
        factor = self._factor[: self._active_count]
        rows = factor[factor[:, feature].nonzero()[0][0] :]
        reflector = rows[:, feature].copy()
        reflector[-1] += np.copysign(reflector.dot(reflector) ** 0.5, reflector[-1])
        rows -= reflector[:, None] * (2 / reflector.dot(reflector) * reflector.dot(rows))
        self._signs[feature], self._is_inactive[feature] = 0.0, 1.0
        self._inactive_weights[feature] = self._weights[feature]
        self._active_count -= 1
        factor[:, feature] = -factor.dot(self._gram[feature] * np.abs(self._signs))

    def _recompute_values(self) -> None:
        """Solve for the offsets and slopes. Reversing an update instead could cancel digits."""
        factor = self._factor[: self._active_count]
        slopes = self._target_slopes + self._signs * self._weights
        right_sides = np.array([self._target_offsets, slopes])
        inactive_parts = right_sides * self._is_inactive
        whitened = (right_sides - inactive_parts).dot(factor.T)
        self._offsets, self._slopes = inactive_parts + whitened.dot(factor)
