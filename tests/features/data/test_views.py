import numpy as np
import pytest

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import Filter, example
from linreg_app.features.data.views import build_candidate_features_scene
from linreg_app.player import serialize_scenes
from tests.support.error_assertions import raises_fit_error
from tests.support.factories import EDGE_CASES, build_analysis
from tests.support.scene_assertions import assert_valid_scene, get_panel


@pytest.fixture
def tips():
    return Analysis.of(example("tips"))


def get_plotted_names(analysis, **options):
    scene = build_candidate_features_scene(analysis, **options)
    return [panel.figure["layout"]["xaxis"]["title"]["text"] for (panel,) in scene.slots]


def test_candidates_view_sorts_columns_by_descending_score(tips):
    assert get_plotted_names(tips)[:2] == ["total_bill", "size"]


def test_candidates_view_shows_univariate_fit_of_numeric_column(tips):
    frame = tips.table.frame
    panel = get_panel(build_candidate_features_scene(tips), "candidate-0")
    assert panel.title == f"R² {frame.tip.corr(frame.total_bill) ** 2:.2f}"
    line, coefficients = panel.figure["data"][1], np.polyfit(frame.total_bill, frame.tip, 1)
    assert line["y"] == pytest.approx(np.polyval(coefficients, line["x"]))


def test_candidates_view_sorts_levels_by_target_mean(tips):
    frame, index = tips.table.frame, get_plotted_names(tips).index("day")
    figure = get_panel(build_candidate_features_scene(tips), f"candidate-{index}").figure
    points, mean_segments = figure["data"]
    means = frame.groupby("day").tip.mean().sort_values()
    assert figure["layout"]["xaxis"]["ticktext"] == means.index.tolist()
    assert mean_segments["y"][::3] == pytest.approx(means.to_numpy())
    assert np.round(points["x"]).tolist() == [means.index.get_loc(day) for day in frame.day]


def test_candidates_view_pages_cover_every_column(tips):
    names = get_plotted_names(tips) + get_plotted_names(tips, first=4)
    assert sorted(names) == sorted(tips.table.frame.columns.drop("tip"))


def test_candidates_view_shows_first_page_for_out_of_range_index(tips):
    assert get_plotted_names(tips, first=40) == get_plotted_names(tips)


def test_candidates_view_has_number_and_label_of_each_included_row():
    analysis = Analysis.of(example("gapminder"))
    analysis = analysis.with_study(analysis.study.with_rows(excluded=(1,)))
    rows = build_candidate_features_scene(analysis).rows
    assert (rows.row_numbers[0], rows.labels[0], len(rows.labels)) == (2, "Afghanistan", 1703)


def test_candidates_view_samples_large_table_with_its_extremes():
    x, y = np.random.default_rng(0).normal(size=(2, 60_000))
    scene = build_candidate_features_scene(build_analysis({"x": x, "y": y}))
    points = get_panel(scene, "candidate-0").figure["data"][0]
    assert len(points["x"]) == 5_000
    assert (points["x"].max(), points["y"].min()) == (x.max(), y.min())
    assert "of 60,000 rows" in scene.caption


def test_candidates_view_is_valid_without_features(tips):
    study = tips.study.with_model(tips.study.model.with_features(()))
    assert_valid_scene(build_candidate_features_scene(tips.with_study(study)))


def test_candidates_view_raises_without_included_rows(tips):
    study = tips.study.with_rows(filters=(Filter("tip", low=100),))
    with raises_fit_error("no-rows"):
        build_candidate_features_scene(tips.with_study(study))


@pytest.mark.parametrize("case_name", EDGE_CASES)
def test_candidates_view_is_valid_and_serializable_for_edge_case(case_name):
    analysis = build_analysis(EDGE_CASES[case_name] | {"empty": np.nan})
    scene = build_candidate_features_scene(analysis)
    assert_valid_scene(scene)
    serialize_scenes([scene])
