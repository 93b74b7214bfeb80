import numpy as np
import pytest

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.descent_runner import BudgetExceededError
from linreg_app.analysis.study import Study, example
from linreg_app.features.descent.convergence_report import (
    build_convergence_report,
    build_over_budget_report,
)
from linreg_app.tables.generators import GENERATORS
from linreg_app.tables.samples import SAMPLES
from tests.support.factories import EDGE_CASES, build_analysis, build_analysis_from_file


def build_case(name=None, **settings):
    """Return the example or edge case `name`, or the default Study, with the descent `settings`."""
    if name in EDGE_CASES:
        return build_analysis(EDGE_CASES[name]).with_descent(**settings)
    return Analysis.of((example(name) if name else Study()).with_descent(**settings))


def apply_fix(analysis):
    return analysis.with_study(build_convergence_report(analysis).fix.study)


@pytest.mark.parametrize("name", [*GENERATORS, *SAMPLES])
def test_example_converges_to_least_squares_after_enough_epochs_to_animate(name):
    analysis = build_case(name)
    X, y = analysis.fitted_model.fit.X, analysis.fitted_model.fit.y
    design = np.c_[np.ones(len(y)), X]
    expected_predictions = design @ np.linalg.lstsq(design, y)[0]
    theta = analysis.objective.to_data(analysis.run.path[-1])
    assert build_convergence_report(analysis).status == "converged"
    assert np.abs(design @ theta - expected_predictions).max() < 0.01 * y.std()
    assert len(analysis.run.path) > 20


def test_fix_recovers_coefficients_after_divergence():
    analysis = build_analysis({"x": [100, 200, 300], "y": [503, 1003, 1503]})
    analysis = analysis.with_descent(scaling="none", learning_rate=0.01, epochs=100)
    assert build_convergence_report(analysis).id == "above-stable-rate"
    fixed_analysis = apply_fix(analysis)
    theta = fixed_analysis.objective.to_data(fixed_analysis.run.path[-1])
    assert theta == pytest.approx([3, 5], abs=1)


def test_more_epochs_fix_is_sufficient_and_within_ten_percent_of_minimum():
    analysis = build_case(epochs=40)
    report = build_convergence_report(analysis)
    assert (report.id, report.fix.id) == ("too-few-epochs", "more-epochs")
    epochs = report.fix.study.descent.epochs
    assert analysis.with_descent(epochs=epochs).run.status == "converged"
    assert analysis.with_descent(epochs=int(0.9 * epochs)).run.status == "unfinished"


def test_report_suggests_standardizing_when_cost_plateaus_on_unscaled_data(reference):
    analysis = build_analysis_from_file(reference / "courses/Advertising.csv", "Sales", ["TV"])
    analysis = analysis.with_descent(scaling="none", learning_rate=5e-5, epochs=1000)
    assert analysis.run.path[-1, 0] == pytest.approx(0.089, abs=5e-4)
    report = build_convergence_report(analysis)
    assert (report.status, report.id) == ("unfinished", "poor-scaling")
    assert report.fix.id == "standardize"


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"learning_rate": 1e-5, "epochs": 100}, "too-small"),
        ({"learning_rate": 0.1, "epochs": 40}, "too-small"),
        ({"optimizer": "adam", "learning_rate": 1e-5, "epochs": 100}, "too-small"),
        ({"name": "houses", "scaling": "none", "learning_rate": 1e-12, "epochs": 30}, "too-small"),
        ({"name": "houses", "scaling": "none", "epochs": 30}, "limited"),
        ({"learning_rate": "auto", "epochs": 3}, "suitable"),
        ({"learning_rate": 0.968}, "too-large"),
        ({"learning_rate": 1.0}, "too-large"),
        ({"name": "classic", "batch_size": 4}, "too-large"),
    ],
)
def test_report_assesses_learning_rate(settings, expected):
    assert build_convergence_report(build_case(**settings)).rate_assessment == expected


def assert_alternative_fix_finishes_unscaled(analysis):
    analysis = analysis.with_descent(scaling="none", learning_rate="auto", epochs=None)
    report = build_convergence_report(analysis)
    assert (report.status, report.fix.id) == ("unfinished", "standardize")
    fixed = analysis.with_study(report.alternative_fix.study)
    assert (fixed.study.descent.scaling, fixed.run.status) == ("none", "converged")
    fit = analysis.fitted_model.fit
    expected = np.polyfit(fit.X[:, 0], fit.y, 1)[::-1]
    assert fixed.run.path[-1] == pytest.approx(expected, rel=1e-3)


def test_alternative_fix_finishes_unscaled_beyond_epoch_limit():
    x, noise = np.random.default_rng(0).uniform(0, 300, (2, 200))
    assert_alternative_fix_finishes_unscaled(build_analysis({"x": x, "y": 7 + (x + noise) / 20}))


def test_alternative_fix_finishes_unscaled_sales_on_tv(reference):
    path = reference / "courses/Advertising.csv"
    assert_alternative_fix_finishes_unscaled(build_analysis_from_file(path, "Sales", ["TV"]))


def test_report_suggests_decay_at_mini_batch_noise_floor():
    report = build_convergence_report(build_case("classic", batch_size=4))
    assert (report.id, report.fix.id) == ("batch-noise", "decay")
    assert report.fix.study.descent.decay


@pytest.mark.parametrize("name", ["perfect fit", "constant target"])
def test_report_does_not_attribute_momentum_oscillation_to_batch_noise(name):
    analysis = build_case(name, optimizer="momentum", batch_size=4, epochs=8)
    assert build_convergence_report(analysis).id != "batch-noise"
    assert apply_fix(analysis).run.status == "converged"


def test_report_detects_oscillation_just_below_stable_rate():
    analysis = build_case(learning_rate=0.968)
    assert build_convergence_report(analysis).id == "oscillation"
    assert apply_fix(analysis).run.status == "converged"


@pytest.mark.parametrize("name", ["classic", "houses", "correlated", "gapminder"])
@pytest.mark.parametrize(
    "settings",
    [
        {"learning_rate": 50.0, "epochs": 100},
        {"learning_rate": 1e-9, "epochs": 100},
        {"scaling": "none", "epochs": 30},
        {"scaling": "minmax", "epochs": 3, "start": "random"},
        {"optimizer": "momentum", "epochs": 10},
        {"optimizer": "nesterov", "learning_rate": 9.0, "epochs": 50, "cost": "mse"},
        {"optimizer": "adam", "scaling": "none", "epochs": 10},
        {"optimizer": "backoff", "learning_rate": 64.0, "epochs": 1},
        {"batch_size": 32, "epochs": 40},
        {"batch_size": 16, "learning_rate": 5.0, "epochs": 20},
    ],
    ids=str,
)
@pytest.mark.slow
def test_fix_converges(name, settings):
    analysis = build_case(name, **settings)
    if build_convergence_report(analysis).fix:
        analysis = apply_fix(analysis)
    assert analysis.run.status == "converged"


@pytest.mark.parametrize("perturbation_scale", [1e-2, 1e-3, 1e-6])
def test_fix_converges_on_nearly_collinear_columns(perturbation_scale):
    a, perturbation, noise = np.random.default_rng(2).normal(size=(3, 200))
    analysis = build_analysis({"a": a, "b": a + perturbation_scale * perturbation, "y": a + noise})
    assert apply_fix(analysis.with_descent(epochs=100)).run.status == "converged"


def test_over_budget_report_offers_suggested_descent():
    study = Study().with_descent(epochs=1000)
    suggested_study = study.with_descent(epochs=10)
    error = BudgetExceededError("Too long.", suggested_study.descent, "Shorten")
    report = build_over_budget_report(study, error)
    assert (report.status, report.id) == ("unfinished", "over-budget")
    assert report.text == "Too long. Meanwhile, this is plain descent."
    assert (report.fix.id, report.fix.label) == ("within-budget", "Shorten")
    assert report.fix.study == suggested_study


def test_report_detects_start_at_optimum():
    optimum = build_case().fitted_model.objective.optimum
    report = build_convergence_report(build_case(start=tuple(optimum.tolist())))
    assert (report.status, report.id, report.fix) == ("converged", "started-at-optimum", None)
    assert report.text == "Converged at epoch 0: the run began at the optimum."


def test_report_text_states_ratio_when_rate_is_far_above_stable_rate():
    analysis = build_analysis({"x": [100, 200, 300], "y": [503, 1003, 1503]})
    analysis = analysis.with_descent(scaling="none", learning_rate=0.01, epochs=100)
    assert "233 times the stable limit of 4.285e-5" in build_convergence_report(analysis).text


@pytest.mark.parametrize(
    ("settings", "report_id", "expected_text"),
    [
        ({}, "converged", "Converged at epoch 329."),
        (
            {"optimizer": "backoff", "learning_rate": 64.0},
            "converged",
            ", after halving the rate 7 times to 0.5.",
        ),
        (
            {"name": "duplicate columns"},
            "converged",
            "; x and duplicate are collinear, so other",
        ),
        ({"name": "constant feature"}, "converged", "; x is constant, so other"),
        (
            {"learning_rate": 1.0},
            "above-stable-rate",
            "too large, 3.3% over the stable limit of 0.968",
        ),
        (
            {"batch_size": 1, "learning_rate": 0.9, "epochs": 20},
            "overshoot",
            "the rate 0.9 is too large, so the steps overshoot",
        ),
        ({"batch_size": 4}, "batch-noise", "fluctuates around the optimum (batch noise)."),
        ({"learning_rate": 0.968}, "oscillation", "the steps oscillate; the run needs about"),
        (
            {"name": "houses", "scaling": "none", "epochs": 30},
            "poor-scaling",
            "; with standard scaling, 58 would do.",
        ),
        ({"name": "correlated", "epochs": 60}, "correlated-terms", "a and b are so correlated"),
        ({"learning_rate": 1e-5, "epochs": 100}, "low-rate", "at the automatic rate, 54 would do."),
        (
            {"epochs": 40},
            "too-few-epochs",
            "Unfinished after 40 epochs: the rate is too small. The run needs",
        ),
    ],
)
def test_report_text_describes_cause(settings, report_id, expected_text):
    report = build_convergence_report(build_case(**settings))
    assert report.id == report_id
    assert expected_text in report.text


@pytest.mark.parametrize(
    ("settings", "fix_id", "expected_label"),
    [
        ({"epochs": 40}, "more-epochs", "Run 330 epochs"),
        ({"learning_rate": 1.0}, "auto-rate", "Use the automatic rate"),
        ({"name": "houses", "scaling": "none", "epochs": 30}, "standardize", "Standardize"),
    ],
)
def test_fix_label_names_change(settings, fix_id, expected_label):
    fix = build_convergence_report(build_case(**settings)).fix
    assert (fix.id, fix.label) == (fix_id, expected_label)
