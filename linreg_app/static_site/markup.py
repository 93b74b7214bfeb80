"""Conversion of the elements that a page has rendered to static HTML."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from typing import Any

import msgspec
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from linreg_app.export.html_elements import format_table
from linreg_app.static_site.controls import Control, format_control
from linreg_app.static_site.headless_page import RunOutput
from linreg_app.static_site.markdown import convert_markdown
from linreg_app.ui.streamlit_compat import Block, Widget


@dataclass(frozen=True)
class MarkupConverter:
    """Converts the element tree of the run that produced `output`."""

    output: RunOutput
    controls_by_key: Mapping[str, Control]
    """Other widgets need a server, and are left out."""

    def convert_children(self, block: Block) -> str:
        """Return the HTML of the content of `block`."""
        return "".join(self._convert_node(node) for _, node in sorted(block.children.items()))

    def _convert_node(self, node: Any) -> str:
        if isinstance(node, Block):
            return self._convert_block(node)
        if isinstance(node, Widget):
            return self._convert_widget(node)
        match node.type:
            case "empty":
                return "<div></div>"
            case "html":
                return str(node.proto.body)
            case "markdown":
                return f'<div class="ls-text">{convert_markdown(node.value)}</div>'
            case "code":
                return str(highlight(node.value, PythonLexer(), HtmlFormatter(cssclass="ls-code")))
            case "dataframe":
                table = format_table(node.value.astype(str).to_dict("list"))
                return f'<div class="lr-table" tabindex="0">{table}</div>'
            case "bidi_component":
                return self._convert_component(node)
        raise NotImplementedError(f"The static site cannot show an element of type {node.type!r}.")

    def _convert_block(self, block: Block) -> str:
        content = self.convert_children(block)
        if block.type == "column":
            return f'<div class="ls-column" style="flex: {block.proto.weight:.3f}">{content}</div>'
        container = block.proto.flex_container
        layout = "row" if container.direction == container.HORIZONTAL else "stack"
        key_class = f" st-key-{block.key}" if block.key else ""
        return f'<div class="ls-{layout}{key_class}">{content}</div>'

    def _convert_widget(self, widget: Any) -> str:
        if control := self.controls_by_key.get(widget.key or widget.label):
            return format_control(control)
        if is_reset_button(widget):
            return f'<button class="ls-button ls-reset">{escape(widget.label)}</button>'
        return ""

    def _convert_component(self, component: Any) -> str:
        name, key = component.proto.component_name, component.key
        if name == "linreg_copy":
            return f'<button class="ls-button ls-copy st-key-{key}">Copy</button>'
        if name == "linreg_download":
            file_name, build_content = self.output.downloads_by_key[key]
            content = build_content()
            data = base64.b64encode(content.encode() if isinstance(content, str) else content)
            label = msgspec.json.decode(component.proto.json)["label"]
            return (
                f'<a class="ls-button" download="{escape(file_name)}" '
                f'href="data:application/octet-stream;base64,{data.decode()}">{escape(label)}</a>'
            )
        if name != "linreg_player":
            raise NotImplementedError(f"The static site cannot show the component {name!r}.")
        if key not in (view.key for view in self.output.views):
            return ""  # A static chunk of the player.
        height = msgspec.json.decode(component.proto.bytes)["height"]
        if height == "fill":
            return '<div class="ls-player ls-fill"></div>'
        return f'<div class="ls-player" style="--height: {height}px"></div>'


def is_reset_button(widget: Any) -> bool:
    """Return whether `widget` is a button that undoes the clicks of a counter."""
    return bool(widget.type == "button" and widget.proto.type == "tertiary")
