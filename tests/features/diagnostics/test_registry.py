import re
import tracemalloc

import numpy as np
import pytest

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.applied_changes import iter_applied_changes
from linreg_app.analysis.study import example
from linreg_app.features.diagnostics.registry import (
    CheckResult,
    classify_remedy_outcome,
    find_most_severe_check,
    format_remedy_outcome,
    list_remedies,
    run_checks,
)
from tests.support.diagnostics_cases import (
    apply_remedy,
    generate_linear_data,
    get_failed_checks,
    get_grades,
    with_model_options,
)
from tests.support.factories import EDGE_CASES, build_analysis

FAILED_CHECK_BY_EXAMPLE = {
    "curve": "linearity",
    "funnel": "variance",
    "outliers": "influence",
    "correlated": "collinearity",
    "drift": "independence",
}


def get_outcomes(analysis):
    return {result.outcome for result in run_checks(analysis).values()}


@pytest.mark.parametrize("name", ["classic", "houses"])
def test_run_checks_passes_examples_without_violations(name):
    assert set(get_grades(Analysis.of(example(name))).values()) == {"pass"}


@pytest.mark.parametrize(
    ("name", "check_id", "outcome"),
    [
        ("anscombe-2", "linearity", "violation"),
        ("anscombe-3", "influence", "outliers"),
        ("anscombe-4", "influence", "unit-leverage"),
    ],
)
def test_run_checks_fails_only_the_violated_assumption_of_anscombe_sets(name, check_id, outcome):
    analysis = Analysis.of(example(name))
    assert get_failed_checks(analysis) == {check_id}
    assert run_checks(analysis)[check_id].outcome == outcome


def test_run_checks_is_inconclusive_on_first_anscombe_set():
    assert get_outcomes(Analysis.of(example("anscombe-1"))) == {"small-sample", "single-feature"}


@pytest.mark.parametrize("name", ["perfect fit", "constant target", "zero target"])
def test_run_checks_does_not_grade_rounding_error(name):
    assert get_outcomes(build_analysis(EDGE_CASES[name])) == {"perfect-fit", "single-feature"}


def test_run_checks_accepts_levels_with_one_row():
    x, mean, noise = generate_linear_data()
    columns = {"x": x, "g": ["a", "b"] * 99 + ["c", "d"], "y": mean + noise}
    assert not get_failed_checks(build_analysis(columns))


@pytest.mark.parametrize(("loss", "alpha"), [("ridge", 500.0), ("lasso", 2.0), ("lasso", 1e3)])
@pytest.mark.parametrize("name", ["classic", "curve", "funnel", "drift", "outliers"])
def test_run_checks_gives_same_grades_with_penalty(name, loss, alpha):
    analysis = Analysis.of(example(name))
    assert get_grades(with_model_options(analysis, loss=loss, alpha=alpha)) == get_grades(analysis)


@pytest.mark.parametrize("name", ["classic", "curve", "funnel", "drift", "correlated"])
def test_run_checks_gives_same_failures_with_huber_loss(name):
    analysis = Analysis.of(example(name))
    huber_analysis = with_model_options(analysis, loss="huber")
    assert get_failed_checks(huber_analysis) == get_failed_checks(analysis)


@pytest.mark.parametrize("name", ["tiny", "huge"])
def test_run_checks_is_scale_invariant(name):
    rescaled = {key: values / abs(values).max() for key, values in EDGE_CASES[name].items()}
    assert run_checks(build_analysis(EDGE_CASES[name])) == run_checks(build_analysis(rescaled))


@pytest.mark.parametrize("name", EDGE_CASES)
def test_run_checks_gives_no_false_failure_or_invalid_text_on_edge_cases(name):
    analysis = build_analysis(EDGE_CASES[name])
    is_rank_deficient = name in ("duplicate columns", "more terms than rows")
    assert get_failed_checks(analysis) == ({"collinearity"} if is_rank_deficient else set())
    texts = []
    for check_id, result in run_checks(analysis).items():
        texts += [result.headline, result.message, str(result.statistics)]
        for remedy in list_remedies(analysis, check_id):
            texts += [remedy.label, remedy.description]
    assert not re.search(r"\b(nan|inf|undefined|None\b(?! stands))\b", " ".join(texts))


def test_run_checks_does_not_copy_design_matrix():
    X = np.random.default_rng(0).normal(size=(100_000, 31))
    analysis = build_analysis({f"x{index}": x for index, x in enumerate(X.T)}, target="x0")
    design_bytes = analysis.fitted_model.fit.X.nbytes
    run_checks(Analysis.of(example("classic")))  # Resolve lazy imports before the measurement.
    tracemalloc.start()
    run_checks(analysis)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 0.5 * design_bytes


@pytest.mark.parametrize(("name", "check_id"), FAILED_CHECK_BY_EXAMPLE.items())
def test_find_most_severe_check_returns_violation_of_example(name, check_id):
    results = run_checks(Analysis.of(example(name)))
    assert results[check_id].grade == "fail"
    assert find_most_severe_check(results) == check_id


@pytest.mark.parametrize(("name", "check_id"), FAILED_CHECK_BY_EXAMPLE.items())
def test_list_remedies_starts_with_remedy_that_resolves_all_violations(name, check_id):
    analysis = Analysis.of(example(name))
    remedied = analysis.with_study(list_remedies(analysis, check_id)[0].study)
    assert set(get_grades(remedied).values()) <= {"pass", "handled"}


@pytest.mark.parametrize(("name", "check_id"), FAILED_CHECK_BY_EXAMPLE.items())
def test_list_remedies_gives_convergent_and_reversible_studies(name, check_id):
    analysis = Analysis.of(example(name))
    for remedy in list_remedies(analysis, check_id):
        assert analysis.with_study(remedy.study).run.status == "converged", remedy.id
        if remedy.id != "drop":
            assert [study for _, study in iter_applied_changes(remedy.study)] == [analysis.study]


@pytest.mark.parametrize(
    ("name", "remedy_id", "grade", "check_outcome", "remedy_outcome"),
    [
        ("curve", "polynomial", "pass", "no-violation", "cleared"),
        ("curve", "spline", "pass", "no-violation", "cleared"),
        ("curve", "log-feature", "fail", "violation", "unchanged"),
        ("funnel", "weights", "pass", "no-violation", "cleared"),
        ("funnel", "log-target", "caution", "slight-violation", "improved"),
        ("funnel", "hc3", "handled", "robust-errors", "not-comparable"),
        ("outliers", "exclude", "pass", "no-violation", "cleared"),
        ("outliers", "huber", "handled", "robust-loss", "not-comparable"),
        ("correlated", "drop", "pass", "single-feature", "cleared"),
        ("correlated", "lasso", "handled", "sufficient-penalty", "not-comparable"),
        ("correlated", "ridge", "fail", "insufficient-penalty", "unchanged"),
        ("drift", "newey_west", "handled", "robust-errors", "not-comparable"),
        ("drift", "ordered-folds", "fail", "ordered-folds", "unchanged"),
    ],
)
def test_classify_remedy_outcome_on_examples(name, remedy_id, grade, check_outcome, remedy_outcome):
    analysis, check_id = Analysis.of(example(name)), FAILED_CHECK_BY_EXAMPLE[name]
    after = run_checks(apply_remedy(analysis, check_id, remedy_id))[check_id]
    assert (after.grade, after.outcome) == (grade, check_outcome)
    assert classify_remedy_outcome(run_checks(analysis)[check_id], after) == remedy_outcome


def test_classify_remedy_outcome_recognizes_fix_of_one_of_two_nonlinear_features():
    a, b, noise = np.random.default_rng(0).uniform(-2, 2, size=(3, 300))
    analysis = build_analysis({"a": a, "b": b, "y": 3 * a**2 + b**2 + noise})
    before = run_checks(analysis)["linearity"]
    after = run_checks(apply_remedy(analysis, "linearity", "polynomial"))["linearity"]
    assert (before.feature_names[0], after.feature_names) == ("a", ("b",))
    assert classify_remedy_outcome(before, after) == "cleared-for-feature"


@pytest.mark.parametrize(
    ("old_grade", "new_grade", "new_features", "expected"),
    [
        ("fail", "pass", (), "That cleared it. Details."),
        ("fail", "fail", ("b",), "That cleared it for a. Details."),
        ("fail", "caution", ("a",), "That helped. Details."),
        ("fail", "fail", ("a",), "That did not clear it. Details."),
        ("caution", "fail", ("b",), "That made it worse. Details."),
        ("fail", "handled", (), "Details."),
    ],
)
def test_format_remedy_outcome_wording(old_grade, new_grade, new_features, expected):
    before = CheckResult(old_grade, "", "", "", {}, feature_names=("a", "b"))
    after = CheckResult(new_grade, "", "", "Details.", {}, feature_names=new_features)
    assert format_remedy_outcome(before, after) == expected
