import pytest

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import Study
from linreg_app.tables.generators import GENERATORS
from linreg_app.tables.samples import SAMPLES
from tests.support.lesson_cases import build_ames_case, build_lesson_case


@pytest.fixture(params=["default", *GENERATORS, *SAMPLES, "ames"])
def example_analysis(request):
    if request.param == "ames":
        features = "Gr Liv Area", "Year Built", "Overall Qual", "Neighborhood", "House Style"
        return build_ames_case(request.getfixturevalue("reference"), *features)
    return Analysis.of(Study()) if request.param == "default" else build_lesson_case(request.param)
