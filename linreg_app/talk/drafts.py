"""A session's editable talks, and the operations that edit them."""

from copy import replace
from dataclasses import dataclass, field
from typing import Annotated, Literal

from msgspec import Meta

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import FrozenStruct, Study
from linreg_app.talk import built_in
from linreg_app.talk.differences import TalkChange, describe_talk_change
from linreg_app.talk.rendering import iter_slide_errors
from linreg_app.talk.slides import (
    MAX_SLIDES,
    Headline,
    Slide,
    SlideLayout,
    SlideText,
    SpeakerNotes,
    Talk,
    ViewState,
    generate_id,
)
from linreg_app.talk.statistics_talk import get_statistics_talk

type TalkKind = Literal["examples", "data", "statistics", "own"]

CUSTOM_TALK_TITLE = "My talk"


class OutlineEntry(FrozenStruct, frozen=True):
    """The editable fields of the slide with this `id`. A new `id` adds a title or text slide."""

    id: Annotated[str, Meta(max_length=100)]
    headline: Headline
    notes: SpeakerNotes
    view_state: ViewState
    layout: SlideLayout
    text: SlideText

    def build_slide(self, previous_slide: Slide | None) -> Slide | None:
        """Return the edited slide, or None for a view whose snapshot is not in `previous_slide`."""
        if self.layout != "view":
            return Slide(
                self.headline, notes=self.notes, id=self.id, layout=self.layout, text=self.text
            )
        if not previous_slide or not previous_slide.snapshot:
            return None
        return Slide(self.headline, previous_slide.snapshot, self.notes, self.view_state, self.id)


class TalkOutline(FrozenStruct, frozen=True):
    """The editor's full state. It includes all earlier edits, so a lost message loses no edit."""

    kind: TalkKind
    draft_id: str
    revision: int
    """Increases with each edit in the browser."""
    title: Headline
    slides: Annotated[list[OutlineEntry], Meta(max_length=MAX_SLIDES)]


@dataclass(frozen=True)
class Draft:
    """A talk that is being edited."""

    talk: Talk
    source_study: Study | None = None
    """The study that a built-in talk on the loaded data was built from."""
    is_edited: bool = False
    id: str = field(default_factory=generate_id)


@dataclass
class DraftStore:
    """A session's drafts: one for each built-in talk, and a custom talk.

    The undo history shares a stored instance, so its methods are called on a copy.
    """

    selected_kind: TalkKind = "examples"
    drafts: dict[TalkKind, Draft] = field(default_factory=dict)

    def __copy__(self) -> DraftStore:
        """Return a store that can be edited independently."""
        return replace(self, drafts=dict(self.drafts))

    def get_selected_draft(self, analysis: Analysis) -> Draft:
        """Return the draft of `selected_kind`, creating it if needed, or raise FitError.

        The talk on the loaded data is rebuilt when `analysis` changes, unless it has been edited.
        """
        if self.selected_kind == "own":
            return self.custom_draft
        draft = self.drafts.get(self.selected_kind)
        if self.selected_kind == "examples":
            draft = draft or Draft(built_in.on_examples())
        elif self.selected_kind == "statistics":
            draft = draft or Draft(get_statistics_talk())
        elif not draft or (self.is_stale(analysis) and not draft.is_edited):
            self.drafts.pop("data", None)
            # The built-in talk overrides the descent settings, so they cannot make it stale.
            draft = Draft(built_in.build_talk_from_data(analysis), analysis.study.without_descent())
        self.drafts[self.selected_kind] = draft
        return draft

    @property
    def custom_draft(self) -> Draft:
        """The draft of the user's own talk, which starts empty."""
        return self.drafts.setdefault("own", Draft(Talk(CUSTOM_TALK_TITLE)))

    def is_stale(self, analysis: Analysis) -> bool:
        """Return whether the talk on the loaded data is selected, and predates `analysis`."""
        draft = self.drafts.get("data")
        return (
            self.selected_kind == "data"
            and draft is not None
            and draft.source_study != analysis.study.without_descent()
        )

    def add_slides(self, *slides: Slide) -> None:
        """Append copies of `slides` to the custom talk, or raise ValueError beyond `MAX_SLIDES`."""
        talk = self.custom_draft.talk
        if len(talk.slides) + len(slides) > MAX_SLIDES:
            raise ValueError(f"A talk holds at most {MAX_SLIDES} scenes. Remove some first.")
        new_slides = (replace(slide, id=generate_id()) for slide in slides)
        # The new draft id prevents an outline that predates these slides from removing them.
        self.drafts["own"] = Draft(replace(talk, slides=(*talk.slides, *new_slides)))

    def remove_invalid_slides(self) -> list[str]:
        """Remove the custom talk's slides that fail to render, and return a message for each."""
        talk = self.custom_draft.talk
        messages_by_id = {
            slide.id: f"“{slide.headline}” could not be drawn, and was removed. {error}"
            for slide, error in iter_slide_errors(talk.slides)
        }
        if messages_by_id:
            valid_slides = tuple(slide for slide in talk.slides if slide.id not in messages_by_id)
            self.drafts["own"] = Draft(replace(talk, slides=valid_slides))
        return list(messages_by_id.values())

    def apply_outline(self, outline: TalkOutline) -> TalkChange | None:
        """Apply `outline` to its draft and return the change, or None if nothing changes."""
        draft = self.drafts.get(outline.kind)
        if not draft or draft.id != outline.draft_id:
            return None
        previous_slides = {slide.id: slide for slide in draft.talk.slides}
        slides_by_id = {
            entry.id: slide
            for entry in outline.slides
            if (slide := entry.build_slide(previous_slides.get(entry.id)))
        }
        talk = Talk(outline.title, tuple(slides_by_id.values()))
        if talk == draft.talk:
            return None
        self.drafts[outline.kind] = replace(draft, talk=talk, is_edited=True)
        return describe_talk_change(draft.talk, talk)

    def replace_selected_slides(self, slides: tuple[Slide, ...]) -> None:
        """Give the selected draft `slides`, and a new id, so that no earlier outline applies."""
        draft = self.drafts[self.selected_kind]
        talk = replace(draft.talk, slides=slides)
        self.drafts[self.selected_kind] = Draft(talk, draft.source_study, is_edited=True)

    def open_talk(self, talk: Talk) -> None:
        """Replace the custom talk with `talk`, and select it."""
        self.drafts["own"], self.selected_kind = Draft(talk), "own"

    def reset_selected_draft(self) -> None:
        """Discard the selected draft, so that it is created again."""
        self.drafts.pop(self.selected_kind, None)


@dataclass
class OutlineRevisions:
    """The revision of the last outline that has been applied to each talk."""

    by_kind: dict[TalkKind, int] = field(default_factory=dict)
