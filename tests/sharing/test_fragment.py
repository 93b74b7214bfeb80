import base64
import secrets
import tracemalloc
import zlib

import pytest

from linreg_app.sharing.fragment import (
    MAX_CONTENT_BYTES,
    MAX_FRAGMENT_LENGTH,
    FragmentContent,
    decode_fragment,
    encode_fragment,
)

CONTENT = FragmentContent({"version": "2", "model.target": "Größe"})
FRAGMENT = encode_fragment(CONTENT)


def compress_bytes(data):
    return base64.urlsafe_b64encode(zlib.compress(data)).decode().rstrip("=")


def test_decode_fragment_ignores_trailing_punctuation():
    assert decode_fragment(f"{FRAGMENT}).", len(FRAGMENT)) == CONTENT


def test_decode_fragment_reports_length_of_each_truncation():
    for length in range(len(FRAGMENT)):
        with pytest.raises(ValueError, match=f"{length} of {len(FRAGMENT)}"):
            decode_fragment(FRAGMENT[:length], len(FRAGMENT))


@pytest.mark.parametrize("character", "A%é")
def test_decode_fragment_rejects_each_changed_character(character):
    # The last character has bits that encode nothing.
    for index in range(len(FRAGMENT) - 1):
        if FRAGMENT[index] != character:
            with pytest.raises(ValueError, match="damaged"):
                decode_fragment(FRAGMENT[:index] + character + FRAGMENT[index + 1 :], len(FRAGMENT))


@pytest.mark.parametrize(
    "data", [b"", b"[]", b'{"query":{"a":1}}', b"\xff", b'{"a":' * 50_000], ids=range(5)
)
def test_decode_fragment_rejects_invalid_content(data):
    with pytest.raises(ValueError, match="damaged"):
        decode_fragment(fragment := compress_bytes(data), len(fragment))


def test_decode_fragment_stops_at_content_limit():
    fragment = compress_bytes(b" " * 20 * MAX_CONTENT_BYTES)
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match="2 MB"):
            decode_fragment(fragment, len(fragment))
        assert tracemalloc.get_traced_memory()[1] < 4 * MAX_CONTENT_BYTES
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "text",
    ["a" * MAX_CONTENT_BYTES, secrets.token_hex(MAX_FRAGMENT_LENGTH)],
    ids=["content", "fragment"],
)
def test_encode_fragment_returns_none_beyond_limit(text):
    assert encode_fragment(FragmentContent({"model.target": text})) is None
