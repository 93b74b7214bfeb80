"""Bindings that make a widget show a value of the Study, or a page option.

An option is a choice outside the Study, such as the open section. Links store an option's key and
value, so both are ids: they never change, and a label is never derived from them.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import msgspec
import streamlit as st

from linreg_app.ui.messages import render_message
from linreg_app.ui.session import get_feature_state, get_page_record_types, get_transient_state

type OptionValidator = Callable[[Any], bool]

_UNSET = sentinel("_UNSET")


@dataclass
class OptionState:
    """The options of all pages, by key."""

    values: dict[str, Any] = field(default_factory=dict)
    pending_link_values: dict[str, Any] = field(default_factory=dict)
    """The options of an opened link that have not been validated yet."""


@dataclass
class BindingState:
    """The bindings of the page that the browser shows."""

    page_id: str | None = None
    bound_keys: set[str] = field(default_factory=set)
    shareable_options: dict[str, Any] = field(default_factory=dict)
    unshared_items: list[str] = field(default_factory=list)


def _accept_value(_: Any) -> bool:
    return True


def reset_widget_bindings(page_id: str) -> None:
    """Prepare the bindings for a run of the page `page_id`."""
    state = get_transient_state(BindingState)
    state.shareable_options.clear()
    state.unshared_items.clear()
    get_page_record_types().clear()
    # Each page has its own widgets, even under a key that the previous page used.
    if state.page_id != page_id:
        state.page_id, state.bound_keys = page_id, set()


def bind_widget(key: str, value: Any, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """Return the keyword arguments of a widget that shows `value`.

    `on_change` receives the new value when the user changes the widget.
    """
    bound_keys = get_transient_state(BindingState).bound_keys
    if key not in bound_keys or st.session_state.get(key, _UNSET) != value:
        st.session_state[key] = value
        bound_keys.add(key)
    return {
        "key": key,
        "on_change": lambda: on_change(st.session_state[key]),
        # Otherwise Streamlit sends the value in one run only. If another run follows before the
        # browser mounts the widget, the widget shows its default and reports that as a change.
        # "session" would restore the previous page's value after an interrupted run.
        "persist_state": "page",
    }


def bind_option(
    key: str, default: Any, is_valid: OptionValidator = _accept_value, value_type: Any = None
) -> dict[str, Any]:
    """Return the keyword arguments of a widget for the option `key`. See `resolve_option`."""
    value = resolve_option(key, default, is_valid, value_type)
    return bind_widget(key, value, partial(set_option, key))


def resolve_option(
    key: str, default: Any, is_valid: OptionValidator = _accept_value, value_type: Any = None
) -> Any:
    """Return the value of the option `key`, or `default` if it is unset or fails `is_valid`.

    The option is also read from and written to links. A link's value is converted to `value_type`,
    which defaults to the type of `default`.
    """
    if key in (pending_values := get_feature_state(OptionState).pending_link_values):
        link_value = pending_values.pop(key)
        try:
            value = msgspec.convert(link_value, value_type or type(default))
        except msgspec.ValidationError:
            value = _UNSET
        if value is not _UNSET and is_valid(value):
            set_option(key, value)
        else:
            text = f"Ignored in the link: {key} cannot be {str(link_value)[:40]}."
            render_message(text, "caution")
    value = get_option(key, default)
    if not is_valid(value):
        value = default
    get_shareable_options()[key] = value
    return value


def report_unshared_item(text: str) -> None:
    """Tell the sender of a link to this page what it lacks. `text` follows "Not in the link:"."""
    get_transient_state(BindingState).unshared_items.append(text)


def get_shareable_options() -> dict[str, Any]:
    """Return the options of this run that a link stores, by key."""
    return get_transient_state(BindingState).shareable_options


def set_option(key: str, value: Any) -> None:
    """Store `value` as the option `key`."""
    get_feature_state(OptionState).values[key] = value


def get_option(key: str, default: Any) -> Any:
    """Return the stored value of the option `key`, or `default`. This adds nothing to a link."""
    return get_feature_state(OptionState).values.get(key, default)
