import numpy as np
import pytest

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import example
from tests.support.diagnostics_cases import get_grades, get_remedy, with_model_options
from tests.support.factories import build_analysis


@pytest.mark.parametrize(
    ("check_id", "remedy_id", "model_options", "reason"),
    [
        ("variance", "log-target", {}, "y has no log: it is zero or below in 2 rows."),
        ("variance", "sqrt-target", {}, "y has no square root: it is below zero in 1 row."),
        ("linearity", "log-feature", {}, "x has no log: it is zero or below in 1 row."),
        ("linearity", "spline", {"intercept": False}, "A spline needs an intercept."),
        ("collinearity", "drop", {}, "It is the only feature."),
        ("variance", "hc3", {"loss": "ridge"}, "This fit has no standard errors to correct."),
    ],
)
def test_disabled_remedy_has_reason_as_description(check_id, remedy_id, model_options, reason):
    x = np.arange(30.0)
    analysis = build_analysis({"x": x, "y": x**2 - 1}, **model_options)
    remedy = get_remedy(analysis, check_id, remedy_id)
    assert (remedy.study, remedy.description) == (None, reason)


def test_robust_errors_handle_violation_only_without_penalty():
    analysis = Analysis.of(example("funnel").with_inference(errors="hc3"))
    assert get_grades(analysis)["variance"] == "handled"
    assert get_grades(with_model_options(analysis, loss="ridge"))["variance"] == "fail"
