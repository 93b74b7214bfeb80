import numpy as np
import pytest

from linreg_app.features.lessons.preconditions import UnsuitableDataError
from linreg_app.features.lessons.scaling.correlation import (
    check_correlation_precondition,
    find_most_correlated_pair,
)
from tests.support.factories import build_analysis
from tests.support.lesson_cases import build_lesson_case


def test_find_most_correlated_pair_skips_constant_and_duplicate_columns():
    a, b, y = np.random.default_rng(0).normal(size=(3, 50))
    c = 0.2 * y - a
    analysis = build_analysis({"k": np.ones(50), "a": a, "b": b, "c": c, "duplicate": b, "y": y})
    expected = np.corrcoef(a, c)[0, 1]
    assert find_most_correlated_pair(analysis.fitted_model) == (1, 3, pytest.approx(expected))


def test_check_correlation_precondition_suggests_example_that_meets_it(houses_analysis):
    precondition = check_correlation_precondition(houses_analysis)
    assert check_correlation_precondition(build_lesson_case(precondition.example_name)) is None


def test_check_correlation_precondition_rejects_single_feature(default_analysis):
    with pytest.raises(UnsuitableDataError) as error_info:
        check_correlation_precondition(default_analysis)
    assert error_info.value.example_name == "correlated"
