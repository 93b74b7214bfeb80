"""The gradient descent loop, and the functions that run and replay it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count, islice
from typing import Literal

from linreg.batches import (
    BatchChunks,
    BatchObjective,
    BatchSource,
    apply_affine_maps,
    make_batch_source,
    resolve_batch_size,
)
from linreg.learning_rates import auto_rate, compute_auto_decay, stable_rate, starting_point
from linreg.objective import Objective
from linreg.optimizers import Optimizer, UpdateRule, make_optimizer
from linreg.progress import ProgressReporter
from linreg.run import Run, RunRecorder
from linreg.validation import Array, Start, validate_float, validate_integer


def apply_steps[State](
    theta: Array,
    state: State,
    batches: Iterable[BatchObjective | BatchChunks],
    optimizer: UpdateRule[State],
    rate: float,
    use_proximal_step: bool,
) -> tuple[Array, State]:
    """Return `theta` and the state of `optimizer` after one step on each of `batches`.

    In plain gradient descent the lookahead point is `theta`, `step_size` is the rate and
    `direction` is the gradient, so each step is::

        theta = theta - rate * gradient(theta)
    """
    for batch in batches:
        if isinstance(batch, BatchChunks):  # The same steps, on many batches at once.
            maps, _ = apply_steps(batch.identity_maps, state, batch.steps, optimizer, rate, False)
            theta = apply_affine_maps(maps, theta)
            continue
        gradient = batch.gradient(optimizer.compute_lookahead(theta, state, rate))
        step_size, direction, state = optimizer.compute_step(gradient, state, rate, batch, theta)
        theta = theta - step_size * direction
        if use_proximal_step:  # The lasso penalty has no gradient at zero.
            thresholded = batch.apply_proximal_operator(theta, step_size)
            state = optimizer.apply_proximal_correction(state, thresholded - theta, rate)
            theta = thresholded
    return theta, state


def iterate_epochs[State](
    theta: Array,
    state: State,
    get_batches: BatchSource,
    optimizer: UpdateRule[State],
    learning_rate: float,
    decay: float,
    use_proximal_step: bool,
) -> Iterator[tuple[Array, State]]:
    """Yield `theta` and the state of `optimizer` after each epoch, indefinitely."""
    for epoch in count():
        rate = learning_rate / (1 + decay * epoch)
        batches = get_batches(epoch)
        theta, state = apply_steps(theta, state, batches, optimizer, rate, use_proximal_step)
        yield theta, state


def descend(
    objective: Objective,
    *,
    learning_rate: float | Literal["auto"] = "auto",
    epochs: int = 1000,
    optimizer: Optimizer = "plain",
    momentum: float = 0.9,
    batch_size: int | None = None,
    decay: float | Literal["auto"] = 0.0,
    start: Start = None,
    seed: int = 0,
    until_converged: bool = False,
    progress: Callable[[float], object] | None = None,
) -> Run:
    """Minimize `objective` by gradient descent.

    Parameters
    ----------
    objective : Objective
        The cost function, in the coordinates in which to descend.
    learning_rate : float or "auto"
        The rate in the first epoch. "auto" uses `auto_rate`.
    epochs : int
        The number of passes over the rows, or its maximum if `until_converged` is true.
    optimizer : {"plain", "momentum", "nesterov", "adam", "backoff"}
    momentum : float
        β for momentum, Nesterov and Adam, in [0, 1).
    batch_size : int, optional
        The number of rows in each step. The default is all rows.
    decay : float or "auto"
        The rate in epoch t, counted from 0, is ``learning_rate / (1 + decay * t)``.
    start : None, "random" or array_like of shape (n_parameters,)
        See `starting_point`.
    seed : int
        The seed of the random start and of the shuffle.
    until_converged : bool
        Whether to stop once the run has stayed converged for a fifth as many epochs as it took to
        converge. The minimum is 5 epochs, and is larger with momentum.
    progress : callable, optional
        Receives the completed fraction of `epochs`. It may raise to stop the run.

    Returns
    -------
    Run
        Divergence is reported in `Run.status`, and does not raise.
    """
    epochs = validate_integer(epochs, "epochs", 1)
    update_rule = make_optimizer(optimizer, objective, momentum)
    batch_size = resolve_batch_size(objective, batch_size)
    theta = starting_point(objective, start, seed)
    if learning_rate == "auto":
        learning_rate = auto_rate(objective, optimizer, momentum, batch_size, start, seed)
    learning_rate = validate_float(learning_rate, "learning_rate", allow_zero=False)
    if decay == "auto":
        decay = compute_auto_decay(objective, update_rule, learning_rate, batch_size, theta)
    decay = validate_float(decay, "decay")

    reporter = ProgressReporter(progress, epochs)
    is_affine = update_rule.is_linear and objective.is_quadratic
    get_batches = make_batch_source(objective, batch_size, seed, reporter, is_affine)
    has_lasso = objective.lasso_weights is not None
    state = update_rule.init_state(theta)
    iterates = iterate_epochs(
        theta, state, get_batches, update_rule, learning_rate, decay, has_lasso
    )
    recorder = RunRecorder(objective, update_rule, batch_size, epochs, until_converged)
    recorder.record_epochs(theta, iterates, reporter)
    return recorder.build_run(learning_rate, decay, stable_rate(objective, optimizer, momentum))


@dataclass(frozen=True, eq=False)
class ReplayedEpoch[State]:
    """The intermediate values of one full-batch epoch, whose step is ``-step_size * direction``.

    Attributes
    ----------
    state_before, state_after : State
        The state of the optimizer before and after the epoch.
    gradient : ndarray of shape (n_parameters,)
        The gradient that the optimizer used. Nesterov's is at the lookahead point.
    step_size : float or ndarray of shape (n_parameters,)
    direction : ndarray of shape (n_parameters,)
    """

    state_before: State
    gradient: Array
    step_size: Array | float
    direction: Array
    state_after: State


def replay_epoch[State](
    run: Run, optimizer: UpdateRule[State], epoch: int, initial_state: State | None = None
) -> ReplayedEpoch[State]:
    """Recompute the step from ``run.path[epoch - 1]`` to ``run.path[epoch]``.

    A run stores no optimizer state, so this repeats all the earlier epochs too.

    Parameters
    ----------
    run : Run
        A full-batch run.
    optimizer : UpdateRule
        The optimizer that produced `run`, from `make_optimizer`.
    epoch : int
        From 1 to ``len(run.path) - 1``.
    initial_state : State, optional
        The state at ``run.path[0]``, if `run` is the remainder of a longer run.
    """
    if not 1 <= epoch < len(run.path):
        raise ValueError(f"epoch must be from 1 to {len(run.path) - 1}, not {epoch!r}")
    objective, has_lasso = run.objective, run.objective.lasso_weights is not None
    theta = run.path[0]
    state = optimizer.init_state(theta) if initial_state is None else initial_state
    iterates = iterate_epochs(
        theta, state, lambda _: (objective,), optimizer, run.learning_rate, run.decay, has_lasso
    )
    if epoch > 1:
        theta, state = next(islice(iterates, epoch - 2, None))
    _, state_after = next(iterates)
    rate = run.learning_rate / (1 + run.decay * (epoch - 1))
    gradient = objective.gradient(optimizer.compute_lookahead(theta, state, rate))
    step_size, direction, _ = optimizer.compute_step(gradient, state, rate, objective, theta)
    return ReplayedEpoch(state, gradient, step_size, direction, state_after)
