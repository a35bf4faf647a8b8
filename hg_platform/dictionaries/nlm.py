"""The newest MeSH on NLM's servers, or on a mirror of them."""

import logging
from collections.abc import Iterable
from datetime import UTC, datetime
from urllib.parse import urlsplit

from hg_platform.errors import InputError
from hg_platform.sources import SourceFile, list_files, public_address

MESH_HOST = "nlmpubs.nlm.nih.gov"
SEMANTIC_NETWORK = "https://www.nlm.nih.gov/research/umls/knowledge_sources/semantic_network/"
OLDEST_YEAR = 2020
# XML has had no semantic types since 2016, and ASCII MeSH, which has them, ended with this year.
LAST_ASCII_YEAR = 2025

log = logging.getLogger(__name__)


def nlm_files(base: str) -> list[SourceFile]:
    """The files to read. Only an absent file is done without: a failing server is an error."""
    # Each MeSH year comes out late in the year before.
    for year in range(datetime.now(UTC).year + 1, OLDEST_YEAR - 1, -1):
        if descriptors := _first_present(base, _xml_paths("desc", year)):
            break
    else:
        raise InputError(f"{public_address(base)} has no MESH_FILES/xmlmesh/descYYYY.gz. Check the address.")
    # NLM keeps the Semantic Network on another host. A mirror must not send us there.
    network, folder = (
        (SEMANTIC_NETWORK, "") if urlsplit(base).hostname == MESH_HOST else (base, "semantic_network/")
    )
    wanted = [
        (base, _xml_paths("supp", year)),
        (base, _ascii_paths("d", year)),
        (base, _ascii_paths("c", year)),
        (network, [f"{folder}sn_current.tgz", f"{folder}SRDEF"]),
        (network, [f"{folder}SemGroups.txt"]),
    ]
    files = [descriptors]
    for place, paths in wanted:
        if file := _first_present(place, paths):
            files.append(file)
        else:
            log.warning("%s has no %s. Going on without it.", public_address(place), paths[0])
    return files


def _xml_paths(stem: str, year: int) -> list[str]:
    return [f"MESH_FILES/xmlmesh/{stem}{year}.{suffix}" for suffix in ("gz", "xml")]


def _ascii_paths(letter: str, year: int) -> list[str]:
    last = min(year, LAST_ASCII_YEAR)
    places = ((last, last), ("MESH_FILES", last), (last - 1, last - 1))
    return [f"{folder}/asciimesh/{letter}{year}.bin" for folder, year in places]


def _first_present(base: str, paths: Iterable[str]) -> SourceFile | None:
    parts = urlsplit(base)
    for path in paths:
        try:
            files = list_files(parts._replace(path=f"{parts.path.rstrip('/')}/{path}").geturl())
        except InputError:
            # A 404, or the web page that NLM serves in place of a missing file.
            continue
        if len(files) == 1 and path.endswith(files[0].name):
            return files[0]
    return None
