"""Every optimizer, batch size and remedy on the edge-case tables, compared with NumPy's lstsq."""

import numpy as np
import pytest

from linreg.optimizers import OPTIMIZERS
from linreg_app.features.descent.convergence_report import build_convergence_report
from linreg_app.features.diagnostics.registry import CHECKS, list_remedies, run_checks
from linreg_app.figures.views import render
from tests.support.factories import EDGE_CASES, build_analysis
from tests.support.scene_assertions import assert_drawable_scene, assert_no_nan

DESCENT_SETTINGS = [
    {"scaling": "none", "epochs": 20},
    *({"optimizer": name} for name in OPTIMIZERS),
    *({"optimizer": name, "learning_rate": 1e3, "epochs": 20} for name in OPTIMIZERS),
    *({"optimizer": name, "batch_size": 4, "epochs": 8} for name in OPTIMIZERS),
    {"batch_size": 1, "epochs": 8},
    {"batch_size": 32, "decay": True, "epochs": 8},
]
LARGE_CASE_SETTINGS = DESCENT_SETTINGS[: len(OPTIMIZERS) + 2]
SMALL_CASE_NAMES = [name for name in EDGE_CASES if name != "500 terms"]


def compute_prediction_errors(analysis):
    """Return the largest deviation from least squares at the first and last epochs, over std(y)."""
    fit = analysis.fitted_model.fit
    X, y = fit.X, fit.y
    sqrt_weights = np.ones(len(y)) if fit.weights is None else np.sqrt(fit.weights)
    design = np.c_[np.ones(len(y)), (X - X.mean(0)) / np.where(np.ptp(X, 0), np.ptp(X, 0), 1)]
    expected = design @ np.linalg.lstsq(sqrt_weights[:, None] * design, sqrt_weights * y)[0]
    thetas = analysis.objective.to_data(analysis.run.path[[0, -1]])
    errors = np.abs(thetas[:, :1] + thetas[:, 1:] @ X.T - expected).max(axis=1)
    return errors / (y.std() if np.ptp(y) else abs(y[0]) or 1.0)


def assert_status_matches_errors(analysis):
    report = build_convergence_report(analysis)
    initial_error, final_error = compute_prediction_errors(analysis)
    assert_no_nan([report.text])
    if report.status == "converged":
        assert final_error < 0.02, report.text
    elif report.status == "diverged":
        assert final_error > initial_error, report.text
    else:
        assert final_error > 1e-5, report.text


@pytest.mark.parametrize("case_name", EDGE_CASES)
def test_convergence_report_has_correct_status_and_converging_fix(case_name):
    base_analysis = build_analysis(EDGE_CASES[case_name])
    for settings in DESCENT_SETTINGS if case_name in SMALL_CASE_NAMES else LARGE_CASE_SETTINGS:
        analysis = base_analysis.with_descent(**settings)
        assert_drawable_scene(render("descent", analysis))
        assert_status_matches_errors(analysis)
        report = build_convergence_report(analysis)
        if report.status != "converged":
            fixed_analysis = base_analysis.with_study(report.fix.study)
            assert_status_matches_errors(fixed_analysis)
            assert build_convergence_report(fixed_analysis).status == "converged", settings


@pytest.mark.parametrize("case_name", SMALL_CASE_NAMES)
def test_remedies_can_be_checked_and_rendered_and_converge(case_name):
    analysis = build_analysis(EDGE_CASES[case_name])
    remedies = [
        (check_id, remedy)
        for check_id in CHECKS
        for remedy in list_remedies(analysis, check_id)
        if remedy.study
    ]
    assert remedies
    for check_id, remedy in remedies:
        remedied_analysis = analysis.with_study(remedy.study)
        assert list(run_checks(remedied_analysis)) == list(CHECKS)
        assert_drawable_scene(render("remedy", analysis, check=check_id, remedy=remedy.id))
        if remedy.study.model.loss == "squares":
            assert_status_matches_errors(remedied_analysis)
        assert build_convergence_report(remedied_analysis).status == "converged", remedy.id
