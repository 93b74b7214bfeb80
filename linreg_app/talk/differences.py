"""Descriptions of the edits of a talk, for the undo history."""

from typing import NamedTuple

from linreg_app.common.formatting import format_count, format_list
from linreg_app.talk.slides import Talk

_LABELS_BY_FIELD = {"headline": "headline", "text": "text", "notes": "notes", "view_state": "view"}


class TalkChange(NamedTuple):
    """A noun phrase for an edit. Consecutive edits of one field have the same `merge_key`."""

    description: str
    merge_key: str | None = None


def describe_talk_change(old_talk: Talk, new_talk: Talk) -> TalkChange:
    """Return the change from `old_talk` to `new_talk`."""
    old_ids, new_ids = ([slide.id for slide in talk.slides] for talk in (old_talk, new_talk))
    if added_count := len(set(new_ids) - set(old_ids)):
        return TalkChange(f"the addition of {format_count(added_count, 'scene')} to the talk")
    if removed_count := len(old_ids) - len(new_ids):
        return TalkChange(f"the removal of {format_count(removed_count, 'scene')} from the talk")
    if old_ids != new_ids:
        return TalkChange("the change of the talk's scene order")
    labels = ["title"] if old_talk.title != new_talk.title else []
    for number, (old, new) in enumerate(zip(old_talk.slides, new_talk.slides, strict=True), 1):
        labels += [
            f"{label} of scene {number}"
            for name, label in _LABELS_BY_FIELD.items()
            if getattr(old, name) != getattr(new, name)
        ]
    description = f"the change of the talk's {format_list(labels, 3)}"
    return TalkChange(description, merge_key=description)
