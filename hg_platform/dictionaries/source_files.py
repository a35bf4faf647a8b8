"""What each file of a MeSH source is, and the content of the newest of each kind."""

import logging
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import BinaryIO

import polars as pl

from hg_platform.dictionaries import mesh_xml, text_files
from hg_platform.sources import SourceFile, fetched
from hg_platform.sources.streams import open_stream

HEAD_BYTES = 1 << 14
YEAR_IN_NAME = re.compile(r"(?<!\d)(?:19|20)\d\d(?=(?:\d{4})?(?!\d))")
YEAR_IN_DOCTYPE = re.compile(r"<!DOCTYPE[^>]*?(?<!\d)((?:19|20)\d\d)(?:\d{4})?\.dtd")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Kind:
    opening: str
    """A pattern for the start of such a file."""
    read: Callable[[BinaryIO, str], pl.DataFrame]


PROLOG = r"(?:<[?!][^<]*)*"
DESCRIPTORS = Kind(PROLOG + r"<DescriptorRecordSet\b", mesh_xml.read_records)
SUPPLEMENTARY = Kind(PROLOG + r"<SupplementalRecordSet\b", mesh_xml.read_records)
DESCRIPTOR_TYPES = Kind(r"\*NEWRECORD\s+RECTYPE = D", text_files.read_ascii_types)
SUPPLEMENTARY_TYPES = Kind(r"\*NEWRECORD\s+RECTYPE = C", text_files.read_ascii_types)
DEFINITIONS = Kind(r"(?:STY|RL)\|T\d{3}\|", text_files.read_definitions)
GROUPS = Kind(r"[A-Z]{4}\|[^|\n]+\|T\d{3}\|", text_files.read_groups)
UMLS_CONCEPTS = Kind(r"C\d{7}\|[A-Z]{3}\|[PS]\|", text_files.read_umls_concepts)
UMLS_TYPES = Kind(r"C\d{7}\|T\d{3}\|", text_files.read_umls_types)
KINDS = (
    *(DESCRIPTORS, SUPPLEMENTARY, DESCRIPTOR_TYPES, SUPPLEMENTARY_TYPES),
    *(DEFINITIONS, GROUPS, UMLS_CONCEPTS, UMLS_TYPES),
)


@dataclass(frozen=True)
class Content:
    year: int | None
    rows: pl.DataFrame


def read_newest(files: Iterable[SourceFile]) -> dict[Kind, Content]:
    """Each kind's rows, from all its files of the newest year. Newest first, so no older one is parsed."""
    found: dict[Kind, Content] = {}
    for file in sorted(files, key=lambda file: -(_year_in_name(file.name) or 0)):
        with fetched(file) as path:
            with open_stream(path, file.name) as stream:
                head = stream.read(HEAD_BYTES).decode("utf-8-sig", "replace").lstrip()
            kind = next((kind for kind in KINDS if re.match(kind.opening, head)), None)
            if kind is None:
                log.info("Left out %s: it is not a MeSH or UMLS file that is needed.", file.name)
                continue
            year, best = _year(file.name, head), found.get(kind)
            if best and (year or 0) < (best.year or 0):
                continue
            log.info("Reading %s.", file.name)
            with open_stream(path, file.name) as stream:
                rows = kind.read(stream, file.name)
        found[kind] = Content(year, pl.concat([best.rows, rows]) if best and best.year == year else rows)
    return found


def _year(name: str, head: str) -> int | None:
    doctype = YEAR_IN_DOCTYPE.search(head)
    return _year_in_name(name) or (int(doctype[1]) if doctype else None)


def _year_in_name(name: str) -> int | None:
    """The year in the file's own name, or else in its nearest folder's."""
    matches = (YEAR_IN_NAME.search(part) for part in reversed(PurePosixPath(name).parts))
    return next((int(match[0]) for match in matches if match), None)
