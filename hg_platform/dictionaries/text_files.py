"""The line-based files: ASCII MeSH, and the UMLS files SRDEF, SemGroups, MRCONSO and MRSTY."""

from collections.abc import Iterator
from typing import BinaryIO

import polars as pl

from hg_platform.dictionaries.codes import UI_PATTERN
from hg_platform.errors import InputError
from hg_platform.storage.tables import TEXT

BLOCK_BYTES = 8 << 20
MAX_LINE_BYTES = 1 << 20
TUI_PATTERN = r"^T[0-9]{3}$"
LINE = pl.col("line")


def read_ascii_types(stream: BinaryIO, name: str) -> pl.DataFrame:
    """The concept and semantic_type of each `ST =` line."""
    wanted = LINE.str.contains(r"^(?:\*NEWRECORD|ST =|UI =)")
    lines = pl.concat(block.filter(wanted) for block in _blocks(stream, name)).with_columns(
        record=LINE.str.starts_with("*").cum_sum(), value=LINE.str.slice(4).str.strip_chars()
    )
    uis, types = (lines.filter(LINE.str.starts_with(key)) for key in ("UI", "ST"))
    _require(types, pl.col("value").str.contains(TUI_PATTERN), name, "ST is not a TUI")
    one_each = pl.col("record").is_in(uis.filter(pl.col("record").is_unique())["record"].implode())
    _require(lines, one_each, name, "this record has no UI, or several")
    _require(uis, pl.col("value").str.contains(r"^[CDQ][0-9]{6}(?:[0-9]{3})?$"), name, "this is not a UI")
    return uis.join(types, on="record").select(concept="value", semantic_type="value_right")


def read_definitions(stream: BinaryIO, name: str) -> pl.DataFrame:
    """The semantic types of SRDEF, without its relations."""
    fields = {"kind": 0, "semantic_type": 1, "name": 2, "definition": 4, "abbreviation": 8}
    rows = pl.concat(_rows(stream, name, 11, fields)).filter(kind="STY").drop("kind")
    return rows.select(pl.all().replace(["", "NULL"], [None, None]))


def read_groups(stream: BinaryIO, name: str) -> pl.DataFrame:
    return pl.concat(_rows(stream, name, 4, {"group": 0, "group_name": 1, "semantic_type": 2, "name": 3}))


def read_umls_concepts(stream: BinaryIO, name: str) -> pl.DataFrame:
    """From MRCONSO, the CUI that bears each MeSH concept's own name."""
    own_name = (
        (pl.col("vocabulary") == "MSH")
        & pl.col("term_type").is_in(["MH", "NM"])
        & pl.col("concept").str.contains(UI_PATTERN)
    )
    blocks = _rows(stream, name, 19, {"cui": 0, "concept": 10, "vocabulary": 11, "term_type": 12})
    return pl.concat(block.filter(own_name).select("cui", "concept") for block in blocks)


def read_umls_types(stream: BinaryIO, name: str) -> pl.DataFrame:
    return pl.concat(_rows(stream, name, 7, {"cui": 0, "semantic_type": 1}))


def _rows(stream: BinaryIO, name: str, width: int, fields: dict[str, int]) -> Iterator[pl.DataFrame]:
    """The fields at these places, from lines that `|` cuts into `width` parts."""
    for block in _blocks(stream, name):
        whole = LINE.str.count_matches("|", literal=True) == width - 1
        _require(block, whole, name, "this line has too few or too many fields")
        parts = block.select(LINE.str.split("|"))
        yield parts.select(LINE.list.get(place).alias(field) for field, place in fields.items())


def _blocks(stream: BinaryIO, name: str) -> Iterator[pl.DataFrame]:
    """The lines that are not blank, with their numbers."""
    number = 1
    while block := stream.read(BLOCK_BYTES):
        rest = stream.readline(MAX_LINE_BYTES)
        # Notes in old ASCII MeSH are not all UTF-8, and none of them is kept.
        lines = (block + rest).decode("utf-8-sig", "replace").split("\n")
        if len(rest) == MAX_LINE_BYTES:
            raise InputError(f"{name}, line {number + len(lines) - 1}: over {MAX_LINE_BYTES:,} bytes long.")
        numbered = pl.DataFrame({"line": lines}, {"line": TEXT}).with_row_index("number", number)
        yield numbered.with_columns(LINE.str.strip_chars()).filter(LINE != "")
        number += len(lines) - 1


def _require(lines: pl.DataFrame, condition: pl.Expr, name: str, fault: str) -> None:
    faulty = lines.filter(~condition)
    if len(faulty):
        raise InputError(f"{name}, line {faulty['number'][0]}: {fault}. Fetch the file again.")
