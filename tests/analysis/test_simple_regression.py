from linreg_app.analysis.simple_regression import build_simple_regression
from linreg_app.analysis.study import GeneratedSource
from tests.support.lesson_cases import build_lesson_case


def test_simple_regression_uses_most_correlated_numeric_feature():
    analysis = build_simple_regression(build_lesson_case("houses"))
    assert analysis.study.model.feature_names == ("Square feet",)


def test_simple_regression_falls_back_to_classic_example_without_numeric_feature():
    analysis = build_simple_regression(build_lesson_case("categories only"))
    assert analysis.study.source == GeneratedSource()
