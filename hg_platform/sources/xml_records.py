"""The records of a large XML file, parsed by pugixml in small runs of whole records."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path

from pygixml import ParseFlags, XMLDocument, XMLNode, XPathQuery

from hg_platform.errors import InputError
from hg_platform.sources.text import line_at, utf8_blocks
from hg_platform.sources.xml_checks import MalformedError, ends_in_comment, is_plain, made_plain, root_name

MAX_RECORD_BYTES = 16 << 20
# The space in `<i>a</i> <i>b</i>` is text.
FLAGS = ParseFlags.DEFAULT | ParseFlags.WS_PCDATA
ROOTS = XPathQuery("/*")
CHILDREN = XPathQuery("* | text()[normalize-space()]")


class XmlRecords:
    """Iterates over the children of the root, or of each root where documents were concatenated.

    `layouts` gives the records that each accepted root may hold, the commonest first. A record is valid only
    until the next is asked for. No DTD is read, and no entity but XML's own is expanded.
    """

    def __init__(self, path: Path, layouts: Mapping[str, Sequence[str]], name: str | None = None) -> None:
        self._path = path
        self._layouts = layouts
        self._name = name or path.name
        self.document = 0
        """How many documents ended before the current record."""
        self.number = 0
        """The current record's place in the file, from 1."""

    def __iter__(self) -> Iterator[XMLNode]:
        with closing(utf8_blocks(self._path, self._name)) as blocks:
            head = next(blocks, b"")
            try:
                root = root_name(head)
                if root is None:
                    made_plain(head)
                tags = self._layouts[self._accepted(root)]
                for document in _documents(chain([head], blocks), str(root), tags):
                    yield from self._records(document)
            except MalformedError as error:
                line = line_at(self._path, error.offset)
                raise InputError(f"{self._name}, line {line:,}: {error}. Fetch or export it again.") from None

    def refusal(self, cause: str) -> InputError:
        """An error about the current record."""
        return InputError(f"{self._name}, record {self.number:,}: {cause}.")

    def _accepted(self, root: str | None) -> str:
        if root not in self._layouts:
            wanted = " or ".join(f"<{name}>" for name in self._layouts)
            place = f"after record {self.number:,}" if self.number else "at its start"
            raise InputError(f"{self._name}, {place}: the XML's root is <{root}>, and must be {wanted}.")
        return root

    def _records(self, document: XMLDocument) -> Iterator[XMLNode]:
        for place, root in enumerate(ROOTS.evaluate_node_set(document.root)):
            self.document += place > 0
            tags = self._layouts[self._accepted(root.node.name)]
            for child in CHILDREN.evaluate_node_set(root.node):
                self.number += 1
                record = child.node
                if record.name not in tags:
                    found = f"<{record.name}>" if record.name else "text"
                    excerpt = " ".join((record.text() or record.value or "")[:200].split())[:80]
                    raise self.refusal(f"found {found} ({excerpt!r}) in place of a <{tags[0]}>")
                yield record


def _documents(blocks: Iterator[bytes], root: str, tags: Sequence[str]) -> Iterator[XMLDocument]:
    """The file, cut after records. Each run is given the root's tags where it lacks them."""
    ends = [f"</{tag}>".encode() for tag in tags]
    opening, closing = f"<{root}>".encode(), f"</{root}>".encode()
    pending, offset, first = b"", 0, True
    for block in blocks:
        searched = max(len(pending) - max(map(len, ends)), 0)
        pending += block
        cut = next((place + len(end) for end in ends if (place := pending.rfind(end, searched)) >= 0), 0)
        if cut and not ends_in_comment(run := b"".join((memoryview(pending)[:cut], closing))):
            yield _parsed(run, offset, surely_plain=not first and is_plain(run))
            pending, offset, first = opening + pending[cut:], offset + cut - len(opening), False
        elif len(pending) > MAX_RECORD_BYTES:
            raise MalformedError(f"a record runs past the limit of {MAX_RECORD_BYTES >> 20} MB", offset)
    yield _parsed(pending, offset, surely_plain=False)


def _parsed(xml: bytes, offset: int, *, surely_plain: bool) -> XMLDocument:
    document = XMLDocument()
    with suppress(UnicodeDecodeError):
        if surely_plain and document.load_string(xml.decode(), FLAGS) and not document.root.next_sibling:
            return document
    try:
        if not document.load_string(made_plain(xml).decode(), FLAGS):
            raise MalformedError("bad XML", 0)
    except MalformedError as error:
        error.offset += offset
        raise
    return document
