import numpy as np
import pytest

from linreg_app.figures.views import render
from tests.support.lesson_cases import build_reference_design
from tests.support.scene_assertions import get_panel


@pytest.mark.parametrize(("run_id", "scaling"), [("raw", "none"), ("scaled", "standard")])
def test_eigenvector_plane_contains_start_on_a_contour(houses_analysis, run_id, scaling):
    panel = get_panel(render("valley", houses_analysis), f"contours-{run_id}")
    x, y = panel.marks[0].x.values[0], panel.marks[0].y.values[0]
    optimum = np.linalg.lstsq(*build_reference_design(houses_analysis, scaling))[0]
    assert np.hypot(x, y) == pytest.approx(np.linalg.norm(optimum))
    upper_halves = [(trace["x"][:41], trace["y"][:41]) for trace in panel.figure["data"][:-1]]
    assert min(abs(np.interp(x, *contour) / abs(y) - 1) for contour in upper_halves) < 0.01


@pytest.mark.parametrize("run_id", ["raw", "scaled"])
def test_contour_note_states_unequal_axis_scales(houses_analysis, run_id):
    panel = get_panel(render("valley", houses_analysis), f"contours-{run_id}")
    assert ("not 1:1" in panel.note) == (panel.figure["layout"]["yaxis"]["scaleratio"] != 1)


def test_slots_option_selects_contour_panels(default_analysis):
    scene = render("valley", default_analysis, slots=["bowls"])
    assert [slot[0].id for slot in scene.slots] == ["contours-raw", "contours-scaled"]
