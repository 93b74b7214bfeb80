import pytest

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import Study, example
from tests.support.lesson_cases import LESSON_CASE_NAMES, build_ames_case, build_lesson_case


@pytest.fixture(params=LESSON_CASE_NAMES)
def any_analysis(request):
    if request.param == "ames":
        features = "Gr Liv Area", "Overall Qual", "Neighborhood", "Central Air"
        return build_ames_case(request.getfixturevalue("reference"), *features)
    return build_lesson_case(request.param)


@pytest.fixture(scope="module")
def default_analysis():
    return Analysis.of(Study())


@pytest.fixture(scope="module")
def houses_analysis():
    return Analysis.of(example("houses"))
