"""A MeSH of a few concepts, and a quick way to build dictionaries from such lists."""

import polars as pl

from hg_platform.dictionaries.building import build_dictionary
from hg_platform.dictionaries.codes import to_uis
from hg_platform.dictionaries.dictionary import load_dictionary
from hg_platform.sample import Concept, write_mesh, write_sample
from hg_platform.storage.store import Store

CONCEPTS = [
    Concept("D000010", "Lipids", ["D10"], ["T116"]),
    Concept("D000011", "Oils", ["D10.100"]),
    Concept("D000012", "Fish Oils", ["D10.100.200", "J02.300"], [], ["Fish Oil", "Marine Fat"]),
    Concept("D000013", "Food", ["J02"], ["T126"]),
    Concept("D000014", "Waxes", ["D10.1000"], ["T116"], ["Marine Fat", "Oils"], [], ["D000015"]),
    Concept("D000015", "Emollients", ["D27"], ["T121"]),
    Concept("D000020", "Arthritis", ["C05"], ["T047"]),
    Concept("D000021", "Arthritis, Rheumatoid", ["C05.100"], ["T047"]),
    Concept("D000022", "Sjögren's Syndrome", ["C05.100.700"], ["T047"]),
    Concept("D000023", "Raynaud Disease", ["C14"], ["T047"], ["Raynaud Phenomenon"]),
    Concept("D000024", "1,2-Dimethylhydrazine", ["D02"], ["T121"]),
    Concept("D000030", "Norway", ["Z01.500"]),
    Concept("D000090000", "Newest Idea", ["K01"]),
    Concept("D000090001", "Last Idea", ["K02"]),
    Concept("C000100", "maxepa", [], [], ["Max EPA"], ["*D000012"], ["D000015"]),
    Concept("C000101", "CAT protein", [], ["T126"], [], ["D000010"]),
    Concept("C000102", "cat protein", mapped_headings=["D000010"]),
]


class Years:
    """Builds one dictionary after another in a store."""

    def __init__(self, folder):
        self.store = Store(str(folder / "store"), folder / "cache")
        self.mesh = folder / "mesh"
        self.stored = None

    def build(self, **options):
        self.stored = build_dictionary(self.store, str(self.mesh), self.stored, **options)
        return load_dictionary(self.store, self.stored)

    def add(self, year, concepts):
        write_mesh(self.mesh, year, concepts)
        return self.build()


def small_dictionary(folder):
    write_sample(folder / "sample")
    years = Years(folder)
    years.mesh.mkdir()
    for name in ("SRDEF", "SemGroups.txt"):
        (folder / "sample/mesh" / name).rename(years.mesh / name)
    return years.add(2024, CONCEPTS)


def without(*uis):
    return [concept for concept in CONCEPTS if concept.ui not in uis]


def article_names(**names):
    return pl.DataFrame({"concept": list(names), "name": list(names.values())}, ["concept", "name"]).cast(
        pl.String
    )


def row_of(dictionary, ui):
    return dictionary.concepts.row(by_predicate=pl.col("concept") == ui, named=True)


def uis(codes):
    return to_uis(codes).to_list()
