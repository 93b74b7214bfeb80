"""The fragment of a link, which holds a table or long settings. Browsers never put it in a request.

It is JSON, compressed with zlib and encoded as base64url without padding.
"""

import base64
import zlib

import msgspec

from linreg_app.talk.table_serialization import StoredTable

MAX_FRAGMENT_LENGTH = 60_000
"""Safari accepts a URL of about 80,000 characters, and other browsers accept longer ones."""
MAX_CONTENT_BYTES = 2_000_000


class FragmentContent(msgspec.Struct, frozen=True, omit_defaults=True):
    """The parameters that would otherwise be the link's query, and any included data."""

    query: dict[str, str]
    table: StoredTable | None = None
    index_columns: tuple[str, ...] = ()


def encode_fragment(content: FragmentContent) -> str | None:
    """Return the fragment that holds `content`, or None if it would exceed a limit."""
    data = msgspec.json.encode(content)
    if len(data) > MAX_CONTENT_BYTES:
        return None
    fragment = base64.urlsafe_b64encode(zlib.compress(data)).decode().rstrip("=")
    return fragment if len(fragment) <= MAX_FRAGMENT_LENGTH else None


def decode_fragment(fragment: str, expected_length: int) -> FragmentContent:
    """Return the content of the first `expected_length` characters of `fragment`.

    Later characters are ignored, because a message may join its punctuation to a link. Raise
    ValueError if the fragment is truncated, damaged or beyond a limit.
    """
    if expected_length > MAX_FRAGMENT_LENGTH:
        raise ValueError(f"Its part after # is longer than {MAX_FRAGMENT_LENGTH:,} characters.")
    if len(fragment) < expected_length:
        raise ValueError(
            f"It was cut off: its part after # has {len(fragment):,} of {expected_length:,} "
            "characters. Copy the whole link, or ask for it in an attached text file."
        )
    decompressor = zlib.decompressobj()
    try:
        compressed = base64.urlsafe_b64decode(fragment[:expected_length] + "==")
        data = decompressor.decompress(compressed, MAX_CONTENT_BYTES + 1)
        # zlib verifies the checksum only at the end of the stream.
        if decompressor.eof:
            return msgspec.json.decode(data, type=FragmentContent)
    except ValueError, zlib.error, RecursionError:
        data = b""
    if len(data) > MAX_CONTENT_BYTES:
        raise ValueError(f"Its data is larger than {MAX_CONTENT_BYTES // 10**6} MB.")
    raise ValueError("Its part after # is damaged. Ask for the link again.")
