"""Small corpora written out as lists of terms, over a MeSH made for them."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from hg_platform.cooccurrence.candidates import Candidates
from hg_platform.cooccurrence.corpus import Corpus
from hg_platform.dictionaries.building import build_dictionary
from hg_platform.dictionaries.codes import to_code
from hg_platform.dictionaries.dictionary import load_dictionary
from hg_platform.medline.citations import CITATIONS
from hg_platform.sample import Concept, write_mesh
from hg_platform.storage.store import Store
from hg_platform.watchlist import End, Pair

PROCESSES = [f"g{number}" for number in range(40)]
TREES = {
    "drugs": "D01",
    "drug": "D01.1",
    "twin": "D01.2",
    "disease": "C01",
    "fever": "C02",
    "method": "E01",
    "padding": "A01",
    **{name: f"G{number:02}" for number, name in enumerate(PROCESSES)},
}
UIS = {name: f"D8{number:05}" for number, name in enumerate(TREES)} | {"humans": "D006801"}
NAMES = {to_code(ui): name for name, ui in UIS.items()}
_FOLDER = TemporaryDirectory()


@cache
def dictionary():
    folder = Path(_FOLDER.name)
    types = {"C": "T047", "D": "T121"}
    write_mesh(
        folder / "mesh",
        2024,
        [Concept(UIS[name], name, [tree], [types.get(tree[0], "T042")]) for name, tree in TREES.items()],
    )
    store = Store(str(folder / "store"), folder / "cache")
    return load_dictionary(store, build_dictionary(store, str(folder / "mesh"), None))


def corpus_of(past, future=()):
    """Each article is its terms, joined by spaces. The past is 2000, and the future 2001."""
    dated = [(2000, terms) for terms in past] + [(2001, terms) for terms in future]
    rows = [
        {"pmid": pmid, "version": 1, "year": year, "descriptors": [UIS[name] for name in terms.split()]}
        for pmid, (year, terms) in enumerate(dated, 1)
    ]
    return Corpus.from_citations(pl.DataFrame(rows, CITATIONS.schema).with_columns(retracted=False))


def end(name):
    return End(concept=UIS[name])


def pair(a="drug", c="disease"):
    return Pair(a=end(a), c=end(c))


def candidates_of(articles, a="drug", c="disease", later=()):
    return Candidates.of(corpus_of(articles, later), dictionary(), pair(a, c))


def by_name(codes, values):
    return {NAMES[code]: value for code, value in zip(codes, values, strict=True)}


def apart(terms=PROCESSES[:24], padding=400):
    """The drug and the disease each meet every term once, and never each other."""
    return [f"{side} {term}" for side in ("drug", "disease") for term in terms] + ["padding"] * padding
