import re

import numpy as np
import pytest

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import Feature
from linreg_app.common.progress import use_progress_listener
from linreg_app.export.talk_html import talk_html
from linreg_app.features.diagnostics.registry import CHECKS, list_remedies
from linreg_app.talk import built_in, saved
from linreg_app.talk.rendering import iter_rendered_slides
from linreg_app.talk.speaker_notes import SLIDE_TEXTS
from linreg_app.talk.statistics_talk import get_statistics_talk
from tests.support.factories import EDGE_CASES, build_analysis
from tests.support.talk_factories import get_scene_ids, get_slide_captions

_rng = np.random.default_rng(3)
DOSE, AGE, NOISE = _rng.uniform(100, 900, 200), _rng.uniform(1, 3, 200), _rng.normal(size=200)
EXPECTED_STATUSES = {"descent": "converged", "too-small": "unfinished", "too-large": "diverged"}


def get_text_ids(talk):
    """Return the key in `SLIDE_TEXTS` of each slide's headline and notes, by slide id."""
    ids_by_text = {text: text_id for text_id, text in SLIDE_TEXTS.items()}
    return {slide.id: ids_by_text[slide.headline, slide.notes] for slide in talk.slides[1:-1]}


def get_footers(talk):
    pairs = zip(talk.slides, iter_rendered_slides(talk), strict=True)
    return {slide.id: rendered_slide.footer for slide, rendered_slide in pairs if slide.snapshot}


def get_snapshot(talk, slide_id):
    return next(slide.snapshot for slide in talk.slides if slide.id == slide_id)


def build_slide_analysis(talk, slide_id):
    snapshot = get_snapshot(talk, slide_id)
    table, study = snapshot.table, snapshot.study
    return Analysis(table, study) if table else Analysis.of(study)


def compute_run_statuses(talk):
    return {
        slide_id: build_slide_analysis(talk, slide_id).run.status for slide_id in EXPECTED_STATUSES
    }


def apply_slide_remedy(talk):
    """Return the analysis of the remedy slide, with the slide's remedy applied."""
    analysis = build_slide_analysis(talk, "remedy")
    studies = {remedy.id: remedy.study for remedy in list_remedies(analysis, "linearity")}
    return analysis.with_study(studies[get_snapshot(talk, "remedy").options["remedy"]])


def test_example_talk_uses_default_text_of_each_slide():
    talk = built_in.on_examples()
    text_ids = get_text_ids(talk)
    assert len(text_ids) == 12
    assert list(text_ids.values()) == list(text_ids)
    assert all(slide.notes for slide in talk.slides)


def test_built_in_talks_open_with_title_and_close_with_bullets():
    data_talk = built_in.build_talk_from_data(build_analysis({"x": DOSE, "Gain": NOISE}, "Gain"))
    for talk in built_in.on_examples(), get_statistics_talk(), data_talk:
        title, *view_slides, summary = talk.slides
        assert (title.layout, title.headline, summary.layout) == ("title", talk.title, "text")
        assert {slide.layout for slide in view_slides} == {"view"}
        assert {line[:2] for line in summary.text.splitlines()} == {"- "}
    assert "Gain in test.csv" in data_talk.slides[0].text


def test_example_talk_runs_have_statuses_that_headlines_state():
    assert compute_run_statuses(built_in.on_examples()) == EXPECTED_STATUSES


def test_example_talk_remedy_resolves_failed_linearity_check():
    talk, check = built_in.on_examples(), CHECKS["linearity"]
    assert check.evaluate(build_slide_analysis(talk, "residuals")).grade == "fail"
    assert check.evaluate(apply_slide_remedy(talk)).grade == "pass"


def test_example_talk_has_same_scenes_after_save_and_load():
    talk = built_in.on_examples()
    assert get_scene_ids(saved.load(saved.save(talk))) == get_scene_ids(talk)


def test_example_talk_html_is_within_size_limit():
    assert len(talk_html(built_in.on_examples()).encode()) <= 6_500_000


def test_build_talk_from_data_uses_nonlinear_data_for_every_slide():
    columns = {"Dose": DOSE, "Response": (DOSE / 100) ** 2 + NOISE}
    talk = built_in.build_talk_from_data(build_analysis(columns, "Response"))
    assert set(get_footers(talk).values()) == {"test.csv · Response from Dose"}
    assert get_text_ids(talk)["residuals"] == "residuals"
    assert apply_slide_remedy(talk).study.model.features == (Feature("Dose", degree=2),)


def test_build_talk_from_data_uses_alternative_texts_for_linear_well_scaled_data():
    age, dose = AGE - 2, (DOSE - 500) / 400
    columns = {"Age": age, "Dose": dose, "Response": age + 9 * dose + NOISE}
    talk = built_in.build_talk_from_data(build_analysis(columns, "Response"))
    text_ids, footers = get_text_ids(talk), get_footers(talk)
    assert text_ids["data"] == "multiple-features"
    assert text_ids["valley"] == "no-valley"
    assert text_ids["residuals"] == "no-curve"
    assert footers["bowl"] == "test.csv · Response from Dose"
    assert footers["remedy"].startswith("Example: Curve")


@pytest.mark.parametrize("name", EDGE_CASES)
@pytest.mark.slow
def test_build_talk_from_data_gives_all_slides_and_expected_statuses_for_edge_case(name):
    talk = built_in.build_talk_from_data(build_analysis(EDGE_CASES[name]))
    assert len(get_text_ids(talk)) == 12
    captions = " ".join(get_slide_captions(talk))
    assert not re.search(r"\b(nan|inf|undefined)\b", captions, re.IGNORECASE)
    assert compute_run_statuses(talk) == EXPECTED_STATUSES


def test_build_talk_from_data_progress_never_decreases_by_a_whole_slide():
    fractions = []

    def record_progress(task, fraction):
        if "talk" in task:
            fractions.append(fraction)

    with use_progress_listener(record_progress):
        built_in.build_talk_from_data(build_analysis({"x": DOSE, "y": DOSE + NOISE}))
    assert len(fractions) > 12
    assert fractions[-1] > 0.9
    assert max(np.maximum.accumulate(fractions) - fractions) < 1 / 12
