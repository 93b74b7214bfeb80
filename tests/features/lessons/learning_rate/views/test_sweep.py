import pytest

from linreg_app.figures.views import render
from tests.support.scene_assertions import assert_valid_scene


@pytest.mark.parametrize("rate", [1e-300, 1e100])
def test_scene_is_valid_at_extreme_custom_rate(default_analysis, rate):
    assert_valid_scene(render("rate-map", default_analysis, rate=rate))


def test_scene_has_no_timeline_without_run_slot(default_analysis):
    assert render("rate-map", default_analysis, slots=["map"]).timeline is None
