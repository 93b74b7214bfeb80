"""The talk editor, with its slide list, preview and presenter, as a Streamlit component."""

from typing import Any

import msgspec
import streamlit as st

from linreg_app.player.serialization import compute_content_hash
from linreg_app.talk.drafts import Draft, OutlineRevisions
from linreg_app.talk.rendering import build_talk_payload
from linreg_app.talk.slides import (
    MAX_HEADLINE_LENGTH,
    MAX_NOTES_LENGTH,
    MAX_SLIDES,
    MAX_TEXT_LENGTH,
    Slide,
)
from linreg_app.talk.ui.state import (
    add_slide_to_talk,
    apply_pending_outlines,
    edit_draft_store,
    get_current_talk,
    get_draft_store,
)
from linreg_app.ui.component_scripts import register_component
from linreg_app.ui.player_states import get_linked_player_state
from linreg_app.ui.session import get_feature_state

_EDITOR_KEY = "talk_editor"
_editor_component = register_component("talk")


def render_talk_editor(draft: Draft) -> None:
    """Render the editor of `draft`. Its edits arrive through `render_outline_channel`."""
    kind = get_draft_store().selected_kind
    slides, scene_store = build_talk_payload(draft.talk)
    chunk_hash, chunk_content = _build_static_chunk(scene_store)
    message = {
        "id": draft.id,
        "title": draft.talk.title,
        "slides": slides,
        "kind": kind,
        "revision": get_feature_state(OutlineRevisions).by_kind.get(kind, 0),
        "chunk_hash": chunk_hash,
        "link_state": get_linked_player_state("talk"),
        "limits": {
            "headline": MAX_HEADLINE_LENGTH,
            "text": MAX_TEXT_LENGTH,
            "notes": MAX_NOTES_LENGTH,
            "slides": MAX_SLIDES,
        },
    }

    def copy_slide() -> None:
        slide_id = st.session_state.get(_EDITOR_KEY, {}).get("copy")
        apply_pending_outlines()
        talk = get_current_talk() or draft.talk
        source_slide = next((slide for slide in talk.slides if slide.id == slide_id), None)
        if source_slide and (notice := add_slide_to_talk(lambda: source_slide)):
            st.toast(f"{notice} to your talk.", duration=3)

    with st.container(key="talk", gap=None):
        _editor_component(key="talk_chunk", data=chunk_content)
        _editor_component(
            key=_EDITOR_KEY,
            data=msgspec.json.encode(message),
            on_copy_change=copy_slide,
        )


def render_add_title_button(draft: Draft) -> None:
    """Render a button that starts the empty `draft`, which has no editor, with a title slide."""

    def add_title_slide() -> None:
        with edit_draft_store("the addition of a title to the talk") as draft_store:
            title_slide = Slide(draft.talk.title, layout="title")
            draft_store.replace_selected_slides((title_slide,))

    st.button("Add title", "talk_add_title", on_click=add_title_slide)


def _build_static_chunk(scene_store: dict[str, Any]) -> tuple[str, bytes]:
    """Return the chunk's hash and its content, which is the hash followed by JSON."""
    chunk_hash = compute_content_hash("".join(sorted(scene_store["scenes"])).encode())
    # Streamlit resends an element whenever its bytes change, so the order must be deterministic.
    sorted_store = {name: dict(sorted(entries.items())) for name, entries in scene_store.items()}
    return chunk_hash, chunk_hash.encode() + msgspec.json.encode(sorted_store)
