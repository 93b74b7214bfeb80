"""Division of a caption into sentences, so that a slide can show as many as fit on one line."""

import re
from collections.abc import Container

from linreg_app.common.caching import cache_last_result
from linreg_app.tables import Table

_LAST_WORD_REGEX = re.compile(r"(?<!\w)\w*+[.!?](?=\s|$)")
"""Matches a word with the punctuation that may end a sentence."""


@cache_last_result
def list_abbreviations(table: Table) -> frozenset[str]:
    """Return the words in the column names and levels of `table` that look like a sentence's end.

    An example is "Avg." in the column name "Avg. Area Income".
    """
    frame = table.frame
    levels = (frame[name].cat.categories for name in frame.select_dtypes("category"))
    texts = (" ".join(map(str, names)) for names in (frame.columns, *levels))
    return frozenset(word for text in texts for word in _LAST_WORD_REGEX.findall(text))


def split_sentences(caption: str, abbreviations: Container[str]) -> list[str]:
    """Return the sentences of `caption`.

    None ends at one of `abbreviations`, or inside parentheses, which hold the labels of rows.
    """
    sentences, start = [], 0
    for match in _LAST_WORD_REGEX.finditer(caption):
        sentence = caption[start : match.end()]
        if match[0] not in abbreviations and sentence.count("(") <= sentence.count(")"):
            sentences.append(sentence.strip())
            start = match.end()
    return [*sentences, remainder] if (remainder := caption[start:].strip()) else sentences
