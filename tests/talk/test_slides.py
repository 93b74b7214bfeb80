import gc
import weakref
from copy import replace

import msgspec
import numpy as np
import pytest

from linreg_app.analysis.study import Feature, Filter, Model
from linreg_app.features.diagnostics.views.remedy_comparison import to_before_option
from linreg_app.figures.views import every_view
from linreg_app.player import serialize_scenes
from linreg_app.talk import saved
from linreg_app.talk.rendering import adapt_scene_to_slide, iter_rendered_slides
from tests.support.factories import build_analysis
from tests.support.talk_factories import build_talk, get_scene_ids
from tests.support.time_series import generate_monthly_sales


def build_wide_analysis(features=("a",)):
    """Return an analysis of a table with unused numeric columns and a label column."""
    a, b, c, w, noise = np.random.default_rng(0).uniform(1, 4, (5, 40))
    columns = {"a": a, "b": b, "c": c, "w": w, "y": a**2 + b + 0.1 * noise}
    columns["label"] = [f"person {index}" for index in range(40)]
    return build_analysis(columns, "y", list(features))


def get_captured_columns(*slide_spec):
    return list(build_talk(slide_spec).tables[0].frame)


def test_snapshot_omits_label_column_by_default():
    analysis = build_wide_analysis()
    assert get_captured_columns("descent", analysis) == ["a", "y"]
    assert get_captured_columns("check-influence", analysis) == ["a", "y"]


def test_snapshot_captures_filter_time_and_weight_columns():
    analysis = build_wide_analysis()
    study = analysis.study.with_rows(filters=(Filter("b", low=2),)).with_inference(time="c")
    study = replace(study, model=replace(study.model, weights="w"))
    assert get_captured_columns("descent", analysis.with_study(study)) == ["a", "b", "c", "w", "y"]


def test_snapshot_captures_columns_named_in_view_options():
    analysis = build_wide_analysis()
    options = {"models": msgspec.to_builtins([Model("y", (Feature("c"),))])}
    assert get_captured_columns("pinned-models", analysis, options) == ["a", "c", "y"]
    earlier_study = build_wide_analysis(["a", "b"]).study
    options = {"check": "linearity", "before": to_before_option(earlier_study)}
    assert get_captured_columns("before-and-after", analysis, options) == ["a", "b", "y"]


def test_snapshots_share_columns_and_do_not_retain_source_table():
    analysis = build_wide_analysis()
    other_analysis = analysis.with_study(build_wide_analysis(["a", "b"]).study)
    talk = build_talk(("descent", analysis), ("data", other_analysis))
    list(iter_rendered_slides(talk))
    first, second = (table.frame["a"].to_numpy() for table in talk.tables)
    assert np.shares_memory(first, second)
    assert not np.shares_memory(first, analysis.table.frame["a"].to_numpy())
    table_reference = weakref.ref(analysis.table)
    del analysis, other_analysis
    gc.collect()
    assert table_reference() is None


# "candidates" cannot be added to a talk, and "solvers" shows timings, which vary between runs.
@pytest.mark.parametrize("name", sorted(set(every_view()) - {"candidates", "solvers"}))
def test_snapshot_renders_same_scene_as_page_before_and_after_saving(name):
    analysis = build_wide_analysis(
        ["a"] if name in ("by-eye", "inverse-prediction") else ["a", "b"]
    )
    if name == "forecast":
        frame = generate_monthly_sales().assign(a=np.arange(60) % 7, label="person")
        analysis = build_analysis(frame, "y", [Feature("date", seasons=("month",)), "a"])
    if name == "groups":
        frame = analysis.table.frame.assign(b=np.resize(["p", "q"], len(analysis.table.frame)))
        analysis = build_analysis(frame, "y", ["a", "b"])
    talk = build_talk((name, analysis))
    (rendered_slide,) = iter_rendered_slides(talk)
    # The page shows row labels, and the snapshot omits them.
    columns = dict(analysis.table.frame.drop(columns="label"))
    page_analysis = build_analysis(columns, "y", ["a"]).with_study(analysis.study)
    page_scene = adapt_scene_to_slide(every_view()[name](page_analysis))
    (expected,) = serialize_scenes([page_scene])["scenes"]
    assert rendered_slide.serialized_scenes["scenes"][rendered_slide.selected_index] == expected
    assert get_scene_ids(saved.load(saved.save(talk))) == get_scene_ids(talk)
