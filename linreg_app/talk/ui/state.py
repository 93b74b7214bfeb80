"""Access to the session's talks from any page."""

import copy
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast
from uuid import uuid4

import msgspec
import streamlit as st

from linreg_app.analysis.analysis import Analysis
from linreg_app.figures.views import View
from linreg_app.talk.drafts import DraftStore, OutlineRevisions, TalkOutline
from linreg_app.talk.slides import Slide, Talk, ViewState, capture_view_snapshot
from linreg_app.ui.messages import escape_markdown
from linreg_app.ui.row_labels import get_export_label_column
from linreg_app.ui.session import get_workspace
from linreg_app.ui.workspace import Workspace

_CHANNEL_KEY = "talk_outlines"
_OUTBOX_SCRIPT = (Path(__file__).parents[1] / "js" / "editor_outbox.js").read_text(encoding="utf-8")
# A click that ends the typing starts a second run, whose Undo must not overtake the first's edit.
_outline_lock = threading.Lock()


def get_draft_store(workspace: Workspace | None = None) -> DraftStore:
    """Return a copy of the DraftStore of `workspace`, or of the session. See `edit_draft_store`."""
    records = (workspace or get_workspace()).document.records
    return copy.copy(cast(DraftStore, records.get(DraftStore, DraftStore())))


@contextmanager
def edit_draft_store(description: str | None) -> Iterator[DraftStore]:
    """Yield a copy of the session's DraftStore, and store it afterwards if it has changed.

    `description` completes "Undo …". It is None for the creation of a draft, which is not undone.
    """
    apply_pending_outlines()
    draft_store = get_draft_store()
    yield draft_store
    if draft_store != get_draft_store():
        get_workspace().set_record(draft_store, description)


def render_outline_channel() -> None:
    """Apply the editor's edits and acknowledge them. Call it at the start of every page's run."""
    apply_pending_outlines()
    revisions = get_workspace().get_feature_state(OutlineRevisions).by_kind
    with st.container(key="outline_channel"):
        st.components.v2.component("linreg_outline_outbox", js=_OUTBOX_SCRIPT)(
            key=_CHANNEL_KEY,
            # A new nonce in each run makes the browser repeat an outline that was dropped.
            data={"applied_revisions": revisions, "nonce": uuid4().hex},
            # A download reruns only a fragment, but this callback still precedes it.
            on_outlines_change=apply_pending_outlines,
        )


def apply_pending_outlines() -> None:
    """Apply the edits that the editor has sent since the last call, as undoable changes."""
    workspace = get_workspace()
    revisions = workspace.get_feature_state(OutlineRevisions).by_kind
    contents = st.session_state.get(_CHANNEL_KEY, {}).get("outlines") or []
    with _outline_lock:
        for content in contents:
            if content["revision"] <= revisions.get(content["kind"], 0):
                continue
            # An invalid outline is acknowledged too, or the browser would repeat it forever.
            revisions[content["kind"]] = content["revision"]
            draft_store = get_draft_store(workspace)
            if change := draft_store.apply_outline(msgspec.convert(content, TalkOutline)):
                workspace.set_record(draft_store, *change)


def get_current_talk() -> Talk | None:
    """Return the selected talk, or None if it is empty or its draft has yet to be built."""
    draft_store = get_draft_store()
    draft = draft_store.drafts.get(draft_store.selected_kind)
    if not draft or (draft_store.is_stale(get_workspace().analysis) and not draft.is_edited):
        return None
    return draft.talk if draft.talk.slides else None


def create_talk_getter() -> Callable[[], Talk]:
    """Return a function that gives the selected talk with the text just typed, or raises FitError.

    It reads no session state, so a download can call it from another thread.
    """
    workspace = get_workspace()
    return lambda: get_draft_store(workspace).get_selected_draft(workspace.analysis).talk


def add_view_to_talk(
    view: View, analysis: Analysis, options: Mapping[str, Any], view_state: object
) -> str:
    """Append a snapshot of `view` to the custom talk, select that talk, and return a notice.

    `view_state` is the player's view state as the browser sent it, and is validated here.
    """

    def build_slide() -> Slide:
        tables = get_draft_store().custom_draft.talk.tables
        label_column = get_export_label_column(analysis.table)
        snapshot = capture_view_snapshot(view.name, analysis, options, tables, label_column)
        return Slide(view.title, snapshot, view_state=msgspec.convert(view_state, ViewState))

    return add_slide_to_talk(build_slide, selects_talk=True)


def add_slide_to_talk(build_slide: Callable[[], Slide], *, selects_talk: bool = False) -> str:
    """Append the result of `build_slide` to the custom talk, and select it if `selects_talk`.

    Return a notice with the slide's number. After a ValueError, show its message and return "".
    """
    try:
        with edit_draft_store("the addition of a scene to the talk") as draft_store:
            draft_store.add_slides(build_slide())
            if selects_talk:
                draft_store.selected_kind = "own"
    except ValueError as error:
        st.toast(escape_markdown(str(error)))
        return ""
    return f"Added scene {len(draft_store.custom_draft.talk.slides)}"
