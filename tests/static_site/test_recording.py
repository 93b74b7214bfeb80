import pytest

from linreg_app.analysis.study import example
from linreg_app.features.lessons.scaling.comparison import COMPARED_SCALINGS
from linreg_app.features.lessons.scaling.ui import SCALING_SECTIONS
from linreg_app.features.lessons.scaling.views.conditioning import build_conditioning_scene
from linreg_app.static_site.recording import record_page
from tests.support.app_driver import PROJECT_ROOT


@pytest.fixture(scope="module")
def sections():
    return {section.id: section for section in record_page(PROJECT_ROOT, "scaling")}


def test_record_page_has_state_for_each_choice_of_each_section(sections):
    assert list(sections) == [section.id for section in SCALING_SECTIONS]
    states = sections["valley"].states
    assert [state.scene.caption for state in states] == [
        build_conditioning_scene(state.analysis, scaling=scaling).caption
        for state, scaling in zip(states, COMPARED_SCALINGS, strict=True)
    ]


def test_record_page_resets_options_between_sections(sections):
    for section_id in ("valley", "one-rate", "same-line"):
        (control,) = sections[section_id].controls
        assert COMPARED_SCALINGS[control.default_index] == "standard"


def test_record_page_opens_suggested_example(sections):
    (state,) = sections["correlated"].states
    assert state.analysis.study.source == example("correlated").source
    assert "no-point" not in state.markup
