"""Properties that all views of the Learning rate and Scaling lessons have."""

from copy import replace

import pytest

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import Feature, example
from linreg_app.features.lessons.preconditions import UnsuitableDataError
from linreg_app.figures.views import render
from linreg_app.player import serialize_scenes, to_script_safe_json
from linreg_app.tables.generators import GENERATORS
from linreg_app.tables.samples import SAMPLES
from tests.support.factories import EDGE_CASES, build_analysis
from tests.support.lesson_cases import build_ames_case, build_constant_cost_case
from tests.support.scene_assertions import assert_valid_scene, list_panels

VIEW_CASES = [
    ("race", {}),
    ("race", {"of": "optimizers"}),
    ("race", {"of": "batches"}),
    ("rate-map", {}),
    ("rescue", {}),
    ("valley", {}),
    ("one-rate", {}),
    ("same-line", {}),
    ("correlated", {}),
]


def validate_views(analysis):
    """Assert that each view's Scene is valid, and return the views that reject `analysis`."""
    rejecting_views = []
    for name, options in VIEW_CASES:
        try:
            scene = render(name, analysis, **options)
        except UnsuitableDataError:
            rejecting_views.append(options.get("of", name))
            continue
        assert_valid_scene(scene)
        panel_ids = [panel.id for panel in list_panels(scene)]
        assert len(panel_ids) == len(set(panel_ids))
        assert scene.caption.endswith(".")
    return rejecting_views


@pytest.mark.parametrize("example_name", [*GENERATORS, *SAMPLES])
def test_views_support_every_example(example_name):
    analysis = Analysis.of(example(example_name))
    has_one_feature = len(analysis.study.model.features) == 1
    assert validate_views(analysis) == (["correlated"] if has_one_feature else [])


def test_views_support_many_categorical_terms(reference):
    features = "Gr Liv Area", "Lot Area", "Year Built", "Neighborhood", "House Style", "MS Zoning"
    analysis = build_ames_case(reference, *features)
    assert len(analysis.fitted_model.design.term_names) > 40
    assert validate_views(analysis) == []


@pytest.mark.parametrize("table_name", ["timestamps", "tiny beside huge"])
def test_views_support_extreme_condition_number(table_name):
    analysis = build_analysis(EDGE_CASES[table_name]).with_descent(scaling="none")
    assert set(validate_views(analysis)) <= {"correlated"}


@pytest.mark.parametrize(
    "settings",
    [
        {"intercept": False},
        {"weights": "w"},
        {"transform": "log"},
        {"features": [Feature("x", degree=3)]},
    ],
    ids=lambda settings: next(iter(settings)),
)
def test_views_support_model_settings(settings):
    columns = EDGE_CASES["duplicate columns"]
    analysis = build_analysis(columns | {"w": columns["other"]}, **{"features": ["x"]} | settings)
    assert set(validate_views(analysis)) <= {"correlated"}


def test_views_reject_constant_cost():
    assert len(validate_views(build_constant_cost_case())) == len(VIEW_CASES)


@pytest.mark.parametrize("loss", ["ridge", "lasso", "huber"])
def test_views_ignore_loss_of_model(houses_analysis, loss):
    study = houses_analysis.study
    analysis = Analysis.of(study.with_model(replace(study.model, loss=loss, alpha=900.0)))
    for name, options in VIEW_CASES[2:]:
        expected = render(name, houses_analysis, **options).caption
        assert render(name, analysis, **options).caption == expected


@pytest.mark.parametrize(("name", "slot_id"), [("race", "each"), ("valley", "bowls")])
def test_scene_used_by_talks_is_under_60_kilobytes(houses_analysis, name, slot_id):
    scene = render(name, houses_analysis, slots=[slot_id])
    assert len(to_script_safe_json(serialize_scenes([scene]))) < 60_000


@pytest.mark.parametrize("name", ["same-line", "correlated"])
def test_view_escapes_markup_in_column_names(name):
    markup, columns = "<b>%{x}</b>", EDGE_CASES["duplicate columns"]
    analysis = build_analysis({markup: columns["x"], "other": columns["other"], "y": columns["y"]})
    figures = str([panel.figure for panel in list_panels(render(name, analysis))])
    assert "&lt;b&gt;" in figures
    assert markup not in figures
