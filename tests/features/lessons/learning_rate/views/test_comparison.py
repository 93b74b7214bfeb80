import numpy as np
import pytest

from linreg_app.figures.coordinates import evaluate_coordinate
from linreg_app.figures.views import render
from tests.support.scene_assertions import assert_valid_scene, get_panel


def render_panel_ids(analysis, **options):
    return [slot[0].id for slot in render("race", analysis, **options).slots]


@pytest.mark.parametrize(
    ("comparison_id", "run_count"), [("rates", 5), ("optimizers", 4), ("batches", 4)]
)
def test_runs_differ_in_symbol_and_line(default_analysis, comparison_id, run_count):
    panel = get_panel(render("race", default_analysis, of=comparison_id, rate=0.3), "excess")
    points = [mark for mark in panel.marks if mark.kind == "points"]
    line_styles = {(mark.dash, mark.size) for mark in panel.marks if mark.kind == "trail"}
    assert len(line_styles) == len({point.symbol for point in points}) == len(points) == run_count
    expected_legend = [(point.color_token, point.symbol) for point in points]
    assert [(entry.color_token, entry.shape) for entry in panel.legend] == expected_legend


def test_steps_lie_on_cross_section_and_scale_error_by_expected_factor(houses_analysis):
    scene = render("race", houses_analysis)
    for run_id, factor in {"small": 0.99, "good": 0.2, "oscillating": -0.92, "large": -1.1}.items():
        panel = get_panel(scene, f"parabola-{run_id}")
        curve, minimum, _ = panel.figure["data"]
        x, y = panel.marks[0].x.values[:4], panel.marks[0].y.values[:4]
        assert y == pytest.approx(np.interp(x, curve["x"], curve["y"]), rel=0.01)
        errors = x - minimum["x"][0]
        assert errors[1:] / errors[:-1] == pytest.approx(factor, abs=0.01)


def test_cross_section_contains_first_step_of_diverging_custom_rate(default_analysis):
    scene = render("race", default_analysis, rate=3.0)
    panel = get_panel(scene, "parabola-own")
    x_min, x_max = panel.figure["layout"]["xaxis"]["range"]
    start, end = (evaluate_coordinate(scene, panel.marks[0].x, index)[0] for index in (0, 1))
    assert x_min < start < (x_min + x_max) / 2 < end < x_max


@pytest.mark.parametrize("rate", [1e-300, 1e100])
def test_scene_is_valid_at_extreme_custom_rate(default_analysis, rate):
    assert_valid_scene(render("race", default_analysis, rate=rate))


def test_options_select_runs_and_slots(default_analysis):
    panel_ids = render_panel_ids(default_analysis, racers=["small", "large"], slots=["each"])
    assert panel_ids == ["parabola-small", "parabola-large"]
    assert render_panel_ids(default_analysis, slots=["contours"]) == ["contours"]


def test_invalid_options_fall_back_to_defaults(default_analysis):
    options = {"of": "unknown", "racers": ["unknown"], "slots": ["unknown"], "rate": -1}
    assert render_panel_ids(default_analysis, **options) == render_panel_ids(default_analysis)
