import pytest

from linreg_app.talk.captions import list_abbreviations, split_sentences
from linreg_app.talk.rendering import build_talk_payload
from tests.support.factories import build_analysis
from tests.support.talk_factories import build_talk

COLUMNS = {"Avg. Area": [1, 2, 3, 5], "city": ["St. Paul", "Ely"] * 2, "y": [2, 3, 5, 6]}


@pytest.mark.parametrize(
    "sentences",
    [
        [],
        ["No full stop"],
        ["The cost is 0.4033.", "x is 2.5 at most!", "Why?"],
        ["Row 12 (Dr. Li (Jr.) and co. Ltd) is influential.", "Check it."],
        ["y rises with log(Avg. Area) in St. Paul.", "It falls with Avg. Area in Ely."],
    ],
)
def test_split_sentences_ignores_decimals_row_labels_and_names(sentences):
    abbreviations = list_abbreviations(build_analysis(COLUMNS).table)
    assert split_sentences(" ".join(sentences), abbreviations) == sentences


def test_build_talk_payload_does_not_split_caption_inside_column_name():
    talk = build_talk(("data", build_analysis(COLUMNS, "y", ["Avg. Area"])))
    (slide,), scene_store = build_talk_payload(talk)
    (scene_id,) = slide["scenes"]
    first, second = scene_store["captions"][scene_id]
    assert f"{first} {second}" == scene_store["scenes"][scene_id]["caption"]
    assert second.endswith("Avg. Area.")
