"""CSV as spreadsheets save it and as people type it."""

import csv
import difflib
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import charset_normalizer

from hg_platform.errors import InputError
from hg_platform.sources import public_address, read_bytes

MAX_BYTES = 32 << 20
MAX_TITLE_LINES = 100
SEPARATORS = ",;\t|"
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
# How .xlsx and .ods, .xls, and gzip begin.
BINARY_OPENINGS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")
END_COLUMNS = ("concept_a", "concept_c")
# A formula that failed, such as #N/A or #NAME?, is a fault and no comment.
COMMENT = re.compile(r"#(?!N/?[AV]$|[\w/]+[!?]$)")
# Enough of a long heading to tell what is meant, as in `semantic groups` or `with descendants`.
STEM_LETTERS = 8


def column_key(heading: str) -> str:
    """A heading without what people vary: letter case, spaces, punctuation and the plural."""
    return "".join(word.removesuffix("s") for word in re.findall(r"[^\W_]+", heading.casefold()))


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]
    text: str
    """The row as it stands in the file."""
    columns: Sequence[str]

    def __getitem__(self, column: str) -> str:
        """The cell under a heading. It is blank if there is none."""
        return dict(zip(self.columns, self.cells, strict=False)).get(column_key(column), "")


@dataclass(frozen=True)
class Sheet:
    name: str
    separator: str
    columns: Sequence[str]
    """The keys of the headings."""
    rows: Sequence[Row]

    def located(self, row: Row, fault: object) -> str:
        return f"{self.name}, line {row.line}: {fault}"


def read_sheet(address: str, optional: Sequence[str]) -> Sheet:
    """The rows below the line that has the headings concept_a and concept_c. Other columns are the user's."""
    name = public_address(address)
    lines = list(io.StringIO(_text(read_bytes(address, MAX_BYTES), name), newline=None))
    start, separator, headings = _header(lines, name)
    columns = [column_key(heading) for heading in headings]
    _check_headings(headings, [*END_COLUMNS, *optional], f"{name}, line {start + 1}")
    rows = [
        Row(line, cells, text, columns)
        for line, cells, text in _records(lines, start + 1, separator, name)
        if any(cells) and not _is_aside(cells, columns)
    ]
    return Sheet(name, separator, columns, rows)


def _text(data: bytes, name: str) -> str:
    matches = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS, threshold=1)
    # The library's own ranking sometimes takes a few words of UTF-8 for Windows-1252.
    match = max(matches, key=lambda each: each.encoding == "utf_8", default=None)
    if match is None or data.startswith(BINARY_OPENINGS):
        raise InputError(f"{name} is not a text file. Save the sheet as CSV UTF-8.")
    return str(match)


def _header(lines: list[str], name: str) -> tuple[int, str, list[str]]:
    wanted = set(map(column_key, END_COLUMNS))
    for number, line in enumerate(lines[:MAX_TITLE_LINES]):
        for separator in SEPARATORS:
            headings = next(
                csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True)
            )
            if wanted <= set(map(column_key, headings)):
                return number, separator, headings
    first = next((f"It starts with {line.strip()[:80]!r}" for line in lines if line.strip()), "It is empty")
    raise InputError(f"{name} needs a line with the headings concept_a and concept_c. {first}.")


def _check_headings(headings: list[str], known: Sequence[str], place: str) -> None:
    """A misspelled optional heading would silently drop what its column asks for."""
    keys = [column_key(heading) for heading in headings]
    for column in known:
        if keys.count(column_key(column)) > 1:
            raise InputError(f"{place}: two columns are headed {column}. Keep one.")
    columns = {column_key(column): column for column in known}
    absent = [key for key in columns if key not in keys]
    for heading, key in zip(headings, keys, strict=True):
        if key and key not in columns:
            close = difflib.get_close_matches(key, absent, cutoff=0.8)
            close += [other for other in absent if len(key) > 3 and key in other]
            close += [other for other in columns if other[STEM_LETTERS:] and other[:STEM_LETTERS] in key]
            if close:
                raise InputError(
                    f"{place}: there is no column '{heading}'. Did you mean {columns[close[0]]}?"
                )


def _records(lines: list[str], start: int, separator: str, name: str) -> Iterator[tuple[int, list[str], str]]:
    """Each record's first line, its cells and its text. A quoted cell may span lines."""
    # Being strict stops an unclosed quote from swallowing rows. Spaces after a closing one do no harm.
    padding = re.compile(rf'(?<=[^{separator}"]") +(?=[{separator}]|$)')
    tidy = (padding.sub("", line) for line in lines[start:])
    reader = csv.reader(tidy, delimiter=separator, skipinitialspace=True, strict=True)
    first = start
    try:
        for cells in reader:
            last = start + reader.line_num
            yield first + 1, [cell.strip("\0").strip() for cell in cells], "".join(lines[first:last])
            first = last
    except csv.Error as error:
        raise InputError(
            f"{name}, line {first + 1}: a quote is unclosed or out of place ({error}). "
            "Enclose the whole cell in quotes, and double any inside it."
        ) from None


def _is_aside(cells: list[str], columns: list[str]) -> bool:
    """Whether it is a comment, or the headings once more."""
    # No concept starts with #, but a label may.
    if COMMENT.match(cells[0]) and (columns[0] in map(column_key, END_COLUMNS) or not any(cells[1:])):
        return True
    return column_key(cells[0]) == columns[0] and [column_key(cell) for cell in cells] == columns
