import copy
from copy import replace

import pytest

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import Study, example
from linreg_app.talk import built_in
from linreg_app.talk.drafts import DraftStore, OutlineEntry, TalkOutline
from linreg_app.talk.slides import MAX_SLIDES, Slide, Talk, ViewSnapshot

CLASSIC, TIPS = Analysis.of(Study()), Analysis.of(example("tips"))


def build_outline(draft, slides, revision=1, kind="examples"):
    entries = [
        OutlineEntry(
            slide.id, slide.headline, slide.notes, slide.view_state, slide.layout, slide.text
        )
        for slide in slides
    ]
    return TalkOutline(kind, draft.id, revision, "Mine", entries)


def test_apply_outline_does_not_change_other_stores():
    store = DraftStore()
    draft = store.get_selected_draft(CLASSIC)
    store_copy = copy.copy(store)
    first, second, *_ = original_slides = draft.talk.slides
    edited_slides = (replace(second, headline="New", notes="Say"), first)
    store.apply_outline(build_outline(draft, edited_slides))
    assert store.get_selected_draft(CLASSIC).talk == Talk("Mine", edited_slides)
    assert store_copy.get_selected_draft(CLASSIC).talk.slides == original_slides
    assert DraftStore().get_selected_draft(CLASSIC).talk.slides == original_slides


def test_apply_outline_adds_and_edits_text_slides_but_adds_no_view():
    store = DraftStore()
    draft = store.get_selected_draft(CLASSIC)
    title, view, *_ = draft.talk.slides
    slides = (replace(title, text="By Ann"), Slide("New", layout="text", text="- One"), view)
    unknown_view = replace(view, id="unknown")
    change = store.apply_outline(build_outline(draft, [*slides, slides[1], unknown_view]))
    assert store.get_selected_draft(CLASSIC).talk.slides == slides
    assert change.merge_key is None


def test_apply_outline_edits_unselected_draft():
    store = DraftStore()
    draft = store.get_selected_draft(CLASSIC)
    store.selected_kind = "own"
    assert store.apply_outline(build_outline(draft, draft.talk.slides[:2]))
    assert len(store.drafts["examples"].talk.slides) == 2


def test_apply_outline_ignores_replaced_draft():
    store = DraftStore(selected_kind="own")
    first, second, *_ = built_in.on_examples().slides
    store.add_slides(first)
    old_draft = store.custom_draft
    store.add_slides(second)
    assert not store.apply_outline(build_outline(old_draft, old_draft.talk.slides, kind="own"))
    assert len(store.custom_draft.talk.slides) == 2


def test_get_selected_draft_rebuilds_data_talk_unless_edited():
    store = DraftStore(selected_kind="data")
    draft = store.get_selected_draft(CLASSIC)
    assert store.get_selected_draft(CLASSIC.with_descent(learning_rate=0.2)) is draft
    draft = store.get_selected_draft(TIPS)
    assert draft.talk.slides[1].snapshot.study.model.target == "tip"
    store.apply_outline(build_outline(draft, draft.talk.slides, kind="data"))
    assert store.get_selected_draft(CLASSIC).talk.title == "Mine"
    assert store.is_stale(CLASSIC)
    store.reset_selected_draft()
    assert store.get_selected_draft(CLASSIC).talk.slides[1].snapshot.study.model.target == "y"


def test_add_slides_raises_beyond_max_slides():
    store, slide = DraftStore(), built_in.on_examples().slides[0]
    store.add_slides(*[slide] * MAX_SLIDES)
    with pytest.raises(ValueError, match="at most 60"):
        store.add_slides(slide)
    assert len({slide.id for slide in store.custom_draft.talk.slides}) == MAX_SLIDES


def test_remove_invalid_slides_keeps_valid_slides():
    store = DraftStore()
    store.add_slides(
        Slide("Bad", ViewSnapshot("by-eye", {}, example("houses"))),
        built_in.on_examples().slides[0],
    )
    (message,) = store.remove_invalid_slides()
    assert "“Bad” could not be drawn" in message
    assert len(store.custom_draft.talk.slides) == 1
