import pandas as pd
import pytest

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import example
from linreg_app.export.worksheet import list_worksheet_views
from linreg_app.figures.answers import remove_answers
from linreg_app.figures.verdict_detail import verdict_detail
from linreg_app.figures.views import render
from linreg_app.player import serialize_scenes, to_script_safe_json
from linreg_app.tables import Table
from tests.support.scene_assertions import assert_drawable_scene


@pytest.mark.parametrize("example_name", ["classic", "houses", "tips", "drift"])
@pytest.mark.parametrize("learning_rate", [0.1, 5.0])
def test_remove_answers_leaves_no_optimum_or_verdict(example_name, learning_rate):
    analysis = Analysis.of(example(example_name).with_descent(learning_rate=learning_rate))
    for view in list_worksheet_views(analysis, hides_answers=True).values():
        with verdict_detail.set("hidden"):
            scene = remove_answers(view(analysis))
        assert_drawable_scene(scene)
        assert (scene.caption, scene.table) == ("", ())
        text = to_script_safe_json(serialize_scenes([scene]))
        for answer_text in ("exact", "trouble", '"minimum"', '"optimum"', "east squares", "%{z"):
            assert answer_text not in text


def test_remove_answers_keeps_only_rows_and_learned_lines_of_groups():
    frame = pd.DataFrame({"x": range(12), "shop": ["a", "b"] * 6, "y": [1, 5, 2, 7] * 3})
    scene = render("descent", Analysis.from_table(Table("t", frame), "y", ["x", "shop"]))
    panel = next(panel for panel in remove_answers(scene).slots[0] if panel.id == "line")
    assert [trace.get("meta") for trace in panel.figure["data"]] == ["rows"]
    assert [mark.name for mark in panel.marks] == ["a", "b"]
    assert panel.legend == ()
