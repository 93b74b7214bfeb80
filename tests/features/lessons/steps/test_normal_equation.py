import numpy as np
import pytest

from linreg_app.features.lessons.steps.normal_equation import build_normal_equation
from tests.support.lesson_cases import LESSON_COLUMNS, build_lesson_case


@pytest.mark.parametrize("case_name", ["two features", "weights", "no intercept"])
def test_build_normal_equation_matches_products_of_rows(case_name):
    A = np.c_[np.ones(30), LESSON_COLUMNS["x"], LESSON_COLUMNS["z"]]
    if case_name == "no intercept":
        A = A[:, 1:]
    weights = LESSON_COLUMNS["weight"] if case_name == "weights" else np.ones(30)
    weighted_transpose = weights / weights.mean() * A.T
    equation = build_normal_equation(build_lesson_case(case_name).fitted_model)
    assert pytest.approx(A[:3]) == equation.X
    assert equation.gram == pytest.approx(weighted_transpose @ A)
    assert equation.right_hand_side == pytest.approx(weighted_transpose @ LESSON_COLUMNS["y"])
    assert equation.theta == pytest.approx(np.linalg.solve(equation.gram, equation.right_hand_side))
    assert equation.is_invertible


@pytest.mark.parametrize(
    "case_name", ["duplicate columns", "constant feature", "more terms than rows"]
)
def test_build_normal_equation_detects_singular_matrix(case_name):
    assert not build_normal_equation(build_lesson_case(case_name).fitted_model).is_invertible
