"""The controls of a recorded section, each with a finite list of choices."""

from dataclasses import dataclass
from html import escape
from typing import Literal

from linreg_app.static_site.markdown import convert_inline_markdown


@dataclass(frozen=True)
class Control:
    """The site's equivalent of the widget `key`."""

    key: str
    kind: Literal["segments", "slider", "counter"]
    """A counter is a button, whose choices are the numbers of clicks."""
    label: str
    choice_labels: list[str]
    default_index: int = 0
    help_text: str = ""
    is_label_visible: bool = True
    values: list[float | None] | None = None
    """The number to enter for each choice, if the widget is a number input."""


def format_control(control: Control) -> str:
    """Return the HTML of `control`. js/lesson_page.js sets its current value."""
    label = convert_inline_markdown(control.label)
    attributes = f'data-control="{escape(control.key)}" title="{escape(control.help_text)}"'
    if control.kind == "counter":
        return f'<button class="ls-button" {attributes}>{label}</button>'
    caption = f'<span class="{"ls-label" if control.is_label_visible else "ls-hidden"}">'
    caption += f"{label}</span>"
    if control.kind == "slider":
        slider = f'<input type="range" max="{len(control.choice_labels) - 1}">'
        output = '<span class="ls-value" aria-hidden="true"></span>'
        return f'<label class="ls-control" {attributes}>{caption}{slider}{output}</label>'
    segments = "".join(
        f'<label><input type="radio" name="{escape(control.key)}" value="{index}">'
        f"{convert_inline_markdown(choice_label)}</label>"
        for index, choice_label in enumerate(control.choice_labels)
    )
    return (
        f'<div class="ls-control" role="radiogroup" aria-label="{escape(control.label)}" '
        f'{attributes}>{caption}<div class="ls-segments">{segments}</div></div>'
    )
