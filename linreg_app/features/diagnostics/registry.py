"""The registry of checks, and the functions that run them and compare their results.

docs/extending.md describes how to add a check.
"""

from importlib import import_module
from typing import Literal, get_args

from linreg_app.analysis.analysis import Analysis
from linreg_app.common.caching import cache_last_result
from linreg_app.common.formatting import format_list
from linreg_app.common.progress import create_progress_callback
from linreg_app.features.diagnostics.base import Check, CheckResult, Grade, Remedy

__all__ = [
    "CHECKS",
    "Check",
    "CheckResult",
    "Grade",
    "Remedy",
    "classify_remedy_outcome",
    "find_most_severe_check",
    "format_remedy_outcome",
    "format_remedy_side_effects",
    "get_applicable_results",
    "list_remedies",
    "run_checks",
]

_CHECK_IDS = (
    "linearity",
    "independence",
    "variance",
    "collinearity",
    "normality",
    "influence",
)
CHECKS: dict[str, Check] = {
    check_id: import_module(f"linreg_app.features.diagnostics.{check_id}.check").CHECK
    for check_id in _CHECK_IDS
}
"""The checks by id, in display order, which is also the best order in which to fix them."""

type RemedyOutcome = Literal[
    "cleared", "cleared-for-feature", "improved", "unchanged", "worsened", "not-comparable"
]

_ERROR_LEVELS: dict[Grade, int] = {"fail": 2, "caution": 1, "unknown": 0, "handled": 0, "pass": 0}
_REMEDY_OUTCOME_PREFIXES: dict[RemedyOutcome, str] = {
    "cleared": "That cleared it. ",
    "improved": "That helped. ",
    "unchanged": "That did not clear it. ",
    "worsened": "That made it worse. ",
    "not-comparable": "",
}


@cache_last_result
def run_checks(analysis: Analysis) -> dict[str, CheckResult]:
    """Return the result of each check of `analysis`, by id. Raise FitError if fitting fails."""
    report_progress = create_progress_callback("Checking the fit")
    results = {}
    for index, check in enumerate(CHECKS.values()):
        report_progress(index / len(CHECKS))
        results[check.id] = check.evaluate(analysis)
    return results


def get_applicable_results(analysis: Analysis) -> dict[str, CheckResult]:
    """Return the results of `run_checks`, without those that do not apply to the model."""
    return {key: result for key, result in run_checks(analysis).items() if result.is_applicable}


def find_most_severe_check(results: dict[str, CheckResult]) -> str:
    """Return the id with the worst grade in `results`. Ties go to a root cause, then the first."""

    def get_sort_key(check_id: str) -> tuple[int, bool]:
        result = results[check_id]
        return get_args(Grade).index(result.grade), not result.is_root_cause

    return min(results, key=get_sort_key)


@cache_last_result
def list_remedies(analysis: Analysis, check_id: str) -> tuple[Remedy, ...]:
    """Return the remedies of `check_id`: the most likely to help first, and disabled ones last."""
    remedies = CHECKS[check_id].propose_remedies(analysis)
    return tuple(sorted(remedies, key=lambda remedy: remedy.study is None))


def classify_remedy_outcome(before: CheckResult, after: CheckResult) -> RemedyOutcome:
    """Return how a remedy changed the result of its check from `before` to `after`."""
    old_level, new_level = _ERROR_LEVELS[before.grade], _ERROR_LEVELS[after.grade]
    if old_level and after.grade == "pass":
        return "cleared"
    if not new_level or before.grade == "unknown":
        return "not-comparable"
    if new_level > old_level:
        return "worsened"
    old_features, new_features = before.feature_names, after.feature_names
    if old_features and new_features and old_features[0] not in new_features:
        return "cleared-for-feature"
    return "improved" if new_level < old_level else "unchanged"


def format_remedy_outcome(before: CheckResult, after: CheckResult) -> str:
    """Return the message of `after`, prefixed with how a remedy changed it from `before`."""
    outcome = classify_remedy_outcome(before, after)
    if outcome == "cleared-for-feature":
        return f"That cleared it for {before.feature_names[0]}. {after.message}"
    return _REMEDY_OUTCOME_PREFIXES[outcome] + after.message


def format_remedy_side_effects(
    before: dict[str, CheckResult], after: dict[str, CheckResult], check_id: str
) -> str:
    """Describe how a remedy for `check_id` changed the other results from `before` to `after`."""
    level_changes = {
        CHECKS[other_id].title.lower(): (
            _ERROR_LEVELS[result.grade] - _ERROR_LEVELS[before[other_id].grade]
        )
        for other_id, result in after.items()
        if other_id != check_id and result.grade != "unknown"
    }
    improved = format_list(title for title, change in level_changes.items() if change < 0)
    worsened = format_list(title for title, change in level_changes.items() if change > 0)
    sentences = [
        improved and f"It also helped {improved}.",
        worsened and f"It worsened {worsened}.",
    ]
    return " ".join(filter(None, sentences)) or "No other check got better or worse."
