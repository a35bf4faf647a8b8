"""The checks that pugixml leaves out. Quick ones clear most XML, and expat judges the rest."""

import re
from contextlib import suppress
from html import escape
from typing import Any
from xml.parsers import expat

import numpy as np

# Anything but XML's five entities and the character references, as efetch writes them, that are surely valid.
ODD_AMPERSAND = re.compile(rb"&(?!amp;|lt;|gt;|quot;|apos;|#x(?!1.;|[df]...;)[1-9a-f][0-9a-f]{1,3};)")
COMMENT_OR_CDATA = re.compile(rb"<!--.*?(?:-->|\Z)|<\?.*?(?:\?>|\Z)|<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
BLANK = re.compile(rb"\s*")
NEXT_DOCUMENT = expat.errors.codes[expat.errors.XML_ERROR_JUNK_AFTER_DOC_ELEMENT]
CUT_OFF = (expat.errors.XML_ERROR_NO_ELEMENTS, expat.errors.XML_ERROR_UNCLOSED_TOKEN)


class MalformedError(Exception):
    def __init__(self, cause: str, offset: int) -> None:
        super().__init__(cause)
        self.offset = offset


class _Found(Exception):  # noqa: N818 - a signal to stop parsing
    pass


def is_plain(xml: bytes) -> bool:
    """Whether it is UTF-8 without comments, CDATA, DOCTYPEs, unknown entities or control characters."""
    return not (_has_bad_character(xml) or _has_declaration(xml) or _has_odd_ampersand(xml))


def ends_in_comment(xml: bytes) -> bool:
    """Whether its last tag is only text within a comment or CDATA."""
    return _has_declaration(xml) and any(match.end() == len(xml) for match in COMMENT_OR_CDATA.finditer(xml))


def made_plain(xml: bytes) -> bytes:
    """Well-formed documents, one after another, with CDATA as ordinary text and no comments."""
    xml = xml.replace(b"\xef\xbb\xbf<?xml", b"   <?xml")
    try:
        xml.decode()
    except UnicodeDecodeError as error:
        raise MalformedError(
            "the bytes are not UTF-8, and no other encoding is declared", error.start
        ) from None
    start: int | None = 0
    while start is not None:
        start = _check_document(xml, start)
    return COMMENT_OR_CDATA.sub(lambda match: escape((match[1] or b"").decode()).encode(), xml)


def root_name(head: bytes) -> str | None:
    def stop(name: str, _: Any) -> None:
        raise _Found(name)

    parser = _parser()
    parser.StartElementHandler = stop
    try:
        with suppress(expat.ExpatError):
            parser.Parse(head.lstrip())
    except _Found as found:
        return str(found)
    return None


def _check_document(xml: bytes, start: int) -> int | None:
    """Where the next document starts, if one follows."""
    start = BLANK.match(xml, start).end()  # type: ignore[union-attr]
    parser = _parser(start)
    try:
        parser.Parse(memoryview(xml)[start:], True)
    except expat.ExpatError as error:
        offset = start + parser.ErrorByteIndex
        if error.code == NEXT_DOCUMENT:
            return offset
        cause = expat.ErrorString(error.code)
        raise MalformedError(
            "the XML is cut off" if cause in CUT_OFF else f"bad XML: {cause}", offset
        ) from None
    return None


def _parser(start: int = 0) -> Any:
    # Expat fetches nothing unless it is given a handler that does.
    parser = expat.ParserCreate("utf-8")

    def refuse(name: str, *_: Any) -> None:
        raise MalformedError(
            f"the entity &{name}; is not read, nor is any DTD", start + parser.CurrentByteIndex
        )

    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse
    return parser


def _has_bad_character(xml: bytes) -> bool:
    codes = np.frombuffer(xml, np.int8)
    # XOR with 21 makes the line feed the greatest of the 32 controls, and leaves non-ASCII bytes negative.
    unusual = codes ^ 21 < 31
    # With the byte after each, these few are UTF-8 exactly when the whole is.
    unusual[1:] |= unusual[:-1].copy()
    try:
        return bool(FORBIDDEN.search(codes[np.flatnonzero(unusual)].tobytes().decode()))
    except UnicodeDecodeError:
        return True


def _has_declaration(xml: bytes) -> bool:
    # A search for one rare byte is many times faster than a search for two, or a regular expression.
    return b"!" in xml and b"<!" in xml


def _has_odd_ampersand(xml: bytes) -> bool:
    place = -1
    while (place := xml.find(b"&", place + 1)) >= 0:
        if ODD_AMPERSAND.match(xml, place):
            return True
    return False
