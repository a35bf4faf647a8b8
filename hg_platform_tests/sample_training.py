"""The generated sample as training data, with settings small enough for tests."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from hg_platform.cooccurrence.corpus import Corpus
from hg_platform.dictionaries.building import build_dictionary
from hg_platform.dictionaries.dictionary import load_dictionary
from hg_platform.medline.citations import live_citations
from hg_platform.medline.readers import read_file
from hg_platform.rankers.interface import TrainingData
from hg_platform.sample import PLANTED, write_sample
from hg_platform.settings.models import ModelSettings
from hg_platform.storage.store import Store
from hg_platform.watchlist import make_pair

QUICK = ModelSettings(
    set_gnn={"width": 16, "max_epochs": 2, "device": "cpu"},
    interhg={"width": 16, "steps": 30, "device": "cpu"},
    baselines={"width": 16, "word2vec_epochs": 3, "glove_steps": 30},
)


@cache
def _folder():
    folder = TemporaryDirectory()
    write_sample(Path(folder.name))
    return folder


@cache
def sample_citations():
    files = sorted(Path(_folder().name).glob("medline/*/*.xml.gz"))
    return live_citations(pl.concat(read_file(file, file.name).events for file in files))


@cache
def sample_data():
    folder = Path(_folder().name)
    store = Store(str(folder / "store"), folder / "cache")
    dictionary = load_dictionary(store, build_dictionary(store, str(folder / "mesh"), None))
    pair = make_pair(dictionary, PLANTED[0], PLANTED[2])
    return TrainingData(Corpus.from_citations(sample_citations()), dictionary, [pair], QUICK)


def with_settings(data, **sections):
    """The data with some settings changed, as in `seed=1` or `interhg={"steps": 5}`."""
    values = data.settings.model_dump()
    for name, change in sections.items():
        values[name] = values[name] | change if isinstance(change, dict) else change
    return TrainingData(data.corpus, data.dictionary, data.pairs, ModelSettings(**values), data.withhold)
