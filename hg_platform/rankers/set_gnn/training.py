"""The margin loss, and the epochs that lower it."""

import logging
import math
from functools import partial

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from hg_platform.rankers.devices import training_device
from hg_platform.rankers.set_gnn.batches import Ragged
from hg_platform.rankers.set_gnn.examples import Examples, Hypotheses, WholeArticles
from hg_platform.rankers.set_gnn.network import Network
from hg_platform.settings.neural import SetGnnSettings

logger = logging.getLogger(__name__)


def fit(articles: sp.csr_array, settings: SetGnnSettings, seed: int) -> tuple[Network, list[float]]:
    """The trained network, on the CPU, and each epoch's mean loss."""
    network = Network(articles.shape[1], settings).initialise(seed)
    # An article with every term has no negative.
    articles = articles[np.diff(articles.indptr) < articles.shape[1]]
    losses: list[float] = []
    if not articles.shape[0]:
        return network, losses
    paper = settings.recipe == "paper"
    source = WholeArticles(articles) if paper else Hypotheses(articles, settings.frequency_power)
    random = np.random.default_rng(seed)
    steps_per_epoch = math.ceil(articles.shape[0] / settings.batch_size)
    with training_device(settings.device) as device:
        optimiser = torch.optim.Adam(network.to(device).parameters(), settings.learning_rate, fused=True)
        for _ in range(min(settings.max_epochs, math.ceil(settings.max_steps / steps_per_epoch))):
            losses.append(run_epoch(network, optimiser, source.draw(random)))
            if not losses[-1] >= settings.target_loss:
                break
    logger.info("Set GNN: %d articles, %d epochs, loss %.3f", articles.shape[0], len(losses), losses[-1])
    return network.cpu(), losses


def run_epoch(network: Network, optimiser: torch.optim.Optimizer, examples: Examples) -> float:
    size, total = network.settings.batch_size, 0.0
    for first in range(0, len(examples), size):
        batch = examples[first : first + size]
        optimiser.zero_grad()
        loss = margin_loss(network, batch)
        loss.backward()
        optimiser.step()
        total += loss.item() * len(batch)
    return total / len(examples)


def margin_loss(network: Network, examples: Examples) -> Tensor:
    concepts, terms = np.unique(np.append(examples.positives, examples.negatives), return_inverse=True)
    owners = np.repeat(np.arange(2 * len(examples)), np.tile(np.diff(examples.starts), 2))
    tensor = partial(torch.as_tensor, device=network.embeddings.device)
    table = network.terms(network.embeddings.index_select(0, tensor(concepts)))
    positives, negatives = network(table, Ragged(tensor(terms), tensor(owners), 2 * len(examples))).chunk(2)
    return (negatives - positives + network.settings.margin).relu().mean()
