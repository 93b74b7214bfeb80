import numpy as np
import pytest

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.descent_runner import BudgetExceededError
from linreg_app.analysis.study import example
from tests.support.factories import build_analysis


def test_run_over_budget_raises_with_suggested_epoch_count():
    study = example("classic").with_descent(batch_size=1, epochs=100_000)
    with pytest.raises(BudgetExceededError, match="about 30 seconds") as error_info:
        _ = Analysis.of(study).run
    assert 1_000 < error_info.value.suggested_descent.epochs < 100_000


def test_automatic_run_continues_until_small_slope_matches_displayed_digits():
    x = np.arange(20_000) % 10
    y = 1.0 + 2 * x
    y[0] = 1e6
    analysis = build_analysis({"x": x, "y": y})
    theta = analysis.objective.to_data(analysis.run.path[-1])
    assert theta == pytest.approx(np.polyfit(x, y, 1)[::-1], rel=2e-4)
