"""A report on how a descent run ended, with a change of settings that makes it converge."""

import math
from copy import replace
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from linreg import Objective, Status, auto_rate, epochs_needed
from linreg.optimizers import OPTIMIZERS
from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.covariance import is_perfect_fit
from linreg_app.analysis.descent_runner import (
    MAX_AUTOMATIC_RUN_SECONDS,
    MAX_RUN_SECONDS,
    BudgetExceededError,
    count_batches_per_epoch,
    estimate_max_epochs,
    run_descent,
)
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.analysis.rate_rounding import format_rate, format_rate_limit
from linreg_app.analysis.study import MAX_EPOCHS, Descent, Study
from linreg_app.common.caching import cache_last_result
from linreg_app.common.formatting import format_count, format_list, format_number
from linreg_app.figures.verdict_detail import verdict_detail

type ReportId = Literal[
    "started-at-optimum",
    "converged",
    "above-stable-rate",
    "overshoot",
    "batch-noise",
    "oscillation",
    "poor-scaling",
    "correlated-terms",
    "low-rate",
    "high-rate",
    "too-few-epochs",
    "over-budget",
]
type RateAssessment = Literal["too-small", "too-large", "limited", "suitable"]
"""A "limited" rate is too small to finish, although the stability limit allows none much larger."""

_RATE_CLAUSES: dict[RateAssessment, str] = {
    "too-small": "the rate is too small",
    "too-large": "the rate is too large",
    "limited": "the rate is too small, but a much larger one diverges",
    "suitable": "the rate is suitable",
}
_MAX_SUGGESTED_EPOCHS = 5_000
"""If a run requires more epochs than this, a change of settings is preferred to a longer run."""
_LOW_RATE_RATIO = 0.5
_NEAR_LIMIT_FRACTION = 0.25
_HIGH_CORRELATION = 0.9
_ESTIMATE_BUDGET_SECONDS = 0.25
_FIX_VERIFICATION_BUDGET_SECONDS = 2.0

_STANDARDIZED: dict[str, Any] = {"learning_rate": "auto", "scaling": "standard"}
_PLAIN_FULL_BATCH = _STANDARDIZED | {"optimizer": "plain", "batch_size": None, "decay": False}
_FIXES: dict[str, tuple[str, dict[str, Any]]] = {
    "decay": ("Decay the rate", {"decay": True}),
    "decay-auto-rate": ("Decay an automatic rate", _STANDARDIZED | {"decay": True}),
    "auto-rate": ("Use the automatic rate", {"learning_rate": "auto"}),
    "standardize": ("Standardize", _STANDARDIZED),
    "standardize-auto-rate": ("Standardize, with the automatic rate", _STANDARDIZED),
    "plain-full-batch": ("Use batch gradient descent", _PLAIN_FULL_BATCH),
    "momentum": ("Add heavy momentum", _PLAIN_FULL_BATCH | {"optimizer": "momentum"}),
    "momentum-same-scaling": (
        "Add momentum instead",
        {"optimizer": "momentum", "batch_size": None, "decay": False},
    ),
    "start-at-optimum": ("Jump to the optimum", _PLAIN_FULL_BATCH),
}
"""The button label of each fix, and its changes to the Descent, by fix id."""


@dataclass(frozen=True)
class ConvergenceFix:
    """A Study with changed descent settings, and the label of the button that applies it."""

    id: str
    """A key of `_FIXES`, "more-epochs" or "within-budget"."""
    label: str
    study: Study


@dataclass(frozen=True)
class ConvergenceReport:
    """The status of a run, and its cause as `id` and as `text`. A converged run has no `fix`."""

    status: Status
    id: ReportId
    text: str
    fix: ConvergenceFix | None = None
    rate_assessment: RateAssessment = "suitable"
    alternative_fix: ConvergenceFix | None = None
    """If `fix` changes the scaling, a way to converge without that change."""


@cache_last_result
def build_convergence_report(analysis: Analysis) -> ConvergenceReport:
    """Return the report on `analysis.run`. Selecting a fix may take several trial runs."""
    report = _diagnose_run(analysis)
    if report.status == "converged":
        return report
    is_poorly_scaled = report.id == "poor-scaling"
    return replace(
        report,
        fix=report.fix or _find_converging_fix(analysis),
        alternative_fix=_find_same_scaling_fix(analysis) if is_poorly_scaled else None,
    )


@cache_last_result
def _diagnose_run(analysis: Analysis) -> ConvergenceReport:
    """Return the report on `analysis.run`, without the fixes that only a search can find."""
    run = analysis.run
    if run.status == "converged":
        return ConvergenceReport(run.status, *_describe_convergence(analysis))
    if run.status == "diverged":
        return ConvergenceReport(run.status, *_describe_divergence(analysis), None, "too-large")
    report_id, reason, fix = _diagnose_unfinished_run(analysis)
    assessment = _assess_rate(analysis, report_id)
    epochs_text = format_count(len(run.path) - 1, "epoch")
    explanation = reason[0].upper() + reason[1:]
    text = f"Unfinished after {epochs_text}: {_RATE_CLAUSES[assessment]}. {explanation}."
    return ConvergenceReport(run.status, report_id, text, fix, assessment)


def format_verdict(analysis: Analysis) -> str:
    """Return the text of the report on `analysis.run`, with the context's `verdict_detail`."""
    run = analysis.run
    if verdict_detail.get() == "full":
        return _diagnose_run(analysis).text
    if run.status == "unfinished":
        return f"Unfinished after {format_count(len(run.path) - 1, 'epoch')}."
    describe_run = _describe_convergence if run.status == "converged" else _describe_divergence
    return describe_run(analysis)[1]


def build_over_budget_report(study: Study, error: BudgetExceededError) -> ConvergenceReport:
    """Return the report on `study`, whose run raised `error` and is replaced by the default run."""
    suggested_study = replace(study, descent=error.suggested_descent)
    fix = ConvergenceFix("within-budget", error.action_label, suggested_study)
    text = f"{error} Meanwhile, this is plain descent."
    return ConvergenceReport("unfinished", "over-budget", text, fix)


def _describe_convergence(analysis: Analysis) -> tuple[ReportId, str]:
    run, fitted_model = analysis.run, analysis.fitted_model
    if not run.converged_at:
        return "started-at-optimum", "Converged at epoch 0: the run began at the optimum."
    text = f"Converged at epoch {run.converged_at:,}"
    if run.cuts:
        count_text, final_rate = format_count(len(run.cuts), "time"), run.cuts[-1][1]
        text += f", after halving the rate {count_text} to {format_number(final_rate)}"
    if collinear_groups := getattr(fitted_model.fit.estimator, "dependent_", ()):
        names = [fitted_model.design.term_names[index] for index in collinear_groups[0]]
        if len(names) == 1:
            text += f"; {names[0]} is constant"
        else:
            text += f"; {format_list(names)} are collinear"
        text += ", so other coefficients fit just as well"
    return "converged", f"{text}."


def _describe_divergence(analysis: Analysis) -> tuple[ReportId, str]:
    rate, stable_rate = analysis.run.learning_rate, analysis.run.stable_rate
    prefix = f"Diverged: the rate {format_rate(rate, stable_rate)} is too large"
    if stable_rate is None or rate <= stable_rate:
        return "overshoot", f"{prefix}, so the steps overshoot and the cost grows without limit."
    ratio = rate / stable_rate
    if ratio < 2:
        excess_text = f"{format_number(100 * (ratio - 1), 2)}% over"
    else:
        excess_text = f"{format_number(ratio)} times"
    return "above-stable-rate", (
        f"{prefix}, {excess_text} the stable limit of {format_rate_limit(stable_rate)}, "
        "so each step raises the cost."
    )


def _assess_rate(analysis: Analysis, report_id: ReportId) -> RateAssessment:
    """Return how the rate of the unfinished run, whose cause is `report_id`, should change."""
    if report_id in ("batch-noise", "oscillation", "high-rate"):
        return "too-large"
    if report_id == "low-rate" or _compute_auto_rate_ratio(analysis) < _LOW_RATE_RATIO:
        return "too-small"
    run = analysis.run
    is_near_limit = run.learning_rate > _NEAR_LIMIT_FRACTION * (run.stable_rate or math.inf)
    return "limited" if is_near_limit and report_id != "too-few-epochs" else "suitable"


def _compute_auto_rate_ratio(analysis: Analysis) -> float:
    """Return the rate of the run divided by the automatic rate for its settings."""
    descent, objective = analysis.study.descent, analysis.objective
    batch_size = descent.batch_size if count_batches_per_epoch(objective, descent) > 1 else None
    return analysis.run.learning_rate / auto_rate(
        objective, descent.optimizer, descent.momentum, batch_size, descent.start, descent.seed
    )


def _diagnose_unfinished_run(analysis: Analysis) -> tuple[ReportId, str, ConvergenceFix | None]:
    """Return the id of the first cause that applies, a clause that explains it, and any fix."""
    descent = analysis.study.descent
    if _is_at_noise_floor(analysis):
        reason = (
            "each batch gives a different gradient, so the run fluctuates around the optimum "
            "(batch noise)"
        )
        for fix in (_build_fix(analysis, "decay"), _build_fix(analysis, "decay-auto-rate")):
            if _is_converging_fix(analysis, fix):
                return "batch-noise", reason, fix
        return "batch-noise", reason, None

    epochs = _estimate_required_epochs(analysis, descent)
    reason = "the run has yet to reach the optimum"
    if epochs:
        reason = f"the run needs about {format_count(_round_epochs(epochs), 'epoch')}"
    if _is_oscillating(analysis):
        cause = "so near the stable limit, the steps oscillate"
        return "oscillation", f"{cause}; {reason}", None

    max_epochs = estimate_max_epochs(analysis.run.objective, descent, MAX_RUN_SECONDS)
    is_slow = not epochs or epochs > min(_MAX_SUGGESTED_EPOCHS, max_epochs)
    auto_rate_descent = replace(descent, learning_rate="auto")
    if is_slow and descent.scaling != "standard":
        scaled_epochs = _estimate_required_epochs(analysis, replace(descent, **_STANDARDIZED))
        unscaled_epochs = _estimate_required_epochs(analysis, auto_rate_descent)
        if scaled_epochs and (not unscaled_epochs or unscaled_epochs > 5 * scaled_epochs):
            reason += f"; with standard scaling, {_round_epochs(scaled_epochs):,} would do"
            return "poor-scaling", reason, _build_fix(analysis, "standardize")

    report_id: ReportId = "too-few-epochs"
    if term_names := _list_unconverged_correlated_terms(analysis):
        cause = (
            f"the terms {format_list(term_names)} are so correlated that their coefficients have "
            "not converged"
        )
        report_id, reason = "correlated-terms", f"{cause}; {reason}"
    if is_slow and descent.learning_rate != "auto":
        auto_epochs = _estimate_required_epochs(analysis, auto_rate_descent)
        if auto_epochs and (not epochs or auto_epochs < epochs / 2):
            reason += (
                f" at this rate; at the automatic rate, {_round_epochs(auto_epochs):,} would do"
            )
            is_low = _compute_auto_rate_ratio(analysis) < 1
            return "low-rate" if is_low else "high-rate", reason, _build_fix(analysis, "auto-rate")
    if epochs and (suggested_epochs := _round_epochs(epochs)) <= max_epochs:
        label = f"Run {format_count(suggested_epochs, 'epoch')}"
        study = analysis.study.with_descent(epochs=suggested_epochs)
        return report_id, reason, ConvergenceFix("more-epochs", label, study)
    return report_id, reason, None


def _build_fix(analysis: Analysis, fix_id: str, **extra_changes: Any) -> ConvergenceFix:
    label, changes = _FIXES[fix_id]
    study = analysis.study.with_descent(epochs=None, **changes | extra_changes)
    return ConvergenceFix(fix_id, label, study)


def _find_converging_fix(analysis: Analysis) -> ConvergenceFix:
    """Try increasingly large changes, and return the first that is known to converge."""
    auto_rate_fix = _build_fix(analysis, "auto-rate")
    if _is_converging_fix(analysis, auto_rate_fix, _MAX_SUGGESTED_EPOCHS):
        return auto_rate_fix
    objective = analysis.fitted_model.objective
    standardized = objective.rescaled("standard", analysis.study.descent.cost)
    for fix in (
        _build_fix(analysis, "standardize-auto-rate"),
        _build_fix(analysis, "plain-full-batch"),
        _build_fix(analysis, "momentum", **_compute_momentum_settings(standardized)),
    ):
        if _is_converging_fix(analysis, fix):
            return fix
    return _build_fix(analysis, "start-at-optimum", start=tuple(objective.optimum.tolist()))


def _compute_momentum_settings(objective: Objective) -> dict[str, float]:
    """Return a rate and a nearly optimal β, which take the square root of the epoch count."""
    damping = float(f"{min(2 / math.sqrt(objective.condition_number), 0.5):.1g}")
    rate = float(f"{2 / (objective.steepest or 1.0):.2g}")
    return {"momentum": 1 - max(damping, 1e-6), "learning_rate": rate}


def _find_same_scaling_fix(analysis: Analysis) -> ConvergenceFix | None:
    """Return momentum that is known to converge under the scaling of `analysis`, or None."""
    if math.sqrt(analysis.objective.condition_number) > MAX_EPOCHS:
        return None
    settings = _compute_momentum_settings(analysis.objective)
    fix = _build_fix(analysis, "momentum-same-scaling", **settings)
    return fix if _is_converging_descent(analysis.fitted_model, fix.study.descent) else None


@cache_last_result
def _is_converging_descent(fitted_model: FittedModel, descent: Descent) -> bool:
    """Run `descent`. The cached result serves every learning rate that the user tries."""
    return run_descent(fitted_model.objective, descent).status == "converged"


def _is_converging_fix(
    analysis: Analysis, fix: ConvergenceFix, max_epochs: int = MAX_EPOCHS
) -> bool:
    """Return whether `fix` converges within `max_epochs` and the budget of an automatic run."""
    descent = fix.study.descent
    budget_epochs = estimate_max_epochs(analysis.objective, descent, MAX_AUTOMATIC_RUN_SECONDS)
    epochs = _estimate_required_epochs(analysis, descent, _FIX_VERIFICATION_BUDGET_SECONDS)
    return epochs is not None and epochs <= min(max_epochs, budget_epochs)


def _estimate_required_epochs(
    analysis: Analysis, descent: Descent, budget_seconds: float = _ESTIMATE_BUDGET_SECONDS
) -> int | None:
    """Return the epochs to convergence, in closed form or from a trial run, or None if unknown."""
    objective = analysis.fitted_model.objective.rescaled(descent.scaling, descent.cost)
    rule = OPTIMIZERS[descent.optimizer]
    has_constant_rate = not (rule.is_adaptive or rule.uses_backtracking or descent.decay)
    is_full_batch = count_batches_per_epoch(objective, descent) == 1
    if has_constant_rate and is_full_batch and objective.is_quadratic and not rule.uses_momentum:
        rate = auto_rate(objective) if descent.learning_rate == "auto" else descent.learning_rate
        epochs = float(epochs_needed(objective, np.array([rate]), descent.start, descent.seed)[0])
        return max(int(epochs), 1) if epochs < 1e15 else None
    if not estimate_max_epochs(objective, descent, budget_seconds):
        return None
    trial_run = run_descent(objective, replace(descent, epochs=None), budget_seconds)
    return max(trial_run.converged_at or 0, 1) if trial_run.status == "converged" else None


def _round_epochs(epochs: int) -> int:
    """Round `epochs` up to two significant digits."""
    unit = 10 ** max(len(str(epochs)) - 2, 0)
    return int(-(-epochs // unit) * unit)


def _is_oscillating(analysis: Analysis) -> bool:
    """Return whether the error decays far more slowly at the highest curvature than the lowest."""
    run, objective = analysis.run, analysis.objective
    if OPTIMIZERS[analysis.study.descent.optimizer].uses_momentum or not run.stable_rate:
        return False
    stability_margin = 2 - run.learning_rate * objective.steepest
    return 0 <= stability_margin < min(0.2, run.learning_rate * objective.flattest / 4)


def _is_at_noise_floor(analysis: Analysis) -> bool:
    """Return whether mini-batch noise often raised the cost in the second half of the run."""
    run, study = analysis.run, analysis.study
    if count_batches_per_epoch(run.objective, study.descent) == 1 or study.descent.decay:
        return False
    # On a perfect fit all batches have the same optimum, so any increase is caused by momentum.
    if is_perfect_fit(analysis.fitted_model) and study.model.loss in ("squares", "huber"):
        return False
    excess_costs = run.costs[len(run.costs) // 2 :] - run.objective.optimal_cost
    return bool(len(excess_costs) > 2 and np.mean(np.diff(excess_costs) > 0) > 0.15)


def _list_unconverged_correlated_terms(analysis: Analysis) -> list[str]:
    objective, term_names = analysis.objective, analysis.fitted_model.design.term_names
    indices = np.flatnonzero(objective.unsettled(analysis.run.path[-1]))
    correlations = objective.moments.correlation[np.ix_(indices, indices)]
    is_correlated = (np.abs(correlations) - np.eye(len(indices)) > _HIGH_CORRELATION).any(axis=1)
    return [term_names[index] for index in indices[is_correlated]]
