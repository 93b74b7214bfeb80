import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

from linreg_app.analysis.covariance import compute_covariance, get_inference_error
from linreg_app.analysis.inference import compute_estimates, compute_feature_f_test
from linreg_app.analysis.study import Feature, Inference
from linreg_app.tables import read_table
from tests.support.factories import EDGE_CASES, build_analysis_from_file, build_fitted_model
from tests.support.reference_models import SEEDS, build_reference_case

CLASSICAL = Inference()


def assert_matches_statsmodels(estimates, expected, confidence_level, rtol):
    values = estimates.to_dataframe().to_numpy()[:, 1:].astype(float)
    bounds = expected.conf_int(1 - confidence_level).T
    expected_values = np.column_stack([expected.params, expected.bse, *bounds, expected.pvalues])
    assert_allclose(values, expected_values, rtol=rtol, atol=1e-9)


@pytest.mark.parametrize("errors", ["classical", "hc3", "newey_west"])
@pytest.mark.parametrize("seed", SEEDS)
def test_compute_estimates_matches_statsmodels(seed, errors):
    case, inference = build_reference_case(seed), Inference(errors)
    confidence_level = (0.9, 0.95, 0.99)[seed % 3]
    lag_count = compute_covariance(case.fitted_model, inference).lag_count
    fit_options = {
        "classical": {},
        "hc3": {"cov_type": "HC3"},
        "newey_west": {
            "cov_type": "HAC",
            "cov_kwds": {"maxlags": lag_count, "use_correction": True},
        },
    }
    expected = case.build_statsmodels_wls().fit(use_t=True, **fit_options[errors])
    estimates = compute_estimates(case.fitted_model, inference, confidence_level)
    assert_matches_statsmodels(estimates, expected, confidence_level, rtol=1e-6)
    assert estimates.f_test.statistic == pytest.approx(float(expected.fvalue), rel=1e-6)
    assert estimates.f_test.p_value == pytest.approx(float(expected.f_pvalue), rel=1e-4)


@pytest.mark.parametrize("seed", SEEDS)
def test_compute_estimates_matches_statsmodels_rlm_for_huber_loss(seed):
    case = build_reference_case(seed, loss="huber", weights=None)
    robust_model = sm.RLM(case.transform_target(case.frame), case.build_design_matrix(case.frame))
    expected = robust_model.fit(conv="coefs", tol=1e-12, maxiter=1000)
    estimates = compute_estimates(case.fitted_model, CLASSICAL)
    assert_matches_statsmodels(estimates, expected, confidence_level=0.95, rtol=1e-4)


def test_compute_feature_f_test_matches_statsmodels_nested_model_comparison():
    case = build_reference_case(0, interactions=())
    reduced = sm.OLS(case.frame["y"], case.build_design_matrix(case.frame)[:, :-2]).fit()
    expected = case.build_statsmodels_wls().fit().compare_f_test(reduced)
    f_test = compute_feature_f_test(case.fitted_model, CLASSICAL, "g")
    assert_allclose([f_test.statistic, f_test.p_value, f_test.term_count], expected)


def test_to_dataframe_omits_intercept_row_without_intercept():
    fitted_model = build_fitted_model({"x": [1, 2, 3], "y": [11, 10, 12]}, intercept=False)
    frame = compute_estimates(fitted_model, CLASSICAL).to_dataframe()
    assert frame["coefficient"].tolist() == pytest.approx([4.785714])


def test_compute_estimates_groups_collinear_terms_and_omits_their_p_values():
    fitted_model = build_fitted_model({"a": [1, 2, 3, 4], "b": [3, 4, 5, 6], "y": [2, 3, 5, 6]})
    estimates = compute_estimates(fitted_model, CLASSICAL)
    assert estimates.collinear_groups == (("a", "b"),)
    assert np.isnan(estimates.p_values).all()
    assert estimates.coefficients[1:].sum() == pytest.approx(1.4)
    assert_allclose(fitted_model.fitted_values, [1.9, 3.3, 4.7, 6.1])
    assert (estimates.f_test.term_count, estimates.f_test.statistic) == (1, pytest.approx(98))


@pytest.mark.parametrize("case_name", ["duplicate columns", "constant among features"])
def test_compute_estimates_keeps_standard_errors_outside_collinear_group(case_name):
    frame = pd.DataFrame(EDGE_CASES[case_name])
    X = frame.drop(columns=["y", "duplicate", "c"], errors="ignore")
    expected = sm.OLS(frame["y"], sm.add_constant(X)).fit().bse.rename({"const": "intercept"})
    estimates = compute_estimates(build_fitted_model(frame), CLASSICAL)
    standard_errors = estimates.to_dataframe().set_index("term")["standard error"].dropna()
    assert list(standard_errors.index) == ["intercept", X.columns[-1]]
    assert_allclose(standard_errors, expected[standard_errors.index])


def test_compute_estimates_omits_only_p_value_of_empty_interaction_cell():
    frame = pd.DataFrame({"g": list("aabbaa") * 4, "h": list("uuuuvv") * 4})
    frame["y"] = np.random.default_rng(0).normal(size=24)
    estimates = compute_estimates(build_fitted_model(frame, interactions=(("g", "h"),)), CLASSICAL)
    expected = sm.OLS(frame["y"], np.c_[np.ones(24), frame.g == "b", frame.h == "v"]).fit()
    assert_allclose(estimates.p_values, [*expected.pvalues, np.nan])
    assert estimates.collinear_groups == (("[g = b] × [h = v]",),)


def test_compute_estimates_has_no_term_for_baseline_level():
    fitted_model = build_fitted_model({"g": list("AABBCC"), "y": [1, 3, 4, 6, 9, 11]})
    estimates = compute_estimates(fitted_model, CLASSICAL)
    assert estimates.term_names == ("intercept", "[g = B]", "[g = C]")
    assert_allclose(estimates.coefficients, [2, 3, 8])
    assert estimates.f_test.denominator_degrees_of_freedom == 3


def test_compute_estimates_recovers_exact_slope_for_timestamps():
    fitted_model = build_fitted_model({"x": 1.7e12 + 1000 * np.arange(4), "y": [1, 3, 5, 7]})
    slope = compute_estimates(fitted_model, CLASSICAL).coefficients[1]
    assert slope == pytest.approx(0.002, rel=1e-12)


@pytest.mark.parametrize(
    ("case_name", "loss"),
    [
        ("dates", "ridge"),
        ("dates", "lasso"),
        ("two rows", "squares"),
        ("more terms than rows", "squares"),
        ("perfect fit", "squares"),
        ("constant target", "squares"),
    ],
)
def test_compute_estimates_gives_only_coefficients_when_inference_is_invalid(case_name, loss):
    fitted_model = build_fitted_model(EDGE_CASES[case_name], loss=loss)
    estimates = compute_estimates(fitted_model, CLASSICAL)
    assert estimates.inference_error == get_inference_error(fitted_model)
    assert list(estimates.to_dataframe()) == ["term", "coefficient"]
    assert estimates.f_test is None


def test_compute_estimates_reproduces_published_coefficients(reference):
    directory = reference / "courses"
    for entry in json.loads((directory / "published.json").read_text()):
        path = directory / entry["file"]
        column_names = list(read_table(path.read_bytes(), path.name).frame.columns)
        # A column is given by name or by index. The target may end in "/<divisor>".
        target, _, divisor = str(entry["target"]).partition("/")
        target = column_names[int(target)] if target.isdigit() else target
        terms = [column_names[key] if isinstance(key, int) else key for key in entry["features"]]
        features = [
            Feature(name, degree=2 if f"{name}^2" in terms else 1)
            for name in terms
            if "^" not in name
        ]
        analysis = build_analysis_from_file(path, target, features)
        estimates = compute_estimates(analysis.fitted_model, CLASSICAL)
        coefficients = estimates.coefficients / float(divisor or 1)
        assert analysis.fitted_model.row_count == entry["n"]
        assert_allclose(coefficients, entry.get("exact_ols", entry["recomputed"]), rtol=1e-10)
        if "method" in entry:
            # These published values are the result of gradient descent, not the exact fit.
            run = analysis.with_descent(learning_rate=0.01, epochs=1500, scaling="none").run
            coefficients = run.path[-1]
        for value, published in zip(coefficients, entry["published_intercept_first"], strict=True):
            decimal_count = len(published.partition(".")[2])
            assert f"{value:.{decimal_count}f}" == published
