import numpy as np
import pytest

from linreg_app.features.lessons.scaling.comparison import (
    check_conditioning_precondition,
    check_fixed_rate_precondition,
    compare_scalings,
)
from tests.support.factories import build_analysis, build_analysis_from_file
from tests.support.lesson_cases import REFERENCE_SCALERS, build_lesson_case, build_reference_design


def test_compare_scalings_matches_known_stability_limits_of_portland_houses(reference):
    path = reference / "courses/ex1data2.txt"
    *features, target = build_analysis_from_file(path, "", ()).table.frame.columns
    analysis = build_analysis_from_file(path, target, features)
    results = compare_scalings(analysis)
    assert results["none"].stability_limit == pytest.approx(4.3282e-7, rel=2e-5)
    # 1.3099 is the limit if the variance divides by n - 1. The app divides by n.
    assert results["standard"].stability_limit == pytest.approx(1.3099 * 46 / 47, rel=5e-5)
    assert check_fixed_rate_precondition(analysis) is None


@pytest.mark.parametrize("scaling", REFERENCE_SCALERS)
def test_compare_scalings_matches_eigenvalues_of_reference_design(houses_analysis, scaling):
    X, _ = build_reference_design(houses_analysis, scaling)
    eigenvalues = np.linalg.svd(X, compute_uv=False) ** 2 / len(X)
    result = compare_scalings(houses_analysis)[scaling]
    assert result.condition_number == pytest.approx(eigenvalues[0] / eigenvalues[-1])
    assert result.stability_limit == pytest.approx(2 / eigenvalues[0])


@pytest.mark.parametrize("scaling", REFERENCE_SCALERS)
def test_compare_scalings_optimum_converts_to_unscaled_fit(houses_analysis, scaling):
    objective = compare_scalings(houses_analysis)[scaling].lesson_setup.objective
    scaled_fit = np.linalg.lstsq(*build_reference_design(houses_analysis, scaling))[0]
    unscaled_fit = np.linalg.lstsq(*build_reference_design(houses_analysis, "none"))[0]
    assert objective.optimum == pytest.approx(scaled_fit)
    slopes = objective.optimum[1:] / objective.scale
    assert [objective.optimum[0] - slopes @ objective.shift, *slopes] == pytest.approx(unscaled_fit)
    assert objective.to_data(objective.optimum) == pytest.approx(unscaled_fit)


def test_check_conditioning_precondition_suggests_example_that_meets_it(default_analysis):
    X, y = build_reference_design(default_analysis, "standard")
    precondition = check_conditioning_precondition(build_analysis({"x": X[:, 1], "y": y}))
    assert check_conditioning_precondition(build_lesson_case(precondition.example_name)) is None


def test_check_fixed_rate_precondition_suggests_example_that_meets_it(default_analysis):
    precondition = check_fixed_rate_precondition(default_analysis)
    assert check_fixed_rate_precondition(build_lesson_case(precondition.example_name)) is None
