"""The bounded sample that baselines train on."""

from hg_platform.cooccurrence.articles import Articles
from hg_platform.rankers.interface import TrainingData
from hg_platform.rankers.training_articles import training_articles


def baseline_articles(data: TrainingData) -> Articles:
    half = -(-data.settings.baselines.articles // 2)
    return training_articles(data, monitored=half, background=half)
