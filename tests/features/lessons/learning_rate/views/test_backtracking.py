import numpy as np
import pytest

from linreg_app.figures.views import render
from tests.support.scene_assertions import get_panel


def test_halvings_panel_shows_rejected_rates_in_sequence(default_analysis):
    rejected, accepted = get_panel(render("rescue", default_analysis, times=20), "cuts").marks
    limit = 2 / default_analysis.objective.steepest
    assert rejected.y == pytest.approx(20 * limit / 2 ** np.arange(5), rel=0.005)
    assert accepted.y[0] == rejected.y[-1] / 2 < limit
    assert (np.diff(rejected.first_visible_epochs) > 0).all()
