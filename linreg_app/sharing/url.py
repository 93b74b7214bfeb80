"""The part of a link's URL that follows the path of its page."""

from collections.abc import Mapping
from copy import replace
from urllib.parse import urlencode

from linreg_app.analysis.analysis import Analysis
from linreg_app.sharing.fragment import FragmentContent, encode_fragment
from linreg_app.sharing.included_data import build_included_source
from linreg_app.sharing.page_state import PageState
from linreg_app.sharing.query_string import build_link_query
from linreg_app.talk.table_serialization import serialize_table

FRAGMENT_PARAMETER = "fragment"
"""The parameter that gives the fragment's length. Without it, the fragment is not read."""

_MAX_QUERY_LENGTH = 7_500
"""Common proxies reject a request line of more than 8,000 characters."""


def build_settings_suffix(analysis: Analysis, page_state: PageState) -> str | None:
    """Return the suffix of a link without data, or None if the settings are too long."""
    query = build_link_query(analysis, page_state)
    suffix = _format_query(query)
    return suffix if len(suffix) <= _MAX_QUERY_LENGTH else _format_fragment(FragmentContent(query))


def build_data_suffix(analysis: Analysis, page_state: PageState) -> str | None:
    """Return the suffix of a link that includes `analysis.table`, or None if it is too large."""
    table = serialize_table(analysis.table)
    study = replace(analysis.study, source=build_included_source(table))
    query = build_link_query(Analysis(analysis.table, study), page_state)
    return _format_fragment(FragmentContent(query, table, analysis.table.index_columns))


def _format_fragment(content: FragmentContent) -> str | None:
    if (fragment := encode_fragment(content)) is None:
        return None
    query = {"version": content.query["version"], FRAGMENT_PARAMETER: str(len(fragment))}
    return f"{_format_query(query)}#{fragment}"


def _format_query(query: Mapping[str, str]) -> str:
    return f"?{urlencode(query, safe='[]:,')}"
