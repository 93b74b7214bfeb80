"""Segmented controls in which exactly one choice is always selected."""

from collections.abc import Mapping
from typing import Any, Literal, cast

import streamlit as st

from linreg_app.ui.bindings import bind_option


def render_segmented_control[Id](
    label: str,
    labels_by_id: Mapping[Id, str],
    size: Literal["small", "medium"] = "small",
    **widget_arguments: Any,
) -> Id:
    """Render a control for the choices in `labels_by_id`, and return the selected id.

    `widget_arguments` go to `st.segmented_control`, and include those of a binding.
    """
    selected_id = st.segmented_control(
        label,
        list(labels_by_id),
        format_func=labels_by_id.__getitem__,
        required=True,
        size=size,
        **widget_arguments,
    )
    return cast(Id, selected_id)


def render_option_control[Id](
    label: str,
    key: str,
    labels_by_id: Mapping[Id, str],
    default: Id | None = None,
    **widget_arguments: Any,
) -> Id:
    """Render a control for the option `key`, with `label` hidden, and return the selected id.

    The first id in `labels_by_id` is the default unless `default` is given.
    """
    default = next(iter(labels_by_id)) if default is None else default
    binding = bind_option(key, default, labels_by_id.__contains__)
    return render_segmented_control(
        label, labels_by_id, label_visibility="collapsed", **binding, **widget_arguments
    )
