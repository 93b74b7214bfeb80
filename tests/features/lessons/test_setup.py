import pytest

from linreg_app.features.lessons.setup import build_lesson_setup


@pytest.mark.parametrize("case", ["optimum", "wrong length"])
def test_build_lesson_setup_replaces_unusable_start_with_zeros(default_analysis, case):
    optimum = tuple(default_analysis.fitted_model.fit.theta)
    start = optimum if case == "optimum" else (1.0, 2.0, 3.0)
    assert build_lesson_setup(default_analysis.with_descent(start=start)).descent.start is None


def test_build_lesson_setup_keeps_start_far_from_optimum(default_analysis):
    setup = build_lesson_setup(default_analysis.with_descent(start=(9.0, -2.0)))
    assert setup.descent.start == (9.0, -2.0)
