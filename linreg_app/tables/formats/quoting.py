"""Repair of CSV quotes that are padded, escaped with a backslash or never closed."""

import re

_MAX_LOOKBEHIND_BYTES = 10_000


def repair_quotes(data: bytes, separator: str, width: int) -> bytes:
    """Return `data` with each cell that starts with a quote rewritten in standard CSV quoting.

    `separator` is the cell delimiter, and `width` is the number of cells that most rows have.
    """
    delimiter = separator.encode()
    quoted_cell_regex = re.compile(
        rb"""(?<![^S\r\n])[ ]*+"(?:
            (?P<doubled>(?:[^"]++|"")*+)"[ ]*+(?![^S\r\n])
          | (?P<escaped>(?:[^"\\\r\n]++|\\.)*+)"[ ]*+(?![^S\r\n])
          | (?P<nested>[^"\r\n]*+(?:"[^"S\r\n]++"[^"\r\n]*+)++)"(?![^S\r\n])
          | )""".replace(b"S", b"\\x%02x" % ord(separator)),
        re.VERBOSE,
    )
    unquoted_cell_regex = re.compile(rb"[^\x%02x\r\n]*" % ord(separator))
    line_regex = re.compile(rb"[^\r\n]*")

    def is_spanning_complete_rows(start: int, stop: int) -> bool:
        """Return whether each line of `data[start:stop]` is a complete row, as with ditto marks."""
        search_start = max(start - _MAX_LOOKBEHIND_BYTES, 0)
        line_start = max(data.rfind(newline, search_start, start) for newline in b"\r\n") + 1
        line_rest = line_regex.match(data, stop)
        span = data[max(line_start, search_start) : line_rest.end() if line_rest else stop]
        counts = {re.sub(rb'"[^"]*"', b"", line).count(delimiter) for line in span.splitlines()}
        is_prose = delimiter + b" " in data[start:stop]
        return width > 1 and counts == {width - 1} and not is_prose

    output, offset = bytearray(), 0
    while match := quoted_cell_regex.search(data, offset):
        output += data[offset : match.start()]
        text, offset = match[match.lastgroup or 0], match.end()
        is_multiline = b"\n" in text or b"\r" in text
        if match.lastgroup is None or (is_multiline and is_spanning_complete_rows(*match.span())):
            # The quote is a literal character, so the cell ends at the next delimiter.
            if literal_cell := unquoted_cell_regex.match(data, match.start()):
                text, offset = literal_cell[0], literal_cell.end()
            text = text.replace(b'"', b'""')
        elif match.lastgroup != "doubled":
            text = text.replace(b'\\"', b'"').replace(b'"', b'""')
        output += b'"%s"' % text
    return b"".join([output, memoryview(data)[offset:]])
