"""The exchange of the players' view states with the browser, for exports and links."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import streamlit as st

from linreg_app.ui.session import get_transient_state

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


@dataclass
class _LinkedStates:
    states_by_key: dict[str, dict[str, Any]] = field(default_factory=dict)


def request_player_states() -> dict[str, Any] | None:
    """Return the state of each player on the page by key, or None until the browser answers.

    The browser answers once for each mount of the request, as when the export menu opens.
    """
    component = st.components.v2.component("linreg_player_states", js=_SCRIPT)
    with st.container(key="export_view_state"):
        response = component(key="player_states", on_states_change=lambda: None)
    states: dict[str, Any] | None = response.states
    return states


def set_linked_player_states(states_by_key: Mapping[str, Mapping[str, Any]]) -> None:
    """Have each player in `states_by_key` take its state from an opened link."""
    get_transient_state(_LinkedStates).states_by_key = {
        key: {**state, "id": secrets.token_hex(8)} for key, state in states_by_key.items()
    }


def get_linked_player_state(key: str) -> dict[str, Any] | None:
    """Return the state that the last link has for the player `key`, if any.

    Each run sends it, as a run can be interrupted. The browser applies it once, by its `id`.
    """
    return get_transient_state(_LinkedStates).states_by_key.get(key)
