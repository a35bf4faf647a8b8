"""The sample as files: a MEDLINE mirror, a MeSH folder and a watchlist."""

from dataclasses import replace
from pathlib import Path

from hg_platform.sample.literature import PLANTED, generate_articles
from hg_platform.sample.vocabulary import CONCEPTS, GROUPS, SEMANTIC_TYPES
from hg_platform.sample.writers import write_medline, write_mesh, write_text

MESH_YEAR = 2025
WATCHLIST = f"""concept_a,concept_c,label
{PLANTED[0]},{PLANTED[2]},Synthetic pair with a planted bridge
Brinoprazole,Brindle Fever,Synthetic pair with a direct link
lumimab,Ossary Syndrome,Synthetic pair with a supplementary concept
"""


def write_sample(folder: Path) -> None:
    """Write medline/, mesh/ and watchlist.csv. Files that are already right are left untouched."""
    _write_mirror(folder / "medline")
    _write_dictionaries(folder / "mesh")
    if not (folder / "watchlist.csv").exists():  # A newcomer may edit it.
        write_text(folder / "watchlist.csv", WATCHLIST)


def _write_mirror(folder: Path) -> None:
    articles = generate_articles()
    early, late, recent, latest = articles[:1400], articles[1400:2800], articles[2800:2900], articles[2900:]
    revised = [replace(article, headings=article.headings[:-1]) for article in early[100::300]]
    second_version = replace(late[-1], version=2, title=f"{late[-1].title} Second version.")
    retracted = replace(late[700], retracted=True)
    deletions = [article.pmid for article in early[50::500]]
    write_medline(folder / "baseline/pubmed25n0001.xml.gz", early)
    write_medline(folder / "baseline/pubmed25n0002.xml.gz", late)
    write_medline(folder / "updatefiles/pubmed25n0003.xml.gz", [*revised, second_version, *recent])
    write_medline(folder / "updatefiles/pubmed25n0004.xml.gz", [retracted, *latest], deletions)


def _write_dictionaries(folder: Path) -> None:
    write_mesh(folder, MESH_YEAR, CONCEPTS)
    definitions, groups = "", ""
    for tui, name, abbreviation, group, definition in SEMANTIC_TYPES:
        definitions += f"STY|{tui}|{name}||{definition}||||{abbreviation}||\n"
        groups += f"{group}|{GROUPS[group]}|{tui}|{name}\n"
    write_text(folder / "SRDEF", definitions)
    write_text(folder / "SemGroups.txt", groups)
