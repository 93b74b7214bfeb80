"""The session state of the Diagnose page: the selected check and tab, and the last remedy."""

from dataclasses import dataclass

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.metrics import compute_metrics
from linreg_app.analysis.study import Source, Study
from linreg_app.analysis.transforms import FitError
from linreg_app.features.diagnostics.base import CheckResult, Remedy
from linreg_app.features.diagnostics.registry import find_most_severe_check, run_checks
from linreg_app.features.diagnostics.ui.last_remedy import LastRemedy, RemedySettings
from linreg_app.ui.bindings import get_option, resolve_option, set_option
from linreg_app.ui.session import (
    get_analysis,
    get_dataset_record,
    get_feature_state,
    get_study,
    get_workspace,
    set_dataset_record,
    set_study,
)

# Links store these keys and ids, so they never change.
_CHECK_OPTION_KEY, TAB_OPTION_KEY = "diagnose_check", "diagnose_picture"
CHECK_TAB_ID, COMPARISON_TAB_ID = "Check", "Before and after"


@dataclass(frozen=True)
class AppliedRemedy:
    """A remedy and the state before it, except the fit, which can take hundreds of megabytes."""

    study_before: Study
    study_after: Study
    results_before: dict[str, CheckResult]
    r_squared_before: float | None


@dataclass
class DiagnosticsState:
    """The evaluation of `record`, and the data to which it and the selected check belong."""

    source_and_target: tuple[Source, str] | None = None
    record: LastRemedy | None = None
    applied_remedy: AppliedRemedy | None = None


def _refresh_state() -> DiagnosticsState:
    """Return the state, after resetting it if the data source or the target has changed."""
    state, study = get_feature_state(DiagnosticsState), get_study()
    source_and_target = study.source, study.model.target
    if state.source_and_target != source_and_target:
        state.source_and_target, state.record = source_and_target, None
        set_option(_CHECK_OPTION_KEY, None)
    return state


def get_selected_check_id(results: dict[str, CheckResult]) -> str:
    """Return the id of the selected check, which defaults to the most severe in `results`."""
    _refresh_state()
    # No single widget holds the selection. It is an option so that links store it.
    default_id = find_most_severe_check(results)
    return str(resolve_option(_CHECK_OPTION_KEY, default_id, results.__contains__))


def select_check(check_id: str) -> None:
    """Select the check `check_id` and its default tab."""
    set_option(_CHECK_OPTION_KEY, check_id)
    set_option(TAB_OPTION_KEY, None)


def get_applied_remedy(check_id: str) -> AppliedRemedy | None:
    """Return the last remedy if it belongs to `check_id` and the fit has not changed since."""
    record, analysis, state = get_dataset_record(LastRemedy), get_analysis(), _refresh_state()
    if not record.settings or record.settings[1] != RemedySettings.from_study(analysis.study):
        # A link would otherwise carry settings that the page does not show.
        set_dataset_record(LastRemedy(), None)
        return None
    if record.check_id != check_id:
        return None
    if state.record != record:
        try:
            before = analysis.with_study(record.settings[0].apply_to_study(analysis.study))
            state.applied_remedy = _evaluate_remedy(before, analysis.study)
        except FitError:
            return None
        state.record = record
    return state.applied_remedy


def _evaluate_remedy(before: Analysis, study_after: Study) -> AppliedRemedy:
    r_squared = compute_metrics(before.fitted_model).r_squared
    return AppliedRemedy(before.study, study_after, run_checks(before), r_squared)


def is_comparison_selected(check_id: str) -> bool:
    """Return whether the page shows the check `check_id` before and after a remedy."""
    has_remedy = get_applied_remedy(check_id) is not None
    return has_remedy and get_option(TAB_OPTION_KEY, None) in (None, COMPARISON_TAB_ID)


def apply_remedy(check_id: str, remedy: Remedy) -> None:
    """Switch to the Study of `remedy`, if it is enabled, and select the check `check_id`."""
    if remedy.study:
        analysis, state = get_analysis(), _refresh_state()
        before, after = map(RemedySettings.from_study, (analysis.study, remedy.study))
        state.applied_remedy = _evaluate_remedy(analysis, remedy.study)
        state.record = LastRemedy(check_id, (before, after))
        select_check(check_id)
        set_study(remedy.study)
        set_dataset_record(state.record, None)


def undo_remedy(remedy: AppliedRemedy) -> None:
    """Restore the Study from before `remedy`, through the undo history if it is the last entry."""
    workspace = get_workspace()
    entries = workspace.history.undo_entries
    if entries and entries[-1].state.current_dataset.study == remedy.study_before:
        workspace.undo_change()
    else:
        set_study(remedy.study_before)
