"""The quality of the set GNN and InterHG: means over five seeds, with their standard deviations."""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import polars as pl

from benchmarks.corpora import real_corpus, real_dictionary
from hg_platform.cooccurrence.corpus import Corpus
from hg_platform.evaluation import protocol_function
from hg_platform.evaluation.protocol import Experiment
from hg_platform.rankers.interface import TrainingData
from hg_platform.rankers.interhg.model import EXPLAINING_TYPES, InterHg
from hg_platform.rankers.set_gnn.model import SetGnn
from hg_platform.settings.models import ModelSettings
from hg_platform.watchlist import Pair, make_pair

Figure = tuple[str, str, float]
"""A table's row, its column, and one seed's value."""

FISH_OIL_FILES = ("mirror/baseline/pubmed26n0002.xml.gz", "mirror/updatefiles/pubmed26n0005.xml.gz")
FISH_OIL_CUTOFF = 1984
CORPORA = {"n0001": ("mirror/baseline/pubmed26n0001.xml.gz", 1978), "alzheimer": ("efetch-alzheimer", 2010)}
ABLATIONS = {
    "width": (64, 256),
    "margin": (0.5, 2),
    "pooling": ("mean", "attention"),
    "rounds": (1, 2, 4, 5),
    "strict_negatives": (True,),
}
RANDOM_SETS = 2000


def fish_oil() -> tuple[Corpus, list[Pair]]:
    return real_corpus(*FISH_OIL_FILES), [make_pair(real_dictionary(), "Fish Oils", "Raynaud Disease")]


def measured(
    protocol: str,
    corpus: Corpus,
    pairs: Sequence[Pair] | int,
    cutoff: int | None,
    seed: int,
    rows: Iterable[tuple[str, dict]],
) -> Iterator[Figure]:
    """Each row is a ranker's name, and the changes to its settings."""
    for ranker, changes in rows:
        settings = ModelSettings.model_validate({ranker: changes} if changes else {})
        experiment = Experiment(corpus, real_dictionary(), settings, [ranker], pairs, cutoff, seed)
        found = protocol_function(protocol)(experiment).drop_nans("value")
        label = " ".join([ranker, *(f"{name}={value}" for name, value in changes.items())])
        for measure, mean in found.group_by("measure", maintain_order=True).agg(pl.mean("value")).rows():
            yield label, measure, mean


def set_gnn(seed: int) -> Iterator[Figure]:
    rows = [("set_gnn", {"recipe": "paper"}), ("past_counts", {})]
    return measured("set_gnn_paper", *fish_oil(), FISH_OIL_CUTOFF, seed, rows)


def ablations(seed: int) -> Iterator[Figure]:
    rows = [("set_gnn", {"recipe": "paper", name: value}) for name in ABLATIONS for value in ABLATIONS[name]]
    return measured("set_gnn_paper", *fish_oil(), FISH_OIL_CUTOFF, seed, rows)


def random_sets(seed: int) -> Iterator[Figure]:
    corpus, pairs = fish_oil()
    random = np.random.default_rng(seed)
    settings = ModelSettings.model_validate({"seed": seed, "set_gnn": {"recipe": "paper"}})
    data = TrainingData(corpus.until(FISH_OIL_CUTOFF), real_dictionary(), pairs, settings)
    model, ends = SetGnn.train(data), data.monitored
    others = np.setdiff1d(model.vocabulary, ends)
    for size in (1, 2, 3):
        sets = [np.append(ends, random.choice(others, size, replace=False)) for _ in range(RANDOM_SETS)]
        yield "paper", f"{size} bridges", model.score_sets(sets).mean()
    yield "paper", "epochs", len(model.history["loss"])


def interhg(seed: int) -> Iterator[Figure]:
    rows = [
        ("interhg", {"recipe": recipe, "variant": variant})
        for recipe in ("paper", "shares")
        for variant in ("pmf", "tensor")
    ] + [(baseline, {}) for baseline in ("glove", "skip_gram", "amw", "past_counts", "rarest_first")]
    for name, (path, cutoff) in CORPORA.items():
        for row, measure, value in measured("interhg_paper", real_corpus(path), 100, cutoff, seed, rows):
            yield f"{name}: {row}", measure, value


def semantic_types(seed: int) -> Iterator[Figure]:
    """How often a concept that is in no Def has one of its own types among its six."""
    for name, (path, cutoff) in CORPORA.items():
        for recipe in ("paper", "tuned"):
            settings = ModelSettings.model_validate({"seed": seed, "interhg": {"recipe": recipe}})
            model = InterHg.train(
                TrainingData(real_corpus(path).until(cutoff), real_dictionary(), [], settings)
            )
            defining = model.arrays["definitions"]
            codes = np.delete(model.vocabulary, defining[defining >= 0])
            truth = real_dictionary().describe(codes).select("concept", semantic_type="semantic_types")
            truth = truth.explode("semantic_type").drop_nulls()
            concepts = truth["concept"].n_unique()
            named = truth.join(model.explain(codes), on=["concept", "semantic_type"])
            yield name, recipe, named["concept"].n_unique() / concepts
        commonest = truth["semantic_type"].value_counts(sort=True).head(EXPLAINING_TYPES)
        yield (
            name,
            "six commonest",
            truth.join(commonest, on="semantic_type")["concept"].n_unique() / concepts,
        )


def link_recovery(seed: int) -> Iterator[Figure]:
    rows = [(model, {"recipe": recipe}) for model in ("set_gnn", "interhg") for recipe in ("paper", "tuned")]
    rows += [("tfidf", {}), ("popularity", {})]
    for name, (path, _) in CORPORA.items():
        for row, _, value in measured("link_recovery", real_corpus(path), 200, None, seed, rows):
            yield row, name, value


TABLES = {
    table.__name__: table
    for table in (set_gnn, ablations, random_sets, interhg, semantic_types, link_recovery)
}


def print_table(table: Callable[[int], Iterator[Figure]], seeds: int) -> None:
    values: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for seed in range(seeds):
        for row, column, value in table(seed):
            values[row][column].append(value)
    columns = list(next(iter(values.values())))
    print("", table.__name__, *columns, sep=" | ", end=" |\n")
    for row, cells in values.items():
        print("", row, *(summary(cells[column]) for column in columns), sep=" | ", end=" |\n", flush=True)


def summary(values: Sequence[float]) -> str:
    spread = f" ± {np.std(values, ddof=1):.3f}" if len(values) > 1 else ""
    return f"{np.mean(values):.3f}{spread}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    for chosen in arguments.tables:
        print_table(TABLES[chosen], arguments.seeds)
