"""Talks saved by earlier releases load, give the same values, and keep them when saved.

Those in `version_2` hold Studies of format 2. Commit 30b35bb wrote `talk_format_1.json`, and the
values in `expected`, which also apply to the views of `talk_format_2.json`.
"""

import json
from functools import cache
from typing import Any
from unittest.mock import ANY

import pytest

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import Study
from linreg_app.features.diagnostics.registry import list_remedies
from linreg_app.figures.views import every_view, render
from linreg_app.talk.saved import load, save
from linreg_app.talk.slides import Slide, Talk, ViewSnapshot
from tests.compatibility.scene_summary import Summary
from tests.compatibility.stored_values import (
    VERSION_1_DIRECTORY,
    assert_stored_values_match,
    read_json,
    summarize_fit,
    summarize_table,
    summarize_view,
    upgrade_stored_study,
)

TALK_NAMES = ("views", "view_options", "remedies", "studies", "upload")
VERSION_2_DIRECTORY = VERSION_1_DIRECTORY.with_name("version_2")


@cache
def load_talk(talk_name: str) -> Talk:
    return load((VERSION_1_DIRECTORY / "talks" / f"{talk_name}.json").read_bytes())


def read_stored_scenes() -> list[dict[str, Any]]:
    return [scene for name in TALK_NAMES for scene in read_json(f"talks/{name}.json")["scenes"]]


def build_analysis(slide: Slide) -> Analysis:
    snapshot = slide.snapshot
    if snapshot.table:
        return Analysis(snapshot.table, snapshot.study)
    return Analysis.of(snapshot.study)


def summarize_slide(slide: Slide) -> Summary:
    analysis = build_analysis(slide)
    scene = render(slide.snapshot.view_name, analysis, **slide.snapshot.options)
    columns = summarize_table(analysis.table)
    return {"columns": columns} | summarize_fit(analysis) | summarize_view(scene)


def get_saved_option_names(view_name: str) -> set[str]:
    """Return the option names that the current code writes for `view_name`."""
    talk = Talk("", (Slide("", ViewSnapshot(view_name, {}, Study())),))
    return set(json.loads(save(talk))["scenes"][0]["options"])


@pytest.mark.parametrize("talk_name", TALK_NAMES)
def test_slides_give_expected_values(talk_name, subtests):
    expected = read_json(f"expected/{talk_name}.json")
    slides = load_talk(talk_name).slides
    assert [slide.headline for slide in slides] == list(expected)
    for slide in slides:
        with subtests.test(slide.headline):
            assert_stored_values_match(summarize_slide(slide), expected[slide.headline])


@pytest.mark.parametrize("talk_name", TALK_NAMES)
def test_load_then_save_preserves_settings_and_values(talk_name, subtests):
    content, expected_values = save(load_talk(talk_name)), read_json(f"expected/{talk_name}.json")
    scenes, old_scenes = (
        json.loads(content)["scenes"],
        read_json(f"talks/{talk_name}.json")["scenes"],
    )
    for scene, old_scene in zip(scenes, old_scenes, strict=True):
        expected = old_scene | {"layout": "view", "study": upgrade_stored_study(old_scene["study"])}
        # Saving drops the unused data of a file, and with it the settings that select the rest.
        if expected["data"]:
            expected["data"] = ANY
            expected["study"] |= {"source": ANY, "rows": ANY}
        assert scene == expected
    for slide in load(content).slides:
        if slide.snapshot.table:
            with subtests.test(slide.headline):
                expected = expected_values[slide.headline]
                expected.pop("columns", None)
                assert_stored_values_match(summarize_slide(slide), expected)


@pytest.mark.parametrize(
    ("talk_format", "expected_texts"),
    [
        (1, []),
        (
            2,
            [
                (0, "title", "Shops", "Three years of sales\nA second line", "Greet the room."),
                (13, "text", "Summary", "Findings\n- Sales <b>rise</b>\n  - 1.5 a month", ""),
            ],
        ),
    ],
)
def test_version_2_talk_gives_expected_values(talk_format, expected_texts, subtests):
    content = (VERSION_2_DIRECTORY / "talks" / f"talk_format_{talk_format}.json").read_bytes()
    expected = json.loads((VERSION_2_DIRECTORY / "expected" / "talk_format_1.json").read_bytes())
    assert json.loads(content)["version"] == talk_format
    slides = load(content).slides
    texts = [
        (index, slide.layout, slide.headline, slide.text, slide.notes)
        for index, slide in enumerate(slides)
        if not slide.snapshot
    ]
    assert texts == expected_texts
    view_slides = [slide for slide in slides if slide.snapshot]
    assert [slide.headline for slide in view_slides] == list(expected)
    for slide in view_slides:
        with subtests.test(slide.headline):
            assert slide.notes == f"Notes on {slide.headline}.\nA second line."
            assert_stored_values_match(summarize_slide(slide), expected[slide.headline])


def test_stored_remedy_ids_are_offered():
    """An unknown id selects the first remedy, so values alone cannot pin that remedy's id."""
    scenes = read_json("talks/remedies.json")["scenes"]
    for scene, slide in zip(scenes, load_talk("remedies").slides, strict=True):
        if scene["view"] == "remedy":
            remedies = list_remedies(build_analysis(slide), scene["options"]["check"])
            assert scene["options"]["remedy"] in {remedy.id for remedy in remedies}


def test_talks_cover_every_version_1_view_and_option():
    defaults_by_view = read_json("view_defaults.json")
    scenes = read_stored_scenes()
    assert len(defaults_by_view) == 33
    assert {scene["view"] for scene in scenes} == set(defaults_by_view) <= set(every_view())
    for view_name, defaults in defaults_by_view.items():
        non_default_names = {
            name
            for scene in scenes
            if scene["view"] == view_name
            for name, value in scene["options"].items()
            if value != defaults[name]
        }
        assert non_default_names == set(defaults) <= get_saved_option_names(view_name), view_name
