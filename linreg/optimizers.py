"""The optimizers: their update equations, and their rules for the learning rate.

An optimizer is immutable. The descent loop holds its state, and passes that to each step. To add
one, subclass `UpdateRule` and add a row to `OPTIMIZERS`, with its name in `Optimizer`.

L and μ are the largest and the smallest nonzero eigenvalues of the Hessian, and β is `momentum`.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal, NamedTuple, Self, override

import numpy as np

from linreg.batches import BatchObjective
from linreg.objective import Objective
from linreg.validation import Array, validate_choice, validate_float

ADAM_BETA2 = 0.999
ADAM_EPSILON = 1e-8
# Backoff requires this fraction of the decrease in cost that the gradient predicts.
ARMIJO_COEFFICIENT = 0.05

# (step_size, direction, new state). A named tuple would slow down one-row batches measurably.
type OptimizerStep[State] = tuple[Array | float, Array, State]


class UpdateRule[State](ABC):
    """The base class of the optimizers. A subclass defines `init_state` and `compute_step`.

    All arrays have the shape of theta, (n_parameters,). A `batch_size` of None means full batch.
    The rate rules require L > 0.

    Attributes
    ----------
    uses_momentum : bool
        Whether the state is a velocity that decays by the factor β in each step.
    uses_lookahead : bool
        Whether the gradient is evaluated at a point other than theta.
    uses_backtracking : bool
        Whether the optimizer reduces a rate that is too large.
    is_adaptive : bool
        Whether the step size is divided by the magnitude of recent gradients. At a constant rate,
        such an optimizer does not stay at the optimum even with full batches.
    is_linear : bool
        Whether there is no state and the step is linear in the gradient. The arrays may then be
        stacked, as in `BatchChunks`.
    """

    uses_momentum: ClassVar[bool] = False
    uses_lookahead: ClassVar[bool] = False
    uses_backtracking: ClassVar[bool] = False
    is_adaptive: ClassVar[bool] = False
    is_linear: ClassVar[bool] = False

    @classmethod
    def from_settings(cls, objective: Objective, momentum: float) -> Self:
        """Return an instance for `objective`, with `momentum` as β if the optimizer has one."""
        return cls()

    @abstractmethod
    def init_state(self, theta: Array) -> State:
        """Return the state before the first step from `theta`."""

    def compute_lookahead(self, theta: Array, state: State, rate: float) -> Array:
        """Return the point at which to evaluate the gradient for the step from `theta`."""
        return theta

    @abstractmethod
    def compute_step(
        self, gradient: Array, state: State, rate: float, batch: BatchObjective, theta: Array
    ) -> OptimizerStep[State]:
        """Return (step_size, direction, new state) for the update theta -= step_size * direction.

        `gradient` is that of `batch`. Only a line search needs `batch` and `theta`.
        """

    def apply_proximal_correction(self, state: State, displacement: Array, rate: float) -> State:
        """Return `state` corrected for a proximal step that moved theta by `displacement`."""
        return state

    def get_reduced_rates(self, state: State) -> tuple[float, ...]:
        """Return the rate after each reduction up to `state`, if `uses_backtracking` is true."""
        return ()

    @property
    def oscillation_epochs(self) -> int:
        """The number of epochs that a run may stay near the optimum while only passing through."""
        return 0

    def compute_stable_rate(self, objective: Objective) -> float | None:
        """Return the largest full-batch rate that converges, or None if there is no such limit."""
        return None

    def compute_auto_rate(
        self, objective: Objective, batch_size: int | None, get_start: Callable[[], Array]
    ) -> float:
        """Return the automatic rate for a run whose first theta is `get_start()`.

        The default is min(0.1/μ, 1.8/L). With mini-batches it is min(0.1/μ, 1/(L + R/batch_size)),
        where R is the largest curvature of a single row.
        """
        if batch_size is None:
            return _limit_rate(objective, 1.8 / objective.steepest)
        batch_curvature = objective.steepest + objective.max_row_curvature / batch_size
        return _limit_rate(objective, 1 / batch_curvature)

    def compute_effective_rate(
        self, objective: Objective, rate: float, batch_size: int | None, start: Array
    ) -> float:
        """Return the rate at which plain descent progresses as fast as this one does at `rate`."""
        return rate


def _limit_rate(objective: Objective, rate: float) -> float:
    """Return `rate`, capped so that a well-conditioned run takes enough steps to animate."""
    return min(0.1 / objective.flattest, rate)


@dataclass(frozen=True)
class Plain(UpdateRule[None]):
    """Gradient descent, which is stable below the rate 2/L.

    There is no state::

        theta = theta - rate * gradient
    """

    is_linear = True

    @override
    def init_state(self, theta: Array) -> None:
        return None

    @override
    def compute_step(
        self, gradient: Array, state: None, rate: float, batch: BatchObjective, theta: Array
    ) -> OptimizerStep[None]:
        return rate, gradient, None

    @override
    def compute_stable_rate(self, objective: Objective) -> float:
        return 2 / objective.steepest


@dataclass(frozen=True)
class Momentum(UpdateRule[Array]):
    """Heavy-ball momentum, which is stable below the rate 2(1 + β)/L.

    The state is the velocity::

        velocity = β * velocity + gradient
        theta = theta - rate * velocity
    """

    momentum: float
    uses_momentum = True

    @classmethod
    @override
    def from_settings(cls, objective: Objective, momentum: float) -> Self:
        return cls(momentum)

    @override
    def init_state(self, theta: Array) -> Array:
        return np.zeros_like(theta)

    @override
    def compute_step(
        self, gradient: Array, state: Array, rate: float, batch: BatchObjective, theta: Array
    ) -> OptimizerStep[Array]:
        velocity = self._beta * state + gradient
        return rate, velocity, velocity

    @cached_property
    def _beta(self) -> Array:
        # NumPy multiplies by a 0-D array faster than by a float, which it converts on every call.
        return np.array(self.momentum)

    @override
    def apply_proximal_correction(self, state: Array, displacement: Array, rate: float) -> Array:
        # The velocity must match the net movement, or the fixed point is not the optimum.
        return state - displacement / rate

    @property
    @override
    def oscillation_epochs(self) -> int:
        return round(2 / (1 - self.momentum))

    @override
    def compute_stable_rate(self, objective: Objective) -> float:
        return 2 * (1 + self.momentum) / objective.steepest

    @override
    def compute_auto_rate(
        self, objective: Objective, batch_size: int | None, get_start: Callable[[], Array]
    ) -> float:
        rate = super().compute_auto_rate(objective, batch_size, get_start)
        if batch_size is not None:
            return rate * (1 - self.momentum)
        return rate if objective.is_quadratic else min(rate, 1 / objective.steepest)

    @override
    def compute_effective_rate(
        self, objective: Objective, rate: float, batch_size: int | None, start: Array
    ) -> float:
        return rate / (1 - self.momentum)


@dataclass(frozen=True)
class Nesterov(Momentum):
    """Nesterov momentum, which is stable below the rate 2(1 + β)/((1 + 2β)L).

    The state is the velocity::

        velocity = β * velocity + gradient(theta - rate * β * velocity)
        theta = theta - rate * velocity
    """

    uses_lookahead = True

    @override
    def compute_lookahead(self, theta: Array, state: Array, rate: float) -> Array:
        return theta - rate * self.momentum * state

    @override
    def compute_stable_rate(self, objective: Objective) -> float:
        return 2 * ((1 + self.momentum) / (1 + 2 * self.momentum)) / objective.steepest

    @override
    def compute_auto_rate(
        self, objective: Objective, batch_size: int | None, get_start: Callable[[], Array]
    ) -> float:
        rate = super().compute_auto_rate(objective, batch_size, get_start)
        return min(rate, 1 / objective.steepest)


class AdamState(NamedTuple):
    """The moving averages of the gradient and of its square, before bias correction."""

    first_moment: Array
    second_moment: Array
    step_count: int


@dataclass(frozen=True, eq=False)
class Adam(UpdateRule[AdamState]):
    """Adam, which has no stable rate.

    In step t, with m and v as the first and second moments::

        m = β * m + (1 - β) * gradient
        v = β2 * v + (1 - β2) * gradient²
        theta = theta - rate / (sqrt(v / (1 - β2^t)) + epsilon) * m / (1 - β^t)
    """

    momentum: float
    epsilon: Array
    is_adaptive = True

    @classmethod
    @override
    def from_settings(cls, objective: Objective, momentum: float) -> Self:
        # The standard epsilon would dominate the gradients of data in very small units.
        limit = 0.1 * objective.tolerance * np.sqrt(objective.hessian.diagonal())
        return cls(momentum, np.where(limit > 0, np.minimum(limit, ADAM_EPSILON), ADAM_EPSILON))

    @override
    def init_state(self, theta: Array) -> AdamState:
        return AdamState(np.zeros_like(theta), np.zeros_like(theta), 0)

    @override
    def compute_step(
        self, gradient: Array, state: AdamState, rate: float, batch: BatchObjective, theta: Array
    ) -> OptimizerStep[AdamState]:
        m, v, t = state
        beta1, one_minus_beta1, beta2, one_minus_beta2 = self._averaging_weights
        m = beta1 * m + one_minus_beta1 * gradient
        v = beta2 * v + one_minus_beta2 * gradient * gradient
        state = AdamState(m, v, t + 1)
        m, v = self.compute_unbiased_moments(state)
        return rate / (np.sqrt(v) + self.epsilon), m, state

    @cached_property
    def _averaging_weights(self) -> list[Array]:
        # These are 0-D arrays for the same reason as `Momentum._beta`.
        weights = self.momentum, 1 - self.momentum, ADAM_BETA2, 1 - ADAM_BETA2
        return [np.array(weight) for weight in weights]

    def compute_unbiased_moments(self, state: AdamState) -> tuple[Array, Array]:
        """Return both moments of `state`, corrected for their initialization at zero."""
        m, v, t = state
        return m / (1 - self.momentum**t), v / (1 - ADAM_BETA2**t)

    @property
    @override
    def oscillation_epochs(self) -> int:
        return round(2 / (1 - self.momentum))

    @override
    def compute_auto_rate(
        self, objective: Objective, batch_size: int | None, get_start: Callable[[], Array]
    ) -> float:
        """Return a tenth of the largest parameter error, as a step moves each by about the rate."""
        start, min_error = get_start(), 100 * objective.tolerance
        column_rms = np.sqrt(objective.hessian.diagonal() / objective.cost_multiplier)
        max_error = max(np.abs(start - objective.optimum).max(), min_error / column_rms.max())
        # With unscaled features, a step that suits the intercept changes the predictions too much.
        prediction_error = max(objective.convergence.compute_rms_distance(start), min_error)
        spectral_bound = (len(start) * objective.steepest / objective.cost_multiplier) ** 0.5
        prediction_change = min(column_rms.sum(), spectral_bound)
        rate = float(min(0.1 * max_error, 0.5 * prediction_error / prediction_change))
        return rate if batch_size is None else rate * (batch_size / objective.row_count) ** 0.5

    @override
    def compute_effective_rate(
        self, objective: Objective, rate: float, batch_size: int | None, start: Array
    ) -> float:
        # The second moment is dominated by the initial gradients and by the mini-batch noise.
        second_moment = np.square(objective.gradient(start)).max()
        if batch_size is not None:
            noise = 2 * objective.optimal_cost * objective.hessian.diagonal().max() / batch_size
            second_moment = second_moment / max(100.0, objective.row_count / batch_size) + noise
        return float(rate / second_moment**0.5) if second_moment else 0.0


class BackoffState(NamedTuple):
    """The factor by which the rate has been reduced, and the rate after each halving so far."""

    rate_multiplier: float
    reduced_rates: tuple[float, ...]


@dataclass(frozen=True)
class Backoff(UpdateRule[BackoffState]):
    """Gradient descent with a backtracking line search, which has no stable rate.

    The rate is halved, permanently, until the step satisfies the Armijo condition on its batch::

        cost(theta - rate * gradient) <= cost(theta) - ARMIJO_COEFFICIENT * rate * |gradient|²
    """

    uses_backtracking = True

    @override
    def init_state(self, theta: Array) -> BackoffState:
        return BackoffState(1.0, ())

    @override
    def compute_step(
        self, gradient: Array, state: BackoffState, rate: float, batch: BatchObjective, theta: Array
    ) -> OptimizerStep[BackoffState]:
        multiplier = state.rate_multiplier
        while multiplier and not _has_sufficient_decrease(
            batch, theta, gradient, multiplier * rate
        ):
            multiplier /= 2
            state = BackoffState(multiplier, (*state.reduced_rates, multiplier * rate))
        return multiplier * rate, gradient, state

    @override
    def get_reduced_rates(self, state: BackoffState) -> tuple[float, ...]:
        return state.reduced_rates

    @override
    def compute_effective_rate(
        self, objective: Objective, rate: float, batch_size: int | None, start: Array
    ) -> float:
        row_count = batch_size or objective.row_count
        return min(rate, 1 / (objective.steepest + objective.max_row_curvature / row_count))


def _has_sufficient_decrease(
    batch: BatchObjective, theta: Array, gradient: Array, rate: float
) -> bool:
    # The decrease is rate * |gradient|² minus the Bregman divergence. Subtracting two rounded costs
    # instead would cause spurious halvings after convergence.
    step = batch.apply_proximal_operator(theta - rate * gradient, rate) - theta
    bound = (1 - ARMIJO_COEFFICIENT) * float(step.dot(step))
    return rate * batch.compute_bregman_divergence(theta, step) <= bound < math.inf


# A type checker cannot derive the Literal from the table, so a test holds them equal.
Optimizer = Literal["plain", "momentum", "nesterov", "adam", "backoff"]
OPTIMIZERS: dict[Optimizer, type[UpdateRule[Any]]] = {
    "plain": Plain,
    "momentum": Momentum,
    "nesterov": Nesterov,
    "adam": Adam,
    "backoff": Backoff,
}


def make_optimizer(name: Optimizer, objective: Objective, momentum: float) -> UpdateRule[Any]:
    """Return the optimizer called `name`, configured for `objective`.

    Raises
    ------
    ValueError
        If `name` is not a key of `OPTIMIZERS`, or `momentum` is outside [0, 1).
    """
    validate_choice(name, "optimizer", OPTIMIZERS)
    momentum = validate_float(momentum, "momentum", upper_bound=1)
    return OPTIMIZERS[name].from_settings(objective, momentum)
