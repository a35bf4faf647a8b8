"""MEDLINE's tagged text, as PubMed saves it (.txt) and sends it to citation managers (.nbib)."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from hg_platform.errors import InputError
from hg_platform.medline.events import FileContent
from hg_platform.medline.readers.collector import Collector, Kind, RecordError, Term, record_key
from hg_platform.sources.text import utf8_blocks
from hg_platform.sources.xml_records import MAX_RECORD_BYTES

FIELD = re.compile(r"(?=.{4}-)([A-Z][A-Z0-9]{1,3}) *-(?: |$)(.*)")
CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
SUBSTANCE = re.compile(r"[^(]*\((.+)\)")
TERM_TAGS = ("MH", "RN", "NM", "PT")

Fields = defaultdict[str, list[str]]


def read_tagged_text(path: Path, name: str) -> FileContent:
    collector = Collector(_terms)
    for line, fields in _records(path, name):
        try:
            _add(collector, fields)
        except RecordError as error:
            raise InputError(f"{name}, the record at line {line:,}: {error}.") from None
    return collector.content()


def _add(collector: Collector, fields: Fields) -> None:
    key = record_key(fields["PMID"][0], "")
    if fields["BTI"]:
        collector.skipped["book"] += 1
        return
    date, title, journal = (" ".join(fields[tag][:1]) for tag in ("DP", "TI", "JT"))
    pieces = [f"{tag} {value}" for tag in TERM_TAGS for value in fields[tag]]
    collector.add(key, date, title, journal, bool(fields["RIN"]), pieces)


def _terms(piece: str) -> Iterator[Term]:
    tag, _, value = piece.partition(" ")
    value = " ".join(value.split())
    if tag == "MH":
        for place, part in enumerate(value.split("/")):
            if not (name := part.strip("* ")):
                raise RecordError(f"the heading {value[:80]!r} has an empty part")
            yield Term(Kind.QUALIFIER if place else Kind.DESCRIPTOR, name, major="*" in part)
    elif tag == "RN":
        if match := SUBSTANCE.fullmatch(value):
            yield Term(Kind.SUBSTANCE, match[1])
        elif value and not re.fullmatch(r"(?:EC )?[0-9A-Z.-]+", value):
            yield Term(Kind.SUBSTANCE, value)
    elif value:
        yield Term(Kind.PUBLICATION_TYPE if tag == "PT" else Kind.SUBSTANCE, value)


def _records(path: Path, name: str) -> Iterator[tuple[int, Fields]]:
    """Each record's first line and its values by tag."""
    parts: list[tuple[str, list[str]]] = []
    start = size = 0
    for number, line in _lines(path, name):
        field = FIELD.match(line)
        if field and field[1] == "PMID":
            if parts:
                yield start, _joined(parts)
            parts, start, size = [], number, 0
        if field and start:
            parts.append((field[1], [field[2]]))
        elif parts and line[0] in " \t":
            parts[-1][1].append(line)
        else:
            raise InputError(f"{name}, line {number:,}: {line[:60]!r} is not part of a MEDLINE record.")
        size += len(line)
        if size > MAX_RECORD_BYTES:
            raise InputError(f"{name}, line {start:,}: the record is over {MAX_RECORD_BYTES >> 20} MB.")
    yield start, _joined(parts)


def _joined(parts: list[tuple[str, list[str]]]) -> Fields:
    fields: Fields = defaultdict(list)
    for tag, lines in parts:
        fields[tag].append(" ".join(map(str.strip, lines)))
    return fields


def _lines(path: Path, name: str) -> Iterator[tuple[int, str]]:
    number, rest = 0, b""
    with closing(utf8_blocks(path, name)) as blocks:
        for block in [*blocks, b"\n", b"\n"]:
            *lines, rest = (rest + block).splitlines(keepends=True)
            for line in lines:
                number += 1
                if text := line.decode().rstrip():
                    yield number, text
