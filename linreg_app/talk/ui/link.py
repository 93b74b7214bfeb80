"""The part of the Talk page that a link holds: which talk is selected, but not its slides."""

from linreg_app.talk.drafts import TalkKind
from linreg_app.talk.ui.state import edit_draft_store
from linreg_app.ui.bindings import report_unshared_item, resolve_option, set_option

_KIND_OPTION_KEY = "talk"


def sync_talk_with_link() -> None:
    """Select the talk of an opened link, and add the selected talk to the page's link."""
    with edit_draft_store(None) as draft_store:
        set_option(_KIND_OPTION_KEY, draft_store.selected_kind)
        kind = resolve_option(_KIND_OPTION_KEY, draft_store.selected_kind, value_type=TalkKind)
        draft_store.selected_kind = kind
    if kind == "own":
        report_unshared_item("My talk. Use Save talk, and send that file.")
    elif (draft := draft_store.drafts.get(kind)) and draft.is_edited:
        report_unshared_item("your edits of this talk. Use Save talk, and send that file.")
