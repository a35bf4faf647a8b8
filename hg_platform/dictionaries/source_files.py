"""What each file of a MeSH source is, and the content of the newest of each kind."""

import logging
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import polars as pl

from hg_platform.dictionaries import mesh_xml, text_files
from hg_platform.errors import InputError
from hg_platform.sources import SourceFile, fetched
from hg_platform.sources.streams import open_stream

HEAD_BYTES = 1 << 14
YEAR_IN_NAME = re.compile(r"(?<!\d)(?:19|20)\d\d(?=(?:\d{4})?(?!\d))")
YEAR_IN_DOCTYPE = re.compile(rb"<!DOCTYPE[^>]*?(?<!\d)((?:19|20)\d\d)(?:\d{4})?\.dtd")
NLM_NAME = re.compile(
    r"(?:(?:desc|supp)\d{4}(?:\.xml)?|[dc]\d{4}\.bin|SRDEF|SemGroups\.txt|MR(?:CONSO|STY)\.RRF)(?:\.gz)?"
)

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Kind:
    opening: bytes
    """A pattern for the start of such a file."""
    read: Callable[[Path, str], pl.DataFrame]


PROLOG = rb"(?:<!--.*?-->\s*|<[?!](?!--)[^<]*)*+"
DESCRIPTORS = Kind(PROLOG + rb"<DescriptorRecordSet\b", mesh_xml.DESCRIPTORS.read)
SUPPLEMENTARY = Kind(PROLOG + rb"<SupplementalRecordSet\b", mesh_xml.SUPPLEMENTARY.read)
DESCRIPTOR_TYPES = Kind(rb"\*NEWRECORD\s+RECTYPE = D", text_files.read_ascii_types)
SUPPLEMENTARY_TYPES = Kind(rb"\*NEWRECORD\s+RECTYPE = C", text_files.read_ascii_types)
DEFINITIONS = Kind(rb"(?:STY|RL)\|T\d{3}\|", text_files.read_definitions)
NETWORK_ARCHIVE = Kind(rb".{257}ustar", text_files.read_archived_definitions)
GROUPS = Kind(rb"[A-Z]{4}\|[^|\n]+\|T\d{3}\|", text_files.read_groups)
UMLS_CONCEPTS = Kind(rb"C\d{7}\|[A-Z]{3}\|[PS]\|", text_files.read_umls_concepts)
UMLS_TYPES = Kind(rb"C\d{7}\|T\d{3}\|", text_files.read_umls_types)
KINDS = (
    *(DESCRIPTORS, SUPPLEMENTARY, DESCRIPTOR_TYPES, SUPPLEMENTARY_TYPES),
    *(DEFINITIONS, NETWORK_ARCHIVE, GROUPS, UMLS_CONCEPTS, UMLS_TYPES),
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
                head = stream.read(HEAD_BYTES)
            kind = _kind(file.name, head)
            if kind is None:
                continue
            year, best = _year(file.name, head), found.get(kind)
            if best and (year or 0) < (best.year or 0):
                continue
            log.info("Reading %s.", file.name)
            rows = kind.read(path, file.name)
        found[kind] = Content(year, pl.concat([best.rows, rows]) if best and best.year == year else rows)
    return found


def _kind(name: str, head: bytes) -> Kind | None:
    for kind in KINDS:
        if re.match(rb"(?:\xef\xbb\xbf)?\s*" + kind.opening, head, re.DOTALL):
            return kind
    if NLM_NAME.fullmatch(PurePosixPath(name).name):
        start = " ".join(head[:60].decode(errors="replace").split())
        found = f"it starts with {start!r}" if start else "it is empty"
        raise InputError(f"{name} is not the file of NLM's that its name says: {found}. Fetch it again.")
    if head.startswith(b"PK\x03\x04"):
        log.warning("Left out %s. If it holds MeSH or UMLS files, unzip it.", name)
    else:
        log.info("Left out %s, which the dictionaries do not need.", name)
    return None


def _year(name: str, head: bytes) -> int | None:
    doctype = YEAR_IN_DOCTYPE.search(head)
    return _year_in_name(name) or (int(doctype[1]) if doctype else None)


def _year_in_name(name: str) -> int | None:
    """The year in the file's own name, or else in its nearest folder's."""
    matches = (YEAR_IN_NAME.search(part) for part in reversed(PurePosixPath(name).parts))
    return next((int(match[0]) for match in matches if match), None)
