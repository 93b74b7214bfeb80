import numpy as np
import pytest
from numpy.testing import assert_allclose

from linreg_app.analysis.study import Descent
from linreg_app.features.model.solver_comparison import compare_solvers
from tests.support.factories import EDGE_CASES, build_analysis
from tests.support.reference_models import build_reference_case


@pytest.mark.parametrize("seed", [0, 1, 2, 4, 7])
def test_compare_solvers_matches_statsmodels_with_each_solver(seed):
    case = build_reference_case(seed)
    comparison = compare_solvers(case.fitted_model, Descent())
    wls = case.build_statsmodels_wls().fit()
    start_index = 0 if case.model.intercept else 1
    for result in (comparison.exact, comparison.sklearn):
        assert_allclose(result.coefficients[start_index:], wls.params, rtol=1e-6)
    mse = np.average(wls.resid**2, weights=case.fitted_model.fit.weights)
    assert [result.mse for result in comparison.results] == pytest.approx([mse] * 3, rel=1e-3)
    assert comparison.descent.mse > comparison.exact.mse
    assert all(result.elapsed_seconds > 0 for result in comparison.results)
    assert comparison.sklearn_outcome == "same-coefficients"


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize(("loss", "alpha"), [("ridge", 20.0), ("lasso", 0.2), ("ridge", None)])
def test_compare_solvers_passes_same_penalty_to_sklearn(loss, alpha, weights):
    case = build_reference_case(0, loss=loss, alpha=alpha, weights=weights)
    comparison = compare_solvers(case.fitted_model, Descent())
    assert_allclose(comparison.sklearn.coefficients, comparison.exact.coefficients, atol=2e-3)


def test_compare_solvers_scores_last_iterate_of_unfinished_run():
    descent = Descent(learning_rate=0.001, epochs=5)
    comparison = compare_solvers(build_reference_case(0).fitted_model, descent)
    assert comparison.run.status == "unfinished"
    assert comparison.descent.r_squared < 0 < comparison.exact.r_squared


def test_compare_solvers_reports_sklearn_error_on_ill_conditioned_design():
    fitted_model = build_analysis(EDGE_CASES["tiny beside huge"]).fitted_model
    comparison = compare_solvers(fitted_model, Descent())
    assert comparison.sklearn_outcome == "ill-conditioned"
    assert comparison.sklearn.mse > 2 * comparison.exact.mse
    assert "very different sizes" in comparison.explanation


@pytest.mark.parametrize(
    ("loss", "descent", "phrase"),
    [
        ("squares", Descent(), "scikit-learn agrees"),
        (
            "squares",
            Descent(learning_rate=0.001, epochs=5),
            "not yet reached the optimum after 5 epochs",
        ),
        ("squares", Descent(learning_rate=5.0, epochs=50), "diverged"),
        ("huber", Descent(), "another rule"),
    ],
)
def test_compare_solvers_explanation_wording(loss, descent, phrase):
    fitted_model = build_reference_case(0, loss=loss).fitted_model
    assert phrase in compare_solvers(fitted_model, descent).explanation
