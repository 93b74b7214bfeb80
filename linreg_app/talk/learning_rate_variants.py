"""The learning rates, scalings and optimizers whose variants a talk or an exported page offers."""

import math

from linreg import stable_rate
from linreg.optimizers import OPTIMIZERS
from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.descent_runner import count_batches_per_epoch, estimate_max_epochs
from linreg_app.analysis.optimizer_descriptions import OPTIMIZER_DESCRIPTIONS
from linreg_app.analysis.scaling_labels import SCALING_LABELS
from linreg_app.common.formatting import format_number
from linreg_app.features.lessons.setup import LESSON_RUN_BUDGET_SECONDS, round_to_significant_digits
from linreg_app.figures.views import View
from linreg_app.talk.variants import Control, iter_variants

_LIMIT_FRACTIONS = (0.001, 0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85, 0.95, 0.99, 1.02, 1.1, 1.5)
"""The learning rates to offer, as fractions of the stability limit."""
_RATE_MULTIPLIERS = (0.003, 0.01, 0.03, 0.1, 0.2, 0.5, 1, 2, 3, 5, 10, 30, 100)
"""The learning rates to offer if there is no stability limit, as multiples of the run's rate."""
_MIN_AUTO_EPOCHS = 30
_MIN_UPDATE_COUNT = 30
_ROUND_RATE_COUNT = 40
_ROUND_MANTISSAS = (
    (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9),
    (1, 1.5, 2, 3, 4, 5, 6, 7, 8, 9),
    (1, 1.5, 2, 3, 4, 5, 6, 8),
    (1, 1.5, 2, 3, 5, 7),
    (1, 2, 3, 5, 7),
    (1, 2, 3, 5),
    (1, 2, 5),
    (1, 3),
    (1,),
)
"""The round rates within one decade, from the finest spacing to the coarsest."""
_LOW_RATE_FRACTION, _HIGH_RATE_FRACTION = 0.03, 2.0
"""Round rates extend at least to these multiples of the lowest and the highest stability limit."""


def build_view_variants(view: View, analysis: Analysis) -> tuple[list[tuple[str, Analysis]], int]:
    """Return the (label, analysis) pairs to render `view` with, and the index of `analysis`.

    The only pair is `("", analysis)` if `view` does not use the study's learning rate, or if the
    time budget of a variant allows too few updates to show the effect of a rate.
    """
    if not view.uses_study_learning_rate or _count_max_updates(analysis) < _MIN_UPDATE_COUNT:
        return [("", analysis)], 0
    variants = build_learning_rate_variants(analysis)
    return variants, [variant for _, variant in variants].index(analysis)


def build_learning_rate_variants(analysis: Analysis) -> list[tuple[str, Analysis]]:
    """Return (label, analysis) pairs in ascending order of learning rate, including `analysis`."""
    descent, run = analysis.study.descent, analysis.run
    # Backtracking has no stability limit, but starts at the limit of plain descent.
    uses_backtracking = OPTIMIZERS[descent.optimizer].uses_backtracking
    limit = stable_rate(run.objective) if uses_backtracking else run.stable_rate
    if limit:
        rates = [fraction * limit for fraction in _LIMIT_FRACTIONS]
    else:
        rates = [multiplier * run.learning_rate for multiplier in _RATE_MULTIPLIERS]
    max_epochs = estimate_max_epochs(run.objective, descent, LESSON_RUN_BUDGET_SECONDS)
    epochs = max(1, min(descent.epochs or max(len(run.path) - 1, _MIN_AUTO_EPOCHS), max_epochs))
    other_rates = set(map(round_to_significant_digits, rates))
    other_rates.discard(round_to_significant_digits(run.learning_rate))
    rates = sorted({*other_rates, run.learning_rate})
    labels = [_format_rate_label(rate, limit) for rate in rates]
    control = Control("learning_rate", "Rate", rates, labels, rates.index(run.learning_rate))
    base_analysis = analysis.with_descent(epochs=epochs)
    variants = [variant for variant, _ in iter_variants(base_analysis, {}, [control])]
    variants[control.selected_index] = analysis
    return list(zip(labels, variants, strict=True))


def build_descent_controls(analysis: Analysis, *, has_optimizer: bool = False) -> list[Control]:
    """Return a slider of round learning rates, the scalings and, optionally, the optimizers.

    All scalings and optimizers share the rates, so a change of either keeps the selected rate.
    """
    descent = analysis.study.descent
    optimizers = list(OPTIMIZERS) if has_optimizer else [descent.optimizer]
    objectives = [
        analysis.fitted_model.objective.rescaled(scaling, descent.cost)
        for scaling in SCALING_LABELS
    ]
    # An optimizer with no stability limit gets the rates of plain descent.
    limits = [
        stable_rate(objective, optimizer, descent.momentum) or stable_rate(objective) or 1.0
        for objective in objectives
        for optimizer in optimizers
    ]
    rates = list_round_rates(_LOW_RATE_FRACTION * min(limits), _HIGH_RATE_FRACTION * max(limits))
    rate = descent.learning_rate
    if rate == "auto" or rate != round_to_significant_digits(rate, 2):
        # Such a rate derives from the stability limit, so only its order of magnitude is used.
        rate = float(f"1e{math.floor(math.log10((stable_rate(analysis.objective) or 1.0) / 3))}")
    rates = sorted({*rates, rate})
    rate_labels = list(map(format_number, rates))
    scalings = list(SCALING_LABELS)
    scaling_labels = [labels.option for labels in SCALING_LABELS.values()]
    controls = [
        Control("learning_rate", "Learning rate", rates, rate_labels, rates.index(rate), "slider"),
        Control("scaling", "Scaling", scalings, scaling_labels, scalings.index(descent.scaling)),
    ]
    if has_optimizer:
        labels = [OPTIMIZER_DESCRIPTIONS[optimizer].label for optimizer in optimizers]
        selected_index = optimizers.index(descent.optimizer)
        controls.append(Control("optimizer", "Optimizer", optimizers, labels, selected_index))
    return controls


def list_round_rates(min_rate: float, max_rate: float) -> list[float]:
    """Return about 40 round rates over the whole decades that contain `min_rate` and `max_rate`.

    The ends are powers of ten, so a stability limit cannot be inferred from its position.
    """
    low, high = math.floor(math.log10(min_rate)), math.ceil(math.log10(max_rate))
    mantissas = min(
        _ROUND_MANTISSAS, key=lambda values: abs(len(values) * (high - low) - _ROUND_RATE_COUNT)
    )
    exponents = range(low, high, max(1, round((high - low) / _ROUND_RATE_COUNT)))
    texts = [f"{mantissa}e{exponent}" for exponent in exponents for mantissa in mantissas]
    return list(map(float, [*texts, f"1e{high}"]))


def _count_max_updates(analysis: Analysis) -> int:
    objective, descent = analysis.objective, analysis.study.descent
    max_epochs = estimate_max_epochs(objective, descent, LESSON_RUN_BUDGET_SECONDS)
    return max_epochs * count_batches_per_epoch(objective, descent)


def _format_rate_label(rate: float, limit: float | None) -> str:
    if not limit:
        return format_number(rate)
    return f"{format_number(rate)} ({format_number(100 * rate / limit, 2)}% of the limit)"
