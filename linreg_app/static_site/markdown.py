"""Conversion of the Markdown and LaTeX of the lessons to HTML and MathML."""

import re
from functools import cache
from html import escape, unescape
from itertools import pairwise
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

_INLINE_PATTERN = re.compile(
    r"\$(?P<latex>.+?)\$|\\(?P<literal>\W)|\*\*(?P<bold>.+?)\*\*"
    r"|:(?P<color>[a-z-]+)\[(?P<colored>.*?)\]|(?P<text>.)",
    re.DOTALL,
)


def convert_markdown(markdown: str) -> str:
    """Return `markdown` as paragraphs. It may have bold text, colors and inline math."""
    return "".join(f"<p>{convert_inline_markdown(text)}</p>" for text in markdown.split("\n\n"))


def convert_inline_markdown(markdown: str) -> str:
    """Return the HTML of one line of `markdown`, such as a label."""
    return _INLINE_PATTERN.sub(_convert_match, markdown)


def _convert_match(match: re.Match[str]) -> str:
    if match["latex"]:
        return _convert_latex(match["latex"])
    if match["bold"]:
        return f"<b>{convert_inline_markdown(match['bold'])}</b>"
    if match["color"]:
        content = convert_inline_markdown(match["colored"])
        return f'<span class="ls-{match["color"]}">{content}</span>'
    return escape(match["literal"] or match["text"])


@cache
def _convert_latex(latex: str) -> str:
    """Return several `math` elements, because a line can break only between two of them."""
    # Inline math has this style already, and the command would group the rest of the line.
    row, groups = convert_to_element(latex.replace(r"\textstyle", ""))[0], [Element("math")]
    for element in row.iter():
        element.text = element.text and unescape(element.text)
    for element in row.iterfind(".//mrow[mo=',']"):
        if len(element) == 1:
            element[0].tag = "mn"  # A thousands separator has no space after it.
    for previous, element in pairwise(row):
        if previous.text == "(" and element.text == "−":
            element.set("form", "prefix")
    for element in row:
        if element.text == "=":
            groups.append(Element("math"))
        groups[-1].append(element)
        if element.tag == "mspace" and element.get("width", "").startswith("2"):
            groups.append(Element("math"))
    return "<wbr>".join(tostring(group, "unicode") for group in groups if len(group))
