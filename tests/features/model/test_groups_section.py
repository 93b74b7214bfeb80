"""The groups on the pages, and in the report, links and talks."""

from copy import replace

import numpy as np
import pandas as pd
import pytest

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.model_groups import with_line_structure
from linreg_app.analysis.study import Groups
from linreg_app.export.report import build_report_html
from linreg_app.figures.views import render
from linreg_app.sharing.page_state import PageState
from linreg_app.sharing.query_string import build_link_query, parse_link_query, resolve_file_link
from linreg_app.talk import saved
from linreg_app.talk.slides import Slide, Talk, capture_view_snapshot
from tests.support.app_driver import AppDriver
from tests.support.factories import EDGE_CASES, build_analysis
from tests.support.scene_assertions import assert_drawable_scene

LEVELS = [f"town {letter}" for letter in "abcdefghij"]


def build_town_analysis(features=("x", "g"), groups=Groups(), **model_settings):  # noqa: B008
    """Return ten levels of increasing size. The slope of each is its index."""
    rng = np.random.default_rng(0)
    codes = np.repeat(np.arange(10), np.arange(10, 20))
    x = rng.uniform(0, 5, len(codes))
    columns = {"x": x, "g": np.take(LEVELS, codes), "y": codes * x + rng.normal(size=len(x))}
    analysis = build_analysis(columns, "y", features, **model_settings)
    return analysis.with_study(replace(analysis.study, groups=groups))


def find_panel(scene, panel_id):
    return next(panel for slot in scene.slots for panel in slot if panel.id == panel_id)


def test_model_page_omits_groups_section_without_category():
    assert "Groups" not in AppDriver("model").get_widget("model_section").options


def test_groups_section_sets_terms_and_colored_levels():
    driver = AppDriver("model", build_town_analysis(["x"]))
    driver.set_widget_value("model_section", "groups")
    assert driver.get_case_id("slope-test") == "differ"
    for structure, feature_names, interactions in [
        ("separate", ("x", "g"), (("x", "g"),)),
        ("common", ("x",), ()),
        ("parallel", ("x", "g"), ()),
    ]:
        driver.set_widget_value("line_structure", structure)
        model = driver.study.model
        assert (model.feature_names, model.interactions) == (feature_names, interactions)
    labels = find_panel(driver.rendered_views[-1].scene, "band").labels
    assert [label.name for label in labels] == LEVELS[2:]
    driver.set_widget_value("group_levels", LEVELS[:2])
    driver.navigate_to_page("descent")
    marks = find_panel(driver.rendered_views[-1].scene, "line").marks
    assert [mark.name for mark in marks] == LEVELS[:2]


@pytest.mark.parametrize(
    ("view_name", "panel_id"),
    [
        ("candidates", "candidate-0"),
        ("descent", "line"),
        ("coefficients", "band"),
        ("prediction", "band"),
        ("groups", "band"),
    ],
)
def test_view_colors_rows_and_draws_line_and_band_of_each_level(view_name, panel_id):
    levels = ("town j", "town b")
    analysis = build_town_analysis(groups=Groups("g", levels), interactions=(("x", "g"),))
    panel, frame = find_panel(render(view_name, analysis), panel_id), analysis.table.frame
    points, *traces = panel.figure["data"]
    colors = pd.Series(points["marker"]["color"], frame.index)
    assert [label.name for label in panel.labels] == list(levels)
    for level, label in zip(levels, panel.labels, strict=True):
        rows, color = frame[frame["g"] == level], f"@{label.color_token}"
        assert list(colors.index[colors == color]) == list(rows.index)
        (line,) = (trace for trace in traces if trace.get("line", {}).get("color") == color)
        expected_y = np.polyval(np.polyfit(rows["x"], rows["y"], 1), line["x"])
        assert line["y"] == pytest.approx(expected_y)
        assert line["x"][[0, -1]] == pytest.approx([rows["x"].min(), rows["x"].max()])
        assert any(trace.get("fillcolor", "").startswith(color) for trace in traces)


def test_descent_view_moves_line_of_each_level_to_its_optimum():
    analysis = build_town_analysis(interactions=(("x", "g"),))
    marks = find_panel(render("descent", analysis), "line").marks
    for mark, (_, rows) in zip(marks, list(analysis.table.frame.groupby("g"))[2:], strict=True):
        assert mark.y.constant == pytest.approx(
            np.polyval(np.polyfit(rows["x"], rows["y"], 1), mark.x)
        )


def test_prediction_view_draws_uncolored_level_up_to_input():
    scene = render("prediction", build_town_analysis(), values={"g": "town a", "x": 9.0})
    label = find_panel(scene, "band").labels[-1]
    assert (label.name, label.x[-1]) == ("town a", 9.0)


def test_groups_view_connects_series_of_each_level_and_gives_trend_per_unit():
    dates = pd.date_range("2020-01-01", periods=48, freq="MS").repeat(2)
    years = (dates - dates[0]).days.to_numpy() / 365.25
    y = np.tile([10, 30], 48) * years + np.random.default_rng(0).normal(size=96)
    columns = {"day": dates, "g": ["a", "b"] * 48, "y": y}
    scene = render("groups", build_analysis(columns, interactions=(("day", "g"),)))
    series = find_panel(scene, "band").figure["data"][1:3]
    assert [list(trace["y"]) for trace in series] == [list(y[::2]), list(y[1::2])]
    points = [trace for trace in find_panel(scene, "slopes").figure["data"] if "marker" in trace]
    assert [trace["x"][0] for trace in points] == pytest.approx([10, 30], rel=0.03)


@pytest.mark.parametrize("table_name", sorted(set(EDGE_CASES) - {"500 terms", "categories only"}))
@pytest.mark.parametrize("structure", ["common", "parallel", "separate"])
def test_grouped_views_render_on_edge_case(table_name, structure):
    frame = pd.DataFrame(EDGE_CASES[table_name])
    frame["g"] = np.take(["a", "b"], np.arange(len(frame)) % 2)
    analysis, feature_name = build_analysis(frame), frame.columns[0]
    model = with_line_structure(analysis, feature_name, "g", structure)
    analysis = analysis.with_study(analysis.study.with_model(model).with_descent(epochs=3))
    for view_name in ("candidates", "descent", "coefficients", "prediction"):
        assert_drawable_scene(render(view_name, analysis))
    if frame[feature_name].nunique() > 1:
        assert_drawable_scene(render("groups", analysis, group="g"))


def test_link_restores_groups_and_omits_their_names():
    analysis = build_town_analysis(groups=Groups("g", ("town b",)), interactions=(("x", "g"),))
    query = build_link_query(analysis, PageState())
    assert "town" not in str(query)
    restored = resolve_file_link(parse_link_query(query), analysis.table, analysis.study)
    assert restored == (analysis.study, [])


@pytest.mark.parametrize(("view_name", "options"), [("groups", {"group": "g"}), ("descent", {})])
def test_talk_keeps_group_column_of_common_line_only_in_groups_view(view_name, options):
    analysis = build_town_analysis(["x"], Groups("g", ("town b",)))
    content = saved.save(
        Talk("", (Slide("", capture_view_snapshot(view_name, analysis, options)),))
    )
    snapshot = saved.load(content).slides[0].snapshot
    assert (b"town" in content) == (view_name == "groups")
    scene = render(view_name, Analysis(snapshot.table, snapshot.study), **snapshot.options)
    assert scene.slots[0][0].legend == render(view_name, analysis, **options).slots[0][0].legend


def test_report_has_slope_of_each_level():
    analysis = build_town_analysis(interactions=(("x", "g"),))
    html = build_report_html(analysis)
    assert '<figure id="groups"' in html
    rows = analysis.table.frame.query("g == 'town e'")
    assert f"+ {np.polyfit(rows['x'], rows['y'], 1)[0]:.4g} x<" in html
