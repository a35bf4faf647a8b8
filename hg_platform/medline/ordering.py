"""Which of a source's files apply, and in what order. Only their names decide."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import groupby

from natsort import natsorted, ns

from hg_platform.errors import InputError

_MIRROR_NAME = re.compile(r"(baseline|updatefiles)/[a-z]+(\d\d)n(\d{4,})\.xml(?:\.gz)?")
_NUMBERED_NAME = re.compile(r"(?:pubmed|medline)\d\dn(\d{4,})")


@dataclass(frozen=True)
class Order:
    names: list[str]
    baseline_year: int | None = None
    partial: str | None = None
    """Why these files are less than the whole of the source."""
    gap: str | None = None
    """Why they cannot be applied yet."""
    obsolete: frozenset[str] = frozenset()
    """The files of years that a whole baseline has replaced."""


@dataclass(frozen=True, order=True)
class _MirrorFile:
    year: int
    number: int
    name: str
    is_update: bool


def is_mirror(names: Collection[str]) -> bool:
    """Update files alone are a mirror whose baseline is still to come."""
    only_updates = bool(names) and all(map(_MIRROR_NAME.fullmatch, names))
    return only_updates or any(name.startswith("baseline/") for name in names)


def in_natural_order(names: Iterable[str]) -> list[str]:
    return natsorted(sorted(names), alg=ns.PATH | ns.IGNORECASE)


def numbered_within(names: Iterable[str], numbers: range) -> set[str]:
    """The files with these numbers: NLM's where a name has one, or else the place in natural order."""
    places = enumerate(in_natural_order(names), 1)
    found = ((name, _NUMBERED_NAME.search(name), place) for place, name in places)
    return {name for name, match, place in found if (int(match[1]) if match else place) in numbers}


def order_files(names: Collection[str], left_out: Collection[str] = ()) -> Order:
    """The order of the accepted files. Those `left_out` on purpose leave no gap, but a partial coverage."""
    if not is_mirror([*names, *left_out]):
        return Order(in_natural_order(names))
    files = sorted(_mirror_file(name) for name in {*names, *left_out})
    years = {year: list(group) for year, group in groupby(files, lambda file: file.year)}
    whole = [year for year, group in years.items() if not _lacking(group)]
    loaded = [year for year in whole if all(file.is_update or file.name in names for file in years[year])]
    serving = max(loaded or whole) if whole else min(files, key=lambda file: file.is_update).year
    applied = [file.name for file in years[serving] if file.name in names]
    omitted = [file.number for file in years[serving] if file.name not in names]
    return Order(
        # A file that is there both gzipped and plain applies twice, which changes nothing.
        names=applied,
        baseline_year=2000 + serving,
        partial=f"files left out: {_spans(omitted)}" if omitted else _lacking(years[serving]),
        gap=_gap(years[serving]),
        obsolete=frozenset(file.name for file in files if file.year < serving and whole),
    )


def _mirror_file(name: str) -> _MirrorFile:
    match = _MIRROR_NAME.fullmatch(name)
    if not match:
        raise InputError(
            f"{name} is from a plain folder, and a store cannot mix it with a mirror's files. "
            "Use another --home or --store."
        )
    return _MirrorFile(int(match[2]), int(match[3]), name, match[1] == "updatefiles")


def _lacking(files: list[_MirrorFile]) -> str | None:
    """What keeps a year's baseline from being whole."""
    baseline = {file.number for file in files if not file.is_update}
    updates = [file.number for file in files if file.is_update]
    end = updates[0] if updates else max(baseline)
    if missing := [number for number in range(1, end) if number not in baseline]:
        return f"files missing: {_spans(missing)}"
    return None if updates and baseline else "no update file shows where the baseline ends"


def _gap(files: list[_MirrorFile]) -> str | None:
    updates = {file.number: file.name for file in files if file.is_update}
    missing = [
        number for number in range(min(updates, default=0), max(updates, default=0)) if number not in updates
    ]
    if not missing:
        return None
    name = updates[missing[0] - 1].replace(f"n{missing[0] - 1:04d}", f"n{missing[0]:04d}")
    return (
        f"{name} is missing, so the later update files cannot be applied. "
        f"Add the missing files ({_spans(missing)}) to the source."
    )


def _spans(numbers: list[int]) -> str:
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda at: at[1] - at[0])]
    spans = [f"n{run[0]:04d}" + (f" to n{run[-1]:04d}" if len(run) > 1 else "") for run in runs]
    return ", ".join(spans[:5]) + (" and more" if len(spans) > 5 else "")
