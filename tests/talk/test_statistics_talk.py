"""The built-in talk on the statistics lessons."""

from linreg_app.talk import saved
from linreg_app.talk.rendering import iter_slide_errors
from linreg_app.talk.statistics_talk import get_statistics_talk
from tests.features.lessons.test_statistics_views import VIEW_NAMES


def test_talk_renders_every_statistics_view_after_saving():
    slides = saved.load(saved.save(get_statistics_talk())).slides
    assert {slide.snapshot.view_name for slide in slides[1:-1]} == set(VIEW_NAMES)
    assert len({slide.id for slide in get_statistics_talk().slides}) == len(slides)
    assert all(slide.notes for slide in slides)
    assert list(iter_slide_errors(slides)) == []
