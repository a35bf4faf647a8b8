"""The line-based files: ASCII MeSH, and the UMLS files SRDEF, SemGroups, MRCONSO and MRSTY."""

import io
import tarfile
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO

import polars as pl

from hg_platform.dictionaries.codes import UI_PATTERN
from hg_platform.errors import InputError
from hg_platform.sources.streams import open_stream
from hg_platform.storage.tables import TEXT

BLOCK_BYTES = 8 << 20
MAX_LINE_BYTES = 1 << 20
TUI_PATTERN = r"^T[0-9]{3}$"
LINE = pl.col("line")


def read_ascii_types(path: Path, name: str) -> pl.DataFrame:
    """The concept and semantic_type of each `ST =` line."""
    wanted = LINE.str.contains(r"^(?:\*NEWRECORD|ST =|UI =)")
    lines = pl.concat(block.filter(wanted) for block in _file_lines(path, name)).with_columns(
        record=LINE.str.starts_with("*").cum_sum(), value=LINE.str.slice(4).str.strip_chars()
    )
    uis, types = (lines.filter(LINE.str.starts_with(key)) for key in ("UI", "ST"))
    _require(uis, pl.col("value").str.contains(UI_PATTERN), name, "this is not a UI")
    _require(types, pl.col("value").str.contains(TUI_PATTERN), name, "this is not a TUI")
    _require(lines, LINE.str.starts_with("UI").sum().over("record") == 1, name, "this record needs one UI")
    return uis.join(types, on="record").select(concept="value", semantic_type="value_right")


def read_definitions(path: Path, name: str) -> pl.DataFrame:
    """The semantic types of SRDEF, without its relations."""
    return _definitions(_file_lines(path, name), name)


def read_archived_definitions(path: Path, name: str) -> pl.DataFrame:
    """The same from sn_current.tgz, which is how NLM offers SRDEF. Any other archive gives no rows."""
    try:
        with open_stream(path, name) as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
            for member in archive:
                if PurePosixPath(member.name).name == "SRDEF" and member.isfile():
                    content = archive.extractfile(member) or io.BytesIO()
                    return _definitions(_lines(content, f"SRDEF in {name}"), f"SRDEF in {name}")
    except tarfile.TarError as error:
        raise InputError(f"{name} is a damaged archive ({error}). Fetch the file again.") from None
    return _definitions([], name)


def read_groups(path: Path, name: str) -> pl.DataFrame:
    fields = {"group": 0, "group_name": 1, "semantic_type": 2, "name": 3}
    return pl.concat(_rows(_file_lines(path, name), name, 4, fields))


def read_umls_concepts(path: Path, name: str) -> pl.DataFrame:
    """From MRCONSO, the CUI that bears each MeSH concept's own name."""
    own_name = (
        (pl.col("vocabulary") == "MSH")
        & pl.col("term_type").is_in(["MH", "NM"])
        & pl.col("concept").str.contains(UI_PATTERN)
    )
    fields = {"cui": 0, "concept": 10, "vocabulary": 11, "term_type": 12}
    blocks = _rows(_file_lines(path, name), name, 19, fields, only=LINE.str.contains("|MSH|", literal=True))
    return pl.concat(block.filter(own_name).select("cui", "concept") for block in blocks)


def read_umls_types(path: Path, name: str) -> pl.DataFrame:
    return pl.concat(_rows(_file_lines(path, name), name, 7, {"cui": 0, "semantic_type": 1}))


def _definitions(blocks: Iterable[pl.DataFrame], name: str) -> pl.DataFrame:
    fields = {"semantic_type": 1, "name": 2, "definition": 4, "abbreviation": 8}
    rows = _rows(blocks, name, 11, fields, only=LINE.str.starts_with("STY|"))
    found = pl.concat([pl.DataFrame(schema=dict.fromkeys(fields, TEXT)), *rows])
    return found.select(pl.all().replace({"": None, "NULL": None}))


def _rows(
    blocks: Iterable[pl.DataFrame], name: str, width: int, fields: dict[str, int], only: pl.Expr | bool = True
) -> Iterator[pl.DataFrame]:
    """The fields at these places, from lines that `|` cuts into `width` parts."""
    for block in blocks:
        whole = LINE.str.count_matches("|", literal=True) == width - 1
        _require(block, whole, name, "this line has too few or too many fields")
        parts = block.filter(only).select(LINE.str.split("|"))
        yield parts.select(LINE.list.get(place).alias(field) for field, place in fields.items())


def _file_lines(path: Path, name: str) -> Iterator[pl.DataFrame]:
    with open_stream(path, name) as stream:
        yield from _lines(stream, name)


def _lines(stream: IO[bytes], name: str) -> Iterator[pl.DataFrame]:
    """In blocks, the lines that are not blank, with their numbers."""
    number = 1
    while block := stream.read(BLOCK_BYTES):
        rest = stream.readline(MAX_LINE_BYTES)
        # Notes in old ASCII MeSH are not all UTF-8, and none of them is kept.
        lines = pl.Series("line", [(block + rest).decode("utf-8-sig", "replace")]).str.split("\n").explode()
        numbered = lines.to_frame().with_row_index("number", number)
        number += len(lines) - 1
        if len(rest) == MAX_LINE_BYTES:
            raise InputError(f"{name}, line {number:,}: it runs past the limit of {MAX_LINE_BYTES >> 20} MB.")
        yield numbered.with_columns(LINE.str.strip_chars()).filter(LINE != "")


def _require(lines: pl.DataFrame, condition: pl.Expr, name: str, fault: str) -> None:
    faulty = lines.filter(~condition)
    if len(faulty):
        raise InputError(f"{name}, line {faulty['number'][0]:,}: {fault}. Fetch the file again.")
